"""From real ranks through weft-node into weftd."""

import json
import os
import pwd
import signal
import socket
import struct

import pytest

from harness import mpi, watched
from harness.paths import BIN
from harness.postgres import signal_all
from harness.processes import eventually, run
from harness.segment import hand_over, segment

server = watched.server


@pytest.fixture
def node(server, tmp_path):
    with mpi.Node(server, tmp_path) as started:
        yield started


@mpi.each_family
def test_a_launch_on_two_hosts_is_reported_as_it_ends(family, server, tmp_path):
    job = f"ring-{family}"
    with mpi.Node(server, tmp_path, "n1", "1h") as n1, mpi.Node(server, tmp_path, "n2", "1h") as n2:
        sockets = [n1.socket, n1.socket, n2.socket, n2.socket]
        mpi.launch(mpi.mpirun(family, sockets, mpi.PROGRAMS / f"traffic-{family}", "point-to-point"),
                   {"WEFT_JOB_ID": job})
        ended = mpi.wait_for_end(server, job, hosts=2)
    assert (ended["hosts"], ended["user"]) == (["n1", "n2"], pwd.getpwuid(os.getuid()).pw_name)

    profile = server.get(f"/jobs/{job}/mpi")
    assert (profile["ranks"], profile["incomplete"]) == (4, False)
    assert profile["library"].startswith({"openmpi": "Open MPI v", "mpich": "MPICH "}[family])
    assert profile["calls"]["MPI_Barrier"]["seconds"] > 0
    assert mpi.calls(server, job)["Send"] == (20, 544)
    assert mpi.calls(server, job, rank=2)["Irecv"] == (9, 144)
    assert mpi.edges(server, job, "p2p") == {
        (rank, (rank + step) % 4): amount for rank in range(4) for step, amount in ((1, 384), (3, 72))}
    by_host = mpi.edges(server, job, "p2p", by="host")
    assert by_host["n1", "n2"] == by_host["n2", "n1"] == 384 + 72

    assert profile["p2p_bytes"] == profile["categories"]["p2p"]["bytes"] == 4 * (384 + 72)
    assert profile["modes"]["blocking"]["bytes"] == 4 * (136 + 8 + 12 + 16 + 52 + 56)
    assert profile["modes"]["waiting"]["count"] == 4 * 8
    assert [(size["smallest"], size["largest"], size["count"]) for size in profile["calls"]["MPI_Send"]["sizes"]] == [
        (4, 7, 4), (32, 63, 12)]
    assert 0 < profile["mpi_seconds"] < profile["elapsed_seconds"]
    assert [launch["world_size"] for launch in profile["launches"]] == [4]
    assert mpi.calls(server, job, host="N2.cluster")["Send"] == (10, 272)
    assert mpi.calls(server, job, from_=ended["start"] - 1)["Send"] == (20, 544)
    assert mpi.calls(server, job, from_=ended["end"] + 1) == {}
    assert "no report from rank 0 on the host 'n2'" in server.get(f"/jobs/{job}/mpi", 404, rank=0, host="n2")["error"]

    rows = server.get(f"/jobs/{job}/mpi/ranks", offset=1, limit=2)["rows"]
    assert [(row["rank"], row["host"], row["state"]) for row in rows] == [(1, "n1", "finished"), (2, "n2", "finished")]
    rows = server.get(f"/jobs/{job}/mpi/ranks", by="host")["rows"]
    assert [(row["host"], row["ranks"], row["p2p_bytes"]) for row in rows] == [("n1", 2, 912), ("n2", 2, 912)]
    blocks = server.get(f"/jobs/{job}/matrix", most=2, senders="2-3")
    assert (blocks["size"], blocks["block"]) == (4, 2)
    assert [(edge["from"], edge["to"], edge["bytes"]) for edge in blocks["edges"]] == [(2, 0, 456), (2, 2, 456)]
    for wrong in ({"senders": "3-2"}, {"most": 0}, {"by": "socket"}):
        server.get(f"/jobs/{job}/matrix", 400, **wrong)

    site = {call["function"]: call for call in server.get("/mpi/calls", user=ended["user"])["calls"]}
    assert site["MPI_Rsend"]["count"] == 4 * site["MPI_Rsend"]["jobs"] > 0
    assert server.get("/mpi/calls", to=1000) == {"jobs": 0, "calls": []}


def test_collectives_and_the_demo_program_reach_the_matrix(server, node):
    mpi.launch(mpi.mpirun("openmpi", [node.socket] * 3, BIN / "weft-demo-halo", 0.3), {"WEFT_JOB_ID": "halo"})
    mpi.wait_for_end(server, "halo")
    assert {source for source, _ in mpi.edges(server, "halo", "collective")} == {0, 1, 2}
    calls = mpi.calls(server, "halo")
    assert calls["Isend"] == calls["Irecv"]


