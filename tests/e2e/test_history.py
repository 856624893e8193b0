"""Series, rankings, retention and replay, on recorded traffic of which the older part has expired."""

import csv
import io
import time

import pytest

from harness.cli import Weft
from harness.paths import BIN, FIXTURES
from harness.processes import complaint, eventually, run
from harness.server import Server
from harness.simulated import LEAF2, N1, SHARED_PORT

EDR = 12.5e9
DAY = 86400
RECENT = int(time.time() - DAY) // 3600 * 3600
OLD = RECENT - 20 * DAY
# Half a minute at a fifth of the link, three seconds at 90%, and so on.
SCENARIO = """
[[job]]
id = {job}
hosts = "n4,n1"
pattern = "incast"
phases = [{{ duration = "30s", demand = 0.2 }}, {{ duration = "3s", demand = 0.9 }},
          {{ duration = "27s", demand = 0.2 }}]
"""
MEAN = 0.2 + 0.7 * 3 / 60


def record(server, directory, start, job):
    scenario = directory / "scenario.toml"
    scenario.write_text(SCENARIO.format(job=job))
    run(BIN / "weft-sim", "record", "--topology", FIXTURES / "small.topo", "--scenario", scenario, "--fabric", "lab",
        "--start", start, "--duration", "2m", env=server.sender_environment())


@pytest.fixture(scope="module")
def weft(tmp_path_factory):
    directory = tmp_path_factory.mktemp("history")
    with Server(directory, "--keep-raw", "3d", "--budget-hour", "2GB") as server:
        for job, start in enumerate((OLD, RECENT, RECENT + 240), 1):
            record(server, directory, start, job)

        def settled():
            depth = server.get("/fabrics/lab/history")
            tiers = server.get("/storage")["tiers"]
            return (depth["raw_from"], depth["hour_from"]) == (RECENT, OLD) and tiers[3]["oldest"] > OLD + DAY
        eventually(settled, timeout=90, pause=0.5)
        yield server


def values(series):
    return [value for _, value in series["points"]]


def test_a_burst_outlives_its_samples(weft):
    series = weft.get(SHARED_PORT + "/series", from_=OLD, to=OLD + 120, step=1)
    assert (series["resolution"], series["step"]) == ("minute", 60)
    assert values(series) == pytest.approx([MEAN] * 2, rel=0.02)
    assert series["peaks"] == pytest.approx([0.9] * 2, rel=0.02)


def test_an_expired_moment_answers_with_its_jobs(weft):
    port = weft.get(SHARED_PORT, at=OLD + 90)
    assert (port["resolution"], port["counters"]["xmit_bytes"]) == (60, None)
    assert port["utilization"] == pytest.approx(MEAN, rel=0.02)
    assert [(job["id"], job["basis"]) for job in port["jobs"]] == [("1", "estimated")]
    assert max(weft.get("/fabrics/lab/load", at=OLD + 90)["utilization"]) == pytest.approx(MEAN, rel=0.02)
    assert weft.get("/jobs/1")["hosts"] == ["n1", "n4"]


@pytest.mark.parametrize("step", [10, 60])
def test_a_gap_stays_a_gap(weft, step):
    series = weft.get(SHARED_PORT + "/series", from_=RECENT, to=RECENT + 360, step=step)
    assert [at - RECENT for at, value in series["points"] if value is None] == list(range(120 + step, 241, step))


@pytest.mark.parametrize("scope, ports, links_crossed", [
    ({"port": f"{LEAF2}/1"}, 1, 1), ({"host": "N1"}, 1, 1), ({"host": "n[1-2]"}, 2, 1), ({"job": 2}, 2, 1),
    ({"switch": "leaf2"}, None, 1), ({"switch": LEAF2}, None, 1), ({"tier": 1}, None, 2), ({}, 36, 4)])
def test_a_series_adds_up_its_ports(weft, scope, ports, links_crossed):
    series = weft.get("/fabrics/lab/series", metric="xmit_bytes_per_second", from_=RECENT, to=RECENT + 60, step=60,
                      **scope)
    assert values(series) == pytest.approx([links_crossed * MEAN * EDR], rel=0.02)
    assert ports in (None, series["ports"])


def test_the_depth_can_be_asked_as_of_a_past_moment(weft):
    assert weft.get("/fabrics/lab/history")["to"] == pytest.approx(RECENT + 360, abs=2)
    assert weft.get("/fabrics/lab/history", at=RECENT + 60)["to"] == pytest.approx(RECENT + 60, abs=2)


