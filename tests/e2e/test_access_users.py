"""A user sees their own jobs in full, and others' only as "another job", by whatever way they ask."""

import asyncio
import json
import os
import pwd
import re
import shutil
import urllib.parse

import jsonschema
import pytest
import websockets

from harness.access import ask, bearer, make_token, munged
from harness.cli import WEFT, Weft
from harness.paths import BIN, ROOT
from harness.processes import Background, complaint, eventually, run
from harness.server import Server

API = json.loads((ROOT / "web" / "openapi.json").read_text())
ME = pwd.getpwuid(os.geteuid()).pw_name
OTHERS, OWN, OWN_QUIET, GUESTS = "3918460257", "2", "3", "4"
SECRETS = re.compile(f"(?<![0-9a-f.]){OTHERS}|classified|mallory", re.IGNORECASE)
# Four hosts to a leaf. The incast backs up into the path of the user's job.
SCENARIO = f"""
job = [
  {{id={OTHERS}, name="classified", user="mallory", hosts="n001,n005,n006,n009,n010", pattern="incast", demand=0.8}},
  {{id={OWN}, name="bystander", user="{ME}", hosts="n007,n013", pattern="ring", demand=0.6}},
  {{id={OWN_QUIET}, name="quiet", user="{ME}", hosts="n[017-018]", pattern="ring", demand=0.1}},
  {{id={GUESTS}, name="visit", user="nobody", hosts="n[021-022]", pattern="ring", demand=0.1}},
]
"""
# Whatever web/user_routes.cpp does not list is closed. These must stay so.
CLOSED = {"/self", "/storage", "/tokens", "/audit", "/alerts", "/alerts/history", "/alerts/rules", "/alerts/receivers"}


class Site:
    def __init__(self, server, munge_socket):
        self.server = server
        self.munge_socket = munge_socket
        self.user = bearer(make_token(server, "mine", "user", user=ME))
        self.root = eventually(lambda: server.get("/fabrics/lab/congestion")["trees"])[0]["root"]

    def get(self, path, **query):
        return ask(self.server, "GET", f"{path}?{urllib.parse.urlencode(query)}", headers=self.user)

    def fill(self, path, job):
        known = {"fabric": "lab", "id": job} | self.root
        return re.sub(r"\{(\w+)\}", lambda name: str(known.get(name[1], 1)), path)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("users")
    (directory / "scenario.toml").write_text(SCENARIO)
    with munged() as socket, Server(directory, "--munge-socket", socket) as server, Background(
            BIN / "weft-sim", "run", "--fat-tree", 32, "--radix", 8, "--scenario", directory / "scenario.toml",
            "--report-jobs", "--control", directory / "control", "--", BIN / "weft-collector", "--fabric", "lab",
            "--interval", "500ms", "--state-dir", directory / "collector",
            log=directory / "log", env=server.sender_environment()):
        eventually(lambda: server.get("/jobs", id=OWN)["jobs"], timeout=60)
        eventually(lambda: server.get(f"/jobs/{OWN}/report")["verdict"] == "other_job", timeout=90)
        eventually(lambda: server.get("/fabrics/lab/jobs")["jobs"], timeout=60)
        run(BIN / "weft-sim", "inject", "--control", directory / "control", "link-down", "node=n032")
        event = eventually(lambda: server.get("/events", kind="link_down")["events"])[0]
        gossip = {"comment": f"mallory's job {OTHERS} did it"}
        assert ask(server, "PUT", f"/fabrics/lab/events/{event['id']}/acknowledgement", gossip, token="admin")[0] == 204
        assert ask(server, "POST", "/silences", gossip | {"host": "n032", "until": 4e9}, token="admin")[0] == 201
        yield Site(server, socket)


def test_a_user_at_one_site(site, tmp_path):
    """One test, so that parallel workers do not each start a site."""
    check_every_route(site)
    check_what_is_left_of_others(site)
    check_searches(site)
    check_the_websocket(site)
    check_the_commands(site, tmp_path)
    check_munge(site)


