"""What weftd learns from weft-sim: scripted jobs, and what only the collector can read."""

import pytest

from harness.paths import BIN, FIXTURES
from harness.processes import Background, eventually

SCENARIO = """
[[job]]
id = 500
name = "gather"
user = "physics"
hosts = "n[001-003]"
pattern = "incast"
duration = "3s"

[[job]]
id = 501
hosts = "n[005-008]"
pattern = "ring"
agent = false
"""


def test_jobs_arrive_with_the_bytes_that_the_fabric_delivered(server, tmp_path):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text(SCENARIO)

    def states():
        return {job["id"]: job["state"] for job in server.get("/jobs")["jobs"]}

    with Background(BIN / "weft-sim", "run", "--fat-tree", 8, "--radix", 4, "--scenario", scenario,
                    "--report-jobs", "--", "sleep", 600,
                    log=tmp_path / "log", env=server.sender_environment()):
        eventually(lambda: states() == {"500": "completed", "501": "running"})

        def bytes_by_pair():
            edges = server.get("/jobs/500/matrix", by="host")["edges"]
            return {(edge["from"], edge["to"]): edge["bytes"] for edge in edges}

        half_a_link = pytest.approx(25e9 * 0.99 * 3 / 2, abs=2)
        eventually(lambda: bytes_by_pair() == {("n002", "n001"): half_a_link,
                                               ("n003", "n001"): half_a_link})
    eventually(lambda: states()["501"] == "cancelled")

    job = server.get("/jobs/500")
    assert (job["cluster"], job["name"], job["user"]) == ("sim", "gather", "physics")
    assert job["simulated"] is True
    assert job["end"] - job["start"] == pytest.approx(3)
    calls = server.get("/jobs/500/mpi")["calls"]
    assert calls["MPI_Isend"]["bytes"] == calls["MPI_Irecv"]["bytes"] > 0
    assert server.get("/jobs/501/matrix", by="host")["edges"] == []


def test_xdr_links_are_told_from_ndr(server, tmp_path):
    """Debian 12's tools cannot print XDR, so here the collector is the judge."""
    topology = tmp_path / "xdr.topo"
    topology.write_text((FIXTURES / "mixed.topo").read_text().replace("2xHDR", "2xXDR"))
    with Background(BIN / "weft-sim", "run", "--topology", topology, "--", BIN / "weft-collector",
                    "--fabric", "lab", "--state-dir", tmp_path / "collector",
                    log=tmp_path / "log", env=server.sender_environment()):
        links = eventually(lambda: server.get("/fabrics/lab/topology"))["links"]
    assert sorted(f"{link['lanes']}x{link['speed']}" for link in links) == [
        "12xDDR", "1xSDR", "2xXDR", "4xEDR", "4xFDR", "4xFDR10", "4xNDR", "4xNDR", "8xQDR"]
