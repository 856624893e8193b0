"""Links, switches, LIDs and the subnet manager change under a collector on weft-sim."""

import re

import pytest

from harness import watched
from harness.processes import eventually

server, simulate = watched.server, watched.simulate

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


@pytest.mark.parametrize("scenario", ["", '[[fault]]\nkind = "old-counters"\nlacks = "additional"'],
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
