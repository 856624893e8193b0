"""What the agent counts, read straight from the ranks' segments."""

import collections

import pytest

from harness import conda, mpi
from harness.paths import ROOT
from harness.processes import run
from harness.segment import Listener

RANKS = range(4)
WORLD = tuple(RANKS)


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


@mpi.each_mpi
def test_point_to_point(family, listener):
    for rank, totals in enumerate(scenario(family, listener, "point-to-point")):
        assert totals.calls == {
            "Send": (5, 136), "Bsend": (1, 8), "Rsend": (1, 12), "Ssend": (1, 16), "Isend": (1, 20),
            "Ibsend": (1, 24), "Irsend": (1, 28), "Issend": (1, 32), "Irecv": (9, 144), "Recv": (2, 40),
            "Mrecv": (1, 44), "Imrecv": (1, 48), "Sendrecv": (1, 52), "Sendrecv_replace": (1, 56),
            "Send_init": (1, 72), "Recv_init": (1, 72), "Start": (2, 0), "Startall": (2, 0),
            "Request_free": (2, 0), "Probe": (1, 0), "Mprobe": (2, 0), "Wait": (4, 0), "Waitall": (4, 0),
            "Barrier": (1, 0), "Cancel": (1, 0)}
        assert totals.sent == {(rank + 1) % 4: 384, (rank - 1) % 4: 72}
        assert totals.sizes["Send"] == {3: (1, 4), 6: (3, 132)}
        assert totals.sizes["Irecv"] == {3: (1, 4), 4: (2, 20), 5: (4, 88), 6: (1, 32)}
        assert totals.sizes["Send_init"] == totals.sizes["Recv_init"] == {5: (3, 72)}


@mpi.each_mpi
@pytest.mark.parametrize("name, threads", [("completions", 1), ("threads", 3)])
def test_every_wait_and_test_credits_the_receive(family, listener, name, threads):
    messages, amount = threads * 8 * 40, threads * 8 * 4 * sum(range(1, 41))
    for rank, totals in enumerate(scenario(family, listener, name)):
        assert totals.calls.pop("Send") == totals.calls.pop("Irecv") == (messages, amount)
        assert totals.sent == {(rank + 1) % 4: amount}
        assert {name: moved for name, (_, moved) in totals.calls.items()} == {
            verb + which: 0 for verb in ("Wait", "Test") for which in ("", "all", "any", "some")}


