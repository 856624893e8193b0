"""weft sync on its own, against a real Slurm that has no hooks."""

import glob
import json
import os
import shutil
import time

import pytest

from harness.paths import BIN
from harness.processes import eventually, run
from harness.server import Server
from harness.slurm import MUNGE_SOCKET, Slurm, need


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as started:
        yield started


def jwt_settings(tmp_path_factory):
    if not glob.glob("/usr/lib/*/slurm-wlm/auth_jwt.so"):
        pytest.skip("Slurm cannot make tokens: install slurm-wlm-jwt-plugin")
    key = tmp_path_factory.mktemp("jwt") / "key"
    key.touch(0o600)
    key.write_bytes(os.urandom(32))
    return {"AuthAltTypes": "auth/jwt", "AuthAltParameters": f"jwt_key={key}"}


@pytest.fixture(scope="module")
def slurm(server, tmp_path_factory):
    with Slurm(2, server, jwt_settings(tmp_path_factory), weft_node=False) as cluster:
        yield cluster


def start_slurmrestd(slurm):
    """The options that make weft sync ask it."""
    need("slurmrestd", packages="slurmrestd")
    token = slurm.directory / "slurm.jwt"
    token.write_text(slurm.run("scontrol", "token") + "\n")
    daemon = slurm.controller.start(
        "slurmrestd", "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "slurmrestd", "-a", "jwt",
        "-s", "v0.0.38,dbv0.0.38" if "AccountingStorageType" in slurm.settings else "v0.0.37,v0.0.38",
        "127.0.0.1:6820", env=slurm.env | {
            "SLURM_JWT": "daemon", "SLURMRESTD_SECURITY": "disable_unshare_sysv,disable_unshare_files"})
    eventually(lambda: not daemon.running() or ":6820" in slurm.run("ss", "--listening", "--tcp", "--numeric"))
    assert daemon.running(), daemon.output()
    return "--slurmrestd", "http://127.0.0.1:6820", "--slurm-token-file", token


def attempts(server, job):
    return sorted((one["attempt"], one["state"]) for one in server.get("/jobs")["jobs"] if one["id"] == job)


def test_squeue_is_enough_and_only_changes_are_sent(server, slurm):
    again = slurm.submit("sleep 300", "--nodelist=n1", "--requeue")
    array = slurm.submit("exit $SLURM_ARRAY_TASK_ID", "--array=0-1", "--nodelist=n2")
    held = slurm.submit("true", "--hold", "--array=1-5")
    slurm.wait_until_running(again)
    slurm.finish(array)
    assert "squeue on lab: 1 running, 2 ended, 3 new or changed" in slurm.sync().stdout
    assert [server.get(f"/jobs/{array}_{task}")["state"] for task in (0, 1)] == ["completed", "failed"]
    assert attempts(server, again) == [(0, "running")] and attempts(server, held) == []
    assert json.loads(slurm.sync("--json").stdout)["sources"][0]["changed"] == 0

    slurm.run("scontrol", "requeuehold", again)
    eventually(lambda: slurm.sync() and attempts(server, again) == [(0, "requeued")], pause=0.5)
    slurm.run("scancel", again, held)


def test_a_job_that_slurm_has_forgotten_is_closed_and_other_clusters_are_not(server, slurm, tmp_path):
    (tmp_path / "old.txt").write_text(
        "Cluster|JobID|State|Start|End|NodeList\n"
        "lab|9001|RUNNING|2024-01-01T00:00:00|Unknown|n1\n"
        "other|9001|RUNNING|2024-01-01T00:00:00|Unknown|x1\n")
    run(BIN / "weft", "import", tmp_path / "old.txt", env=server.sender_environment())
    slurm.sync()
    assert [server.get("/jobs/9001", cluster=name)["state"] for name in ("lab", "other")] == [
        "unknown", "running"]


def test_slurmrestd_is_enough(server, slurm):
    options = start_slurmrestd(slurm)
    job = slurm.submit("sleep 300", "--nodelist=n2", "--job-name=by rest")
    slurm.wait_until_running(job)
    assert "slurmrestd on lab" in slurm.sync(*options).stdout
    found = server.get(f"/jobs/{job}")
    assert (found["name"], found["user"], found["hosts"], found["end"]) == ("by rest", "root", ["n2"], None)
    slurm.run("scancel", job)
    slurm.finish(job)
    slurm.sync(*options)
    assert attempts(server, job) == [(0, "cancelled")]
    assert "answered 401" in slurm.sync(*options[:2], status=1).stderr


