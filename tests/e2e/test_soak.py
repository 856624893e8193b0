"""Half an hour on 2,000 hosts with job churn, link faults, restarts and ill-behaved clients.

WEFT_SOAK_MINUTES sets the length, and WEFT_SOAK_SEED the dice. Run pytest with -s to follow it.

Restarts would hide a leak, so they all come in the first fifth. Jobs, faults and clients go on to the end. Memory
and descriptors are judged on the unbroken stretch that follows the last restart and a warm-up.
"""

import collections
import os
import random
import time

import pytest

from harness.processes import eventually
from harness.slurm import need
from harness.soak import audit
from harness.soak.clients import Nuisances, Readers
from harness.soak.crowd import Crowd
from harness.soak.gauges import MALLOC_CONF, Gauges
from harness.soak.link_faults import LinkFaults
from harness.soak.site import PATIENCE, Site
from harness.soak.workload import HOSTS, PORTS, schedule

SECONDS = round(60 * float(os.environ.get("WEFT_SOAK_MINUTES", 30)))
WARM_UP = 360  # weftd's longest window is the five minutes for which it remembers a job that has ended.
SHORTEST_JUDGED = 360


def highest_allowed(gauge, thirds):
    """For the last third's median. What jemalloc keeps beyond the heap in use comes and goes by a fifth or so."""
    first = thirds[gauge][0]
    return {"MB in use": 1.05 * first + 1, "MB resident": (1.25 if gauge[0] == "weftd" else 1.1) * first + 1,
            "descriptors": first + 3, "threads": first,
            "pooled connections": thirds["weftd", "threads"][0]}[gauge[1]]


def strike(site, dice):
    """Every kind of blow in turn, at least once."""
    struck = collections.Counter()
    blows = list(site.blows(dice).items())
    dice.shuffle(blows)
    while len(struck) < len(blows) or site.elapsed() < SECONDS / 5 - 20:
        name, blow = blows[struck.total() % len(blows)]
        time.sleep(dice.uniform(0, SECONDS / 120))
        print(f"{time.strftime('%T')} {name}", flush=True)
        blow()
        struck[name] += 1
        site.wait_until_well()
    return struck


def listed(counts):
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in sorted(counts.items()))


def check_nothing_is_lost(site, faults):
    eventually(lambda: audit.check_jobs(site) is None, timeout=PATIENCE, pause=2)
    eventually(lambda: faults.assert_each_is_one_event() is None, timeout=60, pause=2)
    site.stop_sweeping()
    sweeps, words = audit.check_sweeps(site), audit.words_sent(site)
    samples, sent = audit.check_samples(site, sweeps, words), audit.bytes_by_host(site, words)
    eventually(lambda: audit.check_reports(site) is None, timeout=PATIENCE, pause=10)
    worst = audit.check_reported_bytes(site, sent)
    share = audit.check_history(site, sweeps, sent)
    print(f"stored once each: {len(sweeps):,} sweeps, {samples:,} samples, {len(site.jobs):,} jobs, "
          f"{len(faults.caused)} faults\nthe counters of {PORTS:,} ports equal the devices'; history has "
          f"{share:.2%} of the hosts' bytes, and the rest were sent while nothing swept\n"
          f"the agents' reports cover every second, and differ from a host's counter by {worst:.4%} at most")
    assert len(sweeps) > SECONDS / 3


@pytest.mark.long
def test_memory_and_descriptors_stay_flat_and_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.setenv("MALLOC_CONF", MALLOC_CONF)
    need("ibqueryerrors", packages="infiniband-diags")
    seed = int(os.environ.get("WEFT_SOAK_SEED", time.time()))
    print(f"\n{HOSTS:,} hosts for {SECONDS} s; WEFT_SOAK_SEED={seed}; logs and gauges.tsv are in {tmp_path}")
    dice = random.Random(seed)

    with Site(tmp_path, schedule(dice, SECONDS)) as site:
        faults, gauges = LinkFaults(site, dice), Gauges(site)
        with Crowd() as crowd:
            Readers(site.server, random.Random(seed + 1)).join(crowd)
            Nuisances(site.server, random.Random(seed + 2)).join(crowd)
            crowd.repeat(faults.fault, 10, excusable=False)
            struck = strike(site, dice)
            crowd.calm.set()
            calm_from, cpu = site.elapsed(), gauges.cpu()
            while site.elapsed() < max(SECONDS, calm_from + 30):
                gauges.read()
                time.sleep(2)
            calm = site.elapsed() - calm_from
            cores = {name: (seconds - cpu[name]) / calm for name, seconds in gauges.cpu().items()}

        judged = calm >= WARM_UP + SHORTEST_JUDGED
        thirds = gauges.thirds(calm_from + WARM_UP * judged)
        print(f"blows: {listed(struck)}\ndone: {listed(crowd.done)}; {crowd.excused:,} more met an outage")
        print("cores:", ", ".join(f"{name} {share:.2f}" for name, share in cores.items()))
        print(f"medians by thirds of the last {calm - WARM_UP * judged:.0f} s" + ", too short to judge" * (not judged))
        for (program, unit), medians in thirds.items():
            print(f"  {program + ', ' + unit:30}", *(f"{median:8.1f}" for median in medians), flush=True)
        print(*crowd.failures[:10], sep="\n")

        check_nothing_is_lost(site, faults)
        assert not crowd.failures and all(crowd.done.values())
        grown = {gauge: medians for gauge, medians in thirds.items() if medians[2] > highest_allowed(gauge, thirds)}
        assert not (judged and grown)
        assert site.server.stop() == 0
