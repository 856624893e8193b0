"""The agent leaves alone what it cannot or should not measure."""

import re
import shutil

import pytest

from harness import mpi
from harness.paths import LIB
from harness.processes import run

ARGUMENTS = "1 2 3 4 5 6 7 8 9 10 11 12\n"


@pytest.fixture
def nobody():
    """The path of a socket that does not exist."""
    with mpi.SocketPath() as path:
        yield path


def runs_as_usual(command, env=None):
    result = mpi.launch(command, env)
    assert (result.stdout, result.stderr) == ("done\n", "")


def test_it_needs_only_libc():
    for library in (mpi.AGENT, *LIB.glob("weft/mpi-*.so")):
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", library).stdout)
        assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_a_process_without_mpi_gets_the_shim_and_nothing_else(nobody):
    result = run("cat", "/proc/self/maps", env={"LD_PRELOAD": mpi.AGENT, "WEFT_NODE_SOCKET": nobody})
    assert set(re.findall(r"[^/\s]*(?:mpi|weft)[^/\s]*$", result.stdout, re.M)) == {"libweft-mpi.so"}
    assert result.stderr == ""


def test_a_weak_symbol_without_mpi_fails_cleanly():
    assert run(mpi.PROGRAMS / "weak-probe", env={"LD_PRELOAD": mpi.AGENT}).stdout == "no MPI\n" * 2


def test_an_unknown_mpi_gets_its_calls_untouched():
    preload = f"{mpi.AGENT}:{mpi.PROGRAMS / 'libunknown-mpi.so'}"
    assert run(mpi.PROGRAMS / "weak-probe", env={"LD_PRELOAD": preload}).stdout == ARGUMENTS * 2


@mpi.each_mpi
def test_without_weft_node(family, nobody):
    runs_as_usual(mpi.traffic(family, nobody, "point-to-point"))


def test_without_a_back_end(nobody, tmp_path):
    runs_as_usual(mpi.traffic("openmpi", nobody, "point-to-point", preload=shutil.copy(mpi.AGENT, tmp_path)))


def test_a_socket_path_that_is_too_long(nobody):
    runs_as_usual(mpi.traffic("openmpi", f"{nobody}{'x' * 200}", "point-to-point"))


@pytest.mark.parametrize("output", ["/proc/nowhere", "/dev/null", "x" * 5000])
def test_a_profile_that_cannot_be_written(nobody, output):
    result = run(mpi.PROGRAMS / "lone-rank", env={
        "LD_PRELOAD": mpi.AGENT, "WEFT_NODE_SOCKET": nobody, "STAND_IN_RANKS": 4, "WEFT_OUTPUT": output})
    assert result.stdout.startswith("small ") and result.stderr == ""


def test_a_function_that_the_library_lacks_is_not_offered(nobody):
    env = {"STAND_IN_RANKS": 4, "WEFT_NODE_SOCKET": nobody}
    assert run(mpi.PROGRAMS / "lone-rank", env=env).stdout.startswith("small ")
    assert run(mpi.PROGRAMS / "lone-rank", env=env | {"LD_PRELOAD": mpi.AGENT}).stdout.startswith("small ")
