"""weft-bcast and weft advise, with Open MPI's own monitoring as the witness."""

import collections
import re

import pytest

from harness import mpi
from harness.cli import Weft
from harness.paths import BIN, sample_data
from harness.processes import complaint
from harness.server import Server

BCAST = BIN / "weft-bcast"
MEBIBYTE = 1 << 20
CHAIN = {(0, 1), (1, 2), (2, 3)}
BINOMIAL = {(0, 1), (0, 2), (1, 3)}


def one_size(size, repeats=1):
    return "--smallest", size, "--largest", size, "--repeats", repeats


def monitored(directory, *arguments, env=None):
    """Runs four ranks, dealt to two hosts in turn. Gives the output, and {E or I: {(from, to): bytes}}."""
    mpi.need("mpirun.openmpi", "openmpi-bin")
    directory.mkdir(exist_ok=True)
    place = 'WEFT_BCAST_ADDRESS=n$((OMPI_COMM_WORLD_RANK % 2)) exec "$@"'
    output = mpi.launch(["mpirun.openmpi", "-n", 4, "sh", "-c", place, "sh", BCAST, *arguments], env={
        "OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": 2,
        "OMPI_MCA_pml_monitoring_enable_output": 3, "OMPI_MCA_pml_monitoring_filename": directory / "seen",
    } | (env or {})).stdout
    seen = collections.defaultdict(dict)
    for file in directory.glob("seen*"):
        for kind, sender, receiver, size in re.findall(r"^([EI])\t(\d+)\t(\d+)\t(\d+) bytes", file.read_text(), re.M):
            seen[kind][int(sender), int(receiver)] = int(size)
    return output, seen


def printed_edges(output):
    return {(int(a), int(b)): int(size) for a, b, size in re.findall(r"# edge (\d+)>(\d+) (\d+)", output)}


def heavy(edges, least):
    return {pair for pair, size in edges.items() if size >= least}


@pytest.mark.parametrize("options, pairs", [
    (("pipelined-chain", "--chunks", "100K"), CHAIN),
    (("topology-chain", "--chunks", "100K"), {(0, 2), (2, 1), (1, 3)}),
    (("k-nomial", "--radixes", 2), BINOMIAL),
])
def test_an_algorithm_sends_along_its_edges(tmp_path, options, pairs):
    _, seen = monitored(tmp_path, *one_size("1M"), "--algorithms", *options)
    assert seen["E"] == dict.fromkeys(pairs, 2 * MEBIBYTE)  # The first broadcast is not timed.


def test_the_edges_of_a_whole_sweep_are_those_that_open_mpi_counts(tmp_path):
    output, seen = monitored(tmp_path, "--smallest", 3, "--largest", "200K", "--repeats", 1, "--root", 1, "--edges")
    assert "ranks=4 hosts=2 crossings=3" in output
    assert {line.split()[0] for line in output.splitlines()} == {
        "#", "library", "chain", "pipelined-chain", "topology-chain", "k-nomial", "scatter-allgather", "two-level"}
    assert printed_edges(output) == seen["E"] != {}


def test_bad_flags_are_refused():
    assert "add --gpu" in complaint(BCAST, "--algorithms", "nccl")
    assert "--largest" in complaint(BCAST, "--largest", "4G")
    assert "--algorithms" in complaint(BCAST, "--algorithms", "pigeon")


@pytest.fixture(scope="module")
def weft(tmp_path_factory):
    """Job 1 is a real one, which broadcast 1 KiB and 1 MiB ten times each."""
    directory = tmp_path_factory.mktemp("advise")
    with Server(directory) as server, mpi.Node(server, directory) as node:
        mpi.launch(mpi.mpirun("openmpi", [node.socket] * 4, BCAST, "--algorithms", "library", "--smallest", "1K",
                              "--largest", "1M", "--repeats", 9), env={"WEFT_JOB_ID": 1})
        mpi.wait_for_end(server, 1)
        yield Weft(server)


