"""Jobs on a real Slurm cluster, with Weft installed from deploy/."""

from pathlib import Path

import pytest

from harness import mpi
from harness.processes import eventually
from harness.server import Server
from harness.slurm import Slurm, need

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
SRUN = "srun --mpi=pmix"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(scope="module")
def slurm(server):
    with Slurm(3, server) as cluster:
        yield cluster


def assert_placed(server, job, hosts):
    """`hosts` has each rank's."""
    def check():
        profile = server.get(f"/jobs/{job}/mpi")
        assert (profile["ranks"], profile["incomplete"]) == (len(hosts), False)
        ranks = server.get(f"/jobs/{job}/usage", by="rank")["ranks"]
        assert [(rank["rank"], rank["host"]) for rank in ranks] == list(enumerate(hosts))
        assert all(rank["peak_memory_bytes"] > 1 << 20 for rank in ranks)
        found = server.get(f"/jobs/{job}")
        assert (found["hosts"], found["state"]) == (sorted(set(hosts)), "completed")
        return True

    eventually(check)


def test_lammps_under_srun(server, slurm):
    need("lmp", packages="lammps and lammps-examples")
    job = slurm.submit(f"{SRUN} lmp -in {MELT} -log none", "--nodelist=n[2-3]", "--ntasks=4", "--job-name=melt")
    assert "on 4 procs for 250 steps" in slurm.finish(job)
    assert_placed(server, job, ["n2", "n2", "n3", "n3"])
    eventually(lambda: mpi.calls(server, job, rank=0)["Send"][0] == 2034)
    assert set(mpi.edges(server, job, "p2p", by="host")) >= {("n2", "n3"), ("n3", "n2")}
    found = server.get(f"/jobs/{job}")
    assert [found[key] for key in ("cluster", "name", "user", "partition")] == ["lab", "melt", "root", "main"]


def test_hpcc_under_mpirun(server, slurm):
    need("hpcc", packages="hpcc")
    work = slurm.directory / "hpcc"
    work.mkdir()
    # A smaller problem than the sample's, on a grid of 1 by 2.
    lines = HPCC_INPUT.read_text().splitlines()
    lines[5], lines[7], lines[10] = "64 Ns", "16 NBs", "1 Ps"
    (work / "hpccinf.txt").write_text("\n".join(lines) + "\n")
    job = slurm.submit("mpirun.openmpi hpcc", "--nodelist=n1,n3", "--ntasks=2", f"--chdir={work}")
    output = slurm.finish(job)
    assert "Success=1" in (work / "hpccoutf.txt").read_text(), output
    assert_placed(server, job, ["n1", "n3"])
    assert mpi.calls(server, job)["Alltoall"][0] > 0


def test_mpi4py_in_two_steps_of_a_heterogeneous_job(server, slurm):
    ring = f"{SRUN} --het-group=0,1 /usr/bin/python3 -m mpi4py.bench ringtest -n 4096 -l 20"
    job = slurm.submit(f"{ring}; {ring}", "--nodelist=n1", ":", "--nodelist=n3")
    assert slurm.finish(job).count("time for 20 loops") == 2
    assert_placed(server, job, ["n1", "n3"])
    eventually(lambda: mpi.edges(server, job, "p2p", by="host") == {
        ("n1", "n3"): 2 * 20 * 4096, ("n3", "n1"): 2 * 20 * 4096})
    slurm.sync()
    for alias in (f"{job}+1", int(job) + 1):
        assert server.get(f"/jobs/{alias}")["id"] == job


def test_a_job_that_inherits_a_restart_count_is_still_its_first_attempt(server, slurm):
    job = slurm.submit(f"echo count=$SLURM_RESTART_COUNT; {SRUN} /usr/bin/python3 -m mpi4py.bench ringtest -l 20",
                       "--nodelist=n1,n3", "--nodes=2", env={"SLURM_RESTART_COUNT": 3})
    assert "count=3" in slurm.finish(job)
    assert_placed(server, job, ["n1", "n3"])
    assert [one["attempt"] for one in server.get("/jobs", id=job)["jobs"]] == [0]


def test_array_tasks_share_a_node_and_need_no_mpi(server, slurm):
    busy = 'timeout 0.5 sh -c "while :; do :; done"'
    release = slurm.directory / "release"
    array = slurm.submit(f'[ $SLURM_ARRAY_TASK_ID = 1 ] || {{ {busy}; times; }}; '
                         f'until [ -e {release} ]; do sleep 0.5; done', "--array=1-2", "--nodelist=n2")

    def cpu(task):
        return server.get(f"/jobs/{array}_{task}/usage")["total"]["cpu_seconds"]

    eventually(lambda: cpu(1) is not None and cpu(2))
    release.touch()
    minutes, seconds = slurm.finish(array).split()[2].rstrip("s").split("m")
    eventually(lambda: cpu(2) - cpu(1) == pytest.approx(60 * int(minutes) + float(seconds), abs=0.1))
    first, last = (server.get(f"/jobs/{array}_{task}") for task in (1, 2))
    assert last["id"] == array != first["id"] and first["hosts"] == last["hosts"] == ["n2"]


def test_endings_are_right_though_weftd_is_down(server, slurm):
    server.stop()
    again = slurm.submit('[ "$SLURM_RESTART_COUNT" ] || sleep 300', "--nodelist=n1", "--requeue")
    cancelled = slurm.submit("sleep 300", "--nodelist=n2")
    failed = slurm.submit("exit 3", "--nodelist=n[2-3]", "--job-name=<b>|\n</b>")
    slurm.wait_until_running(again)
    slurm.run("scontrol", "requeue", again)
    slurm.wait_until_running(cancelled)
    slurm.run("scancel", cancelled)
    for job in (again, cancelled, failed):
        slurm.finish(job)
    eventually(lambda: slurm.node_states() == {"idle"})
    assert "in the spool" in slurm.sync(status=1).stderr

    server.start()
    # With the scheduler out of the picture: all that it said has been kept.
    for host in slurm.hosts.values():
        host.run(mpi.BIN / "weft", "sync", "--source=none", env=slurm.weft_env)
    jobs = [job for job in server.get("/jobs")["jobs"] if job["id"] in (again, cancelled, failed)]
    assert sorted((job["id"], job["attempt"], job["state"]) for job in jobs) == sorted([
        (again, 0, "requeued"), (again, 1, "completed"), (cancelled, 0, "cancelled"), (failed, 0, "failed")])
    job = server.get(f"/jobs/{failed}")
    assert (job["name"], job["hosts"], job["state_confirmed"]) == ("<b>|\n</b>", ["n2", "n3"], True)
