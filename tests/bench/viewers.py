"""Whether 200 open dashboards delay a sweep, on weft-sim with 2,000 hosts at 1 Hz.

A dashboard here is what one asks of weftd: the WebSocket, and the overview's routes every few seconds.
"""

import contextlib
import http.client
import multiprocessing
import os
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.faults import FaultyFabric  # noqa: E402
from harness.live import LiveClient  # noqa: E402
from harness.processes import eventually  # noqa: E402
from harness.server import Server  # noqa: E402

HOSTS, RADIX, DASHBOARDS, SWEEPS = 2000, 40, 200, 30
SCENARIO = "".join(
    f'[[job]]\nid = {first}\nhosts = "n[{first:04}-{first + 39:04}]"\npattern = "pairs"\n'
    "demand = 0.5\nvariation = 0.05\n" for first in range(1, HOSTS, 100))
POLLED = ("/status", "/fabrics/lab/health", "/fabrics/lab/congestion", "/jobs?state=running", "/events?limit=20")
POLL_SECONDS = 5


def watch(server):
    with LiveClient(server, "lab") as client:
        while True:
            client.receive_text()


def poll(server, phase, answered):
    time.sleep(phase * POLL_SECONDS)
    connection = http.client.HTTPConnection(server.address)
    headers = {"Authorization": f"Bearer {server.token('admin')}"}
    while True:
        due = time.monotonic() + POLL_SECONDS
        for path in POLLED:
            connection.request("GET", "/api/v1" + path, headers=headers)
            reply = connection.getresponse()
            reply.read()
            with answered.get_lock():
                answered.value += reply.status == 200
        time.sleep(max(0, due - time.monotonic()))


def browse(server, answered):
    os.nice(10)  # Real browsers run on other machines.
    for number in range(DASHBOARDS):
        threading.Thread(target=watch, args=(server,)).start()
        threading.Thread(target=poll, args=(server, number / DASHBOARDS, answered)).start()


@contextlib.contextmanager
def dashboards(server):
    answered = multiprocessing.Value("i")
    browsers = multiprocessing.Process(target=browse, args=(server, answered))
    browsers.start()
    try:
        time.sleep(POLL_SECONDS)
        yield answered
    finally:
        browsers.kill()


def follow_sweeps(server, label):
    """Prints how long sweeps take, how regularly they start, and when a client has them."""
    starts, seconds, delays = [], [], []
    with LiveClient(server, "lab") as client:
        client.receive_text()
        while len(starts) < SWEEPS:
            client.receive_text()
            arrived = time.time()
            sweep = server.get("/status")["fabrics"][0]["last_sweep"]
            if sweep["at"] not in starts:
                starts.append(sweep["at"])
                seconds.append(sweep["seconds"])
                delays.append(arrived - sweep["at"] - sweep["seconds"])
    gap = max(later - earlier for earlier, later in zip(starts, starts[1:]))
    print(f"  {label:<18}{statistics.median(seconds):>12.3f} s{gap:>14.3f} s"
          f"{statistics.median(delays):>20.3f} s{max(delays):>10.3f} s", flush=True)
    return gap


def main(directory):
    with Server(directory) as server, FaultyFabric(
            server, directory, ("--fat-tree", HOSTS, "--radix", RADIX), scenario=SCENARIO, interval="1s"):
        eventually(lambda: server.get("/fabrics/lab/health")["fabric"]["last_sweep"], timeout=60)
        print(f"{SWEEPS} sweeps of {HOSTS:,} hosts")
        print(f"  {'':<18}{'median sweep':>14}{'longest gap':>16}{'median, to a client':>22}{'longest':>12}")
        follow_sweeps(server, "one client")
        with dashboards(server) as answered:
            gap = follow_sweeps(server, f"{DASHBOARDS} dashboards")
            print(f"  they had {answered.value:,} replies; no sweep a tenth of a second late:",
                  "met" if gap < 1.1 else "MISSED")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
