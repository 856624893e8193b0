"""Clocks that are wrong or are stepped, by libfaketime, and the history that must not show it."""

import glob
import json
import time

import pytest

from harness.ledger import Ledger, problems
from harness.paths import FIXTURES
from harness.processes import eventually
from harness.server import Server
from harness.simulated import SHARED_PORT, simulated_fabric, wait_for_shares

HOUR = 3600


class Clock:
    """The wall clock of the programs that are started with `env`."""

    def __init__(self, directory, offset=0):
        libraries = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        if not libraries:
            pytest.skip("libfaketime is not installed")
        self.file = directory / "faketime"
        # libfaketime and jemalloc deadlock, each starting the other, so the usual allocator goes first.
        self.env = {"LD_PRELOAD": f"{libraries[0]} libstdc++.so.6 libc.so.6", "FAKETIME_TIMESTAMP_FILE": str(self.file),
                    "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
        self.set(offset)

    def set(self, offset):
        draft = self.file.with_suffix(".new")
        draft.write_text(f"{offset:+}\n")
        draft.rename(self.file)

    def start(self, start_program):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.env.items():
                patch.setenv(name, value)
            return start_program()


@pytest.mark.parametrize("skew", [HOUR, -HOUR])
def test_a_skewed_senders_times_are_corrected_even_by_its_next_run(server, tmp_path, skew):
    clock = Clock(tmp_path, skew)
    with Ledger(server, tmp_path, env=clock.env) as ledger:
        eventually(lambda: ledger.status()["skew_seconds"] == pytest.approx(skew, abs=1.5))
        assert ("ahead of" if skew > 0 else "behind") in problems(server)["skew"]
        assert abs(eventually(ledger.live_age)) < 60
        server.stop()
        ledger.wait_for_more(10)
    clock.set(0)
    server.start()
    ledger.finish()

    stored, sent = ledger.stored(), ledger.sent()
    assert set(stored) == set(sent)
    corrections = {stored[number] - sent[number][0] for number in stored}
    assert [correction / 1000 for correction in corrections] == [pytest.approx(-skew, abs=1.5)]


def test_steps_of_a_collectors_clock_leave_no_mark_in_history(server, tmp_path):
    def points():
        return server.get(SHARED_PORT + "/series", metric="utilization", from_=began - 2 * HOUR,
                          to=began + 2 * HOUR, step="2s")["points"]

    def sweeps_go_on():
        stepped = time.time()
        eventually(lambda: stepped + 1 < server.get("/status")["fabrics"][0]["last_sweep"]["at"] < time.time())

    clock, began = Clock(tmp_path), time.time()
    with clock.start(lambda: simulated_fabric(server, tmp_path)):
        wait_for_shares(server)
        for offset in (-2, HOUR, -HOUR):
            clock.set(offset)
            sweeps_go_on()
    known = [(at, value) for at, value in points() if value is not None]
    assert began < known[0][0] and known[-1][0] < time.time() + 2
    assert known[-1][0] - known[0][0] == 2 * (len(known) - 1), "there is a gap"
    assert [value for _, value in known[1:]] == pytest.approx([0.4] * len(known[1:]), abs=0.04)


def test_weftd_keeps_its_time_when_its_clock_is_stepped(tmp_path):
    clock, server = Clock(tmp_path), Server(tmp_path)
    clock.start(server.start)
    try:
        with Ledger(server, tmp_path) as ledger:
            for offset, words in ((-HOUR, "put back 3600"), (400 * 24 * HOUR, "ahead")):
                clock.set(offset)
                eventually(lambda: words in problems(server).get("clock", ""))
                ledger.wait_until_live()
                assert server.get("/status")["at"] == pytest.approx(time.time(), abs=30)
            clock.set(0)
            eventually(lambda: server.get("/self")["ok"])
        ledger.finish()
        ledger.assert_nothing_lost()
    finally:
        server.stop()


@pytest.mark.long
def test_weftd_follows_a_lasting_step_forwards_and_its_senders_follow_it(tmp_path):
    clock, server = Clock(tmp_path), Server(tmp_path)
    clock.start(server.start)
    try:
        with Ledger(server, tmp_path, interval=200) as ledger:
            clock.set(HOUR)
            eventually(lambda: ledger.live_age() < 60 - HOUR, timeout=150)
            assert "clock" not in problems(server)
        ledger.finish()
        stored = ledger.stored()
        assert set(stored) == set(ledger.sent()) and list(stored.values()) == sorted(stored.values())
    finally:
        server.stop()


def test_the_first_form_of_a_senders_status_is_understood(server):
    def post(body):
        return server.request("/api/v1/senders", token="ingest", data=body)[:2]

    golden = (FIXTURES / "golden" / "sender-status-1.json").read_bytes()
    status, clock = post(json.dumps(json.loads(golden) | {"from_a_later_release": 1}).encode())
    assert status == 200 and float(clock) == pytest.approx(time.time(), abs=30)
    assert set(problems(server)) == {"dropped", "damaged", "disk", "backlog", "skew"}
    assert server.get("/self")["senders"][0]["skew_seconds"] == -2.5
    for body in (b"{}", b"[", golden.replace(b'"dropped":', b'"dropped":-')):
        assert post(body)[0] == 400
