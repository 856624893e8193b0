"""weft-collector and weftd on ibsim and OpenSM, checked against the stock tools."""

import itertools
import json
import random
import re

import pytest

from harness import watched
from harness.ibsim import Ibsim, links_in
from harness.paths import BIN, FIXTURES, sample_data
from harness.processes import eventually

server = watched.server

SMALL = FIXTURES / "small.topo"
LEAF1, LEAF2 = "0x0002c90300b00010", "0x0002c90300b00020"
N1, N2, N4 = "0x0002c90300c00010", "0x0002c90300c00020", "0x0002c90300c00040"
MAD_BYTES = 288

# The console's name for a counter, the API's, and a value that fits it and no other has.
# PortMultiCastRcvPkts is missing because ibsim always answers 0, also to perfquery.
SETTINGS = [
    ("PortCounters.PortXmitWait", "xmit_wait", 4_000_000_000),
    ("PortCounters.SymbolErrorCounter", "symbol_errors", 65_000),
    ("PortCounters.LinkErrorRecoveryCounter", "link_error_recoveries", 201),
    ("PortCounters.LinkDownedCounter", "link_downed", 202),
    ("PortCounters.PortRcvErrors", "rcv_errors", 60_003),
    ("PortCounters.PortRcvRemotePhysicalErrors", "rcv_remote_physical_errors", 60_004),
    ("PortCounters.PortRcvSwitchRelayErrors", "rcv_switch_relay_errors", 60_005),
    ("PortCounters.PortXmitDiscards", "xmit_discards", 60_006),
    ("PortCounters.PortXmitConstraintErrors", "xmit_constraint_errors", 207),
    ("PortCounters.PortRcvConstraintErrors", "rcv_constraint_errors", 208),
    ("PortCounters.LocalLinkIntegrityErrors", "local_link_integrity_errors", 15),
    ("PortCounters.ExcessiveBufferOverrunErrors", "excessive_buffer_overruns", 10),
    ("PortCounters.VL15Dropped", "vl15_dropped", 60_011),
    ("PortCountersExtended.PortUnicastXmitPkts", "unicast_xmit_packets", 2**63 + 1),
    ("PortCountersExtended.PortUnicastRcvPkts", "unicast_rcv_packets", 2**40 + 2),
    ("PortCountersExtended.PortMultiCastXmitPkts", "multicast_xmit_packets", 2**40 + 3),
]


class OnIbsim(watched.Watched):
    def __init__(self, ibsim, server):
        super().__init__(server)
        self.ibsim = ibsim

    def adapter_lids(self):
        """{(node GUID, port): LID}, from ibnetdiscover."""
        ends = re.findall(r'^\[.*?"H-(\w+)"\[(\d+)\].* lid (\d+) \d+x\w+',
                          self.ibsim.run("ibnetdiscover").stdout, re.M)
        return {("0x" + node, int(port)): int(lid) for node, port, lid in ends}

    def assert_routes_equal_ibtracert(self, count):
        lids = self.adapter_lids()
        ends = random.Random(1).sample(sorted(lids), min(len(lids), 40))
        assert len(ends) > 1
        pairs = list(itertools.permutations(ends, 2))
        for source, target in random.Random(2).sample(pairs, min(count, len(pairs))):
            trace = self.ibsim.run("ibtracert", lids[source], lids[target]).stdout
            exits = [int(port) for port in re.findall(r"^\[(\d+)\] ->", trace, re.M)]
            switches = re.findall(r"-> switch port \{(\w+)\}", trace)
            hops = self.get("/route", from_=source[0], from_port=source[1],
                            to=target[0], to_port=target[1])["hops"]
            assert exits
            assert [(hop["guid"], hop["port"]) for hop in hops] == list(zip([source[0], *switches], exits))

    def assert_counters_read_back(self, letter, guid, port):
        words, packets = {"xmit": 2**45 + 1, "rcv": 2**44 + 3}, {"xmit": 2**35, "rcv": 2**34}
        # All at once, so that no MAD passes between the setting of data and of packets.
        self.ibsim.console(*(f'PerformanceSet "{letter}-{guid[2:]}"[{port}] {setting}' for setting in [
            *(f"PortCountersExtended.Port{way.title()}Data={value}" for way, value in words.items()),
            *(f"PortCountersExtended.Port{way.title()}Pkts={value}" for way, value in packets.items()),
            *(f"{name}={value}" for name, _, value in SETTINGS)]))

        def read_back():
            reply = self.get(f"/ports/{guid}/{port}")
            counters = reply["counters"]
            assert {name: counters[name] for _, name, _ in SETTINGS} == {name: v for _, name, v in SETTINGS}
            assert reply["saturated"] == ["local_link_integrity_errors"]
            assert counters["qp1_dropped"] is None
            # ibsim goes on counting the MADs that cross the port.
            for way in words:
                mads = counters[f"{way}_packets"] - packets[way]
                assert 0 <= mads < 10**7
                assert counters[f"{way}_bytes"] == 4 * words[way] + MAD_BYTES * mads
            return True
        eventually(read_back)


