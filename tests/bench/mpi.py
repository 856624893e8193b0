"""What libweft-mpi.so adds to a small MPI call, and to a process that does not use MPI."""

import os
import shutil
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import mpi  # noqa: E402

PROCESSES = 500


def per_call(family, socket):
    """(what, bare, wrapped) in nanoseconds. The agent counts whether or not weft-node is there."""
    command = mpi.mpirun(family, [socket], mpi.PROGRAMS / f"overhead-{family}")
    for line in mpi.launch(command).stdout.splitlines():
        name, bare, wrapped = line.split("\t")
        yield f"{family}: {name}", float(bare), float(wrapped)


def per_process():
    """(bare, preloaded) in microseconds, from start to exit."""
    true = shutil.which("true")

    def once(env):
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(true, [true], env), 0)
        return (time.perf_counter() - start) * 1e6

    turns = [(once({}), once({"LD_PRELOAD": str(mpi.AGENT)})) for _ in range(PROCESSES)]
    return [statistics.median(times) for times in zip(*turns)]


def row(what, bare, wrapped, unit):
    print(f"{what:<42}{bare:>9.1f}{wrapped:>12.1f}{wrapped - bare:>9.1f}  {unit}")


def main():
    if not mpi.AGENT.exists():
        sys.exit(f"{mpi.AGENT} is absent; build it with ./run build")
    print(f"{'MPI agent (medians)':<42}{'bare':>9}{'with agent':>12}{'added':>9}")
    with mpi.SocketPath() as socket:
        for family in mpi.FAMILIES:
            if not (mpi.PROGRAMS / f"overhead-{family}").exists() or not shutil.which(f"mpirun.{family}"):
                print(f"{family}: skipped, as it is not installed or the tests were not built")
                continue
            for measured in per_call(family, socket):
                row(*measured, "ns per call")
    row("a process without MPI", *per_process(), "us per process")


if __name__ == "__main__":
    main()
