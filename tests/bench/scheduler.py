"""What the scheduler's side costs: hooks, a backfill, and usage reports on a node."""

import contextlib
import os
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import mpi  # noqa: E402
from harness.paths import BIN, LIB, ROOT  # noqa: E402
from harness.processes import Background, eventually, run  # noqa: E402
from harness.server import Server  # noqa: E402

JOBS, RANKS, SECONDS = 10_000, 128, 15
# Processes that greet weft-node as the ranks of one launch, and then sleep.
SLEEPING_RANKS = """
import fcntl, os, signal, socket, sys
from harness.segment import HEADER, segment
ranks = int(sys.argv[2])
rank = next((rank for rank in range(1, ranks) if os.fork() == 0), 0)
fields = list(HEADER.unpack(segment(b"usage")))
fields[7:9] = rank, ranks
file = os.memfd_create("rank", os.MFD_ALLOW_SEALING)
os.write(file, HEADER.pack(*fields))
fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
socket.send_fds(connection, [b"N"], [file])
signal.pause()
"""


def show(what, figure):
    print(f"{what:<58}{figure}", flush=True)


def seconds_of(*command, env, times=1):
    taken = []
    for _ in range(times):
        started = time.monotonic()
        run(*command, env=env)
        taken.append(time.monotonic() - started)
    return statistics.median(taken)


def cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
        "SC_CLK_TCK")


def hooks(server, directory):
    def defaults(**changed):
        settings = server.sender_environment() | {
            "PATH": BIN, "WEFT_STATE_DIR": directory / "hook", "WEFT_AGENT": LIB / "libweft-mpi.so"} | changed
        (directory / "defaults").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        return {"WEFT_DEFAULTS": directory / "defaults", "SLURM_SCRIPT_CONTEXT": "prolog_slurmctld",
                "SLURM_JOB_ID": "hooked", "SLURM_JOB_NODELIST": "n[0001-0064]"}

    hook, task_prolog = (ROOT / "deploy/slurm" / name for name in ("weft-hook", "weft-task-prolog"))
    show("an empty shell", f"{seconds_of('/bin/sh', '-c', '', env={}, times=20) * 1e3:.1f} ms")
    show("the task prolog", f"{seconds_of(task_prolog, env=defaults(), times=20) * 1e3:.1f} ms")
    show("a hook", f"{seconds_of(hook, env=defaults(), times=20) * 1e3:.0f} ms")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = defaults(WEFT_SERVER="127.0.0.1:%d" % silent.getsockname()[1])
        show("a hook whose server never answers (target 2 s)", f"{seconds_of(hook, env=env):.2f} s")


def backfill(server, directory):
    (directory / "accounts").write_text("Cluster|JobID|User|State|Start|End|NodeList\n" + "".join(
        f"lab|{job}|u{job % 50}|COMPLETED|{1700000000 + 60 * job}|{1700003600 + 60 * job}|"
        f"n[{job % 1000}-{job % 1000 + 15}]\n" for job in range(1, JOBS + 1)))
    taken = seconds_of(BIN / "weft", "import", directory / "accounts", env=server.sender_environment())
    show(f"importing {JOBS:,} jobs of 16 hosts", f"{JOBS / taken:,.0f} jobs a second")


def usage(server, directory):
    def reports():
        return int(run("psql", "-h", server.state_dir / "postgres", "-U", "weft", "-Atc",
                       "SELECT count(*) FROM weft.usage_reports", "postgres").stdout)

    with contextlib.ExitStack() as stack:
        node = mpi.Node(server, directory, interval="1h", sees_processes=True)
        node.arguments += ("--usage-interval", "100ms")
        stack.enter_context(node)
        stack.enter_context(Background("/usr/bin/python3", "-c", SLEEPING_RANKS, node.socket, RANKS,
                                       log=directory / "ranks.log", cwd=ROOT / "tests/e2e"))
        eventually(lambda: len(server.get("/jobs/usage/usage", by="rank")["ranks"]) == RANKS)
        count = reports()
        before = cpu_seconds(node.background.process.pid)
        time.sleep(SECONDS)
        on_node = cpu_seconds(node.background.process.pid) - before
        count = reports() - count
    processes = sum(name.isdigit() for name in os.listdir("/proc"))
    show(f"weft-node, a look at {RANKS} ranks and {processes - RANKS} other processes",
         f"{on_node / count * 1e3:.1f} ms, {on_node / count / 10:.3%} of a core every 10 s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as started:
        for part in (hooks, usage, backfill):
            part(started, Path(scratch))
