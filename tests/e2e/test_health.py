"""Faults on a simulated fabric, through the real collector, as events in weftd."""

import itertools
import json
import time

import jsonschema
import pytest

from harness.faults import FaultyFabric, fault_table
from harness.ibsim import Ibsim
from harness.paths import FIXTURES, ROOT
from harness.processes import eventually
from harness.server import Server
from harness.simulated import LEAF2, N1, N4, SCENARIO, wait_for_shares

API = json.loads((ROOT / "web" / "openapi.json").read_text())
LEAF1 = "0x0002c90300b00010"
_names = (f"lab{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def weft(tmp_path_factory):
    directory = tmp_path_factory.mktemp("health")
    (directory / "thresholds").write_text("# ours\nSymbolErrorCounter=50\n")
    with Server(directory, "--quiet-time", "8s", "--error-thresholds", directory / "thresholds") as server:
        yield server


class Watched:
    """One fabric, as the API tells of it."""

    def __init__(self, server, name):
        self.server, self.name = server, name
        self.wait_for_sweeps(2)

    def get(self, path, schema=None, **query):
        reply = self.server.get(f"/fabrics/{self.name}{path}", **query)
        if schema:
            jsonschema.validate(reply, {"$ref": f"#/components/schemas/{schema}", "components": API["components"]})
        return reply

    def wait_for_sweeps(self, count):
        seen = {None}

        def enough():
            seen.add((self.get("/health")["fabric"]["last_sweep"] or {}).get("at"))
            return len(seen) > count
        eventually(enough, timeout=60, pause=0.05)

    def incidents(self, kind=None, **query):
        return [i for i in self.get("/health", "Health", **query)["incidents"] if kind in (None, i["kind"])]

    def events(self, **query):
        return self.server.get("/events", fabric=self.name, **query)["events"]

    def kinds(self):
        return sorted(event["kind"] for event in self.events())

    def wait_for(self, kind):
        return eventually(lambda: self.events(kind=kind))

    def wait_for_audit(self, since):
        """Routes are judged within a few seconds of every table being read again."""
        eventually(lambda: self.get("/health")["fabric"]["routes"]["oldest_read"] > since + 3, timeout=60)
        self.wait_for_sweeps(12)


@pytest.fixture
def start(weft, tmp_path):
    """Starts a new fabric, and gives what injects its faults and what watches it."""
    running = []

    def started(*arguments, **options):
        name = next(_names)
        running.append(FaultyFabric(weft, tmp_path, *arguments, name=name, **options).__enter__())
        return running[-1].inject, Watched(weft, name)
    yield started
    for fabric in running:
        fabric.__exit__()


def test_a_link_that_goes_down_is_one_incident_until_it_returns(start):
    inject, fabric = start(scenario=SCENARIO)
    eventually(lambda: [job["basis"] for job in fabric.get(f"/ports/{LEAF2}/1")["jobs"]] == ["measured"] * 2)
    uplink = fabric.get("/route", from_=N1, to=N4)["hops"][1]
    assert fabric.events() == []

    inject("link-down", node="leaf1", port=uplink["port"])
    [down] = fabric.wait_for("link_down")
    assert uplink in (down["port"], down["peer"]) and down["ended"] is None
    assert f"leaf1 port {uplink['port']}" in down["message"]
    assert len(fabric.get("/topology")["links"]) == 17
    assert len(fabric.get("/topology", at=down["at"] - 0.01)["links"]) == 18
    [cable] = eventually(lambda: [c for c in fabric.get("/cables", "Cables")["cables"] if c["jobs"]])
    assert not cable["up"] and "leaf1" in (cable["a"]["name"], cable["b"]["name"])
    assert [job["id"] for job in cable["jobs"]] == ["1"]

    inject("link-up", node="leaf1", port=uplink["port"])
    fabric.wait_for("link_up")
    fabric.wait_for_audit(since=time.time())
    assert fabric.incidents() == [] and fabric.kinds() == ["link_down", "link_up"]


def test_a_dead_switch_is_one_incident(start):
    inject, fabric = start(("--fat-tree", 128, "--radix", 16))
    for switch, hosts in (("leaf05", 8), ("spine03", 0)):
        inject("switch-down", node=switch)
        [incident] = eventually(fabric.incidents)
        assert incident["kind"] == "switch_down" and incident["severity"] == "critical"
        assert switch in incident["message"] and len(incident["hosts"]) == hosts
        fabric.wait_for_audit(since=incident["at"])
        assert fabric.incidents() == [incident]
        inject("switch-up", node=switch)
        eventually(lambda: len(fabric.get("/topology")["links"]) == 256 and not fabric.incidents())
    assert fabric.kinds() == ["switch_down"] * 2 + ["switch_up"] * 2
    assert fabric.get("/cables")["cables"] == []


def test_a_rebooting_host_is_not_a_bad_cable_but_a_flapping_link_is(start):
    inject, fabric = start()
    inject("reboot", node="n4", duration="1s")
    inject("link-flap", node="n7", every="1s")
    assert fabric.wait_for("host_rebooted")[0]["hosts"] == ["n4"]
    assert [event["cause"] for event in fabric.events(host="n4", kind="link_down")] == ["reboot"]

    [flapping] = fabric.wait_for("link_flapping")
    assert flapping["hosts"] == ["n7"]
    [cable] = fabric.get("/cables")["cables"]
    assert "n7 mlx5_0" in (cable["a"]["name"], cable["b"]["name"]) and "flapping" in cable["reasons"]
    inject("end", fault="link-flap")
    eventually(lambda: not fabric.incidents(), timeout=60)
    assert "counter_reset" not in fabric.kinds()


def test_slow_links_and_errors_rank_the_cables_and_clear_by_themselves(start):
    inject, fabric = start(scenario=fault_table("link-degrade", node="n2", width=1))
    [slow] = fabric.incidents(host="n2")
    assert slow["kind"] == "link_degraded" and slow["limit"] == 4 * slow["value"]
    assert "1x EDR" in slow["message"] and "4x EDR" in slow["message"]

    inject("counter-set", node="n5", counter="symbol_errors", value=30)
    inject("errors", node="n3", rate=100, duration="1s")
    [errors] = fabric.wait_for("port_errors")
    assert (errors["hosts"], errors["limit"], errors["cause"]) == (["n3"], 50, "cable")
    assert [cable["b"]["name"] for cable in fabric.get("/cables")["cables"]] == [
        "n2 mlx5_0", "n3 mlx5_0", "n5 mlx5_0"]

    inject("end", fault="link-degrade")
    eventually(lambda: not fabric.incidents(), timeout=60)
    assert fabric.events(kind="port_errors")[0]["ended"] >= errors["at"] + 8


def test_resets_stuck_counters_silence_and_a_new_manager_are_events(start):
    inject, fabric = start(scenario=SCENARIO + fault_table("old-counters", node="leaf1", lacks="additional"))
    inject("silent", node="n8", class_="performance")
    inject("counter-set", node="leaf1", port=2, counter="xmit_wait", below_max=0)
    eventually(lambda: fabric.get(f"/ports/{LEAF2}/1")["utilization"])
    fabric.wait_for_sweeps(10)
    inject("counter-reset", node="leaf2", port=1)
    inject("manager", node="n5")

    assert fabric.wait_for("counter_reset")[0]["port"] == {"guid": LEAF2, "port": 1}
    [stuck] = fabric.wait_for("counter_saturated")
    assert stuck["port"] == {"guid": LEAF1, "port": 2} and "--reset-saturated" in stuck["message"]
    assert fabric.get(f"/ports/{LEAF1}/2")["stall"] is None
    assert "to n5 mlx5_0" in fabric.wait_for("subnet_manager_changed")[0]["message"]
    assert fabric.wait_for("device_unresponsive")[0]["hosts"] == ["n8"]
    inject("end", fault="silent")
    eventually(lambda: not fabric.incidents("device_unresponsive"))


def test_broken_and_lopsided_routes_are_found(start):
    _, fabric = start(scenario=fault_table("route-loop", node="leaf1", to="n4")
                      + fault_table("route-dead-end", node="leaf2", to="n7")
                      + fault_table("uneven-uplinks", node="leaf3", share=1))
    assert "n4 mlx5_0" in fabric.wait_for("route_loop")[0]["message"]
    assert "leaf2 has no entry for n7 mlx5_0" in fabric.wait_for("route_dead_end")[0]["message"]
    assert any(event["message"].startswith("leaf3 routes") for event in fabric.wait_for("uplinks_uneven"))
    assert "loop" in fabric.get("/route", status=404, from_=N1, to=N4)["error"]


def test_a_silent_switch_does_not_stop_the_other_tables_being_judged(start):
    inject, fabric = start()
    inject("silent", node="leaf3")
    fabric.wait_for("device_unresponsive")
    inject("route-dead-end", node="leaf2", to="n2")
    inject("link-down", node="n3")
    assert "leaf2 has no entry for n2" in fabric.wait_for("route_dead_end")[0]["message"]


def test_a_slower_link_does_not_rewrite_its_past_and_a_dead_one_keeps_its_counters(start):
    inject, fabric = start(scenario='[[flow]]\nfrom = "n1"\nto = "n4"\ndemand = 0.2\n')
    port = f"/ports/{LEAF2}/1"
    fabric.wait_for_sweeps(5)
    before = fabric.get(port + "/series")["points"][:3]
    inject("link-degrade", node="n4", width=1)
    fabric.wait_for("link_degraded")
    eventually(lambda: fabric.get(port + "/series")["points"][-1][1] == pytest.approx(0.8, abs=0.1))
    assert fabric.get(port + "/series")["points"][:3] == before

    inject("link-down", node="n4")
    down = eventually(lambda: not fabric.get(port)["up"] and fabric.get(port, "Port"))
    assert down["counters"]["xmit_bytes"] > 0 and down["utilization"] is None


def test_impact_names_the_hosts_and_jobs_that_would_be_hurt(server, tmp_path):
    def impact(**query):
        reply = fabric.get("/impact", "Impact", **query)
        return reply | {"jobs": {job["id"]: job["effect"] for job in reply["jobs"]}}

    with FaultyFabric(server, tmp_path, scenario=SCENARIO):
        fabric = Watched(server, "lab")
        wait_for_shares(server)
        assert impact(guid=LEAF1) == {
            "cut_off": ["n1", "n2", "n3"], "lose_rail": ["store1"], "lose_bandwidth": [],
            "jobs": {"1": "cut_off"}}
        assert impact(**fabric.get("/route", from_=N1, to=N4)["hops"][1]) == {
            "cut_off": [], "lose_rail": [], "lose_bandwidth": ["n1", "n2", "n3", "store1"],
            "jobs": {"1": "rerouted"}}


def test_incidents_and_labels_outlast_a_restart_on_ibsim(tmp_path):
    (tmp_path / "names").write_text(f'{LEAF1} "rack one"\n')
    options = ("--node-name-map", tmp_path / "names", "--host-pattern", r"^store(\d)")
    with Server(tmp_path, *options) as server, Ibsim(FIXTURES / "small.topo", tmp_path) as ibsim, \
            ibsim.collector(server, "--fabric", "lab", "--interval", "200ms"):
        fabric = Watched(server, "lab")

        def label(body):
            return server.request(f"/api/v1/labels/{N1}", method="PUT", data=body)[0]
        assert label(b'{"host": "gpu1"}') == 204
        assert label(b'{"hots": "gpu1"}') == label(b'{"name": "\\u001b[2J"}') == 400
        assert fabric.events() == []

        ibsim.console(f'Unlink "S-{LEAF1[2:]}"[1]')
        [down] = eventually(lambda: fabric.incidents("link_down"))
        assert down["message"] == "rack one port 1 - n1 mlx5_0 port 1 went down" and down["hosts"] == ["gpu1"]
        server.stop()
        server.start()
        assert fabric.incidents("link_down") == [down]

        ibsim.console(f'ReLink "S-{LEAF1[2:]}"[1]')
        fabric.wait_for("link_up")
        assert fabric.incidents("link_down") == []
        assert {"gpu1", "1"} <= {host["name"] for host in fabric.get("/topology")["hosts"]}