def queries_for(site, path, operation):
    """The plainest, and one more for each parameter that could choose a job or another form."""
    guids = [node["guid"] for node in site.server.get("/fabrics/lab/topology")["nodes"] if node["host"]]
    plain = {"route": {"from": guids[0], "to": guids[1]}, "impact": {"guid": site.root["guid"]},
             "compare": {"with": OWN_QUIET}}.get(path.split("/")[-1], {})
    values = {"job": [OWN, OTHERS], "with": [OTHERS], "id": [OTHERS], "user": ["mallory"], "name": ["classified"],
              "q": [OTHERS, "classified", "mallory"], "host": ["n005"], "format": ["csv"]}
    parameters = [API["components"]["parameters"][each["$ref"].split("/")[-1]] if "$ref" in each else each
                  for each in operation.get("parameters", [])]
    return [plain] + [plain | {each["name"]: value} for each in parameters if each["in"] == "query"
                      for value in values.get(each["name"], [])]


def check_every_route(site):
    telling, opened = set(), set()
    for path, methods in API["paths"].items():
        for method, operation in methods.items():
            if method != "get":
                if path != "/session":
                    assert ask(site.server, method.upper(), site.fill(path, OWN), headers=site.user)[0] == 403, path
                continue
            queries = queries_for(site, path, operation)
            for job, query in [(OWN, each) for each in queries] + [(OTHERS, queries[0])] * ("{id}" in path):
                target = f"{site.fill(path, job)}?{urllib.parse.urlencode(query)}"
                if SECRETS.search(str(ask(site.server, "GET", target, token="viewer")[1])):
                    telling.add(path)
                status, reply = ask(site.server, "GET", target, headers=site.user)
                assert status < 500, (target, reply)
                if OTHERS in (job, query.get("job"), query.get("with")):
                    unknown = ask(site.server, "GET", target.replace(OTHERS, "99"), headers=site.user)
                    assert status in (403, 404) and unknown[0] == status, target
                    assert str(reply).replace(OTHERS, "99") == str(unknown[1]), "it tells that the job exists"
                    continue
                assert not SECRETS.search(str(reply)), (target, reply)
                if status == 200 and query == queries[0]:
                    opened.add(path)
                    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
                    jsonschema.Draft202012Validator(schema | {"components": API["components"]}).validate(reply)

    listed = set(re.findall(r'\{"(/[^"]*)", Rule::', (ROOT / "web" / "user_routes.cpp").read_text()))
    assert opened == listed - {"/live"} and not opened & CLOSED
    assert telling >= {"/jobs", "/jobs/{id}/report", "/jobs/{id}/compare", "/events", "/silences", "/episodes",
                       *(f"/fabrics/{{fabric}}/{rest}" for rest in (
                           "congestion", "health", "impact", "jobs", "ports/{guid}/{port}", "ports/{guid}/{port}/jobs"))
                       }, "a viewer must see the secrets there, or the walk proves nothing"
    for path in ("/metrics", "/metrics/infiniband_exporter"):
        assert site.server.request(path, token=None, headers=site.user)[0] == 403


def check_what_is_left_of_others(site):
    report = site.get(f"/jobs/{OWN}/report")[1]
    assert report["name"] == "bystander" and report["summary"].endswith("because of traffic from another job.")
    culprit = report["culprits"][0]
    assert (culprit["id"], culprit["name"], culprit["user"]) == ("another job", None, None) and culprit["share"] > 0.9
    assert "The traffic was from another job (" in report["evidence"][0]["message"]

    tree = eventually(lambda: site.get("/fabrics/lab/congestion")[1]["trees"])[0]
    assert tree["culprits"][0]["id"] == "another job" and OWN in tree["victim_jobs"] and tree["name"].startswith("leaf")
    event = site.get("/events", kind="link_down")[1]["events"][0]
    assert "n032" in event["message"] and event["acknowledged"]["comment"] == ""

    theirs = bearer(make_token(site.server, "theirs", "user", user="mallory"))
    status, report = ask(site.server, "GET", f"/jobs/{OTHERS}/report", headers=theirs)
    assert status == 200 and "which slowed another job." in str(report) and "bystander" not in str(report)


def check_searches(site):
    def ids(**query):
        return sorted(job["id"] for job in site.get("/jobs", **query)[1]["jobs"])
    assert ids() == ids(user=ME) == ids(user="") == [OWN, OWN_QUIET]
    assert ids(q="classified") == ids(id=OTHERS) == ids(host="n005") == []
    assert site.get("/jobs", user="mallory")[0] == site.get("/episodes", user="mallory")[0] == 403
    assert site.get("/mpi/calls")[1]["jobs"] == site.server.get("/mpi/calls", user=ME)["jobs"]
    assert site.get(f"/jobs/{OTHERS}/mpi", id=OWN)[0] == 404, "the path counts, and not the query"


