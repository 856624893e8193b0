"""Crashes, outages and full disks, with what was sent compared to what can be read back."""

import contextlib
import os
import random
import signal
import time

import pytest

from harness.ledger import Ledger, problems
from harness.postgres import postgres_processes, private_url, psql, server_on, signal_all
from harness.processes import eventually, run
from harness.server import Server


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@contextlib.contextmanager
def small_disk(directory, size):
    directory.mkdir(exist_ok=True)
    mounted = run("mount", "-t", "tmpfs", "-o", f"size={size}", "weft-test", directory, status=None)
    if mounted.returncode != 0:
        pytest.skip(f"a full disk needs the right to mount a tmpfs: {mounted.stderr.strip()}")
    try:
        yield
    finally:
        run("umount", "--lazy", directory)


def fill(directory):
    """Returns the file that takes up the rest of the disk."""
    with open(directory / "ballast", "ab", buffering=0) as ballast, pytest.raises(OSError, match="No space"):
        while True:
            ballast.write(bytes(1 << 20))
    return directory / "ballast"


@pytest.mark.parametrize("rounds", [1, long(12)])
def test_kills_at_random_moments_leave_no_gap_and_no_duplicate(server, tmp_path, rounds):
    seed = int(os.environ.get("KILL_SEED", time.time()))
    print(f"KILL_SEED={seed}")
    dice = random.Random(seed)

    def restart(program):
        program.stop(signal.SIGKILL)
        program.start()

    def database():
        return eventually(lambda: postgres_processes(server))

    def everything():
        signal_all([*database(), server.background.process.pid], signal.SIGKILL)
        restart(server)

    def wait_until_storing():
        committed = server.get("/self")["ingest"]["committed"]
        eventually(lambda: server.get("/self")["ingest"]["committed"] > committed + 5, timeout=90)

    with Ledger(server, tmp_path, "one") as one, Ledger(server, tmp_path, "two") as two:
        blows = [lambda: restart(server), lambda: restart(one), lambda: restart(one), lambda: restart(two),
                 lambda: signal_all(database()[:1], signal.SIGKILL),
                 lambda: signal_all(database()[-1:], signal.SIGKILL),
                 lambda: signal_all(database(), signal.SIGKILL), everything] * rounds
        dice.shuffle(blows)
        for blow in blows:
            wait_until_storing()
            time.sleep(dice.uniform(0, 0.3))
            blow()
        # A killed postmaster's children go on storing for a while, but it takes no new connection.
        eventually(lambda: psql(server, "SELECT 1"), timeout=90)
        wait_until_storing()
        for ledger in one, two:
            ledger.finish()
            ledger.assert_nothing_lost()
            assert len(ledger.kept()) > 20


@pytest.mark.parametrize("seconds, interval", [(3, 25), long(180, 100)])
def test_while_the_database_is_down_the_view_stays_live_and_senders_spool(server, tmp_path, seconds, interval):
    with server_on(private_url(server), tmp_path / "other") as weftd, \
            Ledger(weftd, tmp_path, interval=interval) as ledger:
        ledger.wait_until_live()
        server.stop()
        eventually(lambda: "database" in problems(weftd))
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            ledger.wait_until_live()
        eventually(lambda: ledger.status()["waiting_batches"] > 20)
        assert seconds < 60 or "behind" in problems(weftd)["backlog"]

        server.start()
        eventually(lambda: weftd.get("/self")["ok"] and len(ledger.waiting()) < 5, timeout=120)
        ledger.finish()
        ledger.assert_nothing_lost(database=private_url(server))


def test_backlogs_wait_for_live_batches(server, tmp_path):
    """A trigger slows the commits of six backlogs, which would fill the threads that take batches."""
    server.stop()
    with contextlib.ExitStack() as stack:
        late = [stack.enter_context(Ledger(server, tmp_path, f"late{i}", count=40, interval=5, switches=1))
                for i in range(6)]
        for ledger in late:
            eventually(lambda: "done" in ledger.output())
            ledger.stop()
            ledger.settings = [0, 10**9, 1]
        server.start()
        psql(server, """
            CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.4); RETURN NULL; END';
            CREATE TRIGGER crawl AFTER INSERT ON sweeps FOR EACH ROW WHEN (NEW.fabric LIKE 'late%')
              EXECUTE FUNCTION crawl()""")
        for ledger in late:
            ledger.start()
        eventually(lambda: server.get("/self")["ingest"]["deferred"] > 0)
        live = stack.enter_context(Ledger(server, tmp_path, "live", switches=1))

        def live_batches_get_through():
            slow, stored = psql(server, """SELECT (SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'),
                                             (SELECT count(*) FROM sweeps WHERE fabric = 'live')""").split("|")
            at_once.append(int(slow))
            return int(stored) >= 60 and len(at_once) > 10
        at_once = []
        eventually(live_batches_get_through)
        assert max(at_once) == 2 and sum(len(ledger.waiting()) for ledger in late) > 60

        eventually(lambda: psql(server, "CREATE OR REPLACE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql"
                                        " AS 'BEGIN RETURN NULL; END'") == "")
        for ledger in *late, live:
            ledger.finish()
            ledger.assert_nothing_lost()


