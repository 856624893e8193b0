"""The job search, held against the same search done in Python, and jobs' summaries."""

import csv
import io
import json
import math
import random
import time

import pytest

from harness.cli import Weft
from harness.faults import FaultyFabric
from harness.ledger import BYTES_PER_BATCH, Ledger
from harness.postgres import psql, select
from harness.processes import eventually
from harness.server import Server
from harness.simulated import LEAF2, N1, N4

BEGIN = 1_700_000_000
NAMES = ["lammps", "LAMMPS-big", "100%_done", "a\\b'c", "=cmd()", "\x1b[31mred", "größe", ""]
KEYS = {
    "start": lambda job: job["start"],
    "end": lambda job: job["end"] or math.inf,
    "duration": lambda job: (job["end"] or 2 * BEGIN) - job["start"],
    "hosts": lambda job: len(job["hosts"]),
    "user": lambda job: job["user"],
    "name": lambda job: job["name"].encode(),
    "suffered": lambda job: max(job["suffered"], default=0),
    "caused": lambda job: max(job["caused"], default=0),
}


def made_up_job(dice, number):
    """From few values, so that every order has ties."""
    start, fabrics, running = BEGIN + 100 * dice.randrange(40), dice.randrange(3), dice.random() < 0.2
    return {"id": str(number), "cluster": dice.choice("ab"), "user": dice.choice(["ada", "bob", "eve"]),
            "account": dice.choice(["physics", "bio"]), "partition": dice.choice(["main", "gpu"]),
            "name": dice.choice(NAMES), "hosts": [f"n{n}" for n in dice.sample(range(20), dice.randint(1, 3))],
            "start": start, "end": None if running else start + 100 * dice.randrange(5),
            "state": "running" if running else dice.choice(["completed", "failed", "timeout"]),
            "suffered": [dice.choice([0, 0.1, 7]) for _ in range(fabrics)],
            "caused": [dice.choice([0, 0, 3]) for _ in range(fabrics)]}


def insert(server, jobs):
    psql(server, f"""
        CREATE TEMPORARY TABLE given AS SELECT * FROM json_to_recordset($json${json.dumps(jobs)}$json$) AS (
          id text, cluster text, "user" text, account text, partition text, name text, hosts text[],
          start float, "end" float, state text, suffered float[], caused float[]);
        INSERT INTO jobs (cluster, id, attempt, name, user_name, account, partition, hosts, host_keys,
            started, ended, state, state_confirmed, scheduled, simulated)
          SELECT cluster, id, 0, name, "user", account, partition, hosts, hosts, to_timestamp(start),
            to_timestamp("end"), state, true, true, true FROM given ORDER BY id::integer;
        INSERT INTO job_tolls (job, fabric, until, watched_seconds, sending_seconds, suffered_seconds,
            caused_seconds, other_job_seconds, own_pattern_seconds, placement_seconds,
            faulty_link_seconds, untraced_seconds)
          SELECT serial, n, now(), 9, 9, s, c, s / 2, 0, 0, 0, 0
          FROM given JOIN jobs USING (id), unnest(suffered, caused) WITH ORDINALITY AS toll (s, c, n)""")


JOBS = [made_up_job(random.Random(number), number) for number in range(150)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("jobs")) as server:
        insert(server, JOBS)
        yield server


def ids(server, between_pages=lambda: None, **query):
    found, cursor = [], ""
    while cursor is not None:
        page = server.get("/jobs", cursor=cursor, **{"limit": 16} | query)
        found += [job["id"] for job in page["jobs"]]
        cursor = page["next"]
        between_pages()
    return found


def expected(fits=lambda job: True, sort="start", order="desc"):
    jobs = sorted(filter(fits, JOBS), key=lambda job: (KEYS[sort](job), int(job["id"])), reverse=order == "desc")
    assert jobs
    return [job["id"] for job in jobs]