@mpi.each_mpi
@pytest.mark.parametrize("name, threads", [("busy", 1), ("busy-threads", 3)])
def test_frequent_calls_are_counted_exactly(family, listener, name, threads):
    rounds = 20_000 * threads
    each_round = {"Isend": (1, 6), "Recv": (2, 6), "Wait": (2, 0), "Irecv": (2, 24), "Test": (1, 0), "Send": (2, 8),
                  "Issend": (1, 16), "Waitall": (2, 0), "Sendrecv": (1, 12), "Startall": (1, 0)}
    mpi.launch(mpi.mpirun(family, [listener.path], mpi.program(family, "traffic"), name))
    (totals,) = listener.totals(1)
    assert totals.calls == {call: (count * rounds, moved * rounds) for call, (count, moved) in each_round.items()} | {
        "Comm_dup": (threads, 0), "Send_init": (threads, 20 * rounds), "Recv_init": (threads, 20 * rounds)}
    assert totals.sent == {0: 62 * rounds}
    assert totals.sizes["Isend"] == {0: (rounds // 4, 0), 3: (rounds // 4, rounds), 4: (rounds // 2, 5 * rounds)}


@mpi.each_mpi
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
            (WORLD, "gather", 1): (2, 56), (WORLD, "scatter", 1): (2, 256),
            (WORLD, "allreduce", 0): (2, 72), (WORLD, "scan", 0): (4, 168),
            (WORLD, "reduce_scatter", 0): (2, 80), (WORLD, "reduce_scatter_block", 0): (2, 96),
            (WORLD, "allgather", 0): (2, 104), (WORLD, "allgatherv", 0): (2, 20), (WORLD, "alltoall", 0): (2, 448)}
        # To each other rank: Alltoallv, Alltoallw, Scatterv from the root and Gatherv to it.
        assert totals.modelled == {
            peer: 2 * ((peer + 1) * (4 + 2 ** peer + 4 * root) + own * (peer == 1))
            for peer in RANKS if peer != rank}
        assert totals.sent == {}


@mpi.each_mpi
def test_other_communicators_are_counted_in_world_ranks(family, listener):
    ranks = scenario(family, listener, "communicators")
    assert [totals.sent for totals in ranks] == [
        {2: 24, 1: 12}, {3: 24 + 400, 0: 12}, {0: 24, 3: 12}, {1: 24, 2: 12}]
    assert [totals.modelled for totals in ranks] == [{}, {}, {}, {0: 40, 1: 40, 2: 40 + 80}]
    assert ranks[0].collectives == {((2, 0), "allreduce", 0): (2, 16), ((0, 1), "allreduce", 0): (1, 8)}
    assert ranks[3].collectives == {((3, 1), "allreduce", 0): (2, 16), ((2, 3), "allreduce", 0): (1, 8)}


@mpi.each_mpi
def test_a_call_that_fails_returns_its_error_and_moves_nothing(family, listener):
    totals = scenario(family, listener, "errors")[0]
    assert (totals.calls["Send"], totals.sent) == ((2, 0), {})


@mpi.each_mpi
def test_files_and_none_of_the_librarys_own_calls(family, listener, tmp_path):
    moved = {"write": 4, "write_all": 8, "write_at": 12, "write_at_all": 16, "write_ordered": 20, "iwrite_at": 24,
             "write_at_all_begin": 28, "write_at_all_end": 0, "read": 4, "read_at_all": 8, "read_at": 12,
             "iread_at": 16, "read_at_all_begin": 20, "read_at_all_end": 0, "open": 0, "set_size": 0, "close": 0}
    for totals in scenario(family, listener, "files", tmp_path / "output"):
        assert totals.calls == {"Wait": (2, 0)} | {f"File_{name}": (1, amount) for name, amount in moved.items()}
        assert not (totals.sent or totals.modelled or totals.collectives)


@mpi.each_mpi
def test_one_sided(family, listener):
    for rank, totals in enumerate(scenario(family, listener, "one-sided")):
        assert {name: call for name, call in totals.calls.items() if call[1]} == {
            "Put": (2, 4), "Get": (1, 8), "Accumulate": (1, 12), "Get_accumulate": (2, 16 + 20),
            "Fetch_and_op": (1, 4), "Compare_and_swap": (1, 8), "Rput": (1, 24), "Rget": (1, 28),
            "Raccumulate": (1, 32)}
        assert totals.calls["Win_fence"] == (2, 0)
        assert totals.put == {(rank - 1) % 4: 4 + 12 + 16 + 4 + 8 + 24 + 32}
        assert totals.fetched == {(rank - 1) % 4: 8 + 16 + 20 + 4 + 4 + 28}


@mpi.each_mpi
def test_neighbourhoods(family, listener):
    for rank, totals in enumerate(scenario(family, listener, "neighbourhoods")):
        line = {peer: 4 + 8 + part for peer, part in ((rank - 1, 40), (rank + 1, 80)) if peer in RANKS}
        expected = collections.Counter(line) + collections.Counter({(rank + 1) % 4: 800 + 400, rank ^ 2: 28})
        assert totals.modelled == expected
        assert totals.calls["Ineighbor_alltoall"] == (1, 8 * len(line))
        assert totals.calls["Neighbor_allgather"] == (1, 4)


@mpi.each_mpi
def test_persistent_collectives_and_partitions(family, listener):
    if family == "openmpi":
        pytest.skip("Open MPI 4 has none of these")
    for rank, totals in enumerate(scenario(family, listener, "additions")):
        assert {name: call for name, call in totals.calls.items() if call[1]} == {
            "Isendrecv": (1, 4), "Allreduce_init": (1, 60), "Alltoallv_init": (1, 96), "Psend_init": (1, 80),
            "Precv_init": (1, 80)}
        assert totals.sent == {(rank + 1) % 4: 84}
        assert totals.collectives == {(WORLD, "allreduce", 0): (3, 60)}
        assert totals.modelled == {peer: 24 for peer in RANKS if peer != rank}


@mpi.each_mpi
def test_large_counts(family, listener):
    if family.startswith("openmpi"):
        pytest.skip("Open MPI has no large-count forms before version 6")
    totals = scenario(family, listener, "large-counts")[0]
    assert {name: call for name, call in totals.calls.items() if call[1]} == {
        "Send": (1, 24), "Irecv": (1, 24), "Scatterv": (1, 40), "Bcast": (1, 5_000_000_000)}
    assert (totals.sent, totals.modelled) == ({1: 24}, {1: 8, 2: 12, 3: 16})


def test_sampled_timing_misses_no_long_wait(listener):
    lines = mpi.launch(mpi.traffic("openmpi", listener.path, "bursts")).stdout.replace("done\n", "").splitlines()
    own_clock = dict(line.split() for line in lines)
    for rank, totals in enumerate(listener.totals(4)):
        assert totals.calls["Bcast"] == (15_000, 60_000)
        # A tick at each end of each wait, and whatever a loaded machine puts between the two clocks.
        assert totals.seconds["Bcast"] == pytest.approx(float(own_clock[str(rank)]), abs=0.07, rel=0.2)
    assert float(own_clock["3"]) > 0.15


@mpi.each_mpi
@pytest.mark.parametrize("binding", ["MPIF_H", "USE_MPI", "USE_F08"])
def test_fortran(family, binding, listener, tmp_path):
    mpi.need("gfortran", "gfortran")
    command = mpi.mpirun(family, [listener.path] * 2, tmp_path / "ring")
    source = ROOT / "tests" / "collectors" / "mpi" / "ring.F90"
    arguments = (f"-D{binding}", "-o", "ring", source)
    if family in conda.PACKAGES:
        # Modules can be read only by a compiler as new as the one that wrote them.
        compiler = conda.install("gfortran", "gfortran") / "bin" / "gfortran"
        conda.compile_with(family, "mpifort", *arguments, env={"OMPI_FC": compiler, "MPICH_FC": compiler},
                           cwd=tmp_path)
    else:
        run(f"mpifort.{family}", *arguments, cwd=tmp_path)
    mpi.launch(command)
    for rank, totals in enumerate(listener.totals(2)):
        assert totals.calls == {"Irecv": (3, 240), "Send": (3, 240), "Wait": (3, 0), "Allgather": (1, 16)}
        assert totals.sent == {1 - rank: 240}


@mpi.each_mpi
def test_mpi4py(family, listener):
    python, preload = "/usr/bin/python3", str(mpi.AGENT)
    if family == "mpich":
        pytest.skip("Debian builds mpi4py only for Open MPI")
    if family in conda.PACKAGES:
        # There is no build for MVAPICH, which takes MPICH's place under that one.
        built_for = "mpich5" if family == "mvapich" else family
        python = conda.install(f"{built_for}-python", conda.PACKAGES[built_for], "mpi4py") / "bin" / "python"
        preload += f":{conda.install(family)}/lib/libmpi.so" * (family != built_for)
    elif run(python, "-c", "import mpi4py", status=None).returncode != 0:
        pytest.skip("mpi4py is absent: install python3-mpi4py")
    mpi.launch(mpi.mpirun(family, [listener.path] * 3, python, "-m", "mpi4py.bench",
                          "ringtest", "-n", 65536, "-l", 50, preload=preload))
    for rank, totals in enumerate(listener.totals(3)):
        assert totals.calls["Send"] == totals.calls["Recv"] == (50, 50 * 65536)
        assert totals.sent == {(rank + 1) % 3: 50 * 65536}


@mpi.each_mpi
@pytest.mark.parametrize("agent_first", [True, False])
def test_a_second_tool_sees_the_same_calls(family, agent_first, listener):
    tools = [str(mpi.AGENT), str(mpi.program(family, "second-tool"))]
    preload = ":".join(tools if agent_first else reversed(tools))
    result = mpi.launch(mpi.traffic(family, listener.path, "errors", preload=preload))
    assert result.stdout.count("the second tool saw 2 sends") == 4
    assert listener.totals(4)[0].calls["Send"] == (2, 0)
