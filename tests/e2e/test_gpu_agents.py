"""The real NCCL plugin and CUPTI agent, and NVML's stand-in, through weft-node into weftd."""

import contextlib
import json
import os
import sys

import pytest

from harness import watched
from harness.cli import WEFT, Weft
from harness.gpu import CUPTI_AGENT, PLUGIN, PROGRAMS, Rank, check_reply, final_picture, needs_cupti, pairs, start_node
from harness.paths import ROOT
from harness.processes import Background, eventually, run
from harness.simulated import SHARED_PORT

server = watched.server
simulate = watched.simulate

RING_BYTES = 6 << 20  # What each of four ranks sends for an all-reduce of 4 MiB.


@pytest.fixture
def node(server, tmp_path):
    with start_node(server, tmp_path) as started:
        yield started


@pytest.fixture
def job(request):
    return request.node.name.replace("[", "-").replace("]", "")[-60:]


@pytest.fixture
def four_ranks(server, tmp_path, job):
    """Starts two ranks on each of n1 and n4."""
    with start_node(server, tmp_path, "n1") as n1, start_node(server, tmp_path, "n4") as n4:
        @contextlib.contextmanager
        def start(**options):
            with contextlib.ExitStack() as stack:
                yield [stack.enter_context(Rank(host.socket, job, rank, 4, 2, gpu=rank % 2, **options))
                       for rank, host in enumerate((n1, n1, n4, n4))]
        yield start


def calls(picture):
    found = {}
    for row in picture["collectives"]:
        found[row["operation"]] = found.get(row["operation"], 0) + row["count"]
    return found


