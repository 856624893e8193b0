"""The commands that report on a fabric, against a real weftd and a simulated fabric with faults."""

import contextlib
import re

import pytest

from harness import watched
from harness.cli import WEFT, Weft
from harness.faults import FaultyFabric
from harness.paths import FIXTURES
from harness.processes import complaint, eventually, free_port, run
from harness.server import Server
from harness.simulated import LEAF2, N4, SCENARIO

server = watched.server


@pytest.fixture(scope="module")
def weft(server):
    return Weft(server)


@pytest.fixture(scope="module")
def lab(server, weft, tmp_path_factory):
    """The small fabric with two jobs. Tests mend what they break, but for errors on n8's cable."""
    with FaultyFabric(server, tmp_path_factory.mktemp("lab"), scenario=SCENARIO) as fabric:
        eventually(lambda: weft.run("check", "n1") and weft.run("route", "n1", "n4"))
        yield fabric


@contextlib.contextmanager
def fault(lab, server, kind, **keys):
    def shape():
        return server.get("/fabrics/lab/topology")["links"]

    sound = shape()
    lab.inject(kind, **keys)
    try:
        yield
    finally:
        lab.inject("end", fault=kind)
        eventually(lambda: shape() == sound)


def rows(text):
    return [re.split(r"  +", line.strip()) for line in text.splitlines()]


def test_a_sound_fabric_is_healthy_and_fresh(lab, weft):
    eventually(lambda: weft.text("health", "--fabric", "lab").startswith("lab: healthy"))
    report = weft.text("health")
    assert "36 ports read" in report and "5 of 5 tables" in report and "Open now" not in report
    assert eventually(lambda: weft.text("check", "N9.local")) == "N9.local healthy: 2 rails up on lab\n"
    assert "no adapter of this host is on lab" in eventually(lambda: weft.text("check", "n10", status=1))


def test_route_shows_both_directions_with_their_load(lab, weft):
    last_hop = ["leaf2/1", "n4 mlx5_0/1", "4x EDR", "40%", "0%", "1, 2"]
    eventually(lambda: last_hop in rows(weft.text("route", "n1", "n4")))
    route = weft.json("route", "store1/2", N4)
    first, *_, last = [(hop["name"], hop["port"]) for hop in route["forward"]["hops"]]
    assert [first, last] == [("store1 HCA-1", 2), ("leaf2", 1)]
    assert route["reverse"]["hops"][-1]["name"] == "leaf3" and route["reverse"]["read_at"]
    assert "the nearest: store1" in weft.complaint("route", "n1", "stor1")


def test_impact_names_the_hosts_and_jobs(lab, weft):
    eventually(lambda: len(weft.json("impact", "leaf2")["jobs"]) == 2)
    table = rows(weft.text("impact", "leaf2"))
    assert ["cut off", "3 hosts", "n[4-6]"] in table and ["take a rail from", "1 host", "n9"] in table
    assert ["2", "second", "cut_off", "-"] in table
    assert "the cable from leaf1/2 to n2 mlx5_0/1" in weft.text("impact", "leaf1:2")
    assert "fits 2 nodes: n9 mlx5_0, n9 mlx5_1" in weft.complaint("impact", "n9")
    assert "no link that is up" in weft.complaint("impact", "leaf1/6")


def test_a_slow_link_fails_the_check_and_differs_from_the_baseline(lab, server, weft, tmp_path):
    baseline = tmp_path / "good.json"
    assert "16 nodes and 18 links" in weft.text("diff", "--save", baseline)
    assert "matches the baseline" in weft.text("diff", baseline)
    with fault(lab, server, "link-degrade", node="n5", width=1):
        eventually(lambda: "1x EDR" in weft.text("check", "n5", status=1))
        _, change = rows(weft.text("diff", baseline, status=1))
        assert change == ["rate_changed", "n5 mlx5_0/1", "4x EDR", "1x EDR"]
        eventually(lambda: weft.run("check", "n6"))
    eventually(lambda: weft.run("check", "n5"))