def test_data_and_variables_arrive_while_the_job_runs(server, node, tmp_path):
    def queue():
        variables = {v["name"]: (v["value"], v["peak"]) for v in server.get("/jobs/live/mpi")["variables"]}
        return variables.get("pml_ob1_unexpected_msgq_length")

    with mpi.Held("openmpi", node.socket, tmp_path, {"WEFT_JOB_ID": "live"}) as job:
        eventually(lambda: mpi.calls(server, "live").get("Send") == (20, 160))
        eventually(lambda: queue() and queue()[0] == 20)
        assert server.get("/jobs/live")["state"] == "running"
        assert "Recv" not in mpi.calls(server, "live")
        job.release()
    mpi.wait_for_end(server, "live")
    assert mpi.calls(server, "live")["Recv"] == (20, 160)
    assert queue()[0] < 5 <= queue()[1]
    for scope, most in (({}, 20), ({"host": "n1"}, 20), ({"rank": 1}, 5)):
        charted = {v["name"]: v["points"] for v in server.get("/jobs/live/mpi/variables", **scope)["variables"]}
        assert max(value or 0 for _, value in charted["pml_ob1_unexpected_msgq_length"]) == most


def test_a_long_call_shows_as_it_lasts_and_the_rank_that_causes_it_is_named(server, node, tmp_path):
    def share(**scope):
        points = server.get("/jobs/stuck/mpi/series", step=0.5, **scope)["series"]["mpi_share"]
        assert len(points) > 3
        return points[-2][1]

    with mpi.Held("openmpi", node.socket, tmp_path, {"WEFT_JOB_ID": "stuck"}, "block") as job:
        eventually(lambda: share(rank=2) > 0.95 and share(rank=0) < 0.3)
        eventually(lambda: share(function="MPI_Barrier") == pytest.approx(0.75, abs=0.05))
        assert mpi.calls(server, "stuck")["Barrier"] == (0, 0)
        job.release()
    mpi.wait_for_end(server, "stuck")
    ranks = server.get("/jobs/stuck/mpi/ranks", sort="compute")
    assert ranks["rows"][0]["rank"] == ranks["imbalance"]["slowest_rank"] == 0
    assert all(row["mpi_seconds"] <= row["elapsed_seconds"] for row in ranks["rows"])
    # One step, so its rate times the job's length is the total.
    (launch,) = server.get("/jobs/stuck/mpi")["launches"]
    ((_, rate),) = server.get("/jobs/stuck/mpi/series", step="1h")["series"]["p2p_bytes_per_second"]
    assert rate * (launch["end"] - launch["start"]) == pytest.approx(160, rel=0.01)
    server.get("/jobs/stuck/mpi/series", 400, step="1ns")


def test_variables_of_an_unused_layer_are_left_alone(server, node):
    if "pml:ucx" not in mpi.launch(["ompi_info", "--parsable"]).stdout:
        pytest.skip("this Open MPI was built without UCX")
    mpi.launch(mpi.traffic("openmpi", node.socket, "point-to-point"), {
        "WEFT_JOB_ID": "ucx", "OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any",
        "OMPI_MCA_pml_ucx_priority": 100, "OMPI_MCA_pml": "ucx,ob1"})
    mpi.wait_for_end(server, "ucx")
    assert mpi.calls(server, "ucx")["Irecv"] == (36, 576)
    assert not [v for v in server.get("/jobs/ucx/mpi")["variables"] if "ob1" in v["name"]]


@mpi.each_mpi
def test_a_killed_rank_keeps_its_data(family, server, tmp_path):
    job = f"killed-{family}"
    with mpi.Node(server, tmp_path, interval="1h") as node, \
            mpi.Held(family, node.socket, tmp_path, {"WEFT_JOB_ID": job}) as held:
        os.kill(held.pid_of(2), signal.SIGKILL)
        mpi.wait_for_end(server, job)
    assert server.get(f"/jobs/{job}/mpi")["incomplete"]
    assert mpi.calls(server, job, rank=2)["Send"] == (5, 40)


def test_ranks_find_a_restarted_node_and_nothing_is_counted_twice(server, node, tmp_path):
    with mpi.Held("openmpi", node.socket, tmp_path, {"WEFT_JOB_ID": "restart"}) as job:
        eventually(lambda: mpi.calls(server, "restart").get("Send") == (20, 160))
        node.background.stop(signal.SIGKILL)
        node.arguments += ("--log-level", "debug")
        node.start()
        eventually(lambda: node.background.output().count("is here") == 4)
        job.release()
    mpi.wait_for_end(server, "restart")
    calls = mpi.calls(server, "restart")
    assert calls["Send"] == calls["Recv"] == (20, 160)
    assert server.get("/jobs/restart/mpi")["incomplete"]


