"""What the MPI agent costs a call, a program, a process and a node, and what its reports cost weftd.

Name parts to run only those: calls, lammps, process, memory, node, server."""

import collections
import contextlib
import os
import random
import re
import shutil
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import mpi  # noqa: E402
from harness.faults import FaultyFabric  # noqa: E402
from harness.processes import Background, eventually, run  # noqa: E402
from harness.server import Server  # noqa: E402

MELT = Path("/usr/share/lammps/examples/melt/in.melt")


def row(what, value, unit, target=""):
    print(f"{what:<58}{value:>10} {unit:<12}{target}", flush=True)


def cpu_seconds(pid):
    """Of all its threads, to the nanosecond."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def own_and_descendants_seconds(pid):
    """CPU time, with that of threads and descendants that have ended."""
    try:
        ticks = [int(n) for n in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]
        children = children_of(pid)
    except OSError:
        return 0, 0
    tick = os.sysconf("SC_CLK_TCK")
    living = sum(sum(own_and_descendants_seconds(child)) for child in children)
    return sum(ticks[:2]) / tick, sum(ticks[2:]) / tick + living


def calls(_directory):
    """The agent counts whether or not weft-node is there."""
    with mpi.SocketPath() as socket:
        for family in mpi.FAMILIES:
            for level in ([], ["multiple"]):
                print(f"{family}, MPI_THREAD_{'MULTIPLE' if level else 'SINGLE'}, 8 bytes: added to each call,"
                      " in all batches and in the quickest tenth")
                command = mpi.mpirun(family, [socket], mpi.program(family, "overhead"), *level)
                # Otherwise a probe that finds nothing is a system call.
                for line in mpi.launch(command, {"OMPI_MCA_mpi_yield_when_idle": 0}).stdout.splitlines():
                    name, bare, added, quick_bare, quick_added = line.split("\t")
                    row(f"  {name}, of {bare} and {quick_bare} ns", f"{added} {quick_added}", "ns", "10 at most")


def melt(directory, node, name, steps, preload):
    """LAMMPS's melt on 2 ranks, which logs every tenth step as it goes."""
    script = directory / f"in.{name}"
    script.write_text(re.sub(r"(?m)^run\s.*", f"thermo 10\nthermo_modify flush yes\nrun {steps}", MELT.read_text()))
    return Background(
        *mpi.mpirun("openmpi", [node.socket] * 2, "lmp", "-in", script, "-screen", "none", "-log", directory / name,
                    preload=preload),
        log=directory / "mpirun.log", env=mpi.SETTINGS | {"WEFT_JOB_ID": name, "OMPI_MCA_mpi_yield_when_idle": 0})


def steps_done(log):
    steps = re.findall(r"(?m)^ *(\d+) .*\n", log.read_text().partition("Step ")[2]) if log.exists() else []
    return int(steps[-1]) if steps else 0


def signal_all(pids, number):
    for pid in pids:
        os.kill(pid, number)


def lammps(directory, seconds=62):
    """A shared machine's speed drifts by far more than 1%, so a run with the agent and one without take turns of
    a tenth of a second. Where perf is installed, the agent's share of its samples is a second opinion."""
    preloads = {"bare": "", "wrapped": mpi.AGENT}

    def start_and_end(preload):
        start = time.perf_counter()
        with melt(directory, node, "empty", 0, preload) as job:
            assert job.process.wait() == 0, job.output()
        return time.perf_counter() - start

    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server(directory))
        node = stack.enter_context(mpi.Node(server, directory, interval="2s", sees_processes=True))
        idle, fixed = map(min, zip(*(map(start_and_end, preloads.values()) for _ in range(5))))
        ranks = {}
        for name, preload in preloads.items():
            job = stack.enter_context(melt(directory, node, name, 10**9, preload))
            eventually(lambda: steps_done(directory / name))
            ranks[name] = children_of(job.process.pid)
            signal_all(ranks[name], signal.SIGSTOP)
            stack.callback(signal_all, ranks[name], signal.SIGKILL)
        first = {name: steps_done(directory / name) for name in ranks}
        samples = directory / "samples"
        if shutil.which("perf"):
            # Of both runs, so that it slows them alike.
            perf = stack.enter_context(Background(
                "perf", "record", "-q", "-F", 499, "-o", samples, "-p", ",".join(map(str, sum(ranks.values(), []))),
                log=directory / "perf.log"))
        ran = dict.fromkeys(ranks, 0)
        while min(ran.values()) < seconds:
            for name in random.sample(list(ranks), 2):
                start = time.perf_counter()
                signal_all(ranks[name], signal.SIGCONT)
                time.sleep(0.1)
                signal_all(ranks[name], signal.SIGSTOP)
                ran[name] += time.perf_counter() - start
        bare, wrapped = ((steps_done(directory / name) - first[name]) / ran[name] for name in ranks)
        count = server.get("/jobs/wrapped/mpi")["count"]
        if shutil.which("perf"):
            perf.stop(signal.SIGINT)
    print(f"LAMMPS melt, 2 ranks, {seconds} s each way, {count:,} MPI calls")
    row(f"  {wrapped:.1f} steps a second with the agent, {bare:.1f} without", f"{bare / wrapped - 1:+.2%}", "")
    row(f"  {fixed - idle:.2f} s added to starting and ending", f"{(fixed - idle) / seconds:+.2%}", "")
    row("  together", f"{bare / wrapped - 1 + (fixed - idle) / seconds:+.2%}", "", "under 1%")
    if samples.exists():
        report = run("perf", "report", "-i", samples, "--stdio", "-n", "--sort", "pid,dso").stdout
        hits = collections.Counter()
        for number, pid, dso in re.findall(r"(?m)^ +[\d.]+% +(\d+) +(\d+):lmp +(\S+)", report):
            hits[dso] += int(number) * (int(pid) in ranks["wrapped"])
        # The clock is charged to the agent, whoever read it.
        own = sum(hits[dso] for dso in ("libweft-mpi.so", "mpi-openmpi.so", "[vdso]")) / hits.total()
        row("  the agent's share of perf's samples", f"{own:.2%}", "")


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


