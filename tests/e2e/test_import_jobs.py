"""weft import of what schedulers print."""

import json

import pytest

from harness.cli import WEFT, Weft
from harness.paths import FIXTURES, sample_data
from harness.processes import complaint, run

# Jobs that have started, by a count of the files' own states.
REAL_FILES = {
    "rest-dbjob-24.05-v0.0.41.json": 1, "rest-dbjob-24.11-v0.0.42.json": 1, "rest-dbjob-25.05-v0.0.43.json": 1,
    "rest-dbjob-25.11-v0.0.44.json": 1, "rest-dbjobs-firecrest.json": 5, "rest-jobs-24.05-v0.0.41.json": 13,
    "rest-jobs-24.11-v0.0.40.json": 1, "rest-jobs-24.11-v0.0.42.json": 14, "rest-jobs-25.05-v0.0.43.json": 14,
    "rest-jobs-25.11-v0.0.44.json": 14, "sacct-21.08.json": 1, "sacct-22.05.json": 1, "sacct-23.02.json": 1,
    "sacct-23.11.json": 1, "squeue-21.08-v0.0.37.json": 1, "sacct-all-fields.txt": 1,
    "sacct-invalid-utf8.txt": 4, "sacct-multiline.txt": 3, "scontrol-job-array.txt": 2,
    "scontrol-job-multinode.txt": 1, "scontrol-job-oneliner.txt": 0, "squeue-unit-separator.txt": 1,
}

ACCOUNTS = """\
JobID|JobIDRaw|User|State|Start|End|NodeList|JobName
7|7|ada|REQUEUED|2026-01-05T10:00:00|2026-01-05T10:10:00|a[1-2]|melt
7|7|ada|COMPLETED|2026-01-05T11:00:00|2026-01-05T12:00:00|a3|melt
7.batch|7.batch||COMPLETED|2026-01-05T11:00:00|2026-01-05T12:00:00|a3|batch
7|7|bob|CANCELLED by 12|2026-03-01T00:00:00|2026-03-01T00:01:00|a1|the id again
8+0|8|ada|COMPLETED|2026-01-06T00:00:00|2026-01-06T01:00:00|a1|coupled
8+1|9|ada|FAILED|2026-01-06T00:00:01|2026-01-06T01:00:05|g1|coupled
10_[4-9%2]|10|ada|PENDING|Unknown|Unknown|None assigned|sweep
10_3|11|ada|RUNNING|2026-01-07T00:00:00|Unknown|a2|sweep
"""


def test_accounts_are_backfilled_and_a_second_import_changes_nothing(server, tmp_path):
    (tmp_path / "accounts").write_text(ACCOUNTS)
    weft = Weft(server, "ingest")
    weft.env["TZ"] = "UTC-1"
    summary = weft.json("import", "--cluster", "lab", tmp_path / "accounts")
    assert (summary["jobs"], summary["never_started"], summary["warnings"]) == (5, 1, [])
    jobs = server.get("/jobs")["jobs"]
    assert [(job["id"], job["attempt"], job["user"], job["state"], job["hosts"]) for job in jobs] == [
        ("7", 0, "bob", "cancelled", ["a1"]), ("11", 0, "ada", "running", ["a2"]),
        ("8", 0, "ada", "failed", ["a1", "g1"]), ("7", 1, "ada", "completed", ["a3"]),
        ("7", 0, "ada", "requeued", ["a1", "a2"])]
    assert (jobs[-1]["cluster"], jobs[-1]["start"], jobs[-1]["end"]) == ("lab", 1767603600, 1767604200)
    assert server.get("/jobs/7")["user"] == "bob"

    assert "Imported 5 jobs" in weft.text("import", "--cluster", "lab", tmp_path / "accounts")
    assert server.get("/jobs")["jobs"] == jobs
    assert weft.json("import", "--cluster", "east", "--job", "10_3", tmp_path / "accounts")["jobs"] == 1
    assert server.get("/jobs/11", cluster="east")["state"] == "running"
    assert "no job '99'" in weft.complaint("import", "--job", "99", tmp_path / "accounts")


def test_a_topology_below_a_batch_jobs_banner_is_a_topology(tmp_path):
    (tmp_path / "slurm-7.out").write_text(
        "JobId=7 JobName=survey\n   JobState=RUNNING\n" + (FIXTURES / "small.topo").read_text())
    assert "Topology" in run(WEFT, "import", "--dry-run", tmp_path / "slurm-7.out").stdout


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_are_read(name):
    summary = json.loads(run(WEFT, "import", "--dry-run", "--json", sample_data(f"slurm/{name}")).stdout)
    assert (summary["jobs"], summary["warnings"]) == (REAL_FILES[name], [])


@pytest.mark.parametrize("name", ["squeue-delimited.txt", "sacct-parsable2-steps.txt"])
def test_real_files_without_a_header_are_refused(name):
    assert "has no header" in complaint(WEFT, "import", "--dry-run", sample_data(f"slurm/{name}"))


def test_real_files_are_stored(server):
    Weft(server).run("import", *(sample_data(f"slurm/{name}") for name in REAL_FILES))
    job = server.get("/jobs/20247445_100")
    assert (job["cluster"], job["user"], job["state"], job["start"], job["end"], job["hosts"]) == (
        "narval", "user16", "failed", 1693740641, 1693865044, ["ng30103", "ng30203", "ng30706", "ng30707"])
    job = server.get("/jobs/8401413")
    assert (job["state"], job["end"], len(job["hosts"])) == ("running", None, 8)
