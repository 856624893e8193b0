"""A fabric that changes, seen through weft diff, the list of changes and the SQL views."""

import re
import time

import pytest

from harness.cli import Weft
from harness.faults import FaultyFabric
from harness.paths import ROOT
from harness.postgres import psql, select
from harness.processes import eventually
from harness.server import Server
from harness.simulated import SCENARIO

MANUAL = (ROOT / "docs" / "sql.md").read_text()
SPINE1, N2 = "0x0002c90300a00010", "0x0002c90300c00020"


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """The server, and times when the fabric was whole, had lost an uplink and n2, and had the uplink back."""
    def links():
        return len(server.get("/fabrics/lab/topology")["links"])

    def rerouted():
        return server.get("/fabrics/lab/reroutes", from_=moments[0])["switches"]

    def note_the_moment():
        moment = time.time()
        eventually(lambda: select(server, f"SELECT FROM sweeps WHERE started > to_timestamp({moment})"))
        moments.append(f"{moment:.3f}")

    directory, moments = tmp_path_factory.mktemp("changes"), []
    with Server(directory) as server, FaultyFabric(server, directory, scenario=SCENARIO) as fabric:
        eventually(lambda: any(fabric["last_sweep"] for fabric in server.get("/status")["fabrics"]))
        whole = links()
        note_the_moment()
        fabric.inject("link-down", node="leaf1", port=7)
        fabric.inject("link-down", node="leaf1", port=2)
        eventually(lambda: links() == whole - 2 and "leaf1" in [switch["name"] for switch in rerouted()])
        note_the_moment()
        fabric.inject("link-up", node="leaf1", port=7)
        eventually(lambda: links() == whole - 1)
        note_the_moment()
        yield server, moments


def differences(weft, *arguments, status=1):
    found = weft.json("diff", *arguments, status=status)["differences"]
    return sorted((one["kind"], one["guid"]) for one in found if one["kind"] != "routes_changed")


def test_diff_compares_any_two_times(story):
    server, (whole, broken, mended) = story
    weft = Weft(server, "viewer")
    assert differences(weft, "--from", whole, "--to", broken) == [
        ("link_removed", SPINE1), ("link_removed", N2), ("node_removed", N2)]
    assert differences(weft, "--from", broken, "--to", mended) == [("link_added", SPINE1)]
    assert differences(weft, "--from", mended, "--to", broken) == [("link_removed", SPINE1)]
    assert differences(weft, "--from", whole) == [("link_removed", N2), ("node_removed", N2)]
    assert "is the same at both times" in weft.text("diff", "--from", whole, "--to", whole)
    assert re.search(r"routes_changed +leaf1 +- +\d+ entries differ",
                     weft.text("diff", "--from", whole, "--to", broken, status=1))


def test_diff_compares_a_baseline_with_the_past(story):
    server, (whole, _, _) = story
    assert differences(Weft(server), ROOT / "tests/fixtures/small.topo", "--to", whole, status=0) == []


@pytest.mark.parametrize("arguments, status, cause", [
    (["--from", "2020-01-01"], 3, "lab"), (["--from", "soon"], 2, "not a time"), (["--to", "1h"], 2, "--from"),
    (["base.json", "--from", "1h"], 2, "place of a baseline"), (["--save", "x", "--to", "1h"], 2, "no time")])
def test_diff_says_why_it_cannot_compare(story, arguments, status, cause):
    assert cause in Weft(story[0]).run("diff", *arguments, status=status).stderr


def test_each_change_is_listed_once_at_its_time(story):
    server, (whole, broken, mended) = story

    def changes(**query):
        return sorted((one["kind"], one["name"], one["port"], one["peer_name"], one["before"], one["after"])
                      for one in server.get("/fabrics/lab/changes", **query)["changes"])
    assert changes(to=whole) == changes(at=whole) == []
    assert changes(from_=whole, to=broken) == [
        ("link_removed", "leaf1", 2, None, "4x EDR", None), ("link_removed", "spine1", 1, "leaf1", "4x EDR", None),
        ("node_removed", "n2 mlx5_0", None, None, "n2 mlx5_0", None)]
    assert changes(from_=broken, to=mended) == [("link_added", "spine1", 1, "leaf1", None, "4x EDR")]
    assert server.get("/fabrics/lab/changes", limit=3)["truncated"]
    assert server.get("/fabrics/lab/reroutes", from_=whole, at=whole)["switches"] == []
    assert server.get("/fabrics/lab/reroutes", from_=whole, at=broken)["switches"] != []


def test_the_views_agree_with_the_api(story):
    server, moments = story
    for moment in moments:
        then = f"tstzrange(since, until) @> to_timestamp({moment})"
        topology = server.get("/fabrics/lab/topology", at=moment)
        assert sorted(row["guid"] for row in select(server, f"SELECT guid FROM view_nodes WHERE {then}")) == sorted(
            node["guid"] for node in topology["nodes"])
        links = select(server, f"SELECT a_guid, a_port, b_guid, b_port, lanes, speed FROM view_links WHERE {then}")
        assert sorted(tuple(link.values()) for link in links) == sorted(
            (*link["a"].values(), *link["b"].values(), link["lanes"], link["speed"]) for link in topology["links"])
    downs = server.get("/events", kind="link_down")["events"]
    assert downs and sorted(tuple(event["port"].values()) for event in downs) == sorted(
        tuple(row.values()) for row in select(server, "SELECT guid, port FROM view_events WHERE kind = 'link_down'"))
    job = server.get("/jobs/1")
    assert select(server, "SELECT name, user_name, hosts FROM view_jobs WHERE id = '1'") == [
        {"name": job["name"], "user_name": job["user"], "hosts": job["hosts"]}]


def test_the_manual_names_every_column_and_its_examples_run_for_a_reader(story):
    server, _ = story
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", MANUAL, re.M | re.S))
    columns = select(server, "SELECT table_name, column_name FROM information_schema.columns"
                             " WHERE table_schema = 'weft' AND table_name LIKE 'view\\_%'")
    assert {column["table_name"] for column in columns} == set(sections)
    assert [column for column in columns if f"`{column['column_name']}`" not in sections[column["table_name"]]] == []

    granting, *examples = re.findall(r"```sql\n(.*?)```", MANUAL, re.S)
    psql(server, granting)
    for example in examples:
        # No hour has been rolled up yet.
        eventually(lambda: psql(server, example, user="grafana") or "view_port_hours" in example)
    psql(server, "SELECT FROM senders", user="grafana", status=1)