def textbook_sweep():
    """Four ranks with a start-up of 10 us and 1 GB/s, and a library that sends in a plain chain."""
    def message(size):
        return 10 + size / 1e3
    times = {"library - -": lambda size: 3 * message(size), "k-nomial - 2": lambda size: 2 * message(size),
             "pipelined-chain 65536 -": lambda size: (-(-size // 65536) + 2) * message(min(size, 65536))}
    return "".join(["srun: job 9 queued\n# weft-bcast: ranks=4 hosts=1 crossings=0 memory=host\n",
                    *(f"{method} {2 ** power} {time(2 ** power)}\n" for method, time in times.items()
                      for power in range(3, 24)),
                    "# Every payload arrived intact.\n"])


def test_open_mpi_obeys_the_rules_of_the_advice(weft, tmp_path):
    (tmp_path / "sweep.txt").write_text(textbook_sweep())
    advice = weft.json("advise", 1, "--rules", "rules", cwd=tmp_path)
    assert advice["layout"] == {"ranks": 4, "hosts": 1, "crossings": 0}
    sizes = {size["mean_bytes"]: size for size in advice["sizes"]}
    assert {size: each["count"] for size, each in sizes.items()} == {2 ** power: 10 for power in range(10, 21)}
    assert sizes[1024]["open_mpi"] == {"algorithm": "k-nomial", "chunk": None, "radix": 2}
    assert sizes[MEBIBYTE]["open_mpi"] == {"algorithm": "pipelined-chain", "chunk": 65536, "radix": None}
    tree = next(each for each in advice["methods"] if each["radix"] == 2)
    assert tree["basis"] == "measured"
    assert tree["seconds"] == pytest.approx(sum(10 * 2 * (10e-6 + size / 1e9) for size in sizes))

    rules = {"OMPI_MCA_coll_tuned_use_dynamic_rules": 1,
             "OMPI_MCA_coll_tuned_dynamic_rules_filename": tmp_path / "rules"}

    def edges(size, env):
        _, seen = monitored(tmp_path / f"{size}-{len(env)}", "--algorithms", "library", *one_size(size, 9), env=env)
        return heavy(seen["I"], 10 * size)
    assert edges(1024, rules) == BINOMIAL
    assert edges(256 << 10, rules) == CHAIN != edges(256 << 10, {})


def test_a_real_sweep_is_read_back(weft, tmp_path):
    output, _ = monitored(tmp_path, "--smallest", "1K", "--largest", "8K", "--repeats", 1)
    (tmp_path / "sweep.txt").write_bytes(output.replace("\n", "\r\n").encode("utf-16"))
    text = weft.text("advise", 1, cwd=tmp_path)
    assert "the sweep 4 ranks on 2 hosts" in text
    assert re.search(r"topology-chain, 128 KiB chunks +[\d.]+ ms +estimated +\d+%, at worst \d+%", text)


@pytest.mark.parametrize("contents, cause", [
    (textbook_sweep()[:-33], "cut short"),
    (textbook_sweep().replace("k-nomial - 2 8 ", "k-nomial - 2 eight "), "line 24"),
    ("hello\n", "no sweep"),
], ids=["cut", "damaged", "foreign"])
def test_a_bad_sweep_is_refused_by_name(weft, tmp_path, contents, cause):
    (tmp_path / "bad.txt").write_text(contents)
    assert re.search(f"bad.txt: .*{cause}", weft.complaint("advise", 1, "--sweep", tmp_path / "bad.txt"))


def test_each_size_of_a_real_nccl_sweep_is_predicted_from_the_others(weft):
    advice = weft.json("advise", 1, "--sweep", sample_data("gpu/nccl-tests/nccl_broadcast.log"))
    assert next(each for each in advice["methods"] if each["algorithm"] == "nccl")["worst_error"] < 0.2
    assert "broadcast_perf" in weft.complaint("advise", 1, "--sweep", sample_data("gpu/nccl-tests/nccl_allreduce.log"))