def node(directory, ranks=128, seconds=30):
    release = directory / "release"
    with Server(directory) as server, mpi.Node(
            server, directory, interval="2s", sees_processes=True) as weft_node, Background(
            *mpi.mpirun("openmpi", [weft_node.socket] * ranks, mpi.program("openmpi", "collective"), "--until", release,
                        4096, "sendrecv", "bcast", "allreduce", "Iallgather", "alltoallv"),
            log=directory / "mpirun.log", env=mpi.SETTINGS | {"WEFT_JOB_ID": "full"}) as job:
        eventually(lambda: mpi.calls(server, "full").get("Alltoallv", [0])[0] >= ranks, timeout=300, pause=1)
        pid = weft_node.background.process.pid
        started, cpu = time.time(), cpu_seconds(pid)
        time.sleep(seconds)
        share = (cpu_seconds(pid) - cpu) / (time.time() - started)
        release.touch()
        job.process.wait(timeout=120)
    row(f"weft-node, {ranks} ranks that all send to all, every 2 s", f"{share:.2%}", "of a core", "under 1%")


def server(directory, nodes=2000, seconds=40):
    """A collector sweeps the same hosts' simulated fabric every second, so the reports are diagnosed too."""
    def sweeps(since=0, until=1e10):
        return int(run("psql", "-h", weftd.state_dir / "postgres", "-U", "weft", "-Atc",
                       f"SELECT count(*) FROM weft.sweeps WHERE started BETWEEN to_timestamp({since})"
                       f" AND to_timestamp({until})", "postgres").stdout)

    def cores_during(work):
        started, before = time.time(), own_and_descendants_seconds(pid)
        result = work()
        spent = zip(own_and_descendants_seconds(pid), before)
        return " ".join(f"{(after - first) / (time.time() - started):.0%}" for after, first in spent), result

    for jobs, described in ((1, "one job"), (100, "100 jobs")):
        own = directory / str(jobs)
        own.mkdir()
        with Server(own) as weftd, FaultyFabric(weftd, own, ("--fat-tree", nodes, "--radix", 40), interval="1s"):
            pid = weftd.background.process.pid
            eventually(lambda: sweeps() > 2, pause=1)
            alone, _ = cores_during(lambda: time.sleep(4))
            started = time.time()
            cores, swarm = cores_during(lambda: run(
                mpi.PROGRAMS / "node-swarm", weftd.url, weftd.state_dir / "ingest.token", nodes, jobs, seconds,
                timeout=900))
            ended = time.time()
            at_once = sweeps(started, ended)
            time.sleep(10)
            stored, refused, *delays = swarm.stdout.split()
            print(f"weftd, {nodes:,} nodes of 64 ranks in {described}, MPI and usage every 10 s: {stored} of each, "
                  f"{refused} refusals")
            row(f"  sweeps of those {ended - started:.0f} s: stored by then, and 10 s later",
                f"{at_once} {sweeps(started, ended)}", "")
            row("  from due to stored: median, 99%, most", " ".join(f"{float(d):.2f}" for d in delays), "s", "under 10")
            row("  CPU of weftd and of PostgreSQL", cores, "of a core")
            row("  with the sweeps alone", alone, "of a core")
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
            row("  weftd's memory at its highest", int(peak) // 1024, "MiB")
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