def line_of(source, text):
    lines = (ROOT / "tests" / "collectors" / "gpu" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize("sanitizer", [None, *(pytest.param(s, marks=pytest.mark.long) for s in ("address", "thread"))])
@pytest.mark.parametrize("version", [4, 5])
def test_a_job_on_two_hosts(server, job, four_ranks, version, sanitizer):
    with four_ranks(version=version, sanitizer=sanitizer, env={"WEFT_GPU_TIMING": 1}) as ranks:
        for rank in ranks:
            for command in ("oddities", "train 10 2000", "fork"):
                rank.do(command)
        ranks[0].do("send 1")
        ranks[1].do("relay", ranks[0].do("context"), 0, 3)
        ranks[2].do("finalize")
        ranks[2].do("oddities")
    picture = final_picture(server, job, hosts=2)
    assert pairs(picture, "network", "measured") == {
        ("n1/gpu1", "n4/gpu0"): (60, 10 * RING_BYTES), ("n4/gpu1", "n1/gpu0"): (60, 10 * RING_BYTES),
        ("n1/gpu0", "n4/gpu1"): (3, 3000)}
    assert pairs(picture, "nccl", "modelled") == {
        (f"{host}/gpu0", f"{host}/gpu1"): (10, 10 * RING_BYTES) for host in ("n1", "n4")}
    assert pairs(picture, "nccl", "measured") == {("n1/gpu0", "n1/gpu1"): (1, 1000)}
    assert picture["collectives"][0] == {
        "operation": "AllReduce", "algorithm": "RING", "protocol": "SIMPLE", "ranks": 4, "hosts": 2, "calls": 10,
        "smallest": 4 << 20, "largest": (8 << 20) - 1, "count": 40, "bytes": 40 * 4 << 20, "seconds": 2e-6}
    assert [(c["id"], c["name"], c["reported"]) for c in picture["communicators"]] == [
        ("0xfedcba9876543210", "world", 4)]
    assert (picture["warnings"], picture["incomplete"]) == ([], False)
    assert server.get(f"/jobs/{job}")["state"] == "completed"
    assert server.get(f"/jobs/{job}/mpi")["ranks"] == 0


@pytest.mark.parametrize("sanitizer", [None, *(pytest.param(s, marks=pytest.mark.long) for s in ("address", "thread"))])
def test_threads_lose_nothing(server, node, job, sanitizer):
    settings = {"WEFT_GPU_TIMING": 1, "WEFT_GPU_STACKS": 100}
    with Rank(node.socket, job, 0, 2, 2, sanitizer=sanitizer, env=settings) as rank:
        rank.do("threads")
    picture = final_picture(server, job)
    assert calls(picture) == {"Reduce": 8000, "ReduceScatter": 8000}
    assert pairs(picture, "network") == {("n1/rank0", "rank1"): (8000, 80_000)}


def test_network_bytes_are_attributed_to_links(server, job, simulate, four_ranks):
    fabric = simulate()
    with four_ranks() as ranks:
        for rank in ranks:
            rank.do("train 3 0")
        port = SHARED_PORT.removeprefix("/fabrics/lab")
        eventually(lambda: (job, "measured") in [(one["id"], one["basis"]) for one in fabric.get(port)["jobs"]])


def test_a_debug_log_gives_the_plugins_collectives_their_rings(server, node, job, tmp_path):
    for number in range(3):
        with Rank(node.socket, job, number, 3, gpu=number) as rank:
            rank.do("gather")
    eventually(lambda: calls(server.get(f"/jobs/{job}/gpu")) == {"AllGather": 3})
    ends = [f"n1/gpu{number}" for number in range(3)]
    assert pairs(final_picture(server, job), "nccl", "modelled") == {(ends[n - 1], ends[n]): (1, 200) for n in range(3)}

    # As for a communicator that was split off, the log does not give its id.
    comm = "ncclCommSplit comm 0x10 rank 0 nranks 3 cudaDev 0 nvmlDev 0 busId 1 parent 0x5 color 1 key 0"
    (tmp_path / "log").write_text("".join(f"n1.cluster:7:7 [0] NCCL INFO {line}\n" for line in (
        f"{comm} - Init START", "Channel 00/01 : 0 2 1", f"{comm} - Init COMPLETE",
        "AllGather: opCount 0 count 100 datatype 0 op 0 root 0 comm 0x10 [nranks=3]")))
    Weft(server).run("import", "--job", job, tmp_path / "log")
    picture = server.get(f"/jobs/{job}/gpu")
    assert pairs(picture, "nccl") == pairs(picture, "nccl", "imported") == {
        (ends[n], ends[n - 1]): (1, 200) for n in range(3)}


def test_a_broadcast_that_is_never_scheduled_and_a_tree(server, job, four_ranks):
    with four_ranks() as ranks:
        for rank in ranks:
            rank.do("broadcast")
            rank.do("tree")
    picture = final_picture(server, job, hosts=2)
    ends = ["n1/gpu0", "n1/gpu1", "n4/gpu0", "n4/gpu1"]
    assert {(ends.index(a), ends.index(b)): sent for (a, b), (_, sent) in pairs(picture, "nccl").items()} == {
        (0, 1): 7, (1, 0): 7, (1, 2): 8007, (2, 1): 7, (2, 3): 8007, (3, 2): 7, (3, 0): 8000}


def test_warnings_name_a_straggler_and_sockets(server, job, four_ranks):
    with four_ranks(env={"WEFT_GPU_TIMING": 1, "NCCL_IB_DISABLE": 1}) as ranks:
        for number, rank in enumerate(ranks):
            rank.do("train 20", 1_000_000 if number == 3 else 9_000_000)
    sockets, straggler = final_picture(server, job, hosts=2)["warnings"]
    assert (sockets["kind"], sockets["hosts"]) == ("sockets", ["n1", "n4"])
    assert straggler["kind"] == "straggler" and straggler["message"].startswith("n4/gpu1 ")
    assert "WARNING: n4/gpu1" in Weft(server).text("gpu", job)


@pytest.mark.parametrize("version", [4, 5])
def test_sampled_stacks_lead_to_a_line(server, node, job, version):
    with Rank(node.socket, job, 0, 2, version=version, gpu=0, env={"WEFT_GPU_STACKS": 10}) as rank:
        rank.do("train 2000 0")
    final_picture(server, job)
    [line] = server.get(f"/jobs/{job}/gpu/origins", sender="n1/gpu0")["lines"]
    assert line["basis"] == "estimated" and 1500 < line["count"] < 2500
    assert line["site"]["file"].endswith("nccl_events.h") and line["site"]["line"]


def test_timing_is_off_unless_asked_for_and_all_of_it_can_be_turned_off(tmp_path):
    for settings, mask in (({}, 0x61e), ({"WEFT_GPU_TIMING": 1}, 0x65e), ({"WEFT_DISABLE": 1}, 0)):
        with Rank(tmp_path / "nobody", "masks", env=settings) as rank:
            assert int(rank.do("mask")) == mask
            rank.do("train 5 0")
            rank.do("finalize")


def test_the_plugin_needs_no_other_runtime():
    assert "stdc++" not in run("ldd", PLUGIN).stdout


@pytest.mark.parametrize("users_plugin, exported", [("", True), ("inspector", False)])
def test_the_task_prolog_leaves_a_users_plugin_alone(users_plugin, exported):
    settings = {"WEFT_DEFAULTS": "/nonexistent", "WEFT_NCCL_PLUGIN": PLUGIN, "NCCL_PROFILER_PLUGIN": users_plugin}
    lines = run(ROOT / "deploy" / "slurm" / "weft-task-prolog", env=settings).stdout.splitlines()
    assert [line for line in lines if "NCCL" in line] == [f"export NCCL_PROFILER_PLUGIN={PLUGIN}"] * exported


def test_a_killed_rank_keeps_its_counts(server, node, job):
    with Rank(node.socket, job, 0, 2) as rank:
        for command in ("train 3 0", "finalize", "reload", "train 4 0", "fork"):
            rank.do(command)
        rank.kill()
    assert calls(final_picture(server, job)) == {"AllReduce": 7}
    assert server.get(f"/jobs/{job}")["state"] == "failed"


def test_a_restart_of_weft_node_counts_nothing_twice(server, node, job):
    def seen():
        return calls(server.get(f"/jobs/{job}/gpu"))

    with Rank(node.socket, job, 0, 2) as rank:
        rank.do("train 3 0")
        eventually(lambda: seen() == {"AllReduce": 3})
        node.background.stop()
        node.start()
        eventually(lambda: rank.do("gather") == "" and "AllGather" in seen())
    assert calls(final_picture(server, job))["AllReduce"] == 3


def test_a_full_segment_is_flagged_and_known_calls_still_count(server, node, job):
    with Rank(node.socket, job, 0, 2) as rank:
        for command in ("train 1 0", "flood", "train 1 0"):
            rank.do(command)
    picture = final_picture(server, job)
    assert picture["incomplete"] and calls(picture)["AllReduce"] == 2


def test_nvml_gives_each_job_its_gpus_counters_and_numbers(server, job, tmp_path):
    def set_state(total, *users):
        (tmp_path / "next").write_text(" ".join(map(str, [total, *users])))
        (tmp_path / "next").rename(tmp_path / "nvml")

    def devices(of):
        return {device["gpu"]: device for device in check_reply("GpuPicture", server.get(f"/jobs/{of}/gpu"))["devices"]}

    set_state(1000)
    with start_node(server, tmp_path, nvml=PROGRAMS / "libnvidia-ml.so.1") as node:
        eventually(lambda: "4 GPUs" in node.background.output())
        neighbour = {"WEFT_JOB_ID": "neighbour", "WEFT_NODE_SOCKET": node.socket}
        with Rank(node.socket, job, 0, 2, gpu=0) as rank, Background(
                "sleep", "300", log=tmp_path / "sleep.log", env=neighbour) as other:
            rank.do("gather")
            users = [word for gpu in (0, 2, 3) for word in (gpu, rank.process.pid)] + [2, other.process.pid]
            set_state(1000, *users)
            eventually(lambda: len(devices(job)) == 3)
            set_state(1007, *users)
            eventually(lambda: devices(job)[0]["nvlink_sent_bytes"] == 7 * 1024 and devices("neighbour"))
    picture, mine = server.get(f"/jobs/{job}/gpu"), devices(job)
    assert [mine[0][name] for name in ("pcie_sent_bytes", "pcie_basis", "nvlink_errors", "pcie_errors", "shared")] == [
        7, "measured", 28, 7, False]
    assert (mine[2]["pcie_basis"], mine[2]["shared"], list(devices("neighbour"))) == ("estimated", True, [2])
    assert mine[2]["nvlink_errors"] == 4 * 3 * 7
    assert mine[3]["nvlink_sent_bytes"] is mine[3]["pcie_sent_bytes"] is None
    assert {(link["a"], link["b"]): link["path"] for link in picture["links"] if link["path"] != "SYS"} == {
        ("gpu0", "gpu1"): "NV2", ("gpu2", "nvswitch"): "NV3", ("gpu2", "gpu3"): "PIX"}
    # CUDA's first GPU has the UUID of NVML's last.
    assert list(pairs(picture, "nccl")) == [("n1/gpu3", "rank1")]
    assert [warning["kind"] for warning in picture["warnings"]] == ["link_errors"]


@needs_cupti
def test_cupti_buffers_lead_to_lines_and_objects(server, node, job):
    result = run(PROGRAMS / "cupti-driver", CUPTI_AGENT, env={
        "WEFT_NODE_SOCKET": node.socket, "WEFT_JOB_ID": job, "STAND_IN_GPU": 1, "CUDA_VISIBLE_DEVICES": "4,6,7"})
    assert (result.stdout, result.stderr) == ("", "")
    picture = final_picture(server, job)
    assert pairs(picture, "copy", "measured") == {
        ("n1/host", "n1/gpu6"): (3, 600), ("n1/gpu6", "n1/host"): (1, 6400),
        ("n1/gpu6", "n1/gpu7"): (1, 100), ("n1/gpu6", "n1/gpu6"): (2, 3205)}
    assert pairs(picture, "unified_memory") == {("n1/host", "n1/gpu6"): (1, 4096)}

    origins = server.get(f"/jobs/{job}/gpu/origins", sender="n1/host")
    assert [(line["site"]["line"], line["bytes"]) for line in origins["lines"]] == [
        (line_of("cupti_driver.cpp", "&managed_allocation)"), 4096), (line_of("cupti_driver.cpp", "&upload)"), 600)]
    managed, field = origins["objects"]
    assert managed["cells"] == [0] * 4 + [1024] * 4 + [0] * 56
    assert (field["owner"], field["site"]["line"]) == ("n1/gpu6", line_of("cupti_driver.cpp", "&allocation)"))
    assert field["cells"] == [0, 150, 300, 150] + [0] * 60
    [mapped] = server.get(f"/jobs/{job}/gpu/origins", sender="n1/gpu6", receiver="n1/gpu6")["objects"]
    assert ([n for n, size in enumerate(mapped["cells"]) if size], sum(mapped["cells"])) == ([*range(10, 20)], 3200)


@needs_cupti
def test_the_cupti_agent_is_silent_where_the_real_library_cannot_subscribe():
    result = run(sys.executable, "-c", f"import ctypes; print(ctypes.CDLL('{CUPTI_AGENT}').InitializeInjection())",
                 env={"WEFT_JOB_ID": "none"})
    assert (result.stdout, result.stderr) == ("1\n", "")


def test_selftest_tells_what_works():
    result = run(WEFT, "gpu", "selftest", "--json", env={"LD_LIBRARY_PATH": PROGRAMS}, status=None)
    checks = {check["check"]: check["result"] for check in json.loads(result.stdout)["checks"]}
    # The stand-in for the driver never loads the CUPTI agent.
    cupti = "failed" if CUPTI_AGENT.exists() else "skipped"
    assert checks == {"nccl_plugin": "passed", "nvml": "passed", "cupti": cupti}
    assert result.returncode == int(CUPTI_AGENT.exists())


@pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="this host has a GPU")
def test_selftest_without_a_gpu_cannot_tell():
    assert run(WEFT, "gpu", "selftest", status=3).stdout.count("skipped") == 3
