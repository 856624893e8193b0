"""Training jobs without MPI on weft-sim, through the real collector and weftd."""

from harness.faults import FaultyFabric
from harness.processes import eventually

# Four hosts to a leaf. Job 2 shares an uplink with the incast, and none of its hosts.
SCENARIO = """
job = [
  {id=1, hosts="n001,n005,n006,n009,n010", pattern="incast", demand=0.8, gpus=2},
  {id=2, hosts="n007,n013", pattern="ring", demand=0.6, gpus=2},
]
"""


def test_training_jobs_are_named_as_culprit_and_victim(server, tmp_path):
    with FaultyFabric(server, tmp_path, ("--fat-tree", 16, "--radix", 8), scenario=SCENARIO, interval="500ms",
                      options=["--report-jobs"]):
        def both_are_named():
            [tree, *_] = server.get("/fabrics/lab/congestion")["trees"] or [None]
            assert tree and [(job["id"], job["basis"]) for job in tree["culprits"]] == [("1", "measured")]
            assert tree["victim_jobs"] == ["2"]
            report = server.get("/jobs/2/report")
            assert (report["verdict"], [job["id"] for job in report["culprits"]]) == ("other_job", ["1"])
            return True
        eventually(both_are_named, timeout=90)
    assert server.get("/jobs/1/mpi")["ranks"] == server.get("/jobs/2/mpi")["ranks"] == 0