@pytest.fixture
def watch(server, tmp_path, request):
    """Starts ibsim and a collector, and waits for the first sweep."""
    def enter(manager):
        entered = manager.__enter__()
        request.addfinalizer(manager.__exit__)
        return entered

    def start(topology, interval="100ms", arguments=(), **options):
        fabric = OnIbsim(enter(Ibsim(topology, tmp_path, **options)), server)
        fabric.collector = enter(
            fabric.ibsim.collector(server, "--fabric", fabric.name, "--interval", interval, *arguments))
        eventually(fabric.last_sweep, timeout=90)
        eventually(lambda: fabric.status()["routes"]["tables"] == fabric.status()["routes"]["switches"], 90)
        return fabric
    return start


def test_the_small_fabric(watch):
    fabric = watch(SMALL, host=f"H-{N1[2:]}")
    assert len(fabric.links()) == 18
    assert fabric.links() == fabric.ibsim.links()
    fabric.assert_routes_equal_ibtracert(60)
    fabric.assert_counters_read_back("S", LEAF2, 7)
    fabric.assert_counters_read_back("H", "0xb8599f0300d00010", 2)
    assert (fabric.last_sweep()["ports"], fabric.last_sweep()["failed"]) == (36, 0)
    assert fabric.collector.stop() == 0


def test_selene(watch):
    fabric = watch(sample_data("topologies/selene-compute-hdr.topo"), interval="5s")
    kinds = [node["kind"] for node in fabric.get("/topology")["nodes"]]
    assert (kinds.count("switch"), kinds.count("aggregation")) == (666, 666)
    assert fabric.links() == fabric.ibsim.links()
    fabric.assert_routes_equal_ibtracert(60)
    fabric.assert_counters_read_back("S", "0x1c34da030060a40c", 39)
    assert fabric.last_sweep()["failed"] == 0


@pytest.mark.parametrize("topology, ports, kinds", [
    ("oddities.topo", 16, {"switch", "adapter", "router", "aggregation"}),
    ("pair.topo", 2, {"adapter"}),
])
def test_unusual_fabrics(watch, topology, ports, kinds):
    fabric = watch(FIXTURES / topology)
    assert fabric.links().keys() == links_in((FIXTURES / topology).read_text()).keys()
    assert fabric.links() == fabric.ibsim.links()
    assert {node["kind"] for node in fabric.get("/topology")["nodes"]} == kinds
    fabric.assert_routes_equal_ibtracert(20)
    assert not fabric.incidents("link_degraded")
    assert (fabric.last_sweep()["ports"], fabric.last_sweep()["failed"]) == (ports, 0)


def test_several_lids_for_each_port(watch):
    fabric = watch(SMALL, opensm_options=("--lmc", 2))
    assert all(lid % 4 == 0 for lid in fabric.adapter_lids().values())
    fabric.assert_routes_equal_ibtracert(30)
    assert (fabric.last_sweep()["ports"], fabric.last_sweep()["failed"]) == (36, 0)


def test_links_and_routes_follow_a_pulled_cable(watch):
    fabric = watch(SMALL)
    for command, links in (("Unlink", 17), ("ReLink", 18)):
        fabric.ibsim.console(f'{command} "S-{LEAF1[2:]}"[8]')
        fabric.ibsim.route()
        eventually(lambda: len(fabric.links()) == links)
        assert fabric.links() == fabric.ibsim.links()
        eventually(lambda: fabric.assert_routes_equal_ibtracert(30) is None)
        eventually(lambda: fabric.last_sweep()["ports"] == 2 * links)