def check_the_websocket(site):
    async def watch():
        async with websockets.connect(f"ws://{site.server.address}/api/v1/live", extra_headers=site.user) as live:
            return [await asyncio.wait_for(live.recv(), 30) for _ in range(2)]
    messages = asyncio.run(watch())
    assert "utilization" in messages[0] and not SECRETS.search(str(messages))


def check_the_commands(site, tmp_path):
    user = Weft(site.server)
    user.env["WEFT_TOKEN_FILE"] = tmp_path / "token"
    Weft(site.server).run("token", "create", "commands", "--role", "user", "--user", ME, "--output", tmp_path / "token")
    for command in (["job", OWN, "--all"], ["compare", OWN, OWN_QUIET], ["jobs", "--csv"], ["events", "--csv"],
                    ["health"], ["top", "--json"], ["cables"], ["impact", "leaf01"], ["route", "n005", "n001"],
                    ["silence"], ["busiest", "--csv"], ["export", "--format", "csv"]):
        result = user.run(*command, status=None)
        assert result.stdout and not SECRETS.search(result.stdout + result.stderr), (command, result)


def check_munge(site):
    env = {"WEFT_SERVER": site.server.url, "WEFT_MUNGE_SOCKET": site.munge_socket}
    text = " ".join(run(WEFT, "job", OWN, env=env).stdout.split())
    assert "bystander" in text and "Culprits another job" in text and not SECRETS.search(text)
    assert f"{ME} has no job" in complaint(WEFT, "job", OTHERS, env=env)
    assert "only an admin" in complaint(WEFT, "token", env=env), "not even for root"
    assert "takes a token" in complaint(WEFT, "label", "set", "0x1", "--name", "x", env=env)
    if os.geteuid() == 0:
        program = shutil.copy(WEFT, site.munge_socket.parent)
        assert "visit" in run(program, "job", GUESTS, env=env, user="nobody").stdout
        assert "nobody has no job" in complaint(program, "job", OWN, env=env, user="nobody")

    def credential(payload, socket=site.munge_socket):
        return {"Authorization": "Munge " + run("munge", "-S", socket, "-s", payload).stdout.strip()}

    def answer(headers):
        return ask(site.server, "GET", "/session", headers=headers)
    once = credential("weftd")
    assert answer(once) == (200, {"role": "user", "name": ME, "user": ME, "via": "munge"})
    with munged() as stranger:
        for headers, cause in [(once, "Replayed"), (credential("slurm"), "another service"),
                               (credential("weftd", stranger), "Invalid"), ({"Authorization": "Munge x"}, "refused")]:
            status, reply = answer(headers)
            assert status == 401 and cause in reply["error"]
    assert "munged cannot say who you are" in complaint(WEFT, "job", OWN, env=env | {"WEFT_MUNGE_SOCKET": stranger})


def test_munges_uid_is_not_taken_for_a_namesake_on_the_cluster(tmp_path):
    with munged() as socket, Server(tmp_path, "--munge-socket", socket) as server:
        def after_job(cluster, number, user, uid):
            run(WEFT, "hook", env=server.sender_environment() | {
                "WEFT_STATE_DIR": tmp_path / "hook", "SLURM_SCRIPT_CONTEXT": "prolog_slurmctld",
                "SLURM_CLUSTER_NAME": cluster, "SLURM_JOB_ID": number, "SLURM_JOB_NODELIST": "n1",
                "SLURM_JOB_USER": user, "SLURM_JOB_UID": uid})
            Weft(server).run("sync", "--source=none", "--state-dir", tmp_path / "hook")
            credential = run("munge", "-S", socket, "-s", "weftd").stdout.strip()
            reply = ask(server, "GET", "/session", headers={"Authorization": "Munge " + credential})[1]
            return reply.get("user") or reply["error"]

        mine = os.geteuid()
        assert after_job("east", 1, ME, mine + 1) == str(mine)
        assert after_job("east", 2, "bob", mine) == "bob"
        assert "different names" in after_job("west", 3, "carol", mine)
        assert after_job("north", 4, ME, mine) == ME
