"""What weft-node reads from the kernel: jobs' processes, Lustre and adapters."""

import contextlib
import os
import shutil

import pytest

from harness import mpi
from harness.cli import Weft
from harness.paths import FIXTURES, sample_data
from harness.processes import Background, eventually, run

# It uses half a second of CPU and holds 64 MiB, until its input closes.
WORKER = """
import sys, time
held = bytearray(b"x") * (64 << 20)
while time.process_time() < 0.5: pass
print("done", flush=True)
sys.stdin.read()
"""


def node_with(server, directory, host="n1"):
    (directory / "sys").mkdir(exist_ok=True)
    node = mpi.Node(server, directory, host, sees_processes=True)
    node.arguments += ("--usage-interval", "200ms", "--sys-dir", directory / "sys")
    return node


@contextlib.contextmanager
def working(node, directory, env, *prefix):
    reader, writer = os.pipe()
    with Background(*prefix, "/usr/bin/python3", "-c", WORKER, log=directory / "worker.log", stdin=reader,
                    env=env | {"WEFT_NODE_SOCKET": node.socket}, cwd="/") as worker:
        os.close(reader)
        try:
            eventually(lambda: "done" in worker.output())
            yield
        finally:
            os.close(writer)


def set_lustre(directory, read, written):
    mount = directory / "sys/kernel/debug/lustre/llite/scratch-ffff8800"
    mount.mkdir(parents=True, exist_ok=True)
    (mount / "new").write_text("snapshot_time 1.0 secs.nsecs\n"
                               f"read_bytes 9 samples [bytes] 1 4096 {read}\n"
                               f"write_bytes 9 samples [bytes] 1 4096 {written} 123456\n")
    (mount / "new").rename(mount / "stats")


def test_a_job_without_mpi_has_its_cpu_memory_and_lustre(server, tmp_path):
    set_lustre(tmp_path, 1000, 2000)
    (tmp_path / "sys/kernel/debug/lustre/llite/unreadable-ffff9900/stats").mkdir(parents=True)
    with node_with(server, tmp_path, "solo") as node:  # No other test's jobs, which would share its Lustre.
        with working(node, tmp_path, {"WEFT_JOB_ID": "plain"}):
            eventually(lambda: server.get("/jobs/plain/usage")["total"]["lustre_read_bytes"] == 0)
            set_lustre(tmp_path, 6000, 9000)
            eventually(lambda: server.get("/jobs/plain/usage")["total"]["lustre_read_bytes"])
            assert server.get("/jobs/plain")["end"] is None
        job = mpi.wait_for_end(server, "plain")
    assert (job["name"], job["hosts"], job["state"]) == ("python3", ["solo"], "unknown")

    usage = server.get("/jobs/plain/usage", by="rank")
    total = usage["total"]
    assert (usage["hosts"], usage["ranks"]) == ([total | {"host": "solo"}], [])
    assert 0.45 < total["cpu_seconds"] < 0.7 and 64 << 20 < total["peak_memory_bytes"] < 96 << 20
    assert [total[f"lustre_{key}"] for key in ("read_bytes", "written_bytes", "basis")] == [
        5000, 7000, "measured"]

    # One step that holds the whole job has the means, and short ones add up to the totals.
    whole = server.get("/jobs/plain/usage/series", step="1h")["series"]
    assert whole["cpu_cores"] == [[job["start"], pytest.approx(total["cpu_cores"])]]
    assert whole["memory_bytes"][0][1] == total["peak_memory_bytes"]
    fine = server.get("/jobs/plain/usage/series", step="50ms", from_=job["start"] - 1, host="SOLO")["series"]
    assert fine["cpu_cores"][0][1] is None
    assert sum(v or 0 for _, v in fine["lustre_written_bytes_per_second"]) * 0.05 == pytest.approx(7000, 0.3)

    server.get("/jobs/plain/usage", host="n2", status=404)
    server.get("/jobs/plain/usage/series", rank=0, status=404)
    server.get("/jobs/plain/usage/series", from_=0, step="1s", status=400)