def test_complaints(slurm):
    assert "keeps no accounts" in slurm.sync("--source=sacct", status=1).stderr
    assert "cannot run qstat" in slurm.sync("--source=qstat", status=1).stderr
    assert "cannot reach unix:" in slurm.sync(f"--slurmrestd=unix:{slurm.directory}/none", status=1).stderr


@pytest.mark.long
def test_a_user_who_cannot_see_every_job_closes_none(tmp_path):
    with Server(tmp_path) as server, Slurm(1, server, {"PrivateData": "jobs"}, weft_node=False) as slurm:
        job = slurm.submit("sleep 300")
        slurm.wait_until_running(job)
        slurm.sync()
        # Old enough for a roster to close it.
        eventually(lambda: time.time() > server.get(f"/jobs/{job}")["start"] + 6)
        guest = slurm.directory / "output"
        for file in (BIN / "weft", slurm.weft_env["WEFT_TOKEN_FILE"]):
            os.chown(shutil.copy(file, guest), 65534, -1)
        result = slurm.controller.run(
            "setpriv", "--reuid=65534", guest / "weft", "sync", "--state-dir", guest / "state",
            "--token-file", guest / "ingest.token", env=slurm.env | slurm.weft_env)
        assert "0 running" in result.stdout and "PrivateData" in result.stderr
        assert attempts(server, job) == [(0, "running")]


def start_accounting(slurm):
    here = slurm.directory
    options = ("--no-defaults", f"--datadir={here}/mysql", "--user=root", "--innodb-flush-log-at-trx-commit=0")
    slurm.run("mariadb-install-db", *options, "--skip-test-db")
    slurm.controller.start("mariadb", "mariadbd", *options, "--skip-grant-tables", "--socket=/run/mysql.sock",
                           "--bind-address=127.0.0.1")
    eventually(lambda: ":3306" in slurm.run("ss", "--listening", "--tcp", "--numeric"), timeout=120)
    (here / "slurmdbd.conf").touch(0o600)
    (here / "slurmdbd.conf").write_text(
        f"DbdHost=ctl\nSlurmUser=root\nAuthInfo=socket={MUNGE_SOCKET}\nPidFile=/run/slurmdbd.pid\n"
        "StorageType=accounting_storage/mysql\nStorageHost=127.0.0.1\nStorageUser=root\n"
        + "".join(f"{key}={value}\n" for key, value in slurm.settings.items() if key.startswith("AuthAlt")))
    slurm.controller.start("slurmdbd", "slurmdbd", "-D", env=slurm.env)
    eventually(lambda: ":6819" in slurm.run("ss", "--listening", "--tcp", "--numeric"), timeout=120)


@pytest.mark.long
@pytest.mark.parametrize("way", ["sacct", "clusters", "slurmrestd"])
def test_accounting_fills_in_what_the_queue_no_longer_shows(tmp_path, tmp_path_factory, way):
    need("slurmdbd", "mariadbd", packages="slurmdbd and mariadb-server")
    settings = jwt_settings(tmp_path_factory) | {
        "AccountingStorageType": "accounting_storage/slurmdbd", "AccountingStorageHost": "ctl"}
    with Server(tmp_path) as server, Slurm(2, server, settings, False, start_accounting) as slurm:
        again = slurm.submit('[ "$SLURM_RESTART_COUNT" ] || sleep 300', "--nodelist=n1", "--requeue")
        parts = slurm.submit("exit 1", "--nodelist=n1", ":", "--nodelist=n2")
        slurm.wait_until_running(again)
        slurm.run("scontrol", "requeue", again)
        slurm.finish(again)
        slurm.finish(parts)
        options = start_slurmrestd(slurm) if way == "slurmrestd" else {
            "sacct": ["--source=sacct"], "clusters": ["--cluster=lab"]}[way]

        def has_everything():
            assert slurm.sync(*options).stderr == ""
            assert attempts(server, again) == [(0, "requeued"), (1, "completed")]
            assert attempts(server, parts) == [(0, "failed")]
            return True

        eventually(has_everything, pause=1)
        assert server.get(f"/jobs/{parts}+1")["hosts"] == ["n1", "n2"]
        assert len(server.get("/jobs")["jobs"]) == 3

        # A runaway: accounting has missed the end of a job that the queue has long forgotten.
        slurm.run("mariadb", "--socket=/run/mysql.sock", "slurm_acct_db", "--execute",
                  "UPDATE lab_job_table SET id_job = 9001, state = 1, time_end = 0"
                  f" WHERE id_job = {again} AND state = 3")
        assert "1 running" in slurm.sync(*options, "--since=1h").stdout
        assert attempts(server, "9001") == ([(0, "running")] if way == "sacct" else [])
