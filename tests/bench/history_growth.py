"""Whether time and memory grow faster than the data, from 2,000 to 20,480 hosts."""

import tempfile
from pathlib import Path

from history.bench import (LARGE, MEDIUM, Client, Server, Tree, process_figure, send_backlog, show, whole_minutes_ago)
from history.questions import questions

SECONDS = 180


def measure(tree: Tree) -> dict[str, float]:
    start = whole_minutes_ago(SECONDS)
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server:
        rates = send_backlog(server, tree, start, SECONDS)
        figures = {"ports": rates["ports"], "committing a sweep, ms": rates["ports"] / rates["singly"] * 1000}
        client = Client(server)
        for name, ask in questions(server, start, start + SECONDS - 23).items():
            if "30 days" not in name:
                figures[f"{name}, ms"] = client.median(ask, 5)[0] * 1000
        figures["bytes in the tiers, MB"] = sum(tier["bytes"] for tier in server.get("/storage")["tiers"]) / 1e6
        return figures | {"weftd's peak memory, MB": process_figure(server, "VmHWM")}


if __name__ == "__main__":
    print(f"{SECONDS} sweeps of {MEDIUM[0]:,} hosts, and of {LARGE[0]:,}")
    medium, large = measure(MEDIUM), measure(LARGE)
    for name in medium:
        show(name, f"{medium[name]:,.1f}", f"{large[name]:>10,.1f} {large[name] / medium[name]:>6.1f}x")
