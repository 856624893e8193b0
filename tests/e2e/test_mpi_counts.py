"""What the agent counts, read straight from the ranks' segments."""

import pytest

from harness import mpi
from harness.paths import ROOT
from harness.processes import run
from harness.segment import Listener

RANKS = range(4)
WORLD = tuple(RANKS)
each_family = pytest.mark.parametrize("family", mpi.FAMILIES)


@pytest.fixture
def listener():
    with mpi.SocketPath() as path:
        made = Listener(path)
        with made.socket:
            yield made


def scenario(family, listener, *arguments, env=None):
    result = mpi.launch(mpi.traffic(family, listener.path, *arguments), env)
    assert (result.stdout, result.stderr) == ("done\n", "")
    return listener.totals(4)


@each_family
def test_point_to_point(family, listener):
    for rank, totals in enumerate(scenario(family, listener, "point-to-point")):
        assert totals.calls == {
            "Send": (5, 136), "Bsend": (1, 8), "Rsend": (1, 12), "Ssend": (1, 16), "Isend": (1, 20),
            "Ibsend": (1, 24), "Irsend": (1, 28), "Issend": (1, 32), "Irecv": (9, 144), "Recv": (2, 40),
            "Mrecv": (1, 44), "Imrecv": (1, 48), "Sendrecv": (1, 52), "Sendrecv_replace": (1, 56),
            "Send_init": (1, 72), "Recv_init": (1, 72), "Start": (2, 0), "Startall": (2, 0),
            "Request_free": (2, 0), "Probe": (1, 0), "Mprobe": (2, 0), "Wait": (4, 0), "Waitall": (4, 0),
            "Barrier": (1, 0)}
        assert totals.sent == {(rank + 1) % 4: 384, (rank - 1) % 4: 72}


@each_family
@pytest.mark.parametrize("name, threads", [("completions", 1), ("threads", 3)])
def test_every_wait_and_test_credits_the_receive(family, listener, name, threads):
    messages, amount = threads * 8 * 40, threads * 8 * 4 * sum(range(1, 41))
    for rank, totals in enumerate(scenario(family, listener, name)):
        assert totals.calls.pop("Send") == totals.calls.pop("Irecv") == (messages, amount)
        assert totals.sent == {(rank + 1) % 4: amount}
        assert {name: moved for name, (_, moved) in totals.calls.items()} == {
            verb + which: 0 for verb in ("Wait", "Test") for which in ("", "all", "any", "some")}


@each_family
def test_collectives(family, listener):
    for rank, totals in enumerate(scenario(family, listener, "collectives")):
        own, root = 4 * (rank + 1), rank == 1
        payloads = {
            "Barrier": 0, "Bcast": 20, "Reduce": 24, "Gather": 28, "Gatherv": own, "Scatter": 128 * root,
            "Scatterv": 40 * root, "Allreduce": 36, "Scan": 40, "Exscan": 44, "Reduce_scatter": 40,
            "Reduce_scatter_block": 48, "Allgather": 52, "Allgatherv": own, "Alltoall": 224,
            "Alltoallv": 40, "Alltoallw": 1 + 4 + 12 + 32}
        assert totals.calls == {"Wait": (17, 0)} | {
            form: (1, amount) for name, amount in payloads.items() for form in (name, "I" + name.lower())}
        assert totals.collectives == {
            (WORLD, "barrier", 0): (2, 0), (WORLD, "broadcast", 1): (2, 40), (WORLD, "reduce", 1): (2, 48),
            (WORLD, "gather", 1): (4, 2 * (28 + own)), (WORLD, "scatter", 1): (2, 256 * root),
            (WORLD, "allreduce", 0): (2, 72), (WORLD, "scan", 0): (4, 168),
            (WORLD, "reduce_scatter", 0): (4, 176), (WORLD, "allgather", 0): (4, 2 * (52 + own)),
            (WORLD, "alltoall", 0): (2, 448)}
        # To each other rank: Alltoallv, Alltoallw and, from the root, Scatterv.
        assert totals.modelled == {
            peer: 2 * (peer + 1) * (4 + 2 ** peer + 4 * root) for peer in RANKS if peer != rank}
        assert totals.sent == {}


@each_family
def test_other_communicators_are_counted_in_world_ranks(family, listener):
    ranks = scenario(family, listener, "communicators")
    assert [totals.sent for totals in ranks] == [
        {2: 24, 1: 12}, {3: 24 + 400, 0: 12}, {0: 24, 3: 12}, {1: 24, 2: 12}]
    assert [totals.modelled for totals in ranks] == [{}, {}, {}, {0: 40, 1: 40, 2: 40 + 80}]
    assert ranks[0].collectives == {((2, 0), "allreduce", 0): (2, 16), ((0, 1), "allreduce", 0): (1, 8)}
    assert ranks[3].collectives == {((3, 1), "allreduce", 0): (2, 16), ((2, 3), "allreduce", 0): (1, 8)}


@each_family
def test_a_call_that_fails_returns_its_error_and_moves_nothing(family, listener):
    totals = scenario(family, listener, "errors")[0]
    assert (totals.calls, totals.sent) == ({"Send": (2, 0)}, {})


@each_family
def test_the_librarys_own_calls_are_not_the_programs(family, listener, tmp_path):
    assert scenario(family, listener, "file", tmp_path / "output")[0].calls == {"Barrier": (1, 0)}


@each_family
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_F08"])
def test_fortran(family, binding, listener, tmp_path):
    mpi.need("gfortran", "gfortran")
    command = mpi.mpirun(family, [listener.path] * 2, tmp_path / "ring")
    source = ROOT / "tests" / "collectors" / "mpi" / "ring.F90"
    run(f"mpifort.{family}", f"-D{binding}", "-o", "ring", source, cwd=tmp_path)
    mpi.launch(command)
    for rank, totals in enumerate(listener.totals(2)):
        assert totals.calls == {"Irecv": (3, 240), "Send": (3, 240), "Wait": (3, 0), "Allgather": (1, 16)}
        assert totals.sent == {1 - rank: 240}


def test_mpi4py(listener):
    if run("/usr/bin/python3", "-c", "import mpi4py", status=None).returncode != 0:
        pytest.skip("mpi4py is absent: install python3-mpi4py")
    mpi.launch(mpi.mpirun("openmpi", [listener.path] * 3, "/usr/bin/python3", "-m", "mpi4py.bench",
                          "ringtest", "-n", 65536, "-l", 50))
    for rank, totals in enumerate(listener.totals(3)):
        assert totals.calls["Send"] == totals.calls["Recv"] == (50, 50 * 65536)
        assert totals.sent == {(rank + 1) % 3: 50 * 65536}


@each_family
@pytest.mark.parametrize("agent_first", [True, False])
def test_a_second_tool_sees_the_same_calls(family, agent_first, listener):
    tools = [str(mpi.AGENT), str(mpi.PROGRAMS / f"libsecond-tool-{family}.so")]
    preload = ":".join(tools if agent_first else reversed(tools))
    result = mpi.launch(mpi.traffic(family, listener.path, "errors", preload=preload))
    assert result.stdout.count("the second tool saw 2 sends") == 4
    assert listener.totals(4)[0].calls == {"Send": (2, 0)}
