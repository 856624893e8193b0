"""Processes with the NCCL plugin, and reading a job's GPU picture."""

import json
import signal
import subprocess

import jsonschema
import pytest

from . import mpi
from .paths import BUILD, LIB, ROOT
from .processes import environment

PLUGIN = LIB / "libnccl-profiler-weft.so"
PROGRAMS = BUILD / "tests" / "gpu"
CUPTI_AGENT = LIB / "libweft-cupti.so"
needs_cupti = pytest.mark.skipif(not CUPTI_AGENT.exists(), reason="it was built without the CUDA toolkit")


def check_reply(schema, reply):
    """The reply, which must be as the API's description has it."""
    components = json.loads((ROOT / "web" / "openapi.json").read_text())["components"]
    jsonschema.validate(reply, {"$ref": f"#/components/schemas/{schema}", "components": components})
    assert set(reply) == set(components["schemas"][schema]["properties"])
    return reply


def start_node(server, directory, host="n1", nvml=""):
    node = mpi.Node(server, directory, host, sees_processes=True)
    node.arguments += ("--nvml-library", nvml, "--usage-interval", "100ms" if nvml else "1h")
    node.env |= {"STAND_IN_NVML": directory / "nvml"}
    return node


def final_picture(server, job, hosts=1):
    mpi.wait_for_end(server, job, hosts)
    return check_reply("GpuPicture", server.get(f"/jobs/{job}/gpu"))


def pairs(picture, mechanism, basis=None):
    """{(from, to): (count, bytes)}"""
    edges = [edge for edge in picture["edges"] if edge["mechanism"] == mechanism and basis in (None, edge["basis"])]
    found = {(edge["from"], edge["to"]): (edge["count"], edge["bytes"]) for edge in edges}
    assert len(found) == len(edges), "a pair has several bases"
    return found


class Rank:
    """A process of tests/collectors/gpu/nccl_driver.cpp, with the real plugin. A context manager."""

    def __init__(self, socket, job, rank=0, size=1, hosts=1, *, version=5, gpu=None, sanitizer=None, env=None):
        driver, plugin = PROGRAMS / "nccl-driver", PLUGIN
        if sanitizer:
            driver, plugin = PROGRAMS / f"nccl-driver-{sanitizer}", PROGRAMS / f"libnccl-profiler-{sanitizer}.so"
            if not driver.exists():
                pytest.skip(f"this compiler has no {sanitizer} sanitizer")
        settings = {"WEFT_NODE_SOCKET": socket, "WEFT_JOB_ID": job, "PBS_JOBID": "", "CUDA_VISIBLE_DEVICES": "",
                    "NCCL_NET": "", "NCCL_IB_DISABLE": "", **({} if gpu is None else {"STAND_IN_GPU": gpu})}
        # ThreadSanitizer cannot place its shadow memory under recent kernels' address randomisation.
        prefix = ["setarch", "--addr-no-randomize"] if sanitizer else []
        self.process = subprocess.Popen(
            [*prefix, *map(str, (driver, plugin, version, rank, size, hosts))], text=True,
            env=environment(settings | (env or {})),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def do(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.process.stderr.read()
        return answer.strip()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """The plugin must have printed nothing, and not have changed the exit status."""
        was_killed = self.process.returncode == -signal.SIGKILL
        assert self.process.communicate(timeout=120) == ("", "")
        assert was_killed or self.process.returncode == 0
