"""What the benchmarks of the history share."""

import http.client
import json
import os
import statistics
import sys
import time
import urllib.parse
from pathlib import Path
from typing import Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))
from harness.paths import BUILD  # noqa: E402
from harness.processes import Background, eventually, free_port, run  # noqa: E402, F401
from harness.server import Server  # noqa: E402

LOAD = BUILD / "tests" / "weft-bench-load"
FABRIC = "/fabrics/bench"
Tree = tuple[int, int]  # Hosts and radix.
SMALL, MEDIUM, LARGE = (128, 8), (2000, 40), (20480, 64)


def show(what: str, figure: str, note: str = "") -> None:
    print(f"{what:<58}{figure:>14}  {note}".rstrip(), flush=True)


def sql(server: Server, command: str) -> str:
    return run("psql", "-h", server.state_dir / "postgres", "-U", "weft", "-v", "ON_ERROR_STOP=1", "-qAtc", command,
               "postgres", timeout=600).stdout.strip()


def process_figure(server: Server, name: str) -> float:
    """A line of weftd's /proc status, in megabytes."""
    status = Path(f"/proc/{server.background.process.pid}/status").read_text()
    return int(status.split(name + ":")[1].split()[0]) * 1024 / 1e6


def cpu_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.background.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def whole_minutes_ago(seconds: int) -> int:
    """The start of that many seconds of sweeps whose minutes are all over."""
    return int(time.time() - 80) // 60 * 60 - seconds


def send_backlog(server: Server, tree: Tree, start: int, seconds: int) -> dict[str, float]:
    """Returns the ports, and samples a second: of the first minute's sweeps, posted singly; of the rest, sent from
    a spool; and of all, until they were rolled up too."""
    environment = server.sender_environment() | {"WEFT_BENCH_SPOOL": str(server.log.with_name("spool"))}
    sent = json.loads(run(LOAD, *tree, "backlog", start, seconds, env=environment, timeout=900).stdout)
    eventually(lambda: sql(server, "SELECT count(*) FROM weft.pending_windows"
                           " WHERE tier = 'minute' OR due < now()") == "0", timeout=600, pause=0.5)
    return sent | {"rolled up": sent["ports"] * seconds / (time.time() - sent["began"])}


class LiveLoad(Background):
    """A sweep a second, from when this is made."""

    def __init__(self, server: Server, tree: Tree, seconds: int, skipped: int, jobs: int, agents: int) -> None:
        super().__init__(LOAD, *tree, "live", seconds, skipped, jobs, agents, log=server.log.with_name("load.log"),
                         env=server.sender_environment())
        eventually(lambda: self.output(), timeout=300)

    def finish(self) -> dict:
        assert self.process.wait() == 0, self.output()
        return json.loads(self.output().splitlines()[-1])


class Client:
    """One connection, which reads replies whole and leaves them unparsed."""

    def __init__(self, server: Server) -> None:
        self.connection = http.client.HTTPConnection(server.address)
        self.headers = {"Authorization": f"Bearer {server.token('admin')}"}

    def seconds_for(self, path: str, query: dict) -> float:
        began = time.perf_counter()
        self.connection.request("GET", f"/api/v1{path}?{urllib.parse.urlencode(query)}", headers=self.headers)
        reply = self.connection.getresponse()
        body = reply.read()
        assert reply.status == 200, (path, query, body)
        return time.perf_counter() - began

    def median(self, ask: Callable[[], tuple[str, dict]], times: int = 9) -> tuple[float, float]:
        """Returns the median time and the longest, which is mostly the first."""
        taken = [self.seconds_for(*ask()) for _ in range(times)]
        return statistics.median(taken), max(taken)
