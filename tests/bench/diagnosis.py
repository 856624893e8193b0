"""How long a pass of diagnosis takes, and how soon a tree appears."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.faults import FaultyFabric  # noqa: E402
from harness.paths import BIN  # noqa: E402
from harness.processes import eventually  # noqa: E402
from harness.server import Server  # noqa: E402

HOSTS, RADIX = 2000, 40
ONSETS = 5
# Calm jobs on most hosts, and incasts that begin at different moments of a sweep.
CALM = "".join(
    f'[[job]]\nid = {first}\nhosts = "n[{first:04}-{first + 19:04}]"\npattern = "ring"\ndemand = 0.3\n'
    for first in range(201, HOSTS, 20))
INCASTS = "".join(
    f'[[job]]\nid = {job}\nhosts = "n[{job * 20 - 19:04}-{job * 20:04}]"\npattern = "incast"\n'
    f'start = "{10 + job * 2.2:.1f}s"\nagent = false\n' for job in range(1, ONSETS + 1))


def delays(directory: Path) -> list[float]:
    """From each incast's start until /congestion names it."""
    with Server(directory) as server, FaultyFabric(
            server, directory, ("--fat-tree", HOSTS, "--radix", RADIX), scenario=CALM + INCASTS, interval="1s"):
        eventually(lambda: server.get("/fabrics/lab/congestion")["diagnosed"], timeout=60)
        named: dict[str, float] = {}

        def all_named() -> bool:
            for tree in server.get("/fabrics/lab/congestion")["trees"]:
                for culprit in tree["culprits"]:
                    named.setdefault(culprit["id"], time.time())
            return len(named) >= ONSETS
        eventually(all_named, timeout=60, pause=0.05)
        return [seen - server.get(f"/jobs/{job}")["start"] for job, seen in named.items()]


def main(directory: Path) -> None:
    print("A pass over 20,480 hosts and 1,000 jobs, one an all-to-all on 4,096 hosts (target: 1 s)", flush=True)
    subprocess.run([BIN.parent / "tests" / "weft-diagnosis-pass"], check=True)
    seconds = sorted(delays(directory))
    print(f"From onset to tree, through the collector and weftd, {HOSTS:,} hosts, a sweep a second (target: 5 s)")
    print(f"{seconds[len(seconds) // 2]:.1f} s, at most {seconds[-1]:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
