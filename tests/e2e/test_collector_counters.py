"""Old counters, resets and bad replies, from weft-sim through a collector to the API."""

import re

import pytest

from harness import watched
from harness.faults import FaultyFabric, fault_table
from harness.paths import BIN
from harness.processes import Background, eventually

server, simulate = watched.server, watched.simulate

N2, N3, N4, N5 = (f"0x0002c90300c000{n}0" for n in (2, 3, 4, 5))
EDR = 12.5e9


def flow(source, demand):
    return f'[[flow]]\nfrom = "{source}"\nto = "n8"\ndemand = {demand}\n'


def assert_steady(rates, expected):
    """Reply times jitter on a busy machine, so this asks only for no zero and no spike."""
    known = [rate for rate in rates if rate is not None]
    assert len(known) > 3
    assert all(expected / 10 < rate < expected * 10 for rate in known), rates


def test_old_and_new_counters_stick_and_are_reset_without_a_false_rate(simulate):
    fabric = simulate(scenario="".join([
        *(flow(host, 0.001) for host in ("n2", "n3", "n4")),
        fault_table("old-counters", node="n3", lacks="extended"),
        fault_table("old-counters", node="n4", lacks="extended,samples,wait")]))
    assert fabric.read() == (36, 0)
    assert [fabric.counters(host, 1)["xmit_wait"] for host in (N2, N3, N4)] == [0, 0, None]
    assert [fabric.counters(host, 1)["unicast_xmit_packets"] is None for host in (N2, N3)] == [False, True]
    fabric.await_sweeps(8)
    fabric.sim.inject("counter-reset", node="n[2-4]")
    fabric.await_sweeps(4)
    for host in (N2, N3, N4):
        eventually(lambda: assert_steady(fabric.rates(host, 1, "xmit_bytes"), EDR / 1000) is None)

    fabric.sim.inject("counter-set", node="n3", counter="xmit_bytes", below_max=0)
    fabric.await_sweeps(2)
    port = eventually(lambda: (now := fabric.get(f"/ports/{N3}/1"))["saturated"] and now)
    assert (port["saturated"], port["xmit_bytes_per_second"]) == (["xmit_bytes"], None)
    assert_steady(fabric.rates(N3, 1, "xmit_bytes"), EDR / 1000)


def test_reset_saturated_keeps_totals_across_clearing_and_restarts(server, tmp_path):
    fabric = watched.Watched(server)
    scenario = "".join([flow("n3", 0.3), fault_table("old-counters", node="n3", lacks="extended")])

    def collector(*arguments):
        return Background(
            BIN / "weft-collector", "--fabric", fabric.name, "--interval", "100ms", "--state-dir",
            tmp_path / "state", *arguments, log=tmp_path / "log", env=server.sender_environment() | on_fabric)

    with FaultyFabric(None, tmp_path, scenario=scenario) as sim:
        on_fabric = dict(re.findall(r"^(LD_PRELOAD|WEFT_SIM_SOCKET)=(.*)", sim.run("env").stdout, re.M))
        sim.inject("counter-set", node="n3", counter="symbol_errors,rcv_errors", value=7)
        sim.inject("counter-set", node="n3", counter="symbol_errors", below_max=1)
        with collector("--reset-saturated"):
            eventually(lambda: (fabric.counters(N3, 1)["xmit_bytes"] or 0) > 4 * 2**32)
            on_device = dict(re.findall(r"(\w+):\.+(\d+)", sim.run("perfquery", 13, 1).stdout))
            assert (on_device["SymbolErrorCounter"], on_device["PortRcvErrors"]) == ("0", "7")
            assert_steady(fabric.rates(N3, 1, "xmit_bytes"), EDR * 0.3)
        with collector():
            fabric.await_sweeps(2)
            assert fabric.counters(N3, 1)["symbol_errors"] == 2**16 - 2
            assert fabric.counters(N3, 1)["xmit_bytes"] > 4 * 2**32
            sim.inject("counter-set", node="n3", counter="symbol_errors", value=5)
            eventually(lambda: fabric.counters(N3, 1)["symbol_errors"] == 2**16 + 3)
            sim.inject("counter-reset", node="n3")
            eventually(lambda: fabric.counters(N3, 1)["symbol_errors"] == 0)
    sets = [each for each in sim.statistics()["requests"] if each["method"] != "get"]
    assert [(each["class"], each["attribute"]) for each in sets] == [("performance", "0x0012")]


def test_bad_replies_are_counted_and_ignored_and_redirects_followed(simulate):
    fabric = simulate(collector=("--timeout", "30ms"),
                      scenario=flow("n5", 0.1) + fault_table("redirect", node="leaf2,n5"))
    links = fabric.links()
    kinds = ("late", "duplicate", "stray", "malformed", "busy")
    for seed, kind in enumerate(kinds, 1):
        fabric.sim.inject(kind, rate=0.03, seed=seed)
    eventually(lambda: all(fabric.status()["requests"][kind] >= 10 for kind in kinds), 60)
    fabric.sim.inject("end", fault="malformed")
    eventually(lambda: fabric.read() == (36, 0))
    assert fabric.status()["requests"]["redirects"] >= 2
    assert fabric.links() == links
    assert_steady(fabric.rates(N5, 1, "xmit_bytes"), EDR * 0.1)
    for guid, port in set().union(*links):
        assert set(fabric.rates(guid, port, "symbol_errors")) <= {0, None}


@pytest.mark.parametrize("classes", ["both", "performance"])
def test_a_silent_switch_keeps_its_links_and_the_rest_is_read(simulate, classes):
    fabric = simulate()
    links = fabric.links()
    fabric.sim.inject("silent", node="spine1", class_=classes)
    eventually(lambda: fabric.read() == (33, 3))
    fabric.sim.inject("link-down", node="n4")
    eventually(lambda: fabric.read() == (31, 3))
    assert len(fabric.links()) == len(links) - 1
    fabric.sim.inject("end")
    eventually(lambda: fabric.read() == (36, 0))
