"""weft hook, its spool, and the scripts in deploy/. test_slurm.py has them under a real Slurm."""

import json
import os
import socket

import pytest

from harness.cli import Weft
from harness.paths import BIN, LIB, ROOT
from harness.processes import complaint, free_port, run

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
    assert "4 batches stay in the spool" in complaint(
        WEFT, "sync", "--source=none", env=settings | troubles["cannot reach"])
    assert server.get("/jobs")["jobs"] == []

    assert "cannot spool" in hook("prolog_slurmctld", settings, WEFT_STATE_DIR="/proc/weft", SLURM_JOB_ID=4)
    assert "bad hostlist" in hook("prolog_slurmctld", settings, SLURM_JOB_NODELIST="n[1-", SLURM_JOB_ID=5)
    assert [job["id"] for job in server.get("/jobs")["jobs"]] == list("543210")
    assert "unknown option" in hook("prolog_slurmctld", settings, "--verbos")


def test_outside_slurm_a_mistake_gets_one_line():
    assert "SLURM_SCRIPT_CONTEXT is not set" in run(WEFT, "hook").stderr
    assert "weft --help" in complaint(WEFT, "hok")
    assert "WEFT_SERVER" in complaint(WEFT, "sync")


def test_an_array_task_is_found_by_either_id(server, settings):
    hook("prolog_slurmctld", settings, SLURM_ARRAY_JOB_ID=50, SLURM_ARRAY_TASK_ID=3)
    assert server.get("/jobs/50_3")["id"] == "57"
    assert server.get("/jobs/57")["aliases"] == ["50_3"]
    silenced = [Weft(server).json("silence", "add", "--job", job)["silences"][0]["job"] for job in ("50_3", "99")]
    assert silenced == ["57", "99"], "alerts have a task's own number"


def test_the_script_leaves_a_weft_that_is_missing_or_never_starts(tmp_path):
    (tmp_path / "defaults").write_text(f"PATH={tmp_path}\n")
    env = {"WEFT_DEFAULTS": tmp_path / "defaults"}
    assert "No such file" in run(ROOT / "deploy/slurm/weft-hook", env=env).stderr
    os.mkfifo(tmp_path / "never")
    (tmp_path / "weft").write_text(f"#!/bin/sh\nread line <{tmp_path}/never\n")
    (tmp_path / "weft").chmod(0o755)
    assert run("env", "--block-signal", ROOT / "deploy/slurm/weft-hook", env=env, timeout=30).stdout == ""


def test_the_task_prolog_adds_the_agent_once_unless_the_user_declines(tmp_path):
    agent = LIB / "libweft-mpi.so"
    (tmp_path / "defaults").write_text(f"WEFT_AGENT={agent}\necho export OOPS=1\n")

    def exports(**env):
        result = run(ROOT / "deploy/slurm/weft-task-prolog", env={"WEFT_DEFAULTS": tmp_path / "defaults"} | env)
        assert result.stderr == ""
        return result.stdout

    assert exports() == f"export LD_PRELOAD={agent}\n"
    assert exports(LD_PRELOAD="libm.so.6") == f"export LD_PRELOAD=libm.so.6:{agent}\n"
    assert exports(LD_PRELOAD=agent) == exports(WEFT_DISABLE=1) == ""
    assert exports(WEFT_DISABLE=1, LD_PRELOAD=agent) == "unset LD_PRELOAD\n"
    assert exports(WEFT_DISABLE=1, LD_PRELOAD=f"libm.so.6:{agent} libz.so.1") == (
        "export LD_PRELOAD=libm.so.6:libz.so.1\n")


# No PBS is packaged, so this stands in for the module that pbs_mom gives its hooks.
PBS_MODULE = """
import json, os, types
EXECJOB_BEGIN, EXECJOB_LAUNCH, EXECJOB_EPILOGUE, LOG_WARNING = "begin", "launch", "epilogue", 2
given = json.loads(os.environ["EVENT"])
def logmsg(level, text): print(text)
def accept(): print(json.dumps(given["env"])); raise SystemExit
def event():
    job = types.SimpleNamespace(in_ms_mom=lambda: True, **given["job"])
    return types.SimpleNamespace(type=given["type"], job=job, env=given["env"], accept=accept)
"""


def test_the_pbs_hook_reports_runs_and_preloads_the_agent(server, settings, tmp_path):
    (tmp_path / "pbs.py").write_text(PBS_MODULE)
    defaults = settings | {"PATH": BIN, "WEFT_AGENT": LIB / "libweft-mpi.so"}
    (tmp_path / "defaults").write_text("".join(f"{name}='{value}'\n" for name, value in defaults.items()))

    def happen(kind, env=None, **more):
        job = {"id": "12[3].head.lab", "Job_Name": "melt", "euser": "ada", "queue": "workq",
               "exec_host": "a/0*4+a/1*4+b/0*8", "Exit_status": None} | more
        return json.loads(run("/usr/bin/python3", ROOT / "deploy/pbs/weft_hook.py", env={
            "PYTHONPATH": tmp_path, "WEFT_DEFAULTS": tmp_path / "defaults",
            "EVENT": json.dumps({"type": kind, "job": job, "env": env or {}})}).stdout)

    happen("begin", run_count=1)
    assert happen("launch") == {"LD_PRELOAD": str(LIB / "libweft-mpi.so")}
    assert happen("launch", {"WEFT_DISABLE": "1", "LD_PRELOAD": "a.so:/lib/libweft-mpi.so"})["LD_PRELOAD"] == "a.so"
    happen("epilogue", run_count=1, Exit_status=-11)
    happen("begin", run_count=2)
    happen("epilogue", run_count=2, Exit_status=-29)
    assert [(job["cluster"], job["id"], job["attempt"], job["state"], job["user"], job["hosts"])
            for job in server.get("/jobs")["jobs"]] == [
        ("head", "12[3].head.lab", 1, "timeout", "ada", ["a", "b"]),
        ("head", "12[3].head.lab", 0, "requeued", "ada", ["a", "b"])]
