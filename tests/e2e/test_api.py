"""weftd's routes, on a simulated fabric whose traffic is known."""

import asyncio
import datetime
import json
import socket

import jsonschema
import pytest
import websockets

from harness.paths import ROOT
from harness.processes import eventually
from harness.server import Server
from harness.simulated import LEAF2, N1, N4, ODD_NAME, SHARED_PORT, simulated_fabric, wait_for_shares

API = json.loads((ROOT / "web" / "openapi.json").read_text())
EDR = 12.5e9


@pytest.fixture(scope="module")
def weft(tmp_path_factory):
    directory = tmp_path_factory.mktemp("api")
    with Server(directory) as server, simulated_fabric(server, directory):
        wait_for_shares(server)
        yield server


def conforms(reply, schema):
    jsonschema.Draft202012Validator(schema | {"components": API["components"]}).validate(reply)
    return True


def live_url(weft):
    return f"ws://{weft.address}/api/v1/live?fabric=lab"


def sign_in(weft):
    status, _, headers = weft.request("/api/v1/session", method="POST")
    assert status == 204
    assert "HttpOnly" in headers["Set-Cookie"] and weft.token("admin") not in headers["Set-Cookie"]
    return {"Cookie": headers["Set-Cookie"].split(";")[0]}


def example_path(path):
    return path.format(fabric="lab", guid=LEAF2, port=1, id=1)


QUERIES = [path for path, methods in API["paths"].items() if "200" in methods.get("get", {}).get("responses", {})]


