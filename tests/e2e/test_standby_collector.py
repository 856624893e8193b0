"""Two collectors on one simulated fabric, of which the second stands by."""

import contextlib
import json
import signal
import time

import pytest

from harness.faults import FaultyFabric
from harness.paths import BIN
from harness.postgres import select
from harness.processes import Background, eventually
from harness.simulated import SCENARIO, SHARED_PORT

RATE = 0.4 * 12.5e9  # Of the shared port, in bytes a second.


def test_a_standby_covers_for_a_collector_whose_spool_arrives_later(server, tmp_path):
    """The collector loses the server but goes on sweeping, so both have the same seconds to tell."""
    token = tmp_path / "token"
    token.write_text(server.token("ingest"))

    def swept_after(moment):
        fabrics = server.get("/status")["fabrics"]
        return fabrics and fabrics[0]["last_sweep"] and fabrics[0]["last_sweep"]["at"] > moment

    def sweep_for(seconds):
        end = time.time() + seconds
        eventually(lambda: swept_after(end), timeout=60)

    with FaultyFabric(None, tmp_path, scenario=SCENARIO) as fabric, contextlib.ExitStack() as stack:
        def collector(name, interval, *flags):
            return stack.enter_context(Background(
                BIN / "weft-collector", "--fabric", "lab", "--interval", interval, "--state-dir", tmp_path / name,
                *flags, log=tmp_path / f"{name}.log", env=server.sender_environment() | fabric.on_fabric))

        usual = collector("usual", "200ms", "--token-file", token)
        sweep_for(0.5)
        began = time.time()
        standby = collector("standby", "300ms", "--standby", "--take-over-after", "3s")
        sweep_for(3.5)
        assert "standing by" in standby.output() and "watching" not in standby.output()

        token.write_text("revoked")
        eventually(lambda: "watching fabric lab" in standby.output())
        sweep_for(1)
        token.write_text(server.token("ingest"))
        eventually(lambda: standby.output().count("standing by") == 2, timeout=60)
        sweep_for(0.5)
        eventually(lambda: len(list((tmp_path / "usual").glob("*/*.batch"))) < 2, timeout=60)

        usual.stop(signal.SIGKILL)
        eventually(lambda: standby.output().count("watching fabric lab") == 2)
        sweep_for(1)
        ended = time.time() - 0.5

    # The interval tells whose a sweep is.
    sweeps = select(server, "SELECT interval_ms FROM sweeps ORDER BY started")
    turns = [one["interval_ms"] for one, before in zip(sweeps, [None, *sweeps]) if one != before]
    assert turns == [200, 300, 200, 300]
    series = server.get(SHARED_PORT + "/series", metric="xmit_bytes_per_second", from_=began, to=ended, step="1s")
    rates = [value for _, value in series["points"] if value is not None]
    assert len(rates) > 5 and rates == [pytest.approx(RATE, rel=0.25)] * len(rates)
    busiest = server.get("/fabrics/lab/top", metric="xmit_bytes_per_second", from_=began, to=ended)["top"][0]
    assert busiest["mean"] == pytest.approx(RATE, rel=0.03) and busiest["total"] < RATE * (ended - began)
    assert server.get("/events", kind="counter_reset")["events"] == []


def test_a_lease_takes_the_ingest_token_and_a_sound_request(server):
    def ask(role, **body):
        return server.request("/api/v1/fabrics/lab/lease", token=role, data=json.dumps(body).encode())[:2]

    assert ask("ingest", sender="a", patience="1h") == (200, b'{"active":false}')
    assert ask("viewer", sender="a", patience="1h")[0] == 403
    for body in {"sender": "a"}, {"patience": "1h"}, {"sender": "a", "patience": "1s"}:
        assert ask("ingest", **body)[0] == 400
