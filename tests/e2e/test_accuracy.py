"""The accuracy benchmark skips the collector and the server. They must come to the same answers."""

import json

import pytest

from harness.paths import BIN, BUILD
from harness.processes import Background, eventually, run
from harness.server import Server

ACCURACY = BUILD / "tests" / "weft-accuracy"


def gist(trees, culprit_id):
    worst = trees[0]
    return worst["kind"], culprit_id(worst["culprits"][0]), {job for tree in trees for job in tree["victim_jobs"]}


@pytest.mark.parametrize("seed, mode", [
    (0, "agents"), (12, "counters"),
    pytest.param(0, "adaptive", marks=pytest.mark.long), pytest.param(8, "counters", marks=pytest.mark.long),
    pytest.param(16, "agents", marks=pytest.mark.long)])
def test_recorded_batches_agree_with_the_collector_and_the_server(tmp_path, seed, mode):
    recorded = json.loads(run(ACCURACY, "--seed", seed, "--mode", mode, "--json").stdout)
    scenario = tmp_path / "scenario.toml"
    scenario.write_text(recorded["scenario"].replace("agent = true", "agent = false") if mode == "counters"
                        else recorded["scenario"])
    settings = ["--adaptive-routing", "all"] if mode == "adaptive" else []
    with Server(tmp_path, *settings) as server, Background(
            BIN / "weft-sim", "run", *recorded["flags"], "--scenario", scenario, "--report-jobs", "--",
            BIN / "weft-collector", "--fabric", "lab", "--state-dir", tmp_path / "collector",
            log=tmp_path / "log", env=server.sender_environment()):
        def trees_agree():
            trees = server.get("/fabrics/lab/congestion")["trees"]
            assert trees and recorded["trees"][0]["root"] in [tree["root"] for tree in trees]
            assert gist(trees, lambda culprit: culprit["id"]) == gist(recorded["trees"], str)
            return True
        eventually(trees_agree, timeout=90)

        def verdicts_agree():
            # A job that ended early may have gone before a busy machine had the collector running.
            running = [job["id"] for job in server.get("/jobs", state="running")["jobs"]]
            verdicts = {job: server.get(f"/jobs/{job}/report")["verdict"] for job in running}
            assert verdicts == {job: recorded["verdicts"][job] for job in running}
            return len(set(verdicts.values())) > 1
        eventually(verdicts_agree, timeout=90)


def test_the_benchmark_is_repeatable_and_scores_every_case():
    def table():
        return run(ACCURACY, "--count", 8, "--mode", "counters").stdout.splitlines()[:-1]
    lines = table()
    assert lines == table()
    assert lines[0].startswith("5 congested and 3 healthy scenarios from the tuning seeds")
    assert any(line.startswith("root found") and "% of 5 " in line for line in lines)