def test_a_month_takes_a_step_that_fits(weft):
    series = weft.get(SHARED_PORT + "/series", from_=0, points=500)
    assert (series["resolution"], series["step"]) == ("hour", 3600)
    assert [value for value in values(series) if value is not None] == pytest.approx([MEAN] * 2, rel=0.02)
    assert series["coverage"][0] == pytest.approx(120 / 3600, rel=0.02)


def test_top_and_percentiles_span_the_tiers(weft):
    top = weft.get("/fabrics/lab/top", metric="xmit_bytes_per_second", group="host", from_=0, limit=2)["top"]
    assert [row["host"] for row in top][0] == "n1" and top[1]["total"] == 0
    assert top[0]["total"] == pytest.approx(360 * MEAN * EDR, rel=0.02)
    spread = weft.get("/fabrics/lab/percentiles", port=f"{N1}/1", from_=RECENT, p="50,97")
    assert [row["value"] for row in spread["percentiles"]] == pytest.approx([0.2, 0.9], rel=0.02)


def test_csv_has_what_json_has(weft):
    status, body, headers = weft.request(
        f"/api/v1{SHARED_PORT}/series?from={RECENT}&to={RECENT + 360}&step=60&format=csv")
    assert status == 200 and headers["Content-Type"].startswith("text/csv")
    rows = list(csv.DictReader(io.StringIO(body.decode())))
    assert [float(row["value"]) if row["value"] else None for row in rows] == pytest.approx(
        values(weft.get(SHARED_PORT + "/series", from_=RECENT, to=RECENT + 360, step=60)))


@pytest.mark.parametrize("route, query, status, cause", [
    ("series", {"from_": RECENT, "step": "1ms"}, 400, "the limit is 100000"),
    ("series", {"host": "n1", "tier": 1}, 400, "only one of"),
    ("series", {"host": "n["}, 400, "hostlist"),
    ("series", {"host": "nobody"}, 404, "no host 'nobody'"),
    ("series", {"port": "7"}, 400, "a slash"),
    ("series", {"port": f"{LEAF2}/99"}, 404, "never had a link"),
    ("series", {"tier": 9}, 404, "no tier 9"),
    ("series", {"job": 99}, 404, "no job"),
    ("top", {"format": "xml"}, 400, "json or csv"),
    ("percentiles", {"p": "50,nan"}, 400, "0 to 100"),
])
def test_a_bad_query_is_told_why(weft, route, query, status, cause):
    assert cause in weft.get(f"/fabrics/lab/{route}", status=status, **query)["error"]


def test_the_commands_show_the_same(weft):
    cli, since = Weft(weft, "viewer"), ("--since", RECENT, "--until", RECENT + 120)
    assert cli.json("series", "leaf2/1", *since, "--step", "1m") == weft.get(
        SHARED_PORT + "/series", from_=RECENT, to=RECENT + 120, step=60)
    assert "90.0%" in cli.text("series", "--job", 1, "--attempt", 0)
    for elsewhere in ("--attempt", 1), ("--cluster", "other"):
        assert "no job" in cli.run("series", "--job", 1, *elsewhere, status=1).stderr
    assert "go with --job" in cli.run("series", "--attempt", 0, status=2).stderr
    assert cli.text("busiest", "--group", "host", *since).splitlines()[2].startswith("n1 ")
    assert cli.text("percentiles", "n1", *since, "--csv").splitlines()[0] == "percent,value"
    assert "no readings" in cli.text("series", "n1")


def test_storage_shows_the_limits_and_scales_its_forecast(weft):
    cli = Weft(weft, "viewer")
    raw, minute, hour, _ = cli.json("storage")["tiers"]
    assert (raw["keep_seconds"], hour["budget_bytes"]) == (3 * DAY, 2e9)
    assert raw["forecast"]["measured"] and raw["bytes"] > 0
    larger = cli.json("storage", "--ports", 36_000, "--interval", "10s")["tiers"]
    assert larger[0]["forecast"]["bytes"] == pytest.approx(100 * raw["forecast"]["bytes"], rel=1e-3)
    assert larger[1]["forecast"]["bytes"] == pytest.approx(1000 * minute["forecast"]["bytes"], rel=1e-3)
    assert larger[2]["forecast"]["bytes"] == 2e9 and larger[2]["forecast"]["seconds"] < hour["keep_seconds"]
    assert "Forecast for 600 ports" in cli.text("storage", "--hosts", 100)


@pytest.mark.parametrize("flag, value", [("--keep-raw", "30"), ("--keep-hour", "soon"), ("--budget-minute", "5")])
def test_a_bad_limit_stops_weftd(tmp_path, flag, value):
    assert flag[2:].replace("-", "_") in complaint(BIN / "weftd", "--state-dir", tmp_path, flag, value)
