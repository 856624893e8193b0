"""The agent leaves alone what it cannot or should not measure."""

import json
import re
import shutil

import pytest

from harness import mpi
from harness.paths import BIN, LIB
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


def compiled(path, source, *command):
    path.with_suffix(".c").write_text(source)
    run(*command, path.with_suffix(".c"), "-o", path)
    return path


def test_a_program_built_with_address_sanitizer_starts_and_finds_its_bug(tmp_path):
    program = compiled(tmp_path / "buggy", "#include <stdlib.h>\nint main(int n) { return ((char*)malloc(1))[n]; }",
                       "gcc", "-fsanitize=address")
    result = run(program, env={"LD_PRELOAD": mpi.AGENT, "ASAN_OPTIONS": "", "LSAN_OPTIONS": ""}, status=1)
    assert "heap-buffer-overflow" in result.stderr


SERIAL_MODULE = """
int MPI_Init(int* argc, char*** argv) { return 70; }
int MPI_Barrier(int comm) { return 7; }
int start(void) { return MPI_Init(0, 0) + 1; }
int work(void) { return MPI_Barrier(0) + 1; }
int finish(void) { return 0; }
"""
PARALLEL_MODULE = """
#include <mpi.h>
int start(void) { return MPI_Init(0, 0) + 1; }
int work(void) { return MPI_Barrier(MPI_COMM_WORLD) + 1; }
int finish(void) { return MPI_Finalize(); }
"""
INTERPRETER = """
import ctypes, sys
modules = {path: ctypes.CDLL(path) for path in sys.argv[1:]}
for step in "start", "work", "work", "finish":
    results = {path: module[step]() for path, module in modules.items()}
    print(*(results[path] for path in sorted(results)), end=";")
"""


@pytest.mark.parametrize("order", [1, -1])
def test_a_module_with_serial_stubs_keeps_them_beside_one_with_mpi(nobody, tmp_path, order):
    mpi.need("mpicc.mpich", "libmpich-dev")
    modules = [compiled(tmp_path / "parallel.so", PARALLEL_MODULE, "mpicc.mpich", "-shared", "-fPIC"),
               compiled(tmp_path / "serial.so", SERIAL_MODULE, "gcc", "-shared", "-fPIC")]
    command = mpi.mpirun("mpich", [nobody], "/usr/bin/python3", "-c", INTERPRETER, *modules[::order])
    assert mpi.launch(command, {"WEFT_OUTPUT": tmp_path / "profile"}).stdout == "1 71;1 8;1 8;0 0;"
    profile = json.loads(run(BIN / "weft", "report", "--json", tmp_path / "profile").stdout)
    assert profile["jobs"][0]["calls"]["MPI_Barrier"]["count"] == 2


@pytest.mark.parametrize("disable, files", [(0, 4), (1, 0)])
def test_a_user_can_turn_off_an_agent_that_is_loaded(nobody, tmp_path, disable, files):
    runs_as_usual(mpi.traffic("mpich", nobody, "point-to-point"), {"WEFT_DISABLE": disable, "WEFT_OUTPUT": tmp_path})
    assert len(list(tmp_path.iterdir())) == files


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
