"""weft hook and weft sync, by hand and under a real Slurm."""

import socket

import pytest

from harness.paths import BIN, ROOT
from harness.processes import complaint, eventually, free_port, run
from harness.slurm import Slurm

WEFT = BIN / "weft"
JOB = {"SLURM_CLUSTER_NAME": "lab", "SLURM_JOB_ID": "57", "SLURM_JOB_NAME": "melt",
       "SLURM_JOB_USER": "physics", "SLURM_JOB_NODELIST": "b04-[09-10],c1"}


@pytest.fixture
def settings(server, tmp_path):
    return server.sender_environment() | {"WEFT_STATE_DIR": tmp_path / "hook"}


def hook(context, settings, *arguments, **more):
    """Its standard error. It must exit with 0 and print nothing into the job."""
    result = run(WEFT, "hook", *arguments, env=JOB | settings | more | {"SLURM_SCRIPT_CONTEXT": context})
    assert result.stdout == ""
    return result.stderr


def test_the_prolog_opens_a_job_and_the_epilog_closes_it(server, settings):
    assert hook("prolog_slurmctld", settings) == ""
    job = server.get("/jobs/57")
    assert (job["cluster"], job["name"], job["user"]) == ("lab", "melt", "physics")
    assert (job["hosts"], job["state"], job["end"]) == (["b04-09", "b04-10", "c1"], "running", None)

    hook("epilog_slurmctld", settings, SLURM_JOB_EXIT_CODE2="3:0")
    job = server.get("/jobs/57")
    assert (job["state"], job["state_confirmed"]) == ("failed", False) and job["end"] >= job["start"]


def test_no_trouble_fails_the_hook_or_loses_the_event(server, settings):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        troubles = {
            "cannot reach": {"WEFT_SERVER": f"127.0.0.1:{free_port()}"},
            "Timeout": {"WEFT_SERVER": "127.0.0.1:%d" % silent.getsockname()[1]},
            "no server is set": {"WEFT_SERVER": ""},
            "refused the token": {"WEFT_TOKEN_FILE": server.state_dir / "postgres/data/PG_VERSION"},
        }
        for number, (cause, trouble) in enumerate(troubles.items()):
            assert cause in hook("prolog_slurmctld", settings | trouble, SLURM_JOB_ID=number)
    assert "4 events stay in the spool" in complaint(WEFT, "sync", env=settings | troubles["cannot reach"])
    assert server.get("/jobs")["jobs"] == []

    assert "cannot spool" in hook("prolog_slurmctld", settings, WEFT_STATE_DIR="/proc/weft", SLURM_JOB_ID=4)
    assert "bad hostlist" in hook("prolog_slurmctld", settings, SLURM_JOB_NODELIST="n[1-", SLURM_JOB_ID=5)
    assert [job["id"] for job in server.get("/jobs")["jobs"]] == list("543210")
    assert "unknown option" in hook("prolog_slurmctld", settings, "--verbos")


def test_outside_slurm_a_mistake_gets_one_line():
    assert "SLURM_SCRIPT_CONTEXT is not set" in run(WEFT, "hook").stderr
    assert "weft --help" in complaint(WEFT, "hok")
    assert "WEFT_SERVER" in complaint(WEFT, "sync")


def test_slurm_runs_the_hook_and_sync_delivers_what_it_spooled(server, settings, tmp_path):
    (tmp_path / "defaults").write_text(
        f"PATH={BIN}\n" + "".join(f"{name}='{value}'\n" for name, value in settings.items()))
    script = tmp_path / "hook.sh"
    script.write_text(f"#!/bin/sh\nWEFT_DEFAULTS={tmp_path}/defaults exec {ROOT}/deploy/slurm/weft-hook\n")
    script.chmod(0o755)
    hooks = dict.fromkeys(("PrologSlurmctld", "EpilogSlurmctld", "Prolog", "Epilog"), script)

    with Slurm(3, hooks) as slurm:
        good = slurm.submit("true", "--nodelist=n[1-2]", "--job-name=<b>good</b>")
        bad = slurm.submit("exit 3", "--nodelist=n3")
        again = slurm.submit('[ "$SLURM_RESTART_COUNT" ] || sleep 100', "--nodelist=n3", "--requeue")
        eventually(lambda: slurm.run("squeue", "--noheader", "--format=%T", "--job", again) == "RUNNING")
        slurm.run("scontrol", "requeue", again)
        slurm.wait_until_empty()
        assert slurm.node_states() == {"idle"}, "the hooks could not reach weftd, and drained nothing"

    run(WEFT, "sync", env=settings)
    jobs = {(job["id"], job["attempt"]): job for job in server.get("/jobs")["jobs"]}
    assert {key: job["state"] for key, job in jobs.items()} == {
        (good, 0): "completed", (bad, 0): "failed", (again, 0): "requeued", (again, 1): "completed"}
    job = jobs[good, 0]
    assert (job["name"], job["user"], job["hosts"]) == ("<b>good</b>", "root", ["n1", "n2"])
    assert (job["cluster"], job["partition"]) == ("lab", "main")
