"""Congestion on weft-sim, through the real collector and weftd."""

import json
import time

import jsonschema
import pytest

from harness.faults import FaultyFabric
from harness.paths import BIN, ROOT
from harness.processes import eventually, run
from harness.server import Server

API = json.loads((ROOT / "web" / "openapi.json").read_text())
HDR = 25e9
# Four hosts to a leaf. Job 2 shares an uplink with the incast, and none of its hosts.
SCENARIO = """
[[job]]
id = 1
hosts = "n001,n[005-006],n[009-010]"
pattern = "incast"

[[job]]
id = 2
hosts = "n007,n013"
pattern = "pairs"
demand = 0.8
agent = false

[[job]]
id = 3
hosts = "n[014-016]"
pattern = "ring"
demand = 0.5
agent = false
"""
FAT_TREE = ("--fat-tree", 16, "--radix", 8)


def described(reply, schema):
    whole = {"$ref": f"#/components/schemas/{schema}", "components": API["components"]}
    jsonschema.Draft202012Validator(whole).validate(reply)
    return reply


def port_to(server, host):
    topology = server.get("/fabrics/lab/topology")
    rail = next(each["rails"][0] for each in topology["hosts"] if each["name"] == host)
    return next(link[far] for link in topology["links"] for near, far in ("ab", "ba") if link[near] == rail)


def path_of(port):
    return f"/fabrics/lab/ports/{port['guid']}/{port['port']}"


def settled_tree(server):
    congestion = described(server.get("/fabrics/lab/congestion"), "Congestion")
    assert congestion["diagnosed"] and congestion["trees"]
    tree = congestion["trees"][0]
    assert congestion["at"] - tree["since"] > 4
    return tree


@pytest.fixture(scope="module")
def jammed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("jammed")
    with Server(directory) as server, FaultyFabric(server, directory, FAT_TREE, scenario=SCENARIO):
        eventually(lambda: settled_tree(server), timeout=60)
        yield server


def test_an_incast_is_traced_to_its_root_culprit_and_victim(jammed):
    def as_in_the_scenario():
        tree = settled_tree(jammed)
        assert (tree["root"], tree["kind"]) == (port_to(jammed, "n001"), "incast")
        assert tree["root"] not in tree["victim_ports"] and len(tree["victim_ports"]) >= 4
        assert [(job["id"], job["share"]) for job in tree["culprits"]] == [("1", pytest.approx(1, abs=0.02))]
        assert tree["culprits"][0]["basis"] == "measured"
        assert tree["victim_jobs"] == ["2"] and not tree["victims"][0]["crosses_root"]
        assert tree["lost_bytes_per_second"] > 2 * HDR
        return True
    eventually(as_in_the_scenario)


def test_episodes_are_found_by_job_root_and_time(jammed):
    root = port_to(jammed, "n001")

    def roots(**query):
        return [each["peak"]["root"] for each in described(jammed.get("/episodes", **query), "EpisodeList")["episodes"]]
    eventually(lambda: root in roots(job=2, order="worst", fabric="lab"))
    assert roots(root=f"{root['guid']}/{root['port']}") == [root]
    assert roots(job=3) == roots(to=time.time() - 3600) == roots(root=f"{root['guid']}/99") == []


def test_a_job_without_an_agent_is_on_its_ports(jammed):
    path = path_of(port_to(jammed, "n014"))
    [job] = jammed.get(path)["jobs"]
    assert (job["id"], job["basis"]) == ("3", "estimated") and job["share"] > 0.7

    def stacked():
        series = described(jammed.get(path + "/jobs"), "JobSeries")
        [layer] = series["jobs"]
        assert layer["bytes_per_second"][0] is None, "before the fabric was there"
        totals = [job + rest for job, rest in zip(layer["bytes_per_second"], series["unexplained"]) if job]
        assert totals[-1] == pytest.approx(HDR / 2, rel=0.05)
        return True
    eventually(stacked)
    largest = described(jammed.get("/fabrics/lab/jobs"), "LargestJobs")
    assert {largest["jobs"][index]["id"] for index in largest["largest"] if index is not None} == {"1", "2", "3"}


@pytest.mark.parametrize("path, query, status, cause", [
    ("/fabrics/other/congestion", {}, 404, "only: lab"),
    ("/fabrics/lab/congestion", {"at": "noon"}, 400, "'at'"),
    ("/episodes", {"root": "0x1"}, 400, "a port such as"),
    ("/episodes", {"root": "0x1/300"}, 400, "a port such as"),
    ("/episodes", {"order": "best"}, 400, "latest or worst"),
    ("/episodes", {"job": "77"}, 404, "no job '77'"),
    ("/fabrics/lab/ports/0x1/1/jobs", {}, 404, "never had a link"),
    ("/fabrics/lab/ports/0x1/1/jobs", {"from": 0, "step": "10s"}, 400, "2000 steps"),
])
def test_a_bad_request_is_told_why(jammed, path, query, status, cause):
    assert cause in jammed.get(path, status=status, **query)["error"]


