"""weft import of GPU tools' files, and what the API and `weft gpu` then show."""

import gzip
import json
import os
import select
import sqlite3
import subprocess

import pytest

from harness.cli import WEFT, Weft
from harness.gpu import check_reply, pairs
from harness.paths import sample_data
from harness.processes import run
from harness.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("gpu")) as started:
        yield started


@pytest.fixture
def job(request):
    return request.node.name.replace("[", "-").replace("]", "")[:60]


@pytest.fixture
def imported(server, job):
    """Imports files twice, which must be the same as once, and gives the job's picture."""
    def load(*files):
        Weft(server).run("import", "--job", job, *files)
        first = server.get(f"/jobs/{job}/gpu"), server.get(f"/jobs/{job}")
        Weft(server).run("import", "--job", job, *files)
        assert (server.get(f"/jobs/{job}/gpu"), server.get(f"/jobs/{job}")) == first
        return check_reply("GpuPicture", first[0])
    return load


def written(path, text):
    path.write_text(text)
    return path


def kinds(picture):
    return [warning["kind"] for warning in picture["warnings"]]


def test_snoopie(server, job, imported):
    picture = imported(sample_data("gpu/snoopie"))
    ring = [(f"gpu{n}", f"gpu{(n + 1) % 4}") for n in range(4)]
    assert pairs(picture, "remote_access") == {pair: (5110, 20440) for a, b in ring for pair in ((a, b), (b, a))}

    origins = check_reply("GpuOrigins", server.get(f"/jobs/{job}/gpu/origins", sender="gpu1", receiver="gpu0"))
    [line] = origins["lines"]
    assert (os.path.basename(line["site"]["file"]), line["site"]["line"], line["count"]) == ("jacobi.cu", 125, 5110)
    assert [(o["name"], o["owner"], o["count"]) for o in origins["objects"]] == [
        ("object 6", "gpu0", 3066), ("object 4", "gpu0", 2044)]
    # The halo is the last row of the grid.
    assert origins["objects"][0]["cells"] == [0] * 63 + [3066 * 4]
    assert "jacobi.cu:125" in Weft(server).text("gpu", job, "--sender", "gpu1", "--receiver", "gpu0")


def test_nsight(imported):
    picture = imported(sample_data("gpu/nsys/h100_2gpu_memcpy_only.sqlite"))
    assert pairs(picture, "copy") == {pair: totals for gpu in ("gpu0", "gpu1") for pair, totals in {
        ("host", gpu): (225, 25_475_253_792), (gpu, "host"): (2, 9), (gpu, gpu): (225, 29_684_236_288)}.items()}


def test_kineto(imported):
    picture = imported(sample_data("gpu/kineto/nccl_data.json.gz"))
    rows = picture["collectives"]
    assert sum(row["calls"] for row in rows if row["operation"] == "AllReduce") == 15
    assert [(row["count"], row["bytes"]) for row in rows if row["operation"] == "Broadcast"] == [
        (3, 3 * 53 * 8), (3, 3 * 53_120 * 4)]
    assert pairs(picture, "copy")["gpu0", "gpu0"][0] == 960
    assert pairs(picture, "nccl", "modelled") == {("gpu0", "rank1"): (21, sum(row["bytes"] for row in rows))}


@pytest.mark.parametrize("name, connections, bandwidth, warnings", [
    ("nccl", 48, 178.078e9, []), ("nccl-fault", 4, 28.2632e9, ["lost_channels"])])
def test_nccl_debug_log(imported, name, connections, bandwidth, warnings):
    picture = imported(sample_data(f"gpu/nccl-debug/{name}.log"))
    assert sum(row["count"] for row in picture["collectives"]) == 990
    assert sum(row["calls"] for row in picture["collectives"]) == 495
    assert picture["transports"] == [{"transport": "P2P/direct pointer/read", "connections": connections}]
    assert picture["benchmarks"][0]["mean_bus_bytes_per_second"] == bandwidth
    assert len(picture["benchmarks"][0]["points"]) == 11
    sent = 45 * sum(8 << 20 << n for n in range(11))
    assert pairs(picture, "nccl", "imported") == {
        ("gpu1/gpu0", "gpu1/gpu1"): (495, sent), ("gpu1/gpu1", "gpu1/gpu0"): (495, sent)}
    assert kinds(picture) == warnings


