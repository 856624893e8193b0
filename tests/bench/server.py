"""What weftd and its database cost while a collector feeds them, for sizing a server."""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.faults import FaultyFabric  # noqa: E402
from harness.processes import eventually, run  # noqa: E402
from harness.server import Server  # noqa: E402

HOSTS, RADIX = 2000, 40
# Two hosts in five send, each varying by 5% from second to second.
SCENARIO = "".join(
    f'[[job]]\nid = {first}\nhosts = "n[{first:04}-{first + 39:04}]"\npattern = "pairs"\n'
    "demand = 0.5\nvariation = 0.05\n" for first in range(1, HOSTS, 100))
WHOLE_BLOCKS = """
    WITH whole AS (SELECT max(window_start) AS start FROM weft.counter_blocks)
    SELECT (SELECT sum(length(block)) FROM weft.counter_blocks, whole WHERE window_start = start)
         / (SELECT sum(ports) FROM weft.sweeps, whole WHERE started BETWEEN start AND start + '60 s')"""


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main(directory):
    with Server(directory) as server, FaultyFabric(
            server, directory, ("--fat-tree", HOSTS, "--radix", RADIX), scenario=SCENARIO, interval="1s"):
        pid = server.background.process.pid
        sweep = eventually(lambda: server.get("/fabrics/lab/health")["fabric"]["last_sweep"], timeout=60)
        started, cpu = time.time(), cpu_seconds(pid)
        # To the end of the first whole minute, and the time that its blocks take to be merged.
        time.sleep(120 - started % 60 + 12)
        share = (cpu_seconds(pid) - cpu) / (time.time() - started)
        size = run("psql", "-h", server.state_dir / "postgres", "-U", "weft", "-Atc", WHOLE_BLOCKS, "postgres")
        print(f"weftd on weft-sim: {HOSTS:,} hosts, {sweep['ports']:,} ports, a sweep a second, 20 jobs")
        print(f"{'CPU, PostgreSQL not counted':<40}{share:>10.0%} of a core")
        print(f"{'peak memory':<40}{peak_megabytes(pid):>10.0f} MB")
        print(f"{'a port sample, in its block':<40}{float(size.stdout):>10.1f} bytes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