def test_pulled_cables_are_gone_within_two_sweeps_with_no_help_from_the_manager(watch):
    fabric = watch(SMALL, interval="500ms")
    for guid, port in ((LEAF1, 8), (LEAF2, 1)):
        before = fabric.links()
        fabric.ibsim.console(f'Unlink "S-{guid[2:]}"[{port}]')
        fabric.await_sweeps(2)
        [gone] = before.keys() - fabric.links().keys()
        assert (guid, port) in gone

    before = fabric.collector.output().count("found")
    fabric.ibsim.console(f'Unlink "S-{LEAF2[2:]}"')
    eventually(lambda: len(fabric.links()) == 11)
    assert fabric.collector.output().count("found") == before + 1
    assert fabric.links() == fabric.ibsim.links()


def test_a_counter_is_cleared_and_its_total_kept(watch):
    fabric = watch(SMALL, arguments=("--reset-saturated",))
    fabric.ibsim.console(*(f'PerformanceSet "S-{LEAF2[2:]}"[7] PortCounters.{setting}' for setting in (
        "SymbolErrorCounter=65000", "PortXmitWait=4000000000", "PortRcvErrors=9")))

    def on_device():
        return dict(re.findall(r"(\w+):\.+(\d+)", fabric.ibsim.run("perfquery", 4, 7).stdout))
    eventually(lambda: on_device()["SymbolErrorCounter"] == on_device()["PortXmitWait"] == "0")
    assert on_device()["PortRcvErrors"] == "9"
    fabric.await_sweeps(2)
    counters = fabric.counters(LEAF2, 7)
    assert (counters["symbol_errors"], counters["xmit_wait"]) == (65000, 4000000000)


def test_a_device_that_stops_answering_keeps_its_link(watch):
    fabric = watch(SMALL)
    links = fabric.links()
    fabric.ibsim.console(f'Error "H-{N4[2:]}"[1] 100')
    eventually(lambda: "does not answer" in fabric.collector.output())
    rediscovered = fabric.last_sweep()["at"]
    eventually(lambda: fabric.last_sweep()["at"] > rediscovered + 0.5)
    assert (fabric.last_sweep()["ports"], fabric.last_sweep()["failed"]) == (35, 1)
    assert fabric.links() == links

    fabric.ibsim.console(f'Error "H-{N4[2:]}"[1] 0')
    eventually(lambda: fabric.last_sweep()["failed"] == 0)


def test_counters_stay_with_their_device_when_lids_are_swapped(watch):
    fabric = watch(SMALL)
    errors = {N2: 200, N4: 400}

    def set_and_await(counter, name):
        fabric.ibsim.console(*(f'PerformanceSet "H-{guid[2:]}"[1] PortCounters.{counter}={value}'
                               for guid, value in errors.items()))

        def arrived():
            read = {guid: fabric.counters(guid, 1) for guid in errors}
            seen.update((guid, counters["symbol_errors"]) for guid, counters in read.items())
            return all(read[guid][name] == value for guid, value in errors.items())
        eventually(arrived, pause=0.02)

    seen = set()
    set_and_await("SymbolErrorCounter", "symbol_errors")
    seen.clear()
    fabric.ibsim.console(f'Baselid "H-{N2[2:]}"[1] 14', f'Baselid "H-{N4[2:]}"[1] 12')
    (fabric.ibsim.directory / "guid2lid").unlink()
    fabric.ibsim.route()
    assert fabric.adapter_lids()[N2, 1] == 14
    set_and_await("VL15Dropped", "vl15_dropped")
    assert seen == set(errors.items())


def test_once_needs_no_server(tmp_path):
    with Ibsim(SMALL, tmp_path) as ibsim:
        report = json.loads(ibsim.run(BIN / "weft-collector", "--once", "--sweeps", 3, "--json").stdout)
        summary = ibsim.run(BIN / "weft-collector", "--once").stdout
        unset = ibsim.run(BIN / "weft-collector", "--state-dir", tmp_path / "state", status=1).stderr
    assert report.keys() == {"discovery_seconds", "routes_seconds", "sweep_seconds", "ports", "failed"}
    assert (len(report["sweep_seconds"]), report["ports"], report["failed"]) == (3, 36, 0)
    assert "5 switches, 11 adapters, 18 links" in summary and "36 ports read, 0 failed" in summary
    assert "no server is set; give --server" in unset