def test_a_single_nvlink_has_lost_no_channels(imported, tmp_path):
    log = sample_data("gpu/nccl-debug/nccl-fault.log").read_text().replace("NVL[240.0]", "NVL[20.0]")
    assert kinds(imported(written(tmp_path / "nccl.log", log))) == []


def test_nccl_tests(server, job, imported):
    runs = {run["operation"]: run for run in imported(sample_data("gpu/nccl-tests"))["benchmarks"]}
    assert set(runs) == {"AllGather", "AllReduce", "AlltoAll", "Broadcast", "Reduce", "ReduceScatter"}
    points = runs["Broadcast"]["points"]
    assert points[0]["seconds"] == pytest.approx(34.5e-6, rel=0.01)
    assert points[-1] == {"bytes": 8 << 30, "seconds": 0.036896, "bus_bytes_per_second": 232.81e9}
    assert "233 GB/s" in Weft(server).text("gpu", job)


def test_topology_matrix(imported):
    picture = imported(sample_data("gpu/topo-smi/v100x8_topo_m.txt"))
    paths = {(link["a"], link["b"]): link["path"] for link in picture["links"]}
    assert (len(picture["devices"]), len(paths)) == (8, 28 + 16)
    assert (paths["gpu0", "gpu7"], paths["gpu3", "gpu4"], paths["gpu2", "mlx5_0"]) == ("NV2", "NV1", "PIX")


@pytest.mark.parametrize("name", [
    "snoopie/snoopie_log_4102198.zst", "nsys/h100_2gpu_memcpy_only.sqlite", "kineto/nccl_data.json.gz",
    "nccl-debug/nccl.log", "nccl-tests/nccl_broadcast.log", "topo-smi/v100x8_topo_m.txt"], ids=os.path.basename)
def test_a_cut_sample_is_refused(server, job, tmp_path, name):
    whole = sample_data(f"gpu/{name}")
    cut = tmp_path / whole.name
    cut.write_bytes(whole.read_bytes()[:-200])
    assert f"{cut}: " in Weft(server).complaint("import", "--job", job, whole, cut)
    server.get(f"/jobs/{job}", status=404)


def log_of(host, rank, via):
    """One process's log, of four on two hosts whose two rings run in opposite directions."""
    tree = ["1/-1/-1->0->-1", "2/3/-1->1->0", "-1/-1/-1->2->1", "-1/-1/-1->3->1"][rank]
    comm = f"ncclCommInitRank comm 0x10 rank {rank} nranks 4 cudaDev 0 nvmlDev {rank % 2} busId 1 commId 0xabc"
    lines = [f"{comm} - Init START", f"comm 0x10 rank {rank} nRanks 4 nNodes 2 localRanks 2",
             *(["Channel 00/02 : 0 1 2 3", "Channel 01/02 : 0 3 2 1"] if rank == 0 else []),
             f"Trees [0] {tree} [1] {tree}", f"{comm} - Init COMPLETE",
             f"Channel 00/0 : {rank}[0] -> {3 - rank}[1] [send] via {via}",
             f"Channel 00/0 : {3 - rank}[1] -> {rank}[0] [receive] via {via}"]
    for operation, count, algorithm in (("AllGather", 1000, "RING"), ("AllReduce", 25, "TREE")):
        lines.append(f"{operation}: opCount 0 sendbuff 0x1 recvbuff 0x2 count {count} datatype 7 op 0 root 0 "
                     "comm 0x10 [nranks=4] stream 0x3")
        if rank == 0:
            lines.append(f"{operation}: {4 * count} Bytes -> Algo {algorithm} proto LL channel{{Lo..Hi}}={{0..1}}")
    return "".join(f"{host}:{70 + rank}:80 [0] NCCL INFO {line}\n" for line in lines)


