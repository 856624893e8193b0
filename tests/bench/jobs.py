"""Searches among a million made-up jobs, through HTTP.

jobs.py [DIRECTORY] keeps the database there, so that a second run need not fill it again.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.postgres import psql  # noqa: E402
from harness.server import Server  # noqa: E402

JOBS, TARGET_MS, REPEATS = 1_000_000, 200, 5
BEGIN, YEAR, DAY = 1_700_000_000, 365 * 86400, 86400

# A year of 20,480 hosts on 640 leaves and 32 spines. A few users, accounts and programs have most of the
# jobs; most jobs are small and short. One user, one program and one spine are there for the first half only.
FILL = f"""
SET maintenance_work_mem = '512MB';
SELECT setseed(0.5);
CREATE TEMPORARY TABLE indexes AS SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS making
  FROM pg_index WHERE indrelid::regclass::text IN ('jobs', 'job_footprints', 'job_tolls') AND NOT indisunique;
CREATE FUNCTION pg_temp.run(statement text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE statement; END';
SELECT pg_temp.run('DROP INDEX ' || name) FROM indexes;
CREATE FUNCTION pg_temp.guid(bigint) RETURNS text RETURN '0x' || lpad(to_hex($1), 16, '0');
INSERT INTO used_links (fabric, a_guid, a_port, b_guid, b_port)
  SELECT 'lab', pg_temp.guid(1000 + h / 32), h % 32 + 1, pg_temp.guid(100000 + h), 1
    FROM generate_series(0, 20479) h
  UNION ALL SELECT 'lab', pg_temp.guid(1 + u % 32), u / 32 % 64 + 1, pg_temp.guid(1000 + u / 32), u % 32 + 33
    FROM generate_series(0, 20479) u;
CREATE TEMPORARY TABLE drawn AS SELECT n, n <= {JOBS} / 2 AS early,
    to_timestamp({BEGIN} + n::float * {YEAR} / {JOBS}) AS started,
    CASE WHEN n <= {JOBS} - 1000 THEN (10 + 172800 * random() ^ 8) * interval '1 s' END AS length,
    (500 * random() ^ 4)::int AS who, (2000 * random() ^ 5)::int AS program, random() AS luck,
    (19000 * random())::int AS first, least(1024, (1 / (1 - random()) ^ 0.9)::bigint)::int AS size
  FROM generate_series(1, {JOBS}) n;
INSERT INTO jobs (cluster, id, attempt, name, user_name, account, partition, hosts, host_keys, started, ended,
    state, state_confirmed, scheduled, simulated)
  SELECT 'lab', n, 0,
    CASE WHEN program = 0 THEN 'lammps' WHEN program = 1 AND early THEN 'gromacs'
      ELSE substr(md5(program::text), 1, 6) END || '_' || n % 9973,
    CASE WHEN who = 1 AND early THEN 'departed' ELSE 'user' || who END, 'account' || who / 10,
    CASE WHEN n % 5000 = 0 THEN 'debug' ELSE 'main' END, hosts, hosts, started, started + length,
    CASE WHEN length IS NULL THEN 'running' WHEN luck < 0.0001 THEN 'node_fail' WHEN luck < 0.1 THEN 'failed'
      ELSE 'completed' END, true, true, true
  FROM drawn, LATERAL (SELECT ARRAY(SELECT 'n' || generate_series(first, first + size - 1)) AS hosts) h ORDER BY n;
INSERT INTO job_footprints SELECT n, ARRAY(SELECT generate_series(first + 1, first + size) UNION ALL
    SELECT 20481 + h / 32 * 32 + h % 32 FROM generate_series(first, first + size - 1) h
    WHERE size > 1 AND (early OR h % 32 <> 31)),
  ARRAY(SELECT 1000 + generate_series(first / 32, (first + size - 1) / 32) UNION
    SELECT 1 + h % 32 FROM generate_series(first, first + least(size, 32) - 1) h
    WHERE size > 1 AND (early OR h % 32 <> 31)), 'measured' FROM drawn;
INSERT INTO job_tolls (job, fabric, until, watched_seconds, sending_seconds, suffered_seconds, caused_seconds,
    other_job_seconds, own_pattern_seconds, placement_seconds, faulty_link_seconds, untraced_seconds)
  SELECT n, 'lab', started, 600, 600, CASE WHEN random() < 0.1 THEN 600 * random() ELSE 0 END,
    CASE WHEN random() < 0.02 THEN 600 * random() ELSE 0 END, 0, 0, 0, 0, 0 FROM drawn;
SELECT pg_temp.run(making) FROM indexes;
"""


def guid(number):
    return f"0x{number:016x}"


def during(day, days):
    return {"from_": BEGIN + day * DAY, "to": BEGIN + (day + days) * DAY}


SEARCHES = {
    "the latest": {},
    "the busiest user": {"user": "user0"},
    "a user who left": {"user": "departed"},
    "an account": {"account": "account40"},
    "a rare partition": {"partition": "debug"},
    "a common name": {"name": "lammps"},
    "a name that was common": {"name": "gromacs"},
    "a rare name": {"name": "mps_4242"},
    "two letters that no name has": {"name": "zq"},
    "one letter": {"q": "z"},
    "an id in the search box": {"q": "123456"},
    "a host": {"host": "n4242"},
    "64 hosts": {"host": "n[1000-1063]"},
    "a leaf": {"switch": guid(1300)},
    "a spine": {"switch": guid(3)},
    "a spine that was removed": {"switch": guid(32)},
    "a link": {"link": f"{guid(1300)}/40"},
    "running": {"state": "running"},
    "a rare state": {"state": "node_fail,boot_fail"},
    "a moment": during(200, 0),
    "a week": during(100, 7),
    "the last day": {"from_": BEGIN + YEAR - DAY},
    "suffered": {"congestion": "suffered"},
    "caused, by one user": {"congestion": "caused", "user": "user77"},
    "a user's failures on a spine": {"user": "user0", "state": "failed", "switch": guid(3)},
    "a host in a month": {"host": "n4242"} | during(30, 30),
    "a common name and a rare user": {"name": "lammps", "user": "user400"},
    **{f"all by {key}": {"sort": key} for key in ("end", "duration", "hosts", "user", "name", "suffered", "caused")},
    "the least suffered": {"sort": "suffered", "order": "asc"},
    "the oldest running": {"state": "running", "order": "asc"},
    "a week's worst culprits": {"sort": "caused"} | during(100, 7),
    "the busiest user's longest": {"sort": "duration", "user": "user0"},
    "a spine's largest": {"sort": "hosts", "switch": guid(3)},
    "a leaf's by user": {"sort": "user", "switch": guid(1300)},
}


def timed(work):
    began = time.perf_counter()
    result = work()
    return 1000 * (time.perf_counter() - began), result


def main(directory):
    with Server(directory) as server:
        if not server.get("/jobs", limit=1)["jobs"]:
            psql(server, FILL, timeout=3600)
            psql(server, "VACUUM ANALYZE", timeout=3600)
        print(f"Searches among {JOBS:,} jobs, for 100 at a time; the target is {TARGET_MS} ms")
        print(f"{'':<32}{'found':>6}{'median':>10}{'slowest':>10}{'next page':>11}")
        medians = []
        for name, query in SEARCHES.items():
            runs = [timed(lambda: server.get("/jobs", **query)) for _ in range(REPEATS)]
            times, page = [took for took, _ in runs], runs[0][1]
            medians.append(statistics.median(times))
            following = page["next"] and f"{timed(lambda: server.get('/jobs', cursor=page['next'], **query))[0]:.0f} ms"
            print(f"{name:<32}{len(page['jobs']):>6}{medians[-1]:>7.0f} ms{max(times):>7.0f} ms{following or '':>11}")
        print(f"{'all':<38}{statistics.median(medians):>7.0f} ms; the highest median is {max(medians):.0f} ms")
        scan = "SELECT * FROM jobs WHERE name ILIKE '%mps\\_4242%' ORDER BY started DESC LIMIT 100"
        print(f"{'peer: the rare name by ILIKE in psql':<38}{timed(lambda: psql(server, scan))[0]:>7.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
