"""20,480 hosts swept every second, with 1,000 running jobs: whether weftd keeps up, and in how much memory."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from history.bench import FABRIC, LARGE, LiveLoad, Server, cpu_seconds, process_figure, show, sql

JOBS = 1000


def main(directory: Path, seconds: int, agents: int) -> None:
    with Server(directory) as server, LiveLoad(server, LARGE, seconds, 0, JOBS, agents) as load:
        began, cpu, memory = time.time(), cpu_seconds(server), []
        while load.running():
            memory.append(process_figure(server, "VmRSS"))
            if len(memory) % 5 == 0:
                server.get(FABRIC + "/jobs/1")  # As an open dashboard would, which has the jobs attributed.
            time.sleep(1)
        sent = load.finish()
        delays, third = sent["delays"], len(memory) // 3
        print(f"{LARGE[0]:,} hosts at 1 Hz for {seconds} s; {JOBS:,} jobs, with agents on {agents:,} hosts")
        show("sweeps stored", sql(server, "SELECT count(*) FROM weft.sweeps"), f"of {seconds}")
        show("from a sweep's end to its commit, the median", f"{statistics.median(delays):.2f} s",
             f"at most {max(delays):.2f} s; the last {delays[-1]:.2f} s")
        show("the agents' last reports were behind by", f"{sent['reports_behind']:.2f} s")
        show("minutes that are overdue for their rollups", sql(
            server, "SELECT count(DISTINCT window_start) FROM weft.pending_windows WHERE due < now() - interval '30s'"))
        show("weftd's CPU, PostgreSQL not counted", f"{(cpu_seconds(server) - cpu) / (time.time() - began):.0%}",
             "of a core")
        show("weftd's peak memory", f"{process_figure(server, 'VmHWM'):.0f} MB", "target 2000 MB")
        show("its median memory in the last third", f"{statistics.median(memory[2 * third:]):.0f} MB",
             f"in the middle third {statistics.median(memory[third:2 * third]):.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--agents", type=int, default=1000, help="hosts that send a report every 2 s")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options.seconds, options.agents)