@pytest.mark.parametrize("query, fits", [
    ({"user": "ada", "account": "bio"}, lambda job: (job["user"], job["account"]) == ("ada", "bio")),
    ({"cluster": "a", "partition": "gpu"}, lambda job: (job["cluster"], job["partition"]) == ("a", "gpu")),
    ({"id": "17"}, lambda job: job["id"] == "17"),
    *[({"name": part}, lambda job, part=part: part.lower() in job["name"].lower())
      for part in ("aMMp", "%", "%_d", "\\b'", "öß", "röße")],
    ({"q": "bio"}, lambda job: job["account"] == "bio"),
    ({"q": "10"}, lambda job: job["id"] == "10" or "10" in job["name"]),
    ({"host": "N3.example.org"}, lambda job: "n3" in job["hosts"]),
    ({"host": "n[1-2],n19"}, lambda job: {"n1", "n2", "n19"} & set(job["hosts"])),
    ({"state": "RUNNING"}, lambda job: job["state"] == "running"),
    ({"state": "failed,timeout"}, lambda job: job["state"] in ("failed", "timeout")),
    ({"from_": BEGIN + 2000, "to": BEGIN + 2000},
     lambda job: job["start"] <= BEGIN + 2000 <= (job["end"] or math.inf)),
    ({"to": BEGIN + 500}, lambda job: job["start"] <= BEGIN + 500),
    ({"congestion": "suffered"}, lambda job: any(job["suffered"])),
    ({"congestion": "caused", "user": "bob"}, lambda job: any(job["caused"]) and job["user"] == "bob"),
    ({"congestion": "any"}, lambda job: any(job["suffered"] + job["caused"])),
])
def test_a_filter_finds_exactly_its_jobs(filled, query, fits):
    assert ids(filled, **query) == expected(fits)
    for sort, order in ("suffered", "desc"), ("end", "asc"), ("duration", "desc"):
        assert ids(filled, sort=sort, order=order, **query) == expected(fits, sort, order)


@pytest.mark.parametrize("sort", KEYS)
@pytest.mark.parametrize("order", ["asc", "desc"])
def test_pages_follow_one_another_in_every_order(filled, sort, order):
    assert ids(filled, sort=sort, order=order) == expected(sort=sort, order=order)


def test_congestion_is_unknown_for_a_job_that_was_not_diagnosed(filled):
    listed = {job["id"]: job for job in filled.get("/jobs", limit=1000)["jobs"]}
    for job in JOBS:
        worst = max(job["suffered"], default=None)
        assert listed[job["id"]]["suffered_seconds"] == worst
        assert listed[job["id"]]["lost_seconds"] == (worst and worst / 2)


@pytest.mark.parametrize("query, cause", [
    ({"sort": "size"}, "one of start, end"), ({"order": "up"}, "desc, asc"), ({"congestion": "yes"}, "suffered"),
    ({"host": "n[1-"}, "hostlist"), ({"host": "n[1-5000]"}, "1024"), ({"link": LEAF2}, "one of its ends"),
    ({"link": f"{LEAF2}/300"}, "one of its ends"), ({"switch": "0xzz"}, "GUID"), ({"cursor": "1.2.zz.0"}, "'next'"),
])
def test_a_bad_search_names_the_cause(filled, query, cause):
    assert cause in filled.get("/jobs", status=400, **query)["error"]


def test_a_cursor_fits_only_its_own_order(filled):
    cursor = filled.get("/jobs", limit=1, sort="name")["next"]
    assert "same order" in filled.get("/jobs", status=400, cursor=cursor)["error"]


def test_the_command_lists_them_as_plain_text(filled):
    weft = Weft(filled, "viewer")
    found = weft.json("jobs", "--user", "ada", "--sort", "hosts", "--reverse", "--limit", 1000)
    assert [job["id"] for job in found["jobs"]] == expected(lambda job: job["user"] == "ada", "hosts", "asc")
    table = weft.run("jobs", "31mred", "--limit", 3)
    assert len(table.stdout.splitlines()) == 4 and "\x1b" not in table.stdout and "--limit" in table.stderr
    assert {row["name"] for row in csv.DictReader(io.StringIO(weft.text("jobs", "cmd", "--csv")))} == {"'=cmd()"}
    assert weft.text("jobs", "--since", "1h", "--state", "failed") == "No job matches.\n"
    assert "no switch is called" in weft.complaint("jobs", "--switch", "leaf9")


