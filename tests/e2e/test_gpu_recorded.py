"""What NCCL, CUPTI and NVML said on an H100, replayed through the real agents and importers.

tests/collectors/gpu/recording has the jobs, and what records them.
"""

import collections
import gzip
import json
import re
import subprocess

import pytest

from harness import watched
from harness.cli import Weft
from harness.gpu import CUPTI_AGENT, PLUGIN, PROGRAMS, final_picture, needs_cupti, pairs, start_node
from harness.paths import FIXTURES
from harness.processes import Background, environment, eventually, run

server = watched.server

RECORDED = FIXTURES / "h100"
RANKS = {4: 2, 5: 4}  # By the version of the interface.
MIB = 1 << 20
# Beside what it counts, a socket carries NCCL's setting up, and four bytes before each step.
FRAMING = 16_000


@pytest.fixture
def job(request):
    return re.sub(r"\W", "-", request.node.name)[-60:]


def unpacked(name):
    return gzip.decompress((RECORDED / f"{name}.gz").read_bytes()).decode()


def replay(server, directory, job, version, edit=lambda tape: tape, env=None):
    """Each rank was a host of its own."""
    for rank in range(RANKS[version]):
        with start_node(server, directory, f"n{rank + 1}") as node:
            result = subprocess.run(
                [PROGRAMS / "nccl-replay", PLUGIN, str(version)], input=edit(unpacked(f"nccl-v{version}-{rank}.tape")),
                env=environment({"WEFT_NODE_SOCKET": node.socket, "WEFT_JOB_ID": job} | (env or {})),
                capture_output=True, text=True, timeout=60)
            assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
            eventually(lambda: f"n{rank + 1}" in server.get(f"/jobs/{job}")["hosts"])
    return final_picture(server, job, RANKS[version])


def logs(version):
    return [RECORDED / f"nccl-v{version}-{rank}.log.gz" for rank in range(RANKS[version])]


def assert_as_on_the_sockets(picture, mechanism, version):
    counted = collections.Counter()
    for edge in picture["edges"]:
        sender, receiver = (int(edge[end][1]) - 1 for end in ("from", "to"))
        if edge["mechanism"] == mechanism and sender != receiver:
            counted[sender, receiver] += edge["bytes"]
    sent = {(a, b): size for a, b, size in json.loads((RECORDED / f"nccl-v{version}-sent.json").read_text())}
    assert set(counted) == set(sent)
    for pair, size in sent.items():
        assert size - FRAMING < counted[pair] <= size, pair


