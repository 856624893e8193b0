"""Real MPI launches under the agent, and the weft-node that they report to."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from . import conda
from .paths import BIN, BUILD, LIB
from .processes import Background, eventually, run

AGENT = LIB / "libweft-mpi.so"
PROGRAMS = BUILD / "tests" / "mpi"
FAMILIES = ("openmpi", "mpich")
each_family = pytest.mark.parametrize("family", FAMILIES)
# Debian's two, and with --long conda-forge's three.
each_mpi = pytest.mark.parametrize(
    "family", [*FAMILIES, *(pytest.param(name, marks=pytest.mark.long) for name in conda.PACKAGES)])

# An mpirun that ends removes the folder that another worker's is just making.
_sessions = tempfile.TemporaryDirectory(prefix="weft-")
Path(_sessions.name).chmod(0o1777)

# More ranks than cores, perhaps as root, and over shared memory alone.
SETTINGS = {
    "OMP_NUM_THREADS": 1, "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_mpi_yield_when_idle": 1, "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_hwloc_base_binding_policy": "none", "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "^ucx",
    "OMPI_MCA_oob_tcp_if_include": "lo", "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none", "UCX_TLS": "self,sm", "PBS_JOBID": "",
    "OMPI_MCA_orte_tmpdir_base": _sessions.name, "PRTE_MCA_prte_tmpdir_base": _sessions.name,
    # Open MPI never frees what it starts with, in modules that are gone by the time a leak is named.
    "LSAN_OPTIONS": "detect_leaks=0",
}


def need(program, package):
    if not shutil.which(program):
        pytest.skip(f"{program} is absent: install {package}")


def launcher(family):
    backend = "openmpi" if family.startswith("openmpi") else "mpich"
    if not (LIB / "weft" / f"mpi-{backend}.so").exists():
        pytest.skip(f"the agent was built without {backend}")
    if family in conda.PACKAGES:
        return conda.install(family) / "bin" / "mpirun"
    need(f"mpirun.{family}", {"openmpi": "openmpi-bin", "mpich": "mpich"}[family])
    return f"mpirun.{family}"


def program(family, name):
    """One of tests/collectors/mpi, built against that MPI."""
    if family in conda.PACKAGES:
        return conda.build(family, name)
    return PROGRAMS / (f"lib{name}-{family}.so" if name == "second-tool" else f"{name}-{family}")


def mpirun(family, sockets, *command, preload=AGENT):
    """The command line that starts a rank for each of `sockets`, reporting to it."""
    words = []
    for socket in sockets:
        words += [":", "-n", 1, "env", f"LD_PRELOAD={preload}", f"WEFT_NODE_SOCKET={socket}", *command]
    return [launcher(family), *words[1:]]


def traffic(family, socket, *arguments, **options):
    """The command line for a scenario of tests/collectors/mpi/traffic.cpp."""
    return mpirun(family, [socket] * 4, program(family, "traffic"), *arguments, **options)


def report(directory):
    """What `weft report` makes of a profile of one job."""
    (job,) = json.loads(run(BIN / "weft", "report", "--json", directory).stdout)["jobs"]
    return job


def launch(command, env=None, **options):
    return run(*command, env=SETTINGS | (env or {}), **options)


class Held(Background):
    """The `hold` scenario: every rank has sent five messages, and idles until released."""

    def __init__(self, family, socket, directory, env, scenario="hold"):
        self.signal_file = directory / "release"
        super().__init__(*traffic(family, socket, scenario, self.signal_file),
                         log=directory / "mpirun.log", env=SETTINGS | env)

    def pid_of(self, rank):
        eventually(lambda: self.output().count(" is process ") == 4, timeout=60)
        return int(self.output().split(f"rank {rank} is process ")[1].split()[0])

    def release(self):
        self.signal_file.touch()
        assert self.process.wait(timeout=60) == 0, self.output()


class SocketPath:
    """A context manager for a path short enough for a socket, which pytest's are not."""

    def __enter__(self):
        self.directory = Path(tempfile.mkdtemp(prefix="weft-"))
        self.directory.chmod(0o755)
        return self.directory / "node.sock"

    def __exit__(self, *_):
        shutil.rmtree(self.directory)


class Node:
    """A weft-node that reports to `server`. A context manager.

    Without `sees_processes` it knows only its ranks, and cannot take another test's Slurm job for its own.
    """

    def __init__(self, server, directory, host="n1", interval="200ms", sees_processes=False):
        self.log = directory / f"{host}.log"
        self.env = server.sender_environment()
        self.arguments = ("--state-dir", directory / host, "--hostname", host, "--interval", interval)
        if not sees_processes:
            (directory / "no-processes").mkdir(exist_ok=True)
            self.arguments += ("--proc-dir", directory / "no-processes")
        self.socket_path = SocketPath()
        self.socket = self.background = None

    def start(self):
        self.log.unlink(missing_ok=True)
        self.background = Background(
            BIN / "weft-node", "--socket", self.socket, *self.arguments, log=self.log, env=self.env)
        eventually(lambda: "listening" in self.background.output() or not self.background.running())
        assert self.background.running(), self.background.output()

    def __enter__(self):
        self.socket = self.socket_path.__enter__()
        self.start()
        return self

    def __exit__(self, *_):
        self.background.stop()
        self.socket_path.__exit__()


def wait_for_end(server, job, hosts=1):
    """The job, once the last reports from all its hosts are in."""
    eventually(lambda: len(server.get(f"/jobs/{job}")["hosts"]) >= hosts)
    eventually(lambda: server.get(f"/jobs/{job}")["end"])
    return server.get(f"/jobs/{job}")


def calls(server, job, **query):
    """{function without MPI_: (count, bytes)}"""
    return {name.removeprefix("MPI_"): (totals["count"], totals["bytes"])
            for name, totals in server.get(f"/jobs/{job}/mpi", **query)["calls"].items()}


def edges(server, job, kind, by="rank"):
    """{(from, to): bytes}"""
    return {(edge["from"], edge["to"]): edge["bytes"]
            for edge in server.get(f"/jobs/{job}/matrix", by=by)["edges"] if edge["kind"] == kind}
