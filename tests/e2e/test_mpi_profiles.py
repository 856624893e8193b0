"""WEFT_OUTPUT and `weft report`, which need no server; and what is best seen through them."""

import os
import platform
import random
import signal

import pytest

from harness import mpi
from harness.paths import BIN, ROOT
from harness.processes import complaint, run

WEFT = BIN / "weft"


@pytest.fixture
def nobody():
    with mpi.SocketPath() as path:
        yield path


def lone_rank(nobody, directory, ranks, *command, **env):
    """The profile of tests/collectors/mpi/lone_rank.cpp."""
    result = run(*(command or [mpi.PROGRAMS / "lone-rank"]), env={
        "WEFT_OUTPUT": directory, "WEFT_NODE_SOCKET": nobody, "STAND_IN_RANKS": ranks, **env})
    assert result.stdout.startswith("small ") and result.stderr == ""
    return mpi.report(directory)


def counts(job):
    return {name.removeprefix("MPI_"): (call["count"], call["bytes"]) for name, call in job["calls"].items()}


@mpi.each_mpi
def test_a_profile_is_printed(family, nobody, tmp_path):
    directory = tmp_path / "made" / "for it"
    setting = {"OMPI_MCA_btl_self_eager_limit": 4321, "MPIR_CVAR_BCAST_MIN_PROCS": 4321}
    result = mpi.launch(mpi.traffic(family, nobody, "point-to-point"),
                        {"WEFT_OUTPUT": directory, "WEFT_JOB_ID": "../a\x1b[2J", **setting})
    assert (result.stdout, result.stderr) == ("done\n", "")
    job = mpi.report(directory)
    assert (job["id"], job["ranks"], job["incomplete"]) == ("../a\x1b[2J", 4, False)
    assert counts(job)["Send"] == (20, 544)
    assert {"from": 1, "to": 2, "kind": "p2p", "bytes": 384, "basis": "measured"} in job["edges"]
    assert [control["source"] for control in job["controls"] if control["value"] == "4321"] == ["environment"]
    assert len(job["controls"]) < 15

    text = run(WEFT, "report", directory).stdout
    assert "\x1b" not in text and "incomplete" not in text
    assert ["MPI_Send", "20", "544", "B"] in [line.split()[:4] for line in text.splitlines()]
    assert "MPI_Send,p2p,blocking,20,544," in run(WEFT, "report", "--csv", directory).stdout


def test_a_killed_rank_leaves_all_that_it_did(nobody, tmp_path):
    directory = tmp_path / "profile"
    with mpi.Held("openmpi", nobody, tmp_path, {"WEFT_OUTPUT": directory}) as held:
        os.kill(held.pid_of(2), signal.SIGKILL)
        held.process.wait(timeout=60)
    job = mpi.report(directory)
    assert (job["incomplete"], job["rows"][2]["state"], counts(job)["Send"]) == (True, "lost", (20, 160))
    assert "did not reach MPI_Finalize" in run(WEFT, "report", directory).stdout