def test_the_past_outlives_a_restart(tmp_path):
    with Server(tmp_path, "--adaptive-routing", "lab,other") as server, FaultyFabric(
            server, tmp_path, FAT_TREE, scenario=SCENARIO):
        tree = eventually(lambda: settled_tree(server), timeout=60)
        assert server.get("/fabrics/lab/congestion")["adaptive_routing"] == "on"
    with Server(tmp_path) as server:
        assert server.get("/fabrics/lab/congestion")["diagnosed"] is False
        then = described(server.get("/fabrics/lab/congestion", at=tree["since"] + 3), "Congestion")
        assert then["diagnosed"] and then["trees"][0]["root"] == tree["root"]
        assert then["trees"][0]["culprits"][0]["id"] == "1"
        before = server.get("/fabrics/lab/congestion", at=tree["since"] - 600)
        assert (before["diagnosed"], before["trees"]) == (False, [])
        episode = server.get("/episodes", order="worst")["episodes"][0]
        assert episode["start"] == tree["since"] and episode["end"] > episode["start"] + 4
        port = server.get(path_of(port_to(server, "n014")), at=tree["since"] + 3)
        assert [job["id"] for job in port["jobs"]] == ["3"]


def record(server, directory, start, seconds):
    (directory / "scenario.toml").write_text(SCENARIO)
    run(BIN / "weft-sim", "record", *FAT_TREE, "--fabric", "lab", "--scenario", directory / "scenario.toml",
        "--start", start, "--duration", f"{seconds}s", env=server.sender_environment())


def test_sweeps_that_come_late_are_diagnosed_once(tmp_path):
    start = int(time.time()) - 600
    with Server(tmp_path) as server:
        record(server, tmp_path, start, 60)
        eventually(lambda: server.get("/fabrics/lab/congestion", at=start + 58)["diagnosed"], timeout=60)
        assert server.get("/fabrics/lab/congestion")["diagnosed"] is False, "the past is not the present"
        [tree] = server.get("/fabrics/lab/congestion", at=start + 30)["trees"]
        assert (tree["root"], tree["culprits"][0]["basis"]) == (port_to(server, "n001"), "measured")
        report = server.get("/jobs/2/report")
        assert (report["verdict"], report["culprits"][0]["id"]) == ("other_job", "1") and report["coverage"] > 0.95
        [episode] = server.get("/episodes")["episodes"]
        assert episode["end"] == pytest.approx(start + 60, abs=2)
        # Stopping at once leaves these to the next start.
        record(server, tmp_path, start + 200, 30)
    with Server(tmp_path) as server:
        eventually(lambda: server.get("/fabrics/lab/congestion", at=start + 228)["diagnosed"], timeout=60)
        assert server.get("/fabrics/lab/congestion", at=start + 150)["diagnosed"] is False
        assert server.get("/episodes", to=start + 100)["episodes"] == [episode]


def test_jobs_without_an_agent_on_a_shared_host_and_a_link_that_fails(tmp_path):
    scenario = """job = [{id=1, hosts="n001,n005", pattern="ring", demand=0.3, agent=false},
                         {id=2, hosts="n001,n005", pattern="ring", demand=0.2, agent=false},
                         {id=3, hosts="n009,n013", pattern="ring", demand=0.2, agent=false}]"""
    with Server(tmp_path) as server, FaultyFabric(
            server, tmp_path, FAT_TREE, scenario=scenario, options=["--report-jobs"]) as fabric:
        def jobs_to(host):
            jobs = described(server.get(path_of(port_to(server, host))), "Port")["jobs"]
            return {job["id"]: [other["id"] for other in job["indistinguishable"]] for job in jobs}
        eventually(lambda: server.get("/fabrics/lab/congestion")["diagnosed"], timeout=60)
        eventually(lambda: (jobs_to("n001"), jobs_to("n009")) == ({"1": ["2"], "2": ["1"]}, {"3": []}))

        fabric.inject("link-down", node="leaf01", port=5)
        [cable] = eventually(lambda: [each for each in server.get("/fabrics/lab/cables")["cables"] if each["jobs"]],
                             timeout=60)
        assert not cable["up"] and [job["id"] for job in cable["jobs"]] == ["1", "2"]


def test_a_wrong_list_of_adaptive_fabrics_is_refused(tmp_path):
    result = run(BIN / "weftd", "--state-dir", tmp_path / "state", "--listen", "127.0.0.1:0",
                 "--adaptive-routing", "a b", status=1)
    assert "adaptive_routing is 'a b'" in result.stderr