def test_a_backlog_is_sent_even_if_live_batches_never_pause(server, tmp_path):
    """A trigger makes each request last for six batches, as a slow network would."""
    psql(server, """
        CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF current_setting('test.slept', true) IS DISTINCT FROM 'yes' THEN
            PERFORM set_config('test.slept', 'yes', true), pg_sleep(0.3);
          END IF;
          RETURN NULL; END $$;
        CREATE TRIGGER crawl AFTER INSERT ON sweeps FOR EACH ROW EXECUTE FUNCTION crawl()""")
    with Ledger(server, tmp_path, interval=50, switches=1) as ledger:
        backlog = eventually(lambda: len(waiting := set(ledger.waiting())) >= 15 and waiting)
        eventually(lambda: backlog.isdisjoint(ledger.waiting()), timeout=90)
        ledger.wait_until_live()
        ledger.stop()
        psql(server, "DROP TRIGGER crawl ON sweeps")
        ledger.finish()
    ledger.assert_nothing_lost()


def test_a_backlog_goes_in_bundles_and_a_damaged_batch_in_one_costs_only_itself(server, tmp_path):
    server.stop()
    with Ledger(server, tmp_path, count=200, interval=2) as ledger:
        eventually(lambda: "done" in ledger.output())
        damaged = sorted(ledger.waiting())[100]
        content = bytearray(damaged.read_bytes())
        content[-1] ^= 1  # In the checksum, so that the batch still looks whole.
        damaged.write_bytes(content)
        server.start()
        eventually(lambda: not ledger.waiting())
        eventually(lambda: ledger.status()["damaged"] == 1)
    sweeps, transactions = map(int, psql(server, "SELECT count(*), count(DISTINCT xmin::text) FROM sweeps").split("|"))
    assert sweeps == len(ledger.kept()) - 1 and transactions < sweeps


def test_a_full_spool_drops_the_oldest_and_says_so(server, tmp_path):
    server.stop()
    with Ledger(server, tmp_path, count=100, interval=2, env={"WEFT_SPOOL_LIMIT": "40K"}) as ledger:
        eventually(lambda: "done" in ledger.output())
        assert 30_000 < sum(path.stat().st_size for path in ledger.waiting()) <= 40 << 10
        assert "oldest batches dropped" in ledger.output()
        server.start()
        eventually(lambda: not ledger.waiting())
        dropped = ledger.status()["dropped"]
        assert f"dropped {dropped}" in problems(server)["dropped"]
    # The topology and the job's start went first.
    ledger.assert_nothing_lost(but=range(dropped - 2))


def test_a_torn_or_refused_batch_costs_only_itself(server, tmp_path):
    server.stop()
    with Ledger(server, tmp_path, count=20, interval=2) as ledger:
        eventually(lambda: "done" in ledger.output())
    sweeps = ledger.waiting()[2:]
    sweeps[3].write_bytes(sweeps[3].read_bytes()[:200])
    sweeps[7].write_bytes(b"")
    sweeps[11].write_bytes(bytes(byte ^ (index == 300) for index, byte in enumerate(sweeps[11].read_bytes())))
    abandoned = ledger.spool / f"{sweeps[0].name}.draft-abcdef"
    abandoned.write_bytes(b"half a batch")
    os.utime(abandoned, (0, 0))
    server.start()
    psql(server, f"ALTER TABLE sweeps ADD CONSTRAINT fussy CHECK (unix_ms(started) <> {ledger.sent()[1][0]})")

    ledger.settings = [0, 10**9, 2]
    with ledger:
        eventually(lambda: ledger.waiting() == [sweeps[1]] and ledger.status()["damaged"] == 3)
        assert "lost 3" in problems(server)["damaged"] and ledger.output().count("damaged batch") == 3
        ledger.assert_nothing_lost(but=[1, 3, 7, 11])
    psql(server, "ALTER TABLE sweeps DROP CONSTRAINT fussy")
    ledger.finish()
    ledger.assert_nothing_lost(but=[3, 7, 11])
    assert not abandoned.exists()


def test_a_sender_with_a_full_disk_holds_its_batches_in_memory(server, tmp_path):
    ledger = Ledger(server, tmp_path)
    with small_disk(ledger.spool, "1m"):
        ballast = fill(ledger.spool)
        with ledger:
            eventually(lambda: "No space left" in problems(server).get("disk", ""))
            ledger.wait_until_live()
            server.stop()
            ledger.wait_for_more(20)
            assert not ledger.waiting()
            ballast.unlink()
            eventually(lambda: len(ledger.waiting()) >= 20)
            server.start()
            eventually(lambda: ledger.status()["disk_error"] is None)
        ledger.finish()
    ledger.assert_nothing_lost()


def test_a_database_with_a_full_disk_loses_nothing(tmp_path):
    disk = tmp_path / "weftd"
    with small_disk(disk, "200m"), Server(tmp_path) as server, Ledger(server, tmp_path, switches=8) as ledger:
        ledger.wait_until_live()
        ballast = fill(disk)
        eventually(lambda: fill(disk) and len(ledger.waiting()) > 20, timeout=90)
        assert "No space left" in eventually(lambda: problems(server).get("database"))
        ledger.wait_until_live()
        ballast.unlink()
        ledger.finish()
        ledger.assert_nothing_lost()
