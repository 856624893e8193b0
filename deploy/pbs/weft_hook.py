"""A hook for OpenPBS and PBS Professional. It has not run against a live PBS.

For execjob_begin and execjob_epilogue it runs `weft hook` on the job's first host, and for
execjob_launch it puts the MPI agent into the task. Whatever happens, it accepts the event.
"""

import glob
import os
import shlex
import subprocess
from typing import Any, Dict

import pbs

DEFAULTS = os.environ.get("WEFT_DEFAULTS", "/etc/default/weft")
AGENTS = ["/usr/local/lib/libweft-mpi.so", "/usr/local/lib64/libweft-mpi.so",
          "/usr/lib/libweft-mpi.so", "/usr/lib64/libweft-mpi.so", "/usr/lib/*-linux-gnu/libweft-mpi.so"]
AGENT_SETTINGS = ["WEFT_NODE_SOCKET", "WEFT_MPI_VARIABLES", "WEFT_MEASURE_COLLECTIVES"]
ATTRIBUTES = {"PBS_JOBID": "id", "PBS_JOBNAME": "Job_Name", "PBS_EUSER": "euser",
              "PBS_ACCOUNT": "Account_Name", "PBS_EXEC_HOST": "exec_host", "PBS_RUN_COUNT": "run_count",
              "PBS_EXIT_STATUS": "Exit_status", "PBS_QUEUE": "queue"}
SECONDS_TO_WAIT = 1.9


def read_settings() -> Dict[str, str]:
    settings = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
    if os.path.exists(DEFAULTS):
        with open(DEFAULTS) as file:
            words = shlex.split(file.read(), comments=True)
        settings.update(word.split("=", 1) for word in words if "=" in word)
    return settings


def attribute(job: Any, name: str) -> str:
    """Empty if it is unset, or if this release does not show it to this event."""
    try:
        value = getattr(job, name)
    except Exception:
        return ""
    return "" if value is None else str(value)


def report(job: Any, moment: str) -> None:
    variables = {variable: attribute(job, name) for variable, name in ATTRIBUTES.items()}
    # Not subprocess.run(), which would go on waiting for a process that cannot be killed.
    hook = subprocess.Popen(["weft", "hook"], env={**read_settings(), **variables, "PBS_HOOK_EVENT": moment},
                            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        complaint = hook.communicate(timeout=SECONDS_TO_WAIT)[1]
    finally:
        hook.kill()
    if complaint:
        pbs.logmsg(pbs.LOG_WARNING, complaint.decode(errors="replace").strip())


def preload_agent(environment: Any) -> None:
    def given(name: str) -> str:
        return environment[name] or "" if name in environment else ""

    if given("WEFT_DISABLE") not in ("", "0"):
        # It may come from the job that submitted this one.
        if "libweft-mpi.so" in given("LD_PRELOAD"):
            libraries = given("LD_PRELOAD").replace(":", " ").split()
            environment["LD_PRELOAD"] = ":".join(path for path in libraries if not path.endswith("libweft-mpi.so"))
        return
    settings = read_settings()
    for name in AGENT_SETTINGS:
        if settings.get(name):
            environment[name] = settings[name]
    found = [path for pattern in [settings.get("WEFT_AGENT", "")] + AGENTS for path in glob.glob(pattern)]
    if found and "libweft-mpi.so" not in given("LD_PRELOAD"):
        environment["LD_PRELOAD"] = ":".join(filter(None, [given("LD_PRELOAD"), found[0]]))


event = pbs.event()
try:
    if event.type == pbs.EXECJOB_LAUNCH:
        preload_agent(event.env)
    elif event.job.in_ms_mom():
        report(event.job, "begin" if event.type == pbs.EXECJOB_BEGIN else "end")
except Exception as error:
    pbs.logmsg(pbs.LOG_WARNING, "weft hook: %s" % error)
event.accept()
