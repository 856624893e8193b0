"""Ingest and queries on 2,000 hosts: an hour of sweeps, and 30 days of hourly rollups before it."""

import argparse
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from history.bench import (LOAD, MEDIUM, Client, LiveLoad, Server, run, send_backlog, show, sql, whole_minutes_ago)
from history.questions import Question, heavy_questions, questions
from history.rows import copy_rows

CLIENTS, CROWD_SECONDS = 64, 20
TARGETS = {"a port's last hour at 1 s": 100, "a port's last 30 days": 100, "the whole fabric at a past moment": 500}


def measure_ingest(server: Server, start: int, seconds: int) -> None:
    peer = copy_rows(server, MEDIUM, start, 120)["rate"]
    sql(server, "CHECKPOINT")
    rates = send_backlog(server, MEDIUM, start, seconds)
    print(f"Port samples a second: {seconds:,} sweeps of {rates['ports']:,} ports")
    show("a binary COPY of a row for each sample", f"{peer:,.0f}")
    for key, what in (("spooled", "from a sender's spool, until committed"), ("singly", "a request for each sweep"),
                      ("rolled up", "until merged and rolled up too")):
        show(f"Weft through HTTP, {what}", f"{rates[key]:,.0f}", f"{rates[key] / peer:.1f}x; target 10x")


def measure_queries(server: Server, asked: dict[str, Question], times: int) -> None:
    client = Client(server)
    for name, ask in asked.items():
        median, longest = client.median(ask, times)
        target = f"; target {TARGETS[name]} ms" if name in TARGETS else ""
        show(name, f"{median * 1000:.0f} ms", f"at most {longest * 1000:.0f} ms{target}")


def crowd_percentile(server: Server, asked: list[Question]) -> tuple[float, int]:
    """The 95th, and of how many. Each client asks again as soon as it has an answer, and all kinds equally often."""
    def ask_on(seed: int) -> list[float]:
        client, pick, taken = Client(server), random.Random(seed), []
        while time.time() < end:
            taken.append(client.seconds_for(*pick.choice(asked)()))
        return taken

    end = time.time() + CROWD_SECONDS
    with ThreadPoolExecutor(CLIENTS) as pool:
        taken = sorted(seconds for some in pool.map(ask_on, range(CLIENTS)) for seconds in some)
    return taken[len(taken) * 95 // 100], len(taken)


def measure_crowd(server: Server, asked: dict[str, Question], skipped: int) -> None:
    mixes = {"all of the first eight kinds": list(asked.values()),
             "without the top ten": [ask for name, ask in asked.items() if "top ten" not in name]}
    print(f"{CLIENTS} clients: the 95th percentile")
    with LiveLoad(server, MEDIUM, len(mixes) * (CROWD_SECONDS + 2), skipped, jobs=100, agents=0) as load:
        for name, mix in mixes.items():
            seconds, count = crowd_percentile(server, mix)
            show(name, f"{seconds * 1000:.0f} ms", f"of {count:,} queries; target 1000 ms")
        delays = load.finish()["delays"]
    show("sweeps meanwhile that took over a second to commit", f"{sum(delay > 1 for delay in delays)}",
         f"the slowest took {max(delays) * 1000:.0f} ms; target 0")


def main(directory: Path, seconds: int) -> None:
    start = whole_minutes_ago(seconds)
    with Server(directory) as server:
        measure_ingest(server, start, seconds)
        run(LOAD, *MEDIUM, "month", start, f"host={server.state_dir}/postgres user=weft dbname=postgres", timeout=600)
        run(LOAD, *MEDIUM, "reports", start, 60, 100, env=server.sender_environment(), timeout=600)
        sql(server, "VACUUM ANALYZE")
        print("Queries: the median")
        end = start + seconds - 23
        asked = questions(server, start, end)
        measure_queries(server, asked, 15)
        measure_queries(server, heavy_questions(start + 60, end), 3)
        measure_crowd(server, asked, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=61, help="of sweeps")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().minutes * 60)
