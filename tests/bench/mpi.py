"""What the MPI agent costs a call, a program, a process and a node, and what its reports cost weftd.

Name parts to run only those: calls, lammps, process, memory, node, server."""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import mpi  # noqa: E402
from harness.processes import Background, eventually, run  # noqa: E402
from harness.server import Server  # noqa: E402

MELT = Path("/usr/share/lammps/examples/melt/in.melt")


def row(what, value, unit, target=""):
    print(f"{what:<58}{value:>10} {unit:<12}{target}", flush=True)


def cpu_seconds(pid):
    """Of all its threads, to the nanosecond."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def own_and_descendants_seconds(pid):
    """CPU time, with that of threads and descendants that have ended."""
    try:
        ticks = [int(n) for n in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]
        children = " ".join(task.read_text() for task in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0, 0
    tick = os.sysconf("SC_CLK_TCK")
    living = sum(sum(own_and_descendants_seconds(child)) for child in children.split())
    return sum(ticks[:2]) / tick, sum(ticks[2:]) / tick + living


def calls(_directory):
    """The agent counts whether or not weft-node is there."""
    with mpi.SocketPath() as socket:
        for family in mpi.FAMILIES:
            for level in ([], ["multiple"]):
                print(f"{family}, MPI_THREAD_{'MULTIPLE' if level else 'SINGLE'}, 8 bytes: added to each call")
                command = mpi.mpirun(family, [socket], mpi.program(family, "overhead"), *level)
                for line in mpi.launch(command).stdout.splitlines():
                    name, bare, wrapped = line.split("\t")
                    row(f"  {name}, which take {bare} ns", f"{float(wrapped) - float(bare):.1f}", "ns", "10 at most")


def lammps(directory):
    """Two runs differ by more than 1% on a shared machine, so beside their times this gives the share of
    the processor's samples that fell in the agent, and what the agent adds to starting and ending."""
    def melt(steps, preload, *profiler):
        script = directory / "in.melt"
        script.write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", MELT.read_text()))
        command = mpi.mpirun("openmpi", [node.socket] * 2, "lmp", "-in", script, "-log", "none", preload=preload)
        start = time.perf_counter()
        mpi.launch([*profiler, *command], {"WEFT_JOB_ID": "melt", "OMPI_MCA_mpi_yield_when_idle": 0}, timeout=900)
        return time.perf_counter() - start

    with Server(directory) as server, mpi.Node(server, directory, interval="2s", sees_processes=True) as node:
        idle, fixed = map(min, zip(*((melt(0, ""), melt(0, mpi.AGENT)) for _ in range(4))))
        steps = int(3000 * 68 / (melt(3000, "") - idle))
        samples = directory / "samples"
        profiler = ["perf", "record", "-q", "-F", 499, "-o", samples] if shutil.which("perf") else []
        bare, wrapped = melt(steps, "", *profiler), melt(steps, mpi.AGENT, *profiler)
        count = server.get("/jobs/melt/mpi")["count"]
    print(f"LAMMPS melt, 2 ranks, {steps:,} steps, {count:,} MPI calls")
    row(f"  {wrapped:.1f} s with the agent and {bare:.1f} s without", f"{wrapped / bare - 1:+.2%}", "")
    row("  added to a run of no steps", f"{fixed - idle:.2f}", "s")
    if profiler:
        report = run("perf", "report", "-i", samples, "--stdio", "-n", "--comms", "lmp", "--sort", "dso").stdout
        hits = {dso: int(number) for number, dso in re.findall(r"(?m)^ +[\d.]+% +(\d+) +(\S+)", report)}
        # The clock is charged to the agent, whoever read it.
        own = sum(hits.get(name, 0) for name in ("libweft-mpi.so", "mpi-openmpi.so", "[vdso]")) / sum(hits.values())
        row(f"  that, and the {own:.2%} of samples in the agent", f"{own + (fixed - idle) / bare:.2%}", "", "under 1%")