def test_logs_give_every_channels_ring_and_tree(imported, tmp_path):
    transports = ["NET/IB/0/GDRDMA", "NET/IB/1", "NET/Socket/0", "NET/IB/0/GDRDMA"]
    picture = imported(*(written(tmp_path / f"{rank}.log", log_of("ab"[rank // 2], rank, via))
                         for rank, via in enumerate(transports)))
    ends = ["a/gpu0", "a/gpu1", "b/gpu0", "b/gpu1"]
    expected = {(ends[a], ends[(a + step) % 4]): 6000 for a in range(4) for step in (1, -1)}
    for a, b in ((0, 1), (1, 2), (1, 3)):
        for pair in ((ends[a], ends[b]), (ends[b], ends[a])):
            expected[pair] = expected.get(pair, 0) + 100
    assert {pair: sent for pair, (_, sent) in pairs(picture, "nccl", "imported").items()} == expected
    assert [(w["kind"], w["hosts"]) for w in picture["warnings"]] == [("sockets", ["b"]), ("no_gpudirect", ["a"])]


def trace_of(rank, microseconds):
    kernel = {"ph": "X", "cat": "kernel", "name": "ncclDevKernel_AllReduce_Sum_f32_RING_LL(x)", "dur": microseconds,
              "args": {"device": rank, "Collective name": "allreduce", "In msg nelems": 300, "dtype": "Float",
                       "Group size": 3, "Process Group Name": "0", "Process Group Ranks": "[0, 1, 2]"}}
    copy = {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy PtoP (Device -> Device)",
            "args": {"fromDevice": rank, "toDevice": 7, "bytes": 5, "note": 'a "}] \\', "GB/s": "INF"}}
    return json.dumps({"schemaVersion": 1, "traceEvents": [kernel] * 20 + [copy], "host_name": "n1",
                       "distributedInfo": {"rank": rank, "world_size": 3}}).replace('"INF"', "inf")


@pytest.mark.parametrize("own_time, warnings", [(500, ["straggler"]), (3500, [])])
def test_traces_of_several_ranks_show_a_straggler(imported, tmp_path, own_time, warnings):
    picture = imported(*(written(tmp_path / f"{rank}.json", trace_of(rank, own_time if rank == 1 else 4000))
                         for rank in range(3)))
    assert pairs(picture, "nccl") == {(f"n1/gpu{n}", f"n1/gpu{(n + 1) % 3}"): (20, 20 * 1600) for n in range(3)}
    assert pairs(picture, "copy") == {(f"n1/gpu{n}", "n1/gpu7"): (1, 5) for n in range(3)}
    assert kinds(picture) == warnings
    assert all(warning["message"].startswith("n1/gpu1 ") for warning in picture["warnings"])


def test_a_trace_whose_numbers_have_become_text_is_not_misread(tmp_path):
    def read(number, **expected):
        quoted = '{}: "{}"'.format(*number.split(": "))
        edited = written(tmp_path / "trace.json", trace_of(1, 500).replace(number, quoted))
        return run(WEFT, "import", "--dry-run", edited, **expected).stderr

    assert "passing over 20 NCCL kernels" in read('"In msg nelems": 300')
    assert "rank in its distributedInfo is not a whole number" in read('"rank": 1', status=1)


def test_the_matrix_is_shaded_on_either_scale_and_drops_its_numbers_when_wide(server, job, imported, tmp_path):
    def copies(*sizes):
        events = [{"cat": "gpu_memcpy", "name": "Memcpy HtoD", "args": {"device": gpu, "bytes": size}}
                  for gpu, size in sizes]
        return written(tmp_path / "copies.json", json.dumps({"schemaVersion": 1, "traceEvents": events}))

    def row(*options):
        lines = Weft(server).text("gpu", job, *options).splitlines()
        return " ".join(next(line for line in lines if line.startswith("  host ")).split())

    imported(copies((0, 10**6), (1, 1000)))
    assert (row(), row("--scale", "linear"), row("--count")) == (
        "host @ 1 MB + 1 kB", "host @ 1 MB . 1 kB", "host @ 1 @ 1")
    imported(copies(*((gpu, 1000) for gpu in range(2, 10))))
    assert row() == "host | @+++++++++|"


def test_packing_a_file_does_not_make_it_another(imported, tmp_path):
    (tmp_path / "again.gz").write_bytes(gzip.compress(trace_of(0, 1).encode()))
    picture = imported(written(tmp_path / "trace.json", trace_of(0, 1)), tmp_path / "again.gz")
    assert picture["collectives"][0]["count"] == 20


def test_loads_flow_from_the_memory_that_is_read(imported, tmp_path):
    log = written(tmp_path / "snoopie_log_5.csv",
                  "op_code, addr, running_dev_id, mem_dev_id, code_linenum, code_line_index, obj_offset, mem_range\n"
                  "LDG.E.64,0x10,0,1,7,1,0x0,8\nSTG.E,0x10,0,1,7,1,0x0,4\n")
    assert pairs(imported(log), "remote_access") == {("gpu1", "gpu0"): (1, 8), ("gpu0", "gpu1"): (1, 4)}


def test_migrations_and_peer_copies_in_an_nsight_export(imported, tmp_path):
    with sqlite3.connect(tmp_path / "a?b.sqlite") as export:
        export.executescript("""
            CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (copyKind, deviceId, srcDeviceId, dstDeviceId, bytes);
            INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (10, 0, 2, 3, 7), (11, 1, NULL, NULL, 4096)""")
    picture = imported(tmp_path / "a?b.sqlite")
    assert pairs(picture, "copy") == {("gpu2", "gpu3"): (1, 7)}
    assert pairs(picture, "unified_memory") == {("host", "gpu1"): (1, 4096)}


@pytest.mark.parametrize("name, contents, cause", [
    ("cut.json", trace_of(0, 1)[:-9], "cut short"),
    ("browser.json", '{"traceEvents": [{"ph": "X", "name": "Paint"}]}', "not from PyTorch"),
    ("cut.log", log_of("a", 0, "SHM")[:-9], "cut short"),
    ("quiet.log", "a:1:1 [0] NCCL INFO NCCL version 2.27.7\n", "no communicator"),
    ("run.nsys-rep", "NVIDIA", "nsys export"),
    ("other.sqlite", None, "no table"),
], ids=lambda value: value if value and len(value) < 20 else "")
def test_a_refused_file_stores_nothing(server, tmp_path, name, contents, cause):
    if contents is None:
        sqlite3.connect(tmp_path / name).executescript("CREATE TABLE songs (title)")
    else:
        written(tmp_path / name, contents)
    good = written(tmp_path / "good.json", trace_of(0, 1))
    message = Weft(server).complaint("import", "--job", "refused", good, tmp_path / name)
    assert name in message and cause in message
    server.get("/jobs/refused", status=404)


def test_queries_select_and_refuse(server, job, imported, tmp_path):
    imported(*(written(tmp_path / f"{rank}.log", log_of("ab"[rank // 2], rank, "SHM")) for rank in range(4)))
    by_host = server.get(f"/jobs/{job}/gpu", by="host")
    assert pairs(by_host, "nccl")["a", "b"][1] == 2 * 6000 + 2 * 100
    assert server.get(f"/jobs/{job}/gpu", limit=3)["edges_left_out"] == 7
    for empty in ({"mechanism": "copy"}, {"source": "kineto"}, {"communicator": "0x1"}, {"host": "c"}):
        assert server.get(f"/jobs/{job}/gpu", **empty)["edges"] == []
    for name in ("mechanism", "source", "communicator", "by", "limit"):
        assert name in server.get(f"/jobs/{job}/gpu", status=400, **{name: "odd"})["error"]
    assert len(Weft(server).text("gpu", job, "--csv").splitlines()) == 11
    assert "--job" in Weft(server).complaint("import", tmp_path / "0.log")


@pytest.mark.long
def test_a_gigabyte_trace_streams(tmp_path):
    head, events, tail = trace_of(0, 1).partition('"traceEvents": [')
    copy = '{"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD", "args": {"device": 0, "bytes": 1}},\n'
    block = (copy + '{"ph": "X", "cat": "cpu_op", "name": "aten::add", "args": {"External id": 1}},\n' * 9) * 1000
    blocks = 10**9 // len(block) + 1
    with gzip.open(tmp_path / "trace.json.gz", "wt", compresslevel=1) as trace:
        trace.writelines([head, events, *[block] * blocks, tail])
    with subprocess.Popen([WEFT, "import", "--dry-run", "--json", trace.name], stdout=subprocess.PIPE) as reader:
        peak = 0
        while reader.poll() is None:
            with open(f"/proc/{reader.pid}/status") as status:
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            select.select([reader.stdout], [], [], 0.2)
        assert json.load(reader.stdout)["files"][0]["transfers"] == 1000 * blocks + 1
    assert 0 < peak < 64 << 10