def test_damaged_files_cost_only_their_ranks(nobody, tmp_path):
    assert "holds no profile; give the directory" in complaint(WEFT, "report", tmp_path)
    assert "No such file" in complaint(WEFT, "report", tmp_path / "absent")
    lone_rank(nobody, tmp_path, 4, LD_PRELOAD=mpi.AGENT)
    assert "3 ranks left no file" in run(WEFT, "report", tmp_path).stdout
    (whole,) = tmp_path.iterdir()
    contents = whole.read_bytes()
    chance = random.Random(1)
    for number in range(200):
        damaged = bytearray(contents[:chance.choice([0, 100, 5001, len(contents), len(contents)])])
        for _ in range(len(damaged) // 300):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        (tmp_path / f"z{number}.weft").write_bytes(damaged)
    result = run(WEFT, "report", tmp_path)
    assert "MPI_Alltoallv" in result.stdout and "more files had faults" in result.stderr


@pytest.mark.parametrize("named, expected", [
    ("", {"mv2_ud_vbuf_allocated": (4, True), "unexpected_recvq_length": (4, False)}),
    ("other, site_*", {"mv2_ud_vbuf_allocated": (4, True), "unexpected_recvq_length": (4, False),
                       "site_special": (1, False)}),
    ("mtl_*", {"mv2_ud_vbuf_allocated": (4, True), "unexpected_recvq_length": (4, False)}),
    ("none", {})])
def test_a_site_names_more_variables(named, expected, nobody, tmp_path):
    job = lone_rank(nobody, tmp_path, 4, LD_PRELOAD=mpi.AGENT, WEFT_MPI_VARIABLES=named)
    assert {v["name"]: (v["value"], v["cumulative"]) for v in job["variables"]} == expected


@mpi.each_mpi
def test_every_variable_may_be_named(family, nobody, tmp_path):
    mpi.launch(mpi.traffic(family, nobody, "one-sided"), {"WEFT_OUTPUT": tmp_path, "WEFT_MPI_VARIABLES": "*"})
    assert not mpi.report(tmp_path)["incomplete"]


@pytest.mark.parametrize("family", ["openmpi", pytest.param("openmpi5", marks=pytest.mark.long)])
@pytest.mark.parametrize("components, expected", [
    ("rdma", {"osc_rdma_put_retry_count": 0, "osc_rdma_get_retry_count": 0}), ("sm", {})])
def test_retries_are_read_from_the_windows_that_have_them(family, components, expected, nobody, tmp_path):
    mpi.launch(mpi.traffic(family, nobody, "one-sided"), {"WEFT_OUTPUT": tmp_path, "OMPI_MCA_osc": components})
    retries = {v["name"]: v["value"] for v in mpi.report(tmp_path)["variables"] if "retry" in v["name"]}
    assert retries == expected


def test_peers_beyond_the_limit_are_summed_and_no_byte_is_lost(nobody, tmp_path):
    edges = lone_rank(nobody, tmp_path, 6000, LD_PRELOAD=mpi.AGENT)["edges"]
    sent = {edge["to"]: (edge["bytes"], edge["basis"]) for edge in edges if edge["kind"] == "p2p"}
    assert (sent[1], sent[4095], sent[5999]) == ((208, "measured"), (8, "measured"), (8, "estimated"))
    assert sum(amount for amount, _ in sent.values()) == 6000 * 8 + 200
    assert sum(edge["bytes"] for edge in edges if edge["kind"] == "rma" and edge["to"] == 0) == 6000 * 2 + 4


def test_aarch64_under_emulation(nobody, tmp_path):
    if platform.machine() == "aarch64":
        pytest.skip("every other test has run on AArch64")
    mpi.need("aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu")
    mpi.need("qemu-aarch64", "qemu-user")
    agent, tests = ROOT / "collectors" / "mpi", ROOT / "tests" / "collectors" / "mpi"
    headers = run("pkg-config", "--cflags-only-I", "mpich").stdout.split()

    def build(output, *arguments):
        run("aarch64-linux-gnu-g++", "-std=c++20", "-fPIC", f"-I{ROOT}", *headers, "-DMPICH_SKIP_MPICXX",
            "-o", tmp_path / output, *arguments, cwd=tmp_path, timeout=600)

    (tmp_path / "weft").mkdir()
    (tmp_path / "backend.cpp").write_text("".join(f'#include "{f}"\n' for f in (agent / "backend").glob("*.cpp")))
    library = ("-shared", "-fno-exceptions", "-fvisibility=hidden", f"-Wl,--version-script={agent}/exports.map")
    build("libweft-mpi.so", *library, "-O2", "-Wl,--hash-style=both,-z,separate-code",
          *(agent / "shim").glob("*.[cS]*"))
    build("weft/mpi-mpich.so", *library, "backend.cpp")
    build("libstand-in.so", "-shared", tests / "stand_in_mpi.cpp")
    build("lone-rank", tests / "lone_rank.cpp", tmp_path / "libstand-in.so")
    job = lone_rank(nobody, tmp_path / "profile", 4, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu",
                    "-E", f"LD_PRELOAD={tmp_path}/libweft-mpi.so", tmp_path / "lone-rank")
    assert counts(job) == {"Send": (4, 32), "Put": (4, 16), "Get": (4, 8), "Alltoallv": (1, 48),
                           "Allreduce": (1, 20), "Sendrecv": (2, 200)}