def process(_directory):
    true = shutil.which("true")

    def once(env):
        start = time.perf_counter()
        os.waitpid(os.posix_spawn(true, [true], env), 0)
        return time.perf_counter() - start

    added = [once({"LD_PRELOAD": str(mpi.AGENT)}) - once({}) for _ in range(500)]
    row("added to a process without MPI", f"{statistics.median(added) * 1e3:.2f}", "ms", "under 1")


def memory(directory):
    """On a stand-in for MPI. With WEFT_OUTPUT, so that MPI_T is open and the segment is there twice."""
    with mpi.SocketPath() as socket:
        env = {"STAND_IN_RANKS": 100_000, "WEFT_NODE_SOCKET": socket, "WEFT_OUTPUT": directory}
        bare, wrapped = (int(run(mpi.PROGRAMS / "lone-rank", env=env | {"LD_PRELOAD": preload}).stdout.split()[1])
                         for preload in ("", mpi.AGENT))
    row("a rank that sends to 100,000 in every way", f"{(wrapped - bare) * 1024 / 1e6:.2f}", "MB", "under 4")


def node(directory):
    release = directory / "release"
    with Server(directory) as server, mpi.Node(
            server, directory, interval="2s", sees_processes=True) as weft_node, Background(
            *mpi.mpirun("openmpi", [weft_node.socket] * 128, mpi.program("openmpi", "collective"), "--until", release,
                        4096, "sendrecv", "bcast", "allreduce", "Iallgather", "alltoallv"),
            log=directory / "mpirun.log", env=mpi.SETTINGS | {"WEFT_JOB_ID": "full"}) as job:
        eventually(lambda: mpi.calls(server, "full").get("Alltoallv", [0])[0] >= 128, timeout=300, pause=1)
        pid = weft_node.background.process.pid
        started, cpu = time.time(), cpu_seconds(pid)
        time.sleep(30)
        share = (cpu_seconds(pid) - cpu) / (time.time() - started)
        release.touch()
        job.process.wait(timeout=120)
    row("weft-node, 128 ranks that all send to all, every 2 s", f"{share:.2%}", "of a core", "under 1%")


def server(directory):
    seconds = 40
    for jobs, described in ((1, "one job"), (100, "100 jobs")):
        (directory / str(jobs)).mkdir()
        with Server(directory / str(jobs)) as weftd:
            pid = weftd.background.process.pid
            before = own_and_descendants_seconds(pid)
            stored, refused, median, most_but_few, most = run(
                mpi.PROGRAMS / "node-swarm", weftd.url, weftd.state_dir / "ingest.token", 2000, jobs, seconds,
                timeout=900).stdout.split()
            own, database = (spent - start for spent, start in zip(own_and_descendants_seconds(pid), before))
            print(f"weftd, 2,000 nodes of 64 ranks in {described}, every 10 s: {stored} reports, {refused} refusals")
            row("  from due to stored: median, 99%, most",
                "{:.2f} {:.2f} {:.2f}".format(*map(float, (median, most_but_few, most))), "s", "under 10")
            row("  CPU: weftd, PostgreSQL", f"{own / seconds:.0%} {database / seconds:.0%}", "of a core")
            for route, query in (("mpi", {}), ("mpi/ranks", {}), ("mpi/series", {}), ("matrix", {"most": 256})):
                start = time.perf_counter()
                weftd.get(f"/jobs/1/{route}", **query)
                row(f"  /jobs/1/{route}", f"{time.perf_counter() - start:.2f}", "s")


def main(chosen):
    if not mpi.AGENT.exists():
        sys.exit(f"{mpi.AGENT} is absent; build it with ./run build")
    for part in (calls, lammps, process, memory, node, server):
        if not chosen or part.__name__ in chosen:
            with tempfile.TemporaryDirectory() as directory:
                Path(directory).chmod(0o755)
                part(Path(directory))


if __name__ == "__main__":
    main(sys.argv[1:])