def test_a_profile_is_imported_once_however_often_it_is_given(server, tmp_path):
    with mpi.SocketPath() as nobody:
        mpi.launch(mpi.traffic("mpich", nobody, "point-to-point"), {"WEFT_JOB_ID": "kept", "WEFT_OUTPUT": tmp_path})
    # As if it were from long before anything that weftd keeps.
    for file in tmp_path.glob("*.weft"):
        contents = file.read_bytes()
        file.write_bytes(contents[:32] + struct.pack("<q", 1_600_000_000_000) + contents[40:])
    assert "stored nothing" in run(BIN / "weft", "import", "--dry-run", tmp_path).stdout
    for options, job in (([], "kept"), ([], "kept"), (["--job", "renamed"], "renamed")):
        result = run(BIN / "weft", "import", *options, tmp_path, env=server.sender_environment())
        assert result.stdout == f"Imported the MPI profile of 4 ranks of job {job}\n"
        assert mpi.calls(server, job)["Send"] == (20, 544)
        assert server.get(f"/jobs/{job}")["state"] == "completed"
        assert mpi.edges(server, job, "p2p")[0, 1] == 384


@pytest.mark.parametrize("profile_first", [False, True])
def test_a_profile_adds_nothing_to_what_weft_node_reports(profile_first, server, tmp_path):
    job = f"both-{profile_first}"
    with mpi.Node(server, tmp_path, socket.gethostname(), "1h") as node:
        node.background.process.send_signal(signal.SIGSTOP if profile_first else signal.SIGCONT)
        mpi.launch(mpi.traffic("openmpi", node.socket, "point-to-point"),
                   {"WEFT_JOB_ID": job, "WEFT_OUTPUT": tmp_path / "profile"})
        assert profile_first or mpi.wait_for_end(server, job)
        run(BIN / "weft", "import", tmp_path / "profile", env=server.sender_environment())
        node.background.process.send_signal(signal.SIGCONT)
        # Its reports keep their order, so this one's arrival vouches for the job's.
        assert hand_over(node.socket, segment(f"mark-{job}".encode()))
        mpi.wait_for_end(server, f"mark-{job}")
    assert mpi.calls(server, job)["Send"] == (20, 544)


def test_a_profile_completes_a_killed_job_that_weft_node_lost_sight_of(server, tmp_path):
    job = {"SLURM_JOB_ID": 83, "SLURM_CLUSTER_NAME": "ash", "SLURM_JOB_NODELIST": "n1"}

    def hook(context):
        run(BIN / "weft", "hook", env=server.sender_environment() | job | {
            "WEFT_STATE_DIR": tmp_path / "hook", "SLURM_SCRIPT_CONTEXT": context})

    def calls():
        return sum(count for count, _ in mpi.calls(server, "83").values())

    def calls_in_profile():
        profiled = json.loads(run(BIN / "weft", "report", "--json", tmp_path / "profile").stdout)
        return sum(function["count"] for function in profiled["jobs"][0]["calls"].values())

    hook("prolog_slurmctld")
    with mpi.Node(server, tmp_path) as node, \
            mpi.Held("openmpi", node.socket, tmp_path, job | {"WEFT_OUTPUT": tmp_path / "profile"}) as held:
        eventually(lambda: mpi.calls(server, "83").get("Send") == (20, 160))
        node.background.stop(signal.SIGKILL)
        eventually(lambda: calls_in_profile() > calls() + 100)
        signal_all([held.pid_of(rank) for rank in range(4)], signal.SIGKILL)
    hook("epilog_slurmctld")
    run(BIN / "weft", "import", tmp_path / "profile", env=server.sender_environment())
    assert calls() == calls_in_profile()


def test_a_hung_node_holds_up_no_job_and_catches_up(server, node):
    node.background.process.send_signal(signal.SIGSTOP)
    try:
        mpi.launch(mpi.traffic("openmpi", node.socket, "point-to-point"), {"WEFT_JOB_ID": "hung"})
    finally:
        node.background.process.send_signal(signal.SIGCONT)
    mpi.wait_for_end(server, "hung")
    assert mpi.calls(server, "hung")["Send"] == (20, 544)


@pytest.mark.parametrize("env, key", [
    ({"SLURM_JOB_ID": 81, "SLURM_CLUSTER_NAME": "ash", "SLURM_RESTART_COUNT": 2}, ("81", "ash", 2)),
    ({"PBS_JOBID": "82.head"}, ("82.head", "", 0))])
def test_the_scheduler_names_the_job(env, key, server, node):
    mpi.launch(mpi.mpirun("mpich", [node.socket], mpi.PROGRAMS / "traffic-mpich"),
               env | {"WEFT_JOB_ID": "ignored"})
    job = mpi.wait_for_end(server, key[0])
    assert (job["id"], job["cluster"] or "", job["attempt"]) == key


@mpi.each_mpi
def test_launches_without_a_job_id_get_one_each(family, server, tmp_path):
    def jobs():
        return server.get("/jobs", host=family)["jobs"]

    with mpi.Node(server, tmp_path, host=family) as node:
        for _ in range(2):
            mpi.launch(mpi.traffic(family, node.socket))
        eventually(lambda: len(jobs()) == 2 and all(job["end"] for job in jobs()))
    assert [server.get(f"/jobs/{job['id']}/mpi")["ranks"] for job in jobs()] == [4, 4]