def calls_by_size(picture):
    return {(row["operation"], row["bytes"] // row["count"]): row["calls"] for row in picture["collectives"]}


@pytest.mark.parametrize("version", [4, 5])
def test_the_plugin_counts_what_the_job_called_and_what_its_sockets_sent(server, tmp_path, job, version):
    picture = replay(server, tmp_path, job, version, env={"WEFT_GPU_TIMING": 1, "WEFT_GPU_STACKS": 1})
    n = RANKS[version]
    assert_as_on_the_sockets(picture, "network", version)
    assert calls_by_size(picture) == {
        ("AllReduce", 4 * MIB): 3, ("AllReduce", 512): 1, ("AllReduce", 2 * MIB): 3, ("AllReduce", 8 * MIB): n // 2,
        ("AllGather", n * MIB): 1, ("ReduceScatter", n * MIB): 1, ("Broadcast", 3 * MIB): 1, ("Reduce", 2 * MIB): 1,
        ("Send", 300_000): n, ("Recv", 300_000): n, ("Send", 80_000): n * n, ("Recv", 80_000): n * n}
    assert all(1e-6 < row["seconds"] < 1 for row in picture["collectives"])
    assert not picture["incomplete"]
    if version == 4:  # Its rings are in the order of the ranks. The graph's call counts at each launch.
        lines = server.get(f"/jobs/{job}/gpu/origins", sender="n1", receiver="n2")["lines"]
        assert sum(line["bytes"] for line in lines) == 28 * MIB + 512 + 380_000


def test_a_call_in_a_graph_has_its_line_at_every_launch(server, tmp_path, job):
    replay(server, tmp_path, job, 5, env={"WEFT_GPU_STACKS": 10**9})
    [line] = server.get(f"/jobs/{job}/gpu/origins", sender="n1")["lines"]
    assert (line["count"], line["bytes"]) == (3, 3 * 2 * MIB)


@pytest.mark.parametrize("version", [4, 5])
def test_a_logs_rings_and_trees_give_what_the_sockets_sent(server, tmp_path, job, version):
    """Without the network's events, as if the ranks had shared a host."""
    replay(server, tmp_path, job, version, lambda tape: re.sub(r"(?m)^state \S+ 9 .*\n", "", tape))
    Weft(server).run("import", "--job", job, *logs(version))
    picture = server.get(f"/jobs/{job}/gpu")
    assert {edge["basis"] for edge in picture["edges"]} == {"imported", "measured"}
    assert_as_on_the_sockets(picture, "nccl", version)


def test_logs_alone(server, job):
    Weft(server).run("import", "--job", job, *logs(5))
    picture = server.get(f"/jobs/{job}/gpu")
    assert [(c["ranks"], c["reported"], c["hosts"], c["channels"]) for c in picture["communicators"]] == [
        (4, 4, 4, 2), (2, 2, 2, 2), (2, 2, 2, 2)]
    assert {row["algorithm"] for row in picture["collectives"] if row["operation"] == "AllReduce"} == {"TREE"}
    assert [(w["kind"], w["hosts"]) for w in picture["warnings"]] == [("sockets", ["n1", "n2", "n3", "n4"])]


def test_pytorch_traces_and_the_topology_of_one_gpu(server, job):
    Weft(server).run("import", "--job", job, *RECORDED.glob("kineto-*"), RECORDED / "topology.txt")
    picture = server.get(f"/jobs/{job}/gpu")
    assert calls_by_size(picture).items() >= {
        ("AllReduce", 4 * MIB): 3, ("Broadcast", MIB): 1, ("AllGather", 2 * MIB): 1, ("ReduceScatter", 2 * MIB): 1,
        ("AlltoAll", 2 * MIB): 1, ("Send", 4000): 1, ("Recv", 4000): 1}.items()
    assert pairs(picture, "copy")["rank1/gpu0", "rank1/gpu0"] == (3, 12 * MIB)
    assert (len(picture["devices"]), picture["links"]) == (1, [])


def test_advice_for_the_broadcasts_of_an_nccl_job(server, tmp_path, job):
    replay(server, tmp_path, job, 5)
    advice = Weft(server).json("advise", job, "--sweep", RECORDED / "bcast-sweep.txt")
    assert advice["layout"] == {"ranks": 4, "hosts": 4, "crossings": 3}
    assert [(size["count"], size["mean_bytes"]) for size in advice["sizes"]] == [(1, 3 * MIB)]
    times = {method["algorithm"]: method["seconds"] for method in advice["methods"]}
    assert {"nccl", "two-level-nccl", "library"} <= set(times)
    assert [method["seconds"] for method in advice["methods"]] == sorted(m["seconds"] for m in advice["methods"])

    on_hosts = tmp_path / "hosts.txt"
    on_hosts.write_text(re.sub(r"(?m)^.*nccl.*\n", "", (RECORDED / "bcast-sweep.txt").read_text())
                        .replace("memory=gpu", "memory=host"))
    assert "a sweep on GPUs" in Weft(server).complaint("advise", job, "--sweep", on_hosts)


@needs_cupti
def test_cupti_counts_each_kind_of_copy_and_the_migrations(server, tmp_path, job):
    (tmp_path / "tape").write_text(unpacked("cupti.tape"))
    with start_node(server, tmp_path) as node:
        run(PROGRAMS / "cupti-driver", CUPTI_AGENT, tmp_path / "tape", env={
            "WEFT_NODE_SOCKET": node.socket, "WEFT_JOB_ID": job, "STAND_IN_GPU": 0, "CUDA_VISIBLE_DEVICES": ""})
        picture = final_picture(server, job)
    up, down = ("n1/host", "n1/gpu0"), ("n1/gpu0", "n1/host")
    assert pairs(picture, "copy") == {up: (8, 3 * MIB + 65_536 + 100_000 + 512 + 7000),
                                      down: (3, 4 * MIB + 40_000), ("n1/gpu0", "n1/gpu0"): (1, 500_000)}
    assert {pair: size for pair, (_, size) in pairs(picture, "unified_memory").items()} == {up: 6 * MIB, down: 6 * MIB}

    origins = server.get(f"/jobs/{job}/gpu/origins")
    assert all(line["site"]["function"] for line in origins["lines"])
    managed, field, scratch = origins["objects"]
    assert managed["cells"] == [MIB // 4] * 32 + [0] * 16 + [MIB // 4] * 16
    assert (scratch["size"], scratch["bytes"]) == (MIB, 500_000)
    more = [cell - 65_536 for cell in field["cells"]]  # Than by the one copy of all of it.
    assert more[4:] == [0] * 12 + [3 * 65_536] * 16 + [0] * 32
    assert sum(more[:4]) == 65_536 + 100_000 and all(more[:4])  # The 2D copy's rows lie apart.


def test_nvml_estimates_pcie_bytes_from_counters_that_wrap(server, tmp_path, job):
    """The counters are from before and after an upload. The GPU's NVLinks were off."""
    node = start_node(server, tmp_path, nvml=PROGRAMS / "libnvml-replay.so")
    with node.socket_path as node.socket, Background(
            "sleep", "300", log=tmp_path / "log", env={"WEFT_JOB_ID": job, "WEFT_NODE_SOCKET": node.socket}) as user:
        node.env |= {"WEFT_TAPE": RECORDED / "nvml.txt", "STAND_IN_PID": user.process.pid}
        node.start()
        with node.background:
            [device] = eventually(lambda: server.get(f"/jobs/{job}/gpu")["devices"])
    assert (device["pcie_basis"], device["pcie_errors"]) == ("estimated", 0)
    assert device["nvlink_sent_bytes"] is device["nvlink_errors"] is None
    assert device["pcie_received_bytes"] / device["pcie_sent_bytes"] == pytest.approx(11.5, rel=0.02)