def test_pages_stay_put_while_jobs_begin_and_end(filled):
    numbers = iter(range(1000, 2000))

    def time_passes():
        insert(filled, [JOBS[0] | {"id": str(next(numbers)), "start": time.time(), "end": None}])
        psql(filled, """UPDATE jobs SET ended = now(), state = 'ended meanwhile' WHERE serial IN (
                          SELECT serial FROM jobs WHERE ended IS NULL ORDER BY random() LIMIT 5)""")

    for sort in ("start", "end", "duration"):
        try:
            found = ids(filled, time_passes, sort=sort, limit=25)
        finally:
            psql(filled, """DELETE FROM jobs WHERE id::integer >= 1000;
                            UPDATE jobs SET ended = NULL, state = 'running' WHERE state = 'ended meanwhile'""")
        assert [id for id in found if int(id) < 1000] == expected(sort=sort)


SCENARIO = """
[[job]]
id = 1
hosts = "n4,n1"
pattern = "incast"

[[job]]
id = 2
hosts = "n2,n3"
pattern = "ring"

[[job]]
id = 3
hosts = "n5,n7"
pattern = "ring"
agent = false
"""


def test_jobs_are_found_by_the_links_and_switches_of_their_routes(server, tmp_path):
    def basis(job):
        return (server.get(f"/jobs/{job}/summary")["footprint"] or {}).get("basis")

    def route():
        return [f"{hop['guid']}/{hop['port']}" for hop in server.get("/fabrics/lab/route", from_=N1, to=N4)["hops"]]

    with FaultyFabric(server, tmp_path, scenario=SCENARIO) as fabric:
        eventually(lambda: [basis(job) for job in "123"] == ["measured", "measured", "estimated"])
        first = route()
        eventually(lambda: all("1" in ids(server, link=hop) for hop in first))
        assert server.get("/jobs/1/summary")["footprint"] == {"links": 4, "switches": 3, "basis": "measured"}
        assert ids(server, link=f"{N4}/1") == ids(server, link=first[-1]) == ["1"], "either end names a link"
        assert sorted(ids(server, switch="leaf1")) == ["1", "2"] and sorted(ids(server, switch=LEAF2)) == ["1", "3"]
        assert [job["id"] for job in Weft(server).json("jobs", "--link", "leaf1/2")["jobs"]] == ["2"]

        fabric.inject("link-down", node="leaf1", port=first[1].split("/")[1])
        second = eventually(lambda: route() != first and route())
        eventually(lambda: "1" in ids(server, link=second[1]))
        assert "1" in ids(server, link=first[1]), "it has used the link that is gone"
    assert len(select(server, "SELECT * FROM view_job_links JOIN view_jobs USING (job) WHERE id = '2'")) == 2


def test_late_data_updates_a_summary_which_outlives_the_raw_data(server, tmp_path):
    def summary(batches):
        found = server.get("/jobs/lab/summary")
        assert found["final"] and found["mpi"] and found["mpi"]["calls"] == batches and found["traffic"]
        assert found["traffic"]["xmit_bytes"] == pytest.approx((batches - 1) * BYTES_PER_BATCH)
        return found

    def lasting():
        return [server.get(f"/jobs/lab{route}") for route in ("", "/mpi", "/matrix")] + [
            server.get("/jobs/lab/summary") | {"updated": None}, ids(server, link="0x100/1")]

    server.stop()
    with Ledger(server, tmp_path, count=30) as ledger:
        eventually(lambda: "done" in ledger.output())
    late = [path.rename(tmp_path / path.name) for path in ledger.waiting()[22:32]]
    server.start()
    ledger.finish()
    early = eventually(lambda: summary(20))
    # Only late data is now left to have it made again.
    psql(server, "UPDATE job_summaries SET due = NULL")

    for path in late:
        path.rename(ledger.spool / path.name)
    ledger.finish()
    whole = eventually(lambda: summary(30))
    assert whole["mpi"]["bytes"] == sum(size for _, size in ledger.sent().values())
    assert whole["traffic"]["coverage"] > early["traffic"]["coverage"] and whole["footprint"]["links"] == 1

    before = lasting()
    psql(server, """TRUNCATE node_reports, sweeps, counter_blocks, staged_blocks;
                    INSERT INTO job_news (job) SELECT serial FROM jobs""")
    eventually(lambda: server.get("/jobs/lab/summary")["updated"] > whole["updated"])
    assert lasting() == before
