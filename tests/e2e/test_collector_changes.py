"""Links, switches, LIDs and the subnet manager change under a collector on weft-sim."""

import re
import time

import pytest

from harness import watched
from harness.faults import fault_table
from harness.processes import eventually

server, simulate = watched.server, watched.simulate

N2, N4, N7 = "0x0002c90300c00020", "0x0002c90300c00040", "0x0002c90300c00070"
TREE = ("--fat-tree", 250, "--radix", 10)


def sizes(fabric):
    """(nodes, links) of each topology that the collector has announced."""
    return [(int(nodes), int(links))
            for nodes, links in re.findall(r"found (\d+) nodes and (\d+) links", fabric.sim.output())]


def switches(fabric):
    """{GUID: the kinds of its neighbours, one for each link}."""
    topology = fabric.get("/topology")
    kinds = {node["guid"]: node["kind"] for node in topology["nodes"]}
    found = {guid: [] for guid, kind in kinds.items() if kind == "switch"}
    for link in topology["links"]:
        for near, far in ("ab", "ba"):
            found.get(link[near]["guid"], []).append(kinds[link[far]["guid"]])
    return found


def test_a_switch_goes_and_returns_in_one_piece(simulate):
    fabric = simulate(TREE)
    whole = nodes, links = sizes(fabric)[0]
    everything = fabric.links()
    around = switches(fabric)
    leaf = max(guid for guid in around if "adapter" in around[guid])
    core = min(guid for guid in around if "adapter" not in around[guid])
    for switch in (leaf, core):
        before = len(sizes(fabric))
        left = (nodes - 1 - around[switch].count("adapter"), links - len(around[switch]))
        fabric.sim.inject("switch-down", node=switch)
        eventually(lambda: len(fabric.links()) == left[1])
        assert sizes(fabric)[before:] == [left]
        fabric.sim.inject("switch-up", node=switch)
        eventually(lambda: fabric.links() == everything and fabric.read() == (2 * links, 0))
        assert set(sizes(fabric)[before + 1:]) == {whole}


@pytest.mark.parametrize("scenario", ["", fault_table("old-counters", lacks="additional")],
                         ids=["recent", "old"])
def test_a_link_is_gone_within_two_sweeps(simulate, scenario):
    fabric = simulate(TREE, scenario=scenario, interval="500ms")
    everything = fabric.links()
    hosts = {node["guid"] for node in fabric.get("/topology")["nodes"] if node["kind"] == "adapter"}
    for host_ends in (0, 1):
        alike = [ends for ends in everything if sum(guid in hosts for guid, _ in ends) == host_ends]
        link = max(alike, key=min)
        guid, port = min(link)
        if scenario:
            for end, number in link:
                fabric.sim.inject("counter-set", node=end, port=number, counter="link_downed", below_max=0)
            fabric.await_sweeps(2)
        fabric.sim.inject("link-down", node=guid, port=port)
        fabric.await_sweeps(2)
        assert everything.keys() - fabric.links().keys() == {link}
        fabric.sim.inject("link-up", node=guid, port=port)
        eventually(lambda: fabric.links() == everything and fabric.read() == (2 * len(everything), 0))


def test_a_link_is_degraded_only_below_what_both_ends_offer(simulate):
    # It starts that way, so only the masks can tell.
    fabric = simulate(scenario=fault_table("link-degrade", node="n4", width=1, speed="FDR"))
    [incident] = eventually(lambda: fabric.incidents("link_degraded"))
    assert "EDR" in incident["message"] and incident["hosts"] == ["n4"]
    fabric.sim.inject("end")
    eventually(lambda: (1, "FDR") not in fabric.links().values())


def test_a_rebooted_host_is_read_again_once_it_has_a_lid(simulate):
    fabric = simulate(options=("--sm-delay", "1s"))
    fabric.sim.inject("reboot", node="n4", duration="1h")
    eventually(lambda: fabric.read() == (34, 0))
    fabric.sim.inject("end")
    eventually(lambda: fabric.read() == (36, 0))


def test_tables_are_read_again_after_the_manager_moves(simulate):
    fabric = simulate()
    assert fabric.status()["subnet_manager"]["lid"] == 11
    fabric.sim.inject("manager", node="n7")
    moved = time.time()
    eventually(lambda: fabric.status()["subnet_manager"]["guid"] == N7)
    eventually(lambda: fabric.status()["routes"]["oldest_read"] > moved + 3)

    # This gives no sign, so only the audit can find it.
    uplink = fabric.get("/route", from_=N4, to=N2)["hops"][1]["port"]
    fabric.sim.inject("route", node="leaf2", to="n2", port=15 - uplink)
    eventually(lambda: fabric.get("/route", from_=N4, to=N2)["hops"][1]["port"] == 15 - uplink, timeout=60)


def test_idle_twins_that_swap_lids_keep_their_own_counters(simulate):
    fabric = simulate()
    fabric.sim.inject("lid-swap", node="n2", with_="n4")
    fabric.sim.inject("counter-set", node="n2", counter="xmit_bytes", value=1000)
    eventually(lambda: fabric.counters(N2, 1)["xmit_bytes"] == 4000)
    fabric.sim.inject("lid-move", node="n4")
    fabric.await_sweeps(2)
    eventually(lambda: fabric.read() == (36, 0))
    assert set(eventually(lambda: fabric.rates(N4, 1, "xmit_bytes"))) - {None} == {0}
