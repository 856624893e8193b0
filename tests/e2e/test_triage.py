"""Acknowledging and silencing events, changing thresholds, and finding nodes."""

import json
import time

import pytest

from harness.cli import Weft
from harness.faults import FaultyFabric
from harness.processes import eventually
from harness.server import Server
from harness.simulated import LEAF2, N1


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    directory = tmp_path_factory.mktemp("triage")
    with Server(directory) as server, FaultyFabric(server, directory) as fabric:
        eventually(lambda: server.get("/fabrics/lab/health")["fabric"]["last_sweep"], timeout=60)
        yield server, fabric


def send(server, method, path, body=None, status=204, **options):
    data = None if body is None else json.dumps(body).encode()
    answered, reply, _ = server.request("/api/v1" + path, method=method, data=data, **options)
    assert answered == status, reply
    return json.loads(reply) if reply else None


def incident(server, host):
    return eventually(lambda: server.get("/fabrics/lab/health", host=host)["incidents"])[0]


def counted_incidents(server):
    lines = server.request("/metrics")[1].decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("weft_incidents{"))


@pytest.mark.parametrize("text, best", [
    ("N1.example.org", ("host", "n1", "name")),
    ("stor", ("host", "store1", "name")),
    (LEAF2, ("switch", LEAF2, "guid")),
    (":".join(N1[at:at + 4] for at in range(2, 18, 4)).upper(), ("adapter", N1, "guid")),
    ("lid 10", None),
])
def test_search_finds_hosts_and_nodes(lab, text, best):
    server, _ = lab
    if best is None:
        node = next(node for node in server.get("/fabrics/lab/topology")["nodes"] if node["guid"] == LEAF2)
        text, best = f"lid {node['lid']}", ("switch", LEAF2, "lid")
    first = server.get("/search", q=text)["results"][0]
    assert (first["kind"], first["name" if first["kind"] == "host" else "guid"], first["matched"]) == best
    assert server.get("/search", q="zz" + text)["results"] == []


def test_a_silence_hides_an_incident_only_while_it_lasts(lab):
    server, fabric = lab
    fabric.inject("link-down", node="n2")
    fabric.inject("link-down", node="n3")
    assert not incident(server, "n2")["silenced"] and not incident(server, "n3")["silenced"]
    before = counted_incidents(server)

    silence = send(server, "POST", "/silences", {"host": "N2", "until": time.time() + 3600}, 201)
    assert server.get("/silences")["silences"] == [silence]
    assert incident(server, "n2")["silenced"] and not incident(server, "n3")["silenced"]
    assert counted_incidents(server) == before - 1

    send(server, "DELETE", f"/silences/{silence['id']}")
    assert not incident(server, "n2")["silenced"] and server.get("/silences")["silences"] == []
    send(server, "DELETE", f"/silences/{silence['id']}", status=404)

    far_end = incident(server, "n3")["peer"]
    send(server, "POST", "/silences", far_end | {"until": time.time() + 3600}, 201)
    assert incident(server, "n3")["silenced"] and not incident(server, "n2")["silenced"]


def test_planned_work_that_is_over_stays_out_of_the_health_report(lab):
    server, fabric = lab
    send(server, "POST", "/silences", {"host": "n6", "until": time.time() + 3600}, 201)
    for host in "n6", "n7":
        fabric.inject("link-down", node=host)
        incident(server, host)
        fabric.inject("link-up", node=host)
    weft = Weft(server)
    eventually(lambda: "n7" in weft.run("health", status=None).stdout.partition("and over")[2])
    eventually(lambda: all(event["ended"] for event in server.get("/events", host="n6")["events"]))
    assert "n6" not in weft.run("health", status=None).stdout
    assert "(silenced)" in weft.text("events", "--host", "n6")
    assert "(silenced)" not in weft.text("events", "--host", "n7")


@pytest.mark.parametrize("body, cause", [
    ({"until": 4e9}, "what to silence"),
    ({"host": "n1", "until": 5}, "until"),
    ({"port": 1, "until": 4e9}, "guid"),
    ({"kind": "rain", "until": 4e9}, "kind"),
    ({"hots": "n1", "until": 4e9}, "host"),
])
def test_a_bad_silence_is_refused(lab, body, cause):
    assert cause in send(lab[0], "POST", "/silences", body, 400)["error"]


def test_only_an_admins_own_page_changes_things(lab):
    server, _ = lab

    def session(role):
        cookie = server.request("/api/v1/session", token=role, method="POST")[2]["Set-Cookie"].split(";")[0]
        assert send(server, "GET", "/session", status=200, token=None, headers={"Cookie": cookie})["role"] == role
        return {"Cookie": cookie}

    for headers, status in [(session("admin") | {"Origin": server.url}, 204), (session("admin"), 403),
                            (session("admin") | {"Origin": "http://127.0.0.1:1"}, 403),
                            (session("viewer") | {"Origin": server.url}, 403)]:
        send(server, "DELETE", "/thresholds/vl15_dropped", status=status, token=None, headers=headers)


def test_thresholds_and_acknowledgements_take_effect_and_outlive_a_restart(lab):
    server, fabric = lab
    send(server, "PUT", "/thresholds/symbol_errors", {"per_hour": 2})
    send(server, "PUT", "/thresholds/xmit_bytes", {"per_hour": 2}, 404)
    fabric.inject("errors", node="n5", rate=3, duration="2s")
    errors = incident(server, "n5")
    assert (errors["kind"], errors["limit"], errors["acknowledged"]) == ("port_errors", 2, None)

    path = f"/fabrics/lab/events/{errors['id']}/acknowledgement"
    send(server, "PUT", path, {"comment": "<b>ticket 7</b>"})
    send(server, "PUT", "/fabrics/lab/events/1-x/acknowledgement", {}, 404)
    server.stop()
    server.start()
    assert incident(server, "n5")["acknowledged"]["comment"] == "<b>ticket 7</b>"
    assert {"counter": "symbol_errors", "per_hour": 2, "configured": 10} in server.get("/thresholds")["thresholds"]
    send(server, "DELETE", path)
    assert incident(server, "n5")["acknowledged"] is None