def test_a_dead_switch_is_one_new_incident_and_stays_in_the_log(lab, server, weft):
    def incidents(*options):
        return [row for row in rows(weft.text("health", *options)) if "switch_down" in row[1:]]

    with fault(lab, server, "switch-down", node="leaf3"):
        [incident] = eventually(incidents)
        assert incident[:2] == ["new", "critical"] and "n[7-9],store1" in incident
        assert incidents("--since", "0s")[0][0] == "critical"
        assert eventually(lambda: weft.json("check", "n7", status=1))["verdict"] == "unhealthy"
    eventually(lambda: weft.run("check", "n7"))
    eventually(lambda: weft.json("events", "--kind", "switch_down")["events"][0]["ended"])
    [event] = weft.json("events", "--kind", "switch_down")["events"]
    assert event in weft.json("health")["fabrics"][0]["new"]
    assert event["message"] in weft.text("events", "--host", "n7", "--since", "1h")
    assert "No event" in weft.text("events", "--until", "2d")
    assert "raise --limit" in weft.run("events", "--limit", "1").stderr


def test_cables_ranks_the_one_with_errors_first(lab, weft):
    def worst():
        return [row for row in rows(weft.text("cables"))[1:2] if "n8 mlx5_0/1" in row]

    lab.inject("errors", node="n8", rate=5000)
    [cable] = eventually(worst, timeout=90)
    lab.inject("end", fault="errors")
    assert "leaf3/2" in cable and "errors" in cable[-1]


def test_a_label_names_a_node_until_it_is_removed(lab, weft):
    weft.run("label", "set", "n6", "--host", "gpu6")
    weft.run("label", "set", "gpu6", "--name", "top card")
    weft.run("label", "set", LEAF2, "--name", "rack 2")
    assert ["top card", "gpu6", "n6 mlx5_0"] in [row[1:] for row in rows(weft.text("label"))]
    assert weft.json("impact", "rack 2/3")["cut_off"] == ["gpu6"]
    weft.run("label", "set", "0x00000000000000aa", "--name", "not yet installed")
    for node in ("top card", LEAF2, "not yet installed"):
        weft.run("label", "remove", node)
    assert weft.json("label", "list") == {"labels": []}
    assert "has no label" in weft.complaint("label", "remove", "n6")
    assert "--name or --host" in weft.complaint("label", "set", "n6")


def test_mistakes_get_one_line(lab, server, weft, tmp_path):
    (tmp_path / "cut.json").write_text('{"nodes": [')
    assert "weftd has lab" in weft.complaint("health", "--fabric", "lap")
    assert "is not a time" in weft.complaint("events", "--since", "lunch")
    assert "a kind of event" in weft.complaint("events", "--kind", "a&b")
    assert "--format" in weft.complaint("export")
    assert "is no baseline" in weft.run("diff", tmp_path / "cut.json", status=3).stderr
    assert "cannot write" in weft.complaint("diff", "--save", tmp_path)
    assert "use viewer.token" in Weft(server, "ingest").complaint("health")
    assert "admin.token" in complaint(WEFT, "health", env={"WEFT_SERVER": server.url})
    assert "cannot write" in complaint("sh", "-c", '"$0" export --format csv >/dev/full', WEFT, env=weft.env)


def test_a_monitor_that_is_down_condemns_no_host(weft):
    nowhere = weft.env | {"WEFT_SERVER": f"127.0.0.1:{free_port()}"}
    assert run(WEFT, "check", "n1", env=nowhere, status=3).stdout.startswith("n1 unknown: cannot reach")


def test_with_two_fabrics_a_name_picks_one_and_stale_data_is_said_to_be(tmp_path):
    with Server(tmp_path) as server:
        weft = Weft(server)
        assert "no fabric yet" in weft.complaint("health")
        weft.run("import", "--fabric", "old", FIXTURES / "mixed.topo")
        with FaultyFabric(server, tmp_path):
            eventually(lambda: weft.run("check", "n1"))
        assert weft.json("impact", "leaf1")["fabric"] == "lab"
        assert weft.json("diff", FIXTURES / "mixed.topo")["fabric"] == "old"
        assert "no fabric has all of n1, qdr" in weft.complaint("route", "n1", "qdr")
        assert "choose one with --fabric" in weft.complaint("export", "--format", "csv")

        assert "stale" in eventually(lambda: weft.text("check", "n1", status=3), timeout=60)
        assert "stale" in weft.text("check", "absent", status=3)
        assert "stale" in weft.run("impact", "leaf1").stderr
        verdicts = re.findall(r"(?m)^(\w+): (\w+)", weft.text("health"))
        assert verdicts == [("lab", "STALE"), ("old", "imported")]
