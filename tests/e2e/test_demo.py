"""The scripts behind ./run demo and ./run live."""

import contextlib
import os
import re
import signal
import urllib.request
from pathlib import Path

import pytest

from harness.paths import BIN, BUILD, FIXTURES, ROOT
from harness.processes import Background, complaint, eventually
from harness.server import Server


def processes_of(mark):
    """Everything that was started with `mark` in its environment or has it in its directory."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (process / "environ").read_text(errors="replace") + os.readlink(process / "cwd"):
                found.append((process / "comm").read_text().strip())
    return found


@contextlib.contextmanager
def stack(tmp_path, *command):
    """Yields the running script and a client for its server."""
    server = Server(tmp_path)
    with Background(*command, "--listen", server.address, "--state-dir", tmp_path, log=tmp_path / "output",
                    env={"WEFT_BUILD_DIR": BUILD, "MARK": tmp_path}) as script:
        eventually(lambda: not script.running() or "#token=" in script.output(), timeout=90)
        link = re.search(r"http://\S+", script.output())
        assert link and link[0] == f"{server.url}/#token={server.token('admin')}", script.output()
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link[0]).status == 200
        yield script, server


def test_the_demo_shows_congestion_and_a_real_job_and_stops_clean(tmp_path):
    with stack(tmp_path, "env", "--default-signal=INT", ROOT / "scripts/demo.sh") as (demo, server):
        def most_stalled_port_has_two_jobs():
            links = server.get("/fabrics/demo/topology")["links"]
            stalls = [stall or 0 for stall in server.get("/fabrics/demo/load")["stall"]]
            assert max(stalls, default=0) > 0.2
            worst = stalls.index(max(stalls))
            port = links[worst // 2]["ab"[worst % 2]]
            return len(server.get("/fabrics/demo/ports/{guid}/{port}".format(**port))["jobs"]) >= 2
        eventually(most_stalled_port_has_two_jobs, timeout=60)

        def has_a_story():
            report = {job: server.get(f"/jobs/{job}/report") for job in (48210, 48213, 48227)}
            assert [each["verdict"] for each in report.values()] == ["own_pattern", "other_job", "faulty_link"]
            assert report[48213]["culprits"][0]["id"] == "48210"
            return server.get("/jobs/48225/usage")["total"]["lustre_written_bytes"]
        eventually(has_a_story, timeout=60)

        [real] = [job for job in server.get("/jobs")["jobs"] if not job["simulated"]]
        eventually(lambda: server.get(f"/jobs/{real['id']}/mpi")["ranks"] == 4, timeout=60)
        eventually(lambda: server.get(f"/fabrics/demo/jobs/{real['id']}")["ports"])
        assert {"weftd", "postgres", "weft-sim", "weft-collector", "weft-node"} <= set(processes_of(str(tmp_path)))

        os.killpg(demo.process.pid, signal.SIGINT)
        assert demo.process.wait(timeout=60) == 0
        assert processes_of(str(tmp_path)) == []


def test_live_watches_the_hosts_adapter(tmp_path):
    on_a_fabric = (BIN / "weft-sim", "run", "--topology", FIXTURES / "small.topo", "--")
    with stack(tmp_path, *on_a_fabric, ROOT / "scripts/live.sh", "--fabric", "lab") as (_, server):
        eventually(lambda: len(server.get("/fabrics/lab/topology")["links"]) == 18)


@pytest.mark.skipif(Path("/sys/class/infiniband").exists(), reason="this host has an RDMA device")
def test_live_says_when_there_is_no_adapter():
    assert "adapter" in complaint(ROOT / "scripts/live.sh", env={"WEFT_BUILD_DIR": BUILD})


@pytest.mark.parametrize("arguments", [["dmeo"], ["demo", "--lisen"], ["demo", "--listen"], ["test", "--lng"]])
def test_a_mistake_is_reported_before_anything_is_built(arguments):
    assert "./run --help" in complaint(ROOT / "run", *arguments)
