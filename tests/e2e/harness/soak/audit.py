"""What weftd has stored, held against the collector's logs, the scenario and the simulated devices."""

import collections
import re

import pytest

from ..ledger import PROGRAM
from ..postgres import private_url, select
from ..processes import run
from .site import FABRIC
from .workload import HIGHEST_DEMAND, PORTS, WITH_AGENTS, host_name

LINK_BYTES_PER_SECOND = 25e9  # 4x HDR
MOST_UNSPOOLED = 3  # Sweeps in the collector: one being written, one queued, one waiting for that place.
LONGEST_WAIT = 3.5  # Seconds between two samples, beyond which history has a gap.


def check_sweeps(site):
    """Returns the stored ones. Only those that a kill kept from the spool may be missing."""
    stored = select(site.server, "SELECT unix_ms(started) / 1e3 AS at, ports, microseconds / 1e6 AS seconds"
                                 " FROM sweeps ORDER BY started")
    left = collections.deque(stored)
    for log in site.collector.logs:
        taken = site.collector.sweeps_in(log)
        for number, (ports, seconds) in enumerate(taken, 1):
            if left and left[0]["ports"] == ports and abs(left[0]["seconds"] - seconds) < 0.00051:
                left.popleft()
            else:
                unspooled = log in site.collector.killed and number > len(taken) - MOST_UNSPOOLED
                assert unspooled, f"sweep {number} of {log} is lost"
    assert not left, "these sweeps were never taken"
    return stored


def words_sent(site):
    """{(GUID, port): PortXmitData}, read from the devices by a stock tool."""
    words, node = {}, None
    for line in site.fabric.run("ibqueryerrors", "--counters", timeout=600).stdout.splitlines():
        if heading := re.match(r"Data Counters for (0x\w+)", line):
            node = int(heading[1], 16)
        elif counted := re.search(r"port ([1-9]\d*): \[PortXmitData == (\d+)", line):
            words[node, int(counted[1])] = int(counted[2])
    return words


def check_samples(site, sweeps, words):
    """Returns how many are stored."""
    lines = run(PROGRAM, "tally", FABRIC, private_url(site.server), timeout=900).stdout.splitlines()
    guids, ports, samples, repeats, last = zip(*(map(int, line.split()) for line in lines))
    assert sum(samples) == sum(sweep["ports"] for sweep in sweeps) and sum(repeats) == 0
    stored = dict(zip(zip(guids, ports), last))
    assert len(stored) == PORTS
    # The tool lists ports without a cable too.
    assert {port: (stored.get(port, 0), truth) for port, truth in words.items() if stored.get(port, 0) != truth} == {}
    return sum(samples)


def bytes_by_host(site, words):
    nodes = site.server.get(f"/fabrics/{FABRIC}/topology")["nodes"]
    return {node["host"]: 4 * words[int(node["guid"], 16), 1] for node in nodes if node["kind"] == "adapter"}


def check_history(site, sweeps, sent):
    """Each host's total, as the API works it out from rollups and samples. Returns the part of all that it has.

    It leaves out what was sent while no sweep was taken, as when the collector was down.
    """
    waits = [after["at"] + after["seconds"] - before["at"] for before, after in zip(sweeps, sweeps[1:])]
    unswept = sum(wait for wait in waits if wait > LONGEST_WAIT) + sweeps[0]["at"] + sweeps[0]["seconds"] - site.epoch
    top = site.server.get(f"/fabrics/{FABRIC}/top", metric="xmit_bytes_per_second", tier=0, group="host",
                          limit=len(sent), from_=site.epoch, to=sweeps[-1]["at"] + 60)
    totals = {row["host"]: row["total"] for row in top["top"]}
    assert totals.keys() == sent.keys() and top["corrupt_blocks"] == 0
    for host, truth in sent.items():
        assert -1e-4 * truth <= truth - totals[host] <= unswept * HIGHEST_DEMAND * LINK_BYTES_PER_SECOND, host
    return sum(totals.values()) / sum(sent.values())


def check_jobs(site):
    stored = select(site.server, "SELECT id, hosts, state, seconds FROM view_jobs ORDER BY id::int")
    assert [(job["id"], sorted(job["hosts"]), job["state"], job["seconds"]) for job in stored] == [
        (str(job.id), job.hosts, "completed", job.duration) for job in site.jobs]


def check_reports(site):
    """Their periods add up, so one that was stored twice or not at all shows in the sum."""
    for job in site.jobs:
        if job.agent:
            mpi = site.server.get(f"/jobs/{job.id}/mpi")
            assert (mpi["ranks"], mpi["incomplete"]) == (len(job.hosts), False), job
            assert mpi["elapsed_seconds"] == pytest.approx(job.duration * len(job.hosts), abs=0.001), job


def check_reported_bytes(site, sent):
    """Each host's add up to what its adapter sent. Returns the largest difference, as a fraction."""
    reported = collections.Counter()
    for job in site.jobs:
        if job.agent:
            for edge in site.server.get(f"/jobs/{job.id}/matrix", by="host")["edges"]:
                reported[edge["from"]] += edge["bytes"] * (edge["from"] != edge["to"])
    hosts = [host for host in map(host_name, range(1, WITH_AGENTS + 1)) if sent[host] or reported[host]]
    for host in hosts:
        # The simulator's agents feel a fault up to 100 ms before or after its devices do.
        assert reported[host] == pytest.approx(sent[host], rel=0.001, abs=0.1 * LINK_BYTES_PER_SECOND), host
    return max(abs(reported[host] / sent[host] - 1) for host in hosts)