def test_a_user_cannot_write_into_anothers_job(server, tmp_path):
    if os.getuid() != 0:
        pytest.skip("only root can run a process as another user")
    slurm = {"SLURM_CLUSTER_NAME": "lab", "SLURM_JOB_ID": 7}
    run(mpi.BIN / "weft", "hook", env=server.sender_environment() | slurm | {
        "WEFT_STATE_DIR": tmp_path, "SLURM_SCRIPT_CONTEXT": "prolog_slurmctld", "SLURM_JOB_UID": 1234,
        "SLURM_JOB_USER": "ada", "SLURM_JOB_NODELIST": "n2"})
    with node_with(server, tmp_path) as node:
        with working(node, tmp_path, slurm | {"SLURMD_NODENAME": "n1"}, "setpriv", "--reuid=65534"):
            eventually(lambda: server.get("/jobs/7~65534/usage")["total"]["cpu_seconds"])
        mpi.launch(mpi.mpirun("openmpi", [node.socket], "/usr/bin/python3", "-c", "from mpi4py import MPI"),
                   {"WEFT_JOB_ID": 7})
        eventually(lambda: server.get("/jobs/7~0/mpi")["ranks"] == 1)
    job = server.get("/jobs/7")
    assert (job["user"], job["hosts"], job["state"]) == ("ada", ["n2"], "running")
    assert server.get("/jobs/7/usage")["hosts"] == [] and server.get("/jobs/7/mpi")["ranks"] == 0


def adapter_of(server, host):
    return [(node["guid"], node["name"]) for node in server.get("/fabrics/imported/topology")["nodes"]
            if node["host"] == host]


def set_guid(device, guid):
    device.mkdir(parents=True, exist_ok=True)
    (device / "node_guid").write_text(":".join(guid[at:at + 4] for at in (2, 6, 10, 14)) + "\n")


def test_a_hosts_own_word_settles_whose_an_adapter_is(server, tmp_path):
    Weft(server).run("import", FIXTURES / "small.topo")
    [(guid, _)] = adapter_of(server, "n1")
    set_guid(tmp_path / "sys/class/infiniband/mlx5_3", guid)
    (tmp_path / "sys/class/infiniband/mlx5_4/node_guid").mkdir(parents=True)
    with node_with(server, tmp_path, "renamed"):
        eventually(lambda: adapter_of(server, "renamed") == [(guid, "renamed mlx5_3")])
    server.stop()
    server.start()
    assert adapter_of(server, "renamed") and not adapter_of(server, "n1")

    with node_with(server, tmp_path, "moved"):
        eventually(lambda: adapter_of(server, "moved"))
        shutil.rmtree(tmp_path / "sys/class/infiniband/mlx5_3")
        eventually(lambda: adapter_of(server, "n1"))


def test_a_real_hosts_files_are_read(server, tmp_path):
    Weft(server).run("import", FIXTURES / "small.topo")
    devices = tmp_path / "sys/class/infiniband"
    for sample in ("sysfs-h100", "sysfs-node-exporter"):
        shutil.copytree(sample_data(f"counters/{sample}"), devices, dirs_exist_ok=True)
    # The samples have no GUIDs, so the devices that are given none here are passed over.
    guids = {device: adapter_of(server, host)[0][0]
             for device, host in (("mlx4_0", "n1"), ("mlx5_9", "n2"), ("mlx5_bond_0", "n3"))}
    for device, guid in guids.items():
        set_guid(devices / device, guid)
    mount = tmp_path / "sys/kernel/debug/lustre/llite/ai400x2"
    mount.mkdir(parents=True)
    (mount / "stats").write_text(sample_data("counters/lustre-2.14-lctl-client.txt").read_text().split("=\n")[-1])

    with node_with(server, tmp_path, "h100") as node, working(node, tmp_path, {"WEFT_JOB_ID": "idle"}):
        eventually(lambda: {name for _, name in adapter_of(server, "h100")} == {"h100 mlx4_0", "h100 mlx5_9"})
        eventually(lambda: server.get("/jobs/idle/usage")["total"]["lustre_written_bytes"] == 0)