@pytest.mark.parametrize("path", QUERIES)
def test_a_reply_is_as_described_and_needs_the_admin_token(weft, path):
    query = {"route": {"from_": N1, "to": N4}, "impact": {"guid": LEAF2},
             "compare": {"with": 1}}.get(path.split("/")[-1], {})
    schema = API["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
    assert conforms(weft.get(example_path(path), **query), schema)
    assert weft.request("/api/v1" + example_path(path), token=None)[0] == 401
    assert weft.request("/api/v1" + example_path(path), token="ingest")[0] == 403


def test_only_the_health_check_and_the_dashboard_are_open(weft):
    status, page, headers = weft.request("/", token=None)
    assert status == 200 and b"<script" in page
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert weft.request("/metrics", token=None)[0] == 401
    assert weft.request("/api/v1/ingest", token=None, data=b"x" * 100_000)[0] == 401
    assert weft.request("/metrics", token=None, headers={"Authorization": "Bearer guess"})[0] == 401
    assert weft.request("/../admin.token", token=None)[0] == 404
    for role in ("admin", "viewer", "ingest"):
        assert (weft.state_dir / f"{role}.token").stat().st_mode & 0o077 == 0
        assert weft.token(role) not in weft.background.output()


def test_the_viewer_token_reads_and_changes_nothing(weft):
    assert weft.request("/metrics", token="viewer")[0] == 200
    assert weft.request("/api/v1/session", token="viewer", method="POST")[0] == 204
    assert weft.request("/api/v1/ingest", token="viewer", data=b"x")[0] == 403
    assert weft.request(f"/api/v1/labels/{N1}", token="viewer", method="DELETE")[0] == 403


def test_a_session_reads_but_only_from_the_servers_own_pages(weft):
    cookie = sign_in(weft)

    def status(path="/api/v1/status", headers=cookie, **options):
        return weft.request(path, token=None, headers=headers, **options)[0]
    assert status() == 200
    assert status(headers=cookie | {"Origin": weft.url}) == 200
    assert status(headers=cookie | {"Origin": "http://127.0.0.1:1"}) == 403
    assert status("/api/v1/ingest", data=b"x") == 403
    assert status(headers={"Cookie": cookie["Cookie"].replace("=", "=9")}) == 401


def test_a_port_shows_its_load_and_each_jobs_share(weft):
    def as_in_the_scenario():
        port = weft.get(SHARED_PORT)
        assert port["utilization"] == pytest.approx(0.4, abs=0.02)
        assert port["stall"] == 0
        assert [(job["id"], job["basis"]) for job in port["jobs"]] == [("1", "measured"), ("2", "measured")]
        assert [job["share"] for job in port["jobs"]] == pytest.approx([0.75, 0.25], abs=0.03)
        return True
    eventually(as_in_the_scenario)
    assert weft.get(f"/fabrics/lab/ports/{N4}/1")["jobs"] == [], "nothing is sent the other way"


def test_a_jobs_footprint_is_its_route(weft):
    route = weft.get("/fabrics/lab/route", from_=N1, to=N4)["hops"]
    footprint = weft.get("/fabrics/lab/jobs/1")["ports"]
    assert len(route) == 4
    assert {(p["guid"], p["port"]) for p in footprint} == {(p["guid"], p["port"]) for p in route}


def test_a_series_gives_the_rate_over_time(weft):
    def series(**query):
        return weft.get(SHARED_PORT + "/series", metric="xmit_bytes_per_second", **query)["points"]
    eventually(lambda: len(series(step=2)) >= 3)
    assert series(step=2)[1][1] == pytest.approx(0.4 * EDR, rel=0.1)
    points = series(from_=0)
    start = datetime.datetime.fromtimestamp(points[3][0] - 0.05, datetime.timezone.utc).isoformat()
    assert series(from_=start, to=points[5][0]) == points[3:6]
    assert series(from_=1, to=2) == []


def test_a_past_moment_answers_like_the_present(weft):
    present = wait_for_shares(weft)
    eventually(lambda: weft.get(SHARED_PORT)["at"] > present["at"] + 1)
    past = weft.get(SHARED_PORT, at=present["at"])
    assert past["counters"] == present["counters"]
    assert [job["id"] for job in past["jobs"]] == ["1", "2"]
    assert "had not been discovered" in weft.get("/fabrics/lab/topology", status=404, at=5)["error"]


def test_jobs_are_searched_and_paged(weft):
    def ids(**query):
        return sorted(job["id"] for job in weft.get("/jobs", **query)["jobs"])
    assert ids(host="N4.lab", state="running") == ["1", "2"]
    assert ids(host="n7") == ids(user="second") == ["2"]
    assert ids(user="' OR 1=1 --") == ids(to=5) == []
    first = weft.get("/jobs", limit=1)
    second = weft.get("/jobs", limit=1, cursor=first["next"])
    assert {first["jobs"][0]["id"], second["jobs"][0]["id"]} == {"1", "2"} and second["next"] is None
    assert weft.get("/jobs/1")["name"] == ODD_NAME


@pytest.mark.parametrize("path, query, status, cause", [
    ("/fabrics/other/topology", {}, 404, "only: lab"),
    ("/fabrics/lab/ports/leaf2/1", {}, 400, "'guid' must be a GUID"),
    ("/fabrics/lab/ports/0x1/1", {}, 404, "no node"),
    (f"/fabrics/lab/ports/{LEAF2}/6", {}, 404, "no link"),
    (f"/fabrics/lab/ports/{LEAF2}/600", {}, 400, "0 to 255"),
    ("/fabrics/lab/route", {"from_": N1}, 400, "'to' is missing"),
    (SHARED_PORT + "/series", {"metric": "speed"}, 400, "'metric' must be"),
    (SHARED_PORT + "/series", {"step": "0"}, 400, "'step' must be"),
    (SHARED_PORT + "/series", {"from_": "9", "to": "8"}, 400, "no later than"),
    (SHARED_PORT, {"at": "yesterday"}, 400, "RFC 3339"),
    ("/jobs", {"cursor": "x"}, 400, "earlier reply"),
    ("/jobs/%ff%00", {}, 404, "no job"),
    ("/jobs/1/mpi", {"rank": 9}, 404, "no report from rank"),
    ("/jobs/1/matrix", {"by": "rack"}, 400, "rank or host"),
    ("/live", {}, 426, "WebSocket"),
    ("/ingest", {}, 405, "POST"),
    ("/nothing", {}, 404, "openapi.json"),
])
def test_a_bad_request_is_told_why(weft, path, query, status, cause):
    assert cause in weft.get(path, status=status, **query)["error"]


def test_a_bad_upload_is_refused_and_the_server_goes_on(weft):
    assert weft.request("/api/v1/ingest", token="ingest", data=b"not a batch")[0] == 422
    for request, status in [(b"\x16\x03\x01 hello\r\n\r\n", b"400"),
                            (b"POST /api/v1/ingest HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", b"413")]:
        with socket.create_connection(weft.address.split(":")) as connection:
            connection.sendall(request)
            assert status in connection.recv(100)
    assert weft.get("/status")["database"]["ok"]


def test_the_websocket_sends_a_snapshot_and_then_changes(weft):
    async def watch(headers):
        async with websockets.connect(live_url(weft), extra_headers=headers) as live:
            messages = [json.loads(await live.recv())]
            while messages[-1]["type"] != "changes":
                messages.append(json.loads(await asyncio.wait_for(live.recv(), 30)))
            return messages
    messages = asyncio.run(watch(sign_in(weft)))
    assert all(conforms(message, {"$ref": "#/components/schemas/LiveMessage"}) for message in messages)
    assert messages[-1]["at"] > messages[0]["at"]

    topology = weft.get("/fabrics/lab/topology")
    ends = [link[end] for link in topology["links"] for end in "ab"]
    assert messages[0]["topology_version"] == topology["version"]
    utilization = dict(zip(((end["guid"], end["port"]) for end in ends), messages[0]["utilization"]))
    assert utilization[LEAF2, 1] > 0 and utilization[N4, 1] == 0
    with pytest.raises(websockets.InvalidStatusCode, match="401"):
        asyncio.run(watch({}))


def test_the_websocket_waits_for_the_first_fabric(server, tmp_path):
    async def watch():
        async with websockets.connect(f"ws://{server.address}/api/v1/live", extra_headers=sign_in(server)) as live:
            with simulated_fabric(server, tmp_path):
                return json.loads(await asyncio.wait_for(live.recv(), 30))
    assert len(asyncio.run(watch())["utilization"]) == 36
