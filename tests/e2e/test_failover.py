"""An external PostgreSQL with a streaming standby, which is read from and then promoted."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.access import ask
from harness.ledger import Ledger, problems
from harness.processes import eventually
from harness.replication import host_list, make_synchronous, replicated_database
from harness.server import Server


@pytest.fixture
def site(tmp_path):
    with replicated_database() as (primary, standby):
        # The standby is first, so a client that took the first to answer would get nowhere.
        both = host_list(standby, primary)
        with Server(tmp_path, "--database", both, "--history-database", both) as weftd:
            yield weftd, primary, standby


def committed(weftd):
    return weftd.get("/self")["ingest"]["committed"]


def wait_for_commits(weftd, count):
    goal = committed(weftd) + count
    eventually(lambda: committed(weftd) >= goal, timeout=90)


@pytest.mark.parametrize("batches", [20, pytest.param(2000, marks=pytest.mark.long)])
def test_promoting_a_synchronous_standby_under_load_loses_nothing(site, tmp_path, batches):
    weftd, primary, standby = site
    make_synchronous(primary)
    with Ledger(weftd, tmp_path, "one") as one, Ledger(weftd, tmp_path, "two") as two:
        wait_for_commits(weftd, batches)

        # Cut the standby off, so that the primary dies holding commits that the standby never got.
        standby.set("primary_conninfo", "")
        waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        eventually(lambda: primary.ask(f"SELECT count(*) > 1 {waiting}") == "t")
        # They become visible, and a sender that tries again must still not be told that they are safe.
        primary.ask(f"SELECT pg_terminate_backend(pid) {waiting}")
        eventually(lambda: "database" in problems(weftd), timeout=60)
        primary.kill()

        one.wait_until_live()
        assert standby.ask("SELECT pg_promote()") == "t"
        wait_for_commits(weftd, batches)
        for ledger in one, two:
            ledger.finish()
            ledger.assert_nothing_lost(database=standby.url)
            assert len(ledger.kept()) > batches / 2
    assert "database" not in problems(weftd)


def test_weftd_can_be_watched_and_reloaded_while_commits_hang(site, tmp_path):
    weftd, primary, standby = site
    make_synchronous(primary)

    def change(*request):
        return pool.submit(ask, weftd, *request, token="admin")

    with Ledger(weftd, tmp_path, interval=100) as ledger, ThreadPoolExecutor(16) as pool:
        wait_for_commits(weftd, 20)
        standby.background.stop(signal.SIGINT)
        try:
            changes = [change("PUT", "/labels/0x1", {"name": "late"}),
                       change("POST", "/silences", {"host": "n1", "until": 4e9})]
            waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            eventually(lambda: primary.ask(f"SELECT count(*) > 2 {waiting}") == "t")
            assert weftd.get("/jobs/lab/report")["verdict"] and weftd.get("/events")

            # More than there are threads for queries.
            changes += [change("POST", "/silences", {"host": "n1", "until": 4e9}) for _ in range(12)]
            weftd.background.process.send_signal(signal.SIGHUP)
            eventually(lambda: "reloaded the settings" in weftd.background.output())
            ledger.wait_until_live()
            assert [weftd.request(path)[0] for path in ("/metrics", "/healthz", "/api/v1/self")] == [200] * 3
            assert not any(change.done() for change in changes)
        finally:
            standby.start()
        assert [change.result()[0] // 100 for change in changes] == [2] * 14
        ledger.finish()
        ledger.assert_nothing_lost(database=primary.url)


def test_history_comes_from_the_standby_while_it_keeps_up(site, tmp_path):
    weftd, primary, standby = site

    def latest():
        depth = weftd.get("/fabrics/lab/history")
        assert weftd.get("/fabrics/lab/top", metric="xmit_bytes_per_second")["top"]
        return depth["to"]

    def wait_for_log(words):
        eventually(lambda: words in weftd.background.output().rpartition("reading history")[2])

    with Ledger(weftd, tmp_path, interval=100) as ledger:
        wait_for_commits(weftd, 5)
        wait_for_log("from the standby")
        standby.set("log_statement", "all")
        eventually(lambda: latest() and "FETCH" in standby.background.output())

        standby.ask("SELECT pg_wal_replay_pause()")
        wait_for_log("it is behind")
        behind = latest()
        eventually(lambda: latest() > behind)
        standby.ask("SELECT pg_wal_replay_resume()")
        wait_for_log("from the standby")

        standby.background.stop(signal.SIGINT)
        assert latest() > behind
        wait_for_log("is unavailable")
        standby.start()
        wait_for_log("from the standby")

        primary.kill()
        eventually(lambda: "database" in problems(weftd))
        assert latest() > behind
        ledger.stop(signal.SIGKILL)  # It would try for a while to deliver.
