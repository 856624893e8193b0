"""weft job, weft compare and weft top, through the simulator, the collector and weftd."""

import os
import pty
import select
import subprocess
import termios
import time

import pytest

from harness.cli import WEFT, Weft
from harness.paths import BIN, FIXTURES
from harness.processes import Background, eventually, run
from harness.server import Server

# Four hosts to a leaf. Traffic for the Kth host of any leaf takes the Kth uplink.
SCENARIO = """
job = [
  {id=1, name="flush\\u001b[2J", user="astro", hosts="n001,n005,n006,n009,n010", pattern="incast", demand=0.8},
  {id=2, name="bystander", user="chem", hosts="n007,n013", pattern="ring", demand=0.6},
  {id=3, name="quiet", hosts="n[017-020]", pattern="halo", demand=0.3, agent=false},
  {id=4, name="zigzag", hosts="n021,n025,n022,n026,n023,n027", pattern="ring", demand=0.2},
  {id=5, name="ethernet", hosts="n[029-030]", pattern="ring", demand=0.01, transport="tcp"},
  {id=6, name="narrow", hosts="n[031-032]", pattern="ring", demand=0.6},
]
fault = [{kind="link-degrade", node="n032", width=1}]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    (directory / "scenario.toml").write_text(SCENARIO)
    with Server(directory) as server, Background(
            BIN / "weft-sim", "run", "--fat-tree", 32, "--radix", 8, "--scenario", directory / "scenario.toml",
            "--report-jobs", "--control", directory / "control", "--", BIN / "weft-collector", "--fabric", "lab",
            "--interval", "500ms", "--state-dir", directory / "collector",
            log=directory / "log", env=server.sender_environment()):
        eventually(lambda: server.get("/jobs/2/report")["verdict"] == "other_job", timeout=90)
        yield server, Weft(server), directory / "control"


def test_one_site_from_its_reports_to_top(site):
    """One test, so that parallel workers do not each start a site."""
    server, weft, control = site
    check_verdicts(server)
    check_text(weft)
    check_top(weft)
    check_advice(server, weft)
    check_mistakes(server, weft)

    run(BIN / "weft-sim", "inject", "--control", control, "link-down", "node=leaf06", "port=5")
    eventually(lambda: {"fault", "reroute"} <= {item["kind"] for item in server.get("/jobs/4/report")["evidence"]},
               timeout=60)
    assert server.get("/jobs/3/report")["evidence"] == []


def check_verdicts(server):
    expected = {"1": "own_pattern", "2": "other_job", "3": "not_network", "6": "faulty_link"}
    eventually(lambda: {job: server.get(f"/jobs/{job}/report")["verdict"] for job in expected} == expected, timeout=60)
    victim = server.get("/jobs/2/report")
    assert [(culprit["id"], culprit["user"]) for culprit in victim["culprits"]] == [("1", "astro")]
    suffered = eventually(lambda: server.get("/jobs/2/report")["evidence"])[0]
    assert (suffered["kind"], suffered["to"], suffered["jobs"][0]["id"]) == ("suffered", None, "1")
    assert "does not cross it" in suffered["message"]
    assert server.get("/jobs/3/report")["mpi_fraction"] is None
    eventually(lambda: "fault" in [item["kind"] for item in server.get("/jobs/6/report")["evidence"]])


def check_text(weft):
    text = weft.text("job", 2)
    assert "other_job" in text and "flush\\u001b[2J" in text and "\x1b" not in text
    assert len(text.splitlines()) <= 24 and max(map(len, text.splitlines())) <= 100
    assert "which slowed job 2" in " ".join(weft.text("job", 1).split())
    assert "2 lost" in weft.text("compare", 3, 2)
    assert weft.json("compare", 3, 2)["reasons"][0]["kind"] == "other_job"
    assert [line.split(",")[0] for line in weft.text("compare", 3, 2, "--csv").splitlines()] == ["id", "3", "2"]
    assert "root.guid" in weft.text("top", "--csv").splitlines()[0]


def check_top(weft):
    roots, culprits, victims = weft.text("top").split("\n\n")[1:]
    assert "incast" in roots.splitlines()[1] and "degraded_link" in roots
    assert culprits.splitlines()[1].split()[:2] == ["1", "astro"]
    assert "bystander" in victims

    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    with subprocess.Popen([WEFT, "top"], stdin=theirs, stdout=theirs, env={**os.environ, **weft.env}) as top:
        try:
            shown = bytearray()

            def has_shown(text, times=1):
                while select.select([ours], [], [], 0)[0]:
                    shown.extend(os.read(ours, 65536))
                return shown.count(text) >= times
            eventually(lambda: has_shown(b"bystander", 2))
            os.write(ours, b"q")
            eventually(lambda: has_shown(b"\x1b[?1049l"))
            assert top.wait(timeout=30) == 0
            assert termios.tcgetattr(theirs) == before
        finally:
            top.kill()
            os.close(ours)
            os.close(theirs)


def check_advice(server, weft):
    def kinds(job):
        return [advice["kind"] for advice in server.get(f"/jobs/{job}/report")["advice"]]
    eventually(lambda: (kinds(3), kinds(4), kinds(5)) == ([], ["rank_order"], ["off_fabric"]), timeout=120)
    order = weft.text("job", 4, "--hostfile").split()
    assert sorted(order) == ["n021", "n022", "n023", "n025", "n026", "n027"]
    assert sum((a < "n025") != (b < "n025") for a, b in zip(order, order[1:] + order[:1])) == 2


def check_mistakes(server, weft):
    assert "no job 'a/b?c'" in weft.complaint("job", "a/b?c")
    assert "no job '9'" in weft.complaint("compare", 1, 9)
    assert "no better order" in weft.complaint("job", 3, "--hostfile")
    assert "with" in server.get("/jobs/1/compare", status=400)["error"]


def test_a_recording_fills_the_past_in_virtual_time(server, tmp_path):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text('job = [{id=1, hosts="n001,n040", pattern="ring", demand=0.5, duration="20s"}]')
    start = int(time.time()) - 600
    run(BIN / "weft-sim", "record", "--dragonfly", 40, "--radix", 8, "--scenario", scenario, "--duration", "30s",
        "--start", start, env=server.sender_environment())
    report = server.get("/jobs/1/report")
    assert (report["start"], report["end"], report["state"]) == (start, start + 20, "completed")
    assert report["measures"]["fabric_bytes"] == pytest.approx(2 * 12.5e9 * 20, rel=0.01)
    assert report["measures"]["mpi_bytes"] == pytest.approx(2 * 12.5e9 * 20, rel=0.01)


def test_a_report_outlives_the_samples_that_it_came_from(tmp_path):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text("""job = [{id=1, hosts="n[1-3],n[5-6]", pattern="incast", duration="2m"},
                                  {id=2, hosts="n7,n1", pattern="ring", demand=0.6, duration="2m"},
                                  {id=3, hosts="n9,n8", pattern="ring", demand=0.5, rails=1, agent=false}]""")
    start = int(time.time()) // 3600 * 3600 - 90 * 86400

    def reports(server):
        return [server.get(f"/jobs/{job}/report") for job in (1, 2, 3)]

    def shares(server):
        root = server.get("/episodes", order="worst")["episodes"][0]["peak"]["root"]
        return server.get(f"/fabrics/sim/ports/{root['guid']}/{root['port']}/jobs", from_=start, to=start + 120)["jobs"]

    with Server(tmp_path, *(f"--keep-{tier}=100d" for tier in ("raw", "minute", "reports"))) as server:
        run(BIN / "weft-sim", "record", "--topology", FIXTURES / "small.topo", "--scenario", scenario,
            "--duration", "1h", "--interval", "1m", "--start", start, env=server.sender_environment())
        eventually(lambda: server.get("/jobs/3/report")["coverage"] > 0.999, timeout=60)
        fresh = reports(server)
        assert [report["verdict"] for report in fresh[:2]] == ["own_pattern", "other_job"]
        assert ("idle_rails", ["n9"]) in [(advice["kind"], advice["hosts"]) for advice in fresh[2]["advice"]]
        assert {job["id"] for job in shares(server)} == {"1", "2"}
    with Server(tmp_path) as server:
        def expired():
            tiers = {tier["name"]: tier["oldest"] for tier in server.get("/storage")["tiers"]}
            return all((tiers[name] or time.time()) > start + 86400 for name in ("raw", "minute", "reports"))
        eventually(expired, timeout=90)
        assert shares(server) == []
        assert server.get("/fabrics/sim/congestion", at=start + 30)["trees"]
        for then, later in zip(fresh, reports(server)):
            for part in "verdict", "summary", "culprits", "evidence", "coverage", "advice":
                assert later[part] == then[part], part
        # An hour's mean would make a short job seem to have sent next to nothing, and so to have used TCP.
        assert fresh[1]["measures"]["fabric_bytes"] > 0 and reports(server)[1]["measures"]["fabric_bytes"] is None


def test_a_job_on_no_known_fabric_is_not_cleared(server, tmp_path):
    scenario = tmp_path / "scenario.toml"
    scenario.write_text('job = [{id=1, hosts="n001,n002", pattern="ring", duration="1s"}]')
    with Background(BIN / "weft-sim", "run", "--fat-tree", 8, "--radix", 4, "--scenario", scenario, "--report-jobs",
                    "--", "sleep", 600, log=tmp_path / "log", env=server.sender_environment()):
        report = eventually(lambda: server.get("/jobs/1/report"))
    assert (report["verdict"], report["slowdown"]) == ("cannot_tell", None)
    assert "none of its hosts was on a fabric" in report["missing"]
