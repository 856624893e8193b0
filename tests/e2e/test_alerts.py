"""Alert rules on weft-sim, delivered to the real Alertmanager and to a webhook."""

import json
import signal
from types import SimpleNamespace

import jsonschema
import pytest

from harness.cli import Weft
from harness.faults import FaultyFabric
from harness.monitoring import FAT_TREE, JAM, Alertmanager, Listener
from harness.paths import BIN, ROOT
from harness.postgres import private_url
from harness.processes import complaint, eventually
from harness.server import Server

API = json.loads((ROOT / "web" / "openapi.json").read_text())
RULES = """
[[alert]]
name = "Discards"
metric = "xmit_discards_per_second"
above = 10
for = "1s"
clear_after = "1s"
severity = "critical"
labels = { team = "fabric" }

[[alert]]
name = "Patient"
metric = "utilization"
above = 0.9
for = "1h"
hosts = "n001"
"""
JOB_RULE = """
[[alert]]
name = "JobSlowed"
metric = "slowdown_other_job"
above = 0.1
users = ["bob"]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("alerts")
    config = directory / "weft.toml"
    config.write_text(RULES + JOB_RULE)
    with (Listener() as webhook, Listener() as pager, Alertmanager(directory, pager.url) as manager,
          Server(directory, "--config", config, "--alertmanager", manager.url,
                 "--alert-webhook", webhook.url.replace("//", "//weft:sesame@") + "/secret") as server,
          FaultyFabric(server, directory, FAT_TREE, scenario=JAM) as fabric):
        eventually(lambda: any(one["last_sweep"] for one in server.get("/status")["fabrics"]), timeout=60)
        yield SimpleNamespace(server=server, weft=Weft(server), fabric=fabric, webhook=webhook, pager=pager,
                              manager=manager, config=config)


def alerts(server, path="/alerts", host="", **query):
    reply = server.get(path, **query)
    schema = {"$ref": "#/components/schemas/AlertList", "components": API["components"]}
    jsonschema.Draft202012Validator(schema).validate(reply)
    return [alert for alert in reply["alerts"] if not host or host in alert["hosts"]]


def posted(webhook, rule, host):
    return [post["status"] for post in webhook.taken()
            if post["alert"]["rule"] == rule and host in post["alert"]["hosts"]]


def paged(site, rule, host):
    return [alert["status"] for post in site.pager.taken() for alert in post["alerts"]
            if alert["labels"]["alertname"] == rule and host in alert["annotations"]["hosts"]]


def both_hear(site, rule, host, *statuses):
    eventually(lambda: posted(site.webhook, rule, host) == paged(site, rule, host) == list(statuses), timeout=60)


def discard(fabric, host):
    fabric.inject("errors", node=host, counter="xmit_discards", rate=100)


def mend(fabric, host):
    fabric.inject("end", fault="errors", node=host)


def test_an_alert_is_told_once_and_again_when_it_clears_across_restarts(site):
    discard(site.fabric, "n002")
    both_hear(site, "Discards", "n002", "firing")
    [alert] = alerts(site.server, rule="Discards", host="n002")
    assert alert["value"] > 10 and alert["fired"] - alert["since"] >= 1 and alert["notified"]
    [held] = [each for each in site.manager.alerts() if each["annotations"]["id"] == alert["id"]]
    assert held["labels"] == {"alertname": "Discards", "severity": "critical", "team": "fabric", "fabric": "lab",
                              "guid": alert["port"]["guid"], "port": "1", "node": alert["node"]}

    for how in (signal.SIGTERM, signal.SIGKILL):
        # Asking for the history stores who has been told.
        eventually(lambda: not any(each["waiting"] for each in site.server.get("/alerts/receivers")["receivers"]))
        alerts(site.server, "/alerts/history")
        site.server.stop(how)
        if how == signal.SIGKILL:
            mend(site.fabric, "n002")
        site.server.start()
        if how == signal.SIGTERM:
            eventually(lambda: alerts(site.server, rule="Patient"))
            assert [each["id"] for each in alerts(site.server, rule="Discards", host="n002")] == [alert["id"]]

    both_hear(site, "Discards", "n002", "firing", "resolved")
    [past] = alerts(site.server, "/alerts/history", rule="Discards", host="n002")
    assert (past["id"], past["ending"], past["value"]) == (alert["id"], "recovered", 0)
    assert not alerts(site.server, "/alerts/history", rule="Discards", host="n002", from_=past["ended"] + 1)
    assert "recovered" in site.weft.text("alerts", "history", "--rule", "Discards")


def test_a_rule_waits_for_its_duration(site):
    [alert] = eventually(lambda: alerts(site.server, rule="Patient"))
    assert (alert["state"], alert["hosts"], alert["fired"]) == ("pending", ["n001"], None)
    assert not posted(site.webhook, "Patient", "n001") and not alerts(site.server, "/alerts/history", rule="Patient")
    assert "utilization is above 0.9 for" in site.weft.text("alerts", "rules")


def test_a_silence_holds_an_alert_back_until_it_ends(site):
    [silence] = site.weft.json("silence", "add", "--rule", "Discards", "--hosts", "n003")["silences"]
    discard(site.fabric, "n003")
    eventually(lambda: "firing, silenced" in site.weft.text("alerts", "--rule", "Discards"))
    discard(site.fabric, "n004")
    both_hear(site, "Discards", "n004", "firing")
    both_hear(site, "Discards", "n003")
    site.weft.run("silence", "end", silence["id"])
    both_hear(site, "Discards", "n003", "firing")


def test_an_incident_reaches_a_webhook_that_was_away_for_all_of_it(site):
    site.webhook.status = 503
    site.fabric.inject("link-down", node="n008")
    eventually(lambda: paged(site, "link_down", "n008") == ["firing"])
    site.fabric.inject("link-up", node="n008")
    eventually(lambda: paged(site, "link_down", "n008") == ["firing", "resolved"])
    assert "it answered 503" in site.weft.run("alerts").stderr
    site.webhook.status = 204
    both_hear(site, "link_down", "n008", "firing", "resolved")

    assert site.webhook.posts[0]["headers"]["Authorization"] == "Basic d2VmdDpzZXNhbWU="
    shown = site.weft.text("alerts", "receivers") + site.server.background.output()
    assert site.webhook.url in shown and "sesame" not in shown and "/secret" not in shown


def test_a_jobs_alert_clears_when_a_reload_removes_its_rule(site):
    both_hear(site, "JobSlowed", "n007", "firing")
    [alert] = site.weft.json("alerts", "--job", 2)["alerts"]
    assert alert["message"].startswith("Job 2 of bob: slowdown_other_job is ")
    site.config.write_text(RULES)
    site.server.background.process.send_signal(signal.SIGHUP)
    both_hear(site, "JobSlowed", "n007", "firing", "resolved")
    assert [each["ending"] for each in alerts(site.server, "/alerts/history", job=2)] == ["rule_removed"]


@pytest.mark.parametrize("settings, cause", [
    ('metric = "stall"\nabove = 20', "write 90% as 0.9"),
    ('metric = "stall"', "either above or below"),
    ('metric = "stall"\nabove = 0.2\nbelow = 0.1', "either above or below"),
    ('metric = "stal"\nabove = 0.2', "a port has utilization, stall"),
    ('metric = "xmit_bytes_per_second"\nabove = 1e9', 'on = "job"'),
    ('metric = "stall"\nabove = 0.2\nfro = "1m"', "line 5"),
    ('metric = "stall"\nabove = 0.2\nusers = ["ada"]', "a rule on ports"),
    ('metric = "stall"\nabove = 0.2\nhosts = "n[1-"', "line 5"),
    ('metric = "stall"\nabove = 0.2\nlabels = { port = "1" }', "sets the label 'port' itself"),
    ('metric = "stall"\nabove = 0.2\n[[alert]]\nname = "A"', "an earlier rule"),
])
def test_a_mistaken_rule_is_named(tmp_path, settings, cause):
    (tmp_path / "weft.toml").write_text(f'[[alert]]\nname = "A"\n{settings}\n')
    assert cause in complaint(BIN / "weftd", "--config", tmp_path / "weft.toml", "--check-config")


def test_a_mistaken_url_is_refused_without_being_shown():
    said = complaint(BIN / "weftd", "--alert-webhook", "htp://weft:sesame@127.0.0.1/", "--check-config")
    assert "no URL" in said and "sesame" not in said


@pytest.mark.long
def test_alerts_go_out_while_the_database_is_down_and_a_silent_collector_is_one(tmp_path):
    (tmp_path / "weft.toml").write_text(RULES)
    (tmp_path / "host").mkdir()
    with (Listener() as webhook, Server(tmp_path / "host") as database,
          Server(tmp_path, "--config", tmp_path / "weft.toml", "--database", private_url(database),
                 "--alert-webhook", webhook.url) as server):
        with FaultyFabric(server, tmp_path, FAT_TREE) as fabric:
            eventually(lambda: server.get("/fabrics/lab/health")["fabric"]["last_sweep"])
            database.stop()
            discard(fabric, "n002")
            eventually(lambda: posted(webhook, "Discards", "n002") == ["firing"], timeout=60)
            database.start()
            eventually(lambda: alerts(server, "/alerts/history", rule="Discards")[0]["notified"])
        eventually(lambda: "sweeps_overdue" in [post["alert"]["rule"] for post in webhook.taken()], timeout=100)
        assert posted(webhook, "Discards", "n002") == ["firing"]
