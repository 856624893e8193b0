"""Queries of the kinds that people ask, each about a port, host or moment picked at random."""

import random
from typing import Callable

from .bench import FABRIC, Server

Question = Callable[[], tuple[str, dict]]
DAY = 86400


def questions(server: Server, start: int, end: int) -> dict[str, Question]:
    """`start` and `end` lie within the raw samples. A range that ends within a minute is the harder case."""
    topology = server.get(FABRIC + "/topology")
    pick = random.Random(1)

    def port() -> str:
        return "{}/ports/{guid}/{port}".format(FABRIC, **pick.choice(topology["links"])["a"])

    switches = [node["guid"] for node in topology["nodes"] if node["kind"] == "switch"]
    hour, quarter = {"from": end - 3600, "to": end}, {"from": end - 900, "to": end}
    return {
        "a port's last hour at 1 s": lambda: (port() + "/series", hour | {"step": 1}),
        "a port's last 30 days": lambda: (port() + "/series", {"from": end - 30 * DAY, "to": end}),
        "the whole fabric at a past moment": lambda: (FABRIC + "/load", {"at": pick.uniform(start + 60, end)}),
        "the topology of a past moment": lambda: (FABRIC + "/topology", {"at": pick.uniform(start, end)}),
        "a port and its jobs now": lambda: (port(), {}),
        "a host's last hour": lambda: (FABRIC + "/series", hour | {"host": pick.choice(topology["hosts"])["name"]}),
        "a switch's last 15 minutes": lambda: (FABRIC + "/series", quarter | {"switch": pick.choice(switches)}),
        "the top ten ports of 15 minutes": lambda: (FABRIC + "/top", quarter),
    }


def heavy_questions(reported: int, end: int) -> dict[str, Question]:
    month = {"from": end - 30 * DAY, "to": end}
    return {
        "a job's ports at a past moment, with agents on all hosts": lambda: (FABRIC + "/jobs/1", {"at": reported}),
        "the whole fabric's last hour": lambda: (FABRIC + "/series", {"from": end - 3600, "to": end}),
        "the top ten ports of 30 days": lambda: (FABRIC + "/top", month),
        "percentiles of all ports over 30 days": lambda: (FABRIC + "/percentiles", month),
    }
