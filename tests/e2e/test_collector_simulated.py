"""weft-collector on weft-sim, which has what ibsim lacks: latency, traffic and recent devices."""

import json

import pytest

from harness.ibsim import links_in
from harness.paths import BIN, FIXTURES
from harness.processes import Background, eventually, run

SIMULATE = (BIN / "weft-sim", "run")
PORT_COUNTERS, PORT_COUNTERS_EXTENDED = "0x0012", "0x001d"


def once(directory, sweeps, *fabric, collector=()):
    """The collector's report, and the simulator's account of what it was sent."""
    statistics = directory / "statistics.json"
    report = run(*SIMULATE, *fabric, "--latency", "250us", "--stats", statistics, "--",
                 BIN / "weft-collector", "--once", "--sweeps", sweeps, "--json", *collector).stdout
    return json.loads(report), json.loads(statistics.read_text())


def counter_requests(statistics, attribute):
    return sum(each["count"] for each in statistics["requests"]
               if (each["class"], each["attribute"]) == ("performance", attribute))


def test_only_gets_are_sent_and_few_at_a_time(tmp_path):
    # On a busy machine a request could time out, and its retry would be in flight beside it.
    report, statistics = once(tmp_path, 3, "--fat-tree", 2000, "--radix", 40, collector=["--timeout", "5s"])
    assert (report["ports"], report["failed"]) == (12000, 0)
    assert {each["method"] for each in statistics["requests"]} == {"get"}
    assert 2 < statistics["peak_in_flight"]["smp"] <= 16
    assert 16 < statistics["peak_in_flight"]["performance"] <= 128
    assert statistics["peak_in_flight_per_device"]["smp"] == 2
    assert statistics["peak_in_flight_per_device"]["performance"] == 2


def test_one_request_reads_a_recent_port(tmp_path):
    report, statistics = once(tmp_path, 20, "--fat-tree", 64, "--radix", 16)
    assert counter_requests(statistics, PORT_COUNTERS) == 0
    # Each device also has a trial before the first sweep.
    assert counter_requests(statistics, PORT_COUNTERS_EXTENDED) // report["ports"] == 20


def test_the_limits_can_be_lowered(tmp_path):
    report, statistics = once(tmp_path, 8, "--fat-tree", 64, "--radix", 16, collector=(
        "--max-counter-requests", 5, "--max-smps", 3, "--max-per-device", 1, "--max-rate", 2000))
    assert (report["ports"], report["failed"]) == (256, 0)
    assert statistics["peak_in_flight"]["smp"] <= 3 and statistics["peak_in_flight"]["performance"] <= 5
    assert statistics["peak_in_flight_per_device"]["performance"] == 1
    assert statistics["peak_in_flight_per_device"]["smp"] == 1
    assert sum(each["count"] for each in statistics["requests"]) > 2500
    assert statistics["peak_per_second"]["all"] <= 2020


def test_speeds_traffic_and_stall_reach_the_server(server, tmp_path):
    # ibsim has neither of the two newest speeds, so the fixture itself does without them.
    text = (FIXTURES / "oddities.topo").read_text().replace("2xHDR", "2xNDR").replace("4xEDR", "4xXDR")
    topology = tmp_path / "fabric.topo"
    topology.write_text(text)
    scenario = tmp_path / "scenario.toml"
    scenario.write_text('[[flow]]\nfrom = "split"\nto = "fdr10"\n')

    with Background(*SIMULATE, "--topology", topology, "--scenario", scenario, "--",
                    BIN / "weft-collector", "--state-dir", tmp_path / "collector",
                    log=tmp_path / "collector.log", env=server.sender_environment()):
        links = eventually(lambda: server.get("/fabrics/default/topology"))["links"]
        found = {frozenset((link[end]["guid"], link[end]["port"]) for end in "ab"):
                 (link["lanes"], link["speed"]) for link in links}
        assert found == links_in(text)
        assert {speed for _, speed in found.values()} == {
            "SDR", "DDR", "QDR", "FDR10", "FDR", "HDR", "NDR", "XDR"}

        # 200 Gb/s run into a 40 Gb/s link. The sender is an adapter, so only Tick gives its unit.
        def sender_is_held_back():
            port = server.get("/fabrics/default/ports/0x0002c90300e00140/1")
            assert port["utilization"] == pytest.approx(0.2, abs=0.02)
            assert port["stall"] == pytest.approx(0.8, abs=0.05)
            return not port["stall_estimated"]
        eventually(sender_is_held_back)
        assert not [each for each in server.get("/fabrics/default/health")["incidents"]
                    if each["kind"] == "link_degraded"]
