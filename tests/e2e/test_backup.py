"""weft backup and weft restore, and schemas that weftd must refuse."""

import os
import shutil

import pytest

from harness.cli import WEFT
from harness.ledger import Ledger
from harness.paths import BIN, FIXTURES
from harness.postgres import private_url, psql, server_on
from harness.processes import complaint, eventually, run
from harness.server import Server
from harness.simulated import N1, N4, ODD_NAME, SHARED_PORT, simulated_fabric, wait_for_shares

GOLDEN = FIXTURES / "golden" / "backup-1.dump"


def answers(server):
    return [server.get("/jobs")["jobs"][0]["start"], server.get("/jobs/1/mpi"), server.get("/jobs/1/matrix"),
            server.get("/fabrics/lab/topology"), server.get("/fabrics/lab/route", from_=N1, to=N4),
            server.get(SHARED_PORT)["counters"], server.get(SHARED_PORT + "/series", from_=0)["points"]]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A running server whose collector has stopped. Its backup is `source.backup`."""
    directory = tmp_path_factory.mktemp("source")
    with Server(directory) as server:
        with simulated_fabric(server, directory):
            wait_for_shares(server)
            eventually(lambda: (server.get("/jobs/1/summary")["footprint"] or {}).get("basis") == "measured")
        server.backup = directory / "weft.dump"
        assert "Backed up" in run(WEFT, "backup", "--state-dir", server.state_dir, server.backup).stdout
        if os.environ.get("WEFT_WRITE_GOLDEN") and not GOLDEN.exists():
            shutil.copyfile(server.backup, GOLDEN)
        yield server


@pytest.fixture
def database(source, request):
    """The name of a new database in the source's PostgreSQL, owned by a user who is no superuser."""
    name = f"test{abs(hash(request.node.name))}"
    psql(source, f"CREATE ROLE {name} LOGIN")
    psql(source, f"CREATE DATABASE {name} OWNER {name}")
    return {"database": name, "user": name}


def test_a_private_database_moves_to_a_new_state_directory_and_on(source, tmp_path):
    assert source.backup.stat().st_mode & 0o077 == 0
    copy = Server(tmp_path)
    run(WEFT, "restore", "--state-dir", copy.state_dir, source.backup)
    (tmp_path / "weftd.toml").write_text(f'state_dir = "{copy.state_dir}"')
    run(WEFT, "backup", "--config", "weftd.toml", "stopped.dump", cwd=tmp_path)
    assert "--replace" in complaint(WEFT, "restore", "--state-dir", copy.state_dir, tmp_path / "stopped.dump")
    run(WEFT, "restore", "--replace", "--state-dir", copy.state_dir, "stopped.dump", cwd=tmp_path)
    with copy:
        assert answers(copy) == answers(source)
        assert "stop it first" in complaint(WEFT, "restore", "--replace", "--state-dir", copy.state_dir, source.backup)
        with Ledger(copy, tmp_path, "more") as ledger:
            ledger.wait_until_live()
        ledger.finish()
        ledger.assert_nothing_lost()


def test_a_backup_under_load_is_of_one_moment(source, database, tmp_path):
    url = private_url(source, **database)
    with server_on(url, tmp_path / "external") as server:
        with Ledger(server, tmp_path, interval=10) as ledger:
            eventually(lambda: server.get("/jobs")["jobs"])
            run(WEFT, "backup", "--database", url, tmp_path / "busy.dump")
            ledger.wait_for_more(10)
        assert "stop it first" in complaint(WEFT, "restore", "--replace", "--database", url, tmp_path / "busy.dump")
    run(WEFT, "restore", "--replace", "--database", url, tmp_path / "busy.dump")
    with server:
        assert 0 < len(ledger.stored(url)) < len(ledger.kept()), "samples and reports agree, and stop early"


def test_a_restore_that_fails_changes_nothing(source, database, tmp_path):
    def refusal(contents):
        (tmp_path / "bad.dump").write_bytes(contents)
        return complaint(WEFT, "restore", "--replace", "--database", url, tmp_path / "bad.dump")

    def dump(*options):
        run("pg_dump", "-Fc", "-f", tmp_path / "made.dump", *options, url)
        return (tmp_path / "made.dump").read_bytes()

    url, whole = private_url(source, **database), source.backup.read_bytes()
    run(WEFT, "restore", "--database", url, source.backup)
    psql(source, "INSERT INTO labels VALUES ('0x0000000000000001', 'mine', '')", **database)
    assert "is no backup" in refusal(b"") and "is no backup" in refusal(b"SELECT 1;")
    assert "nothing was changed" in refusal(whole[:-40])
    assert "pg_restore" in refusal(whole[:len(whole) // 3])
    assert "no database of Weft's" in refusal(dump("--exclude-schema=weft"))
    psql(source, "INSERT INTO migrations VALUES (99, 'future.sql')", **database)
    assert "newer schema" in refusal(dump())
    assert "No such file" in complaint(WEFT, "restore", "--database", url, tmp_path / "absent.dump")
    assert psql(source, "SELECT name FROM labels", **database) == "mine"


def test_a_backup_that_fails_says_why(source, database, tmp_path):
    def refusal(*arguments):
        return complaint(WEFT, "backup", *arguments)
    assert "cannot find the private database" in refusal("--state-dir", tmp_path, tmp_path / "x")
    assert "nothing of Weft's" in refusal("--database", private_url(source, **database), tmp_path / "x")
    assert "not a plain file" in refusal("--state-dir", source.state_dir, tmp_path)
    assert "No such file" in refusal("--state-dir", source.state_dir, tmp_path / "absent" / "x")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("harm, cause", [
    ("INSERT INTO migrations SELECT max(version) + 1, 'future.sql' FROM migrations", "release that wrote it"),
    ("DELETE FROM migrations WHERE version = 2", "half migrated: it lacks 0002_health.sql"),
    ("DELETE FROM migrations WHERE version > 1", "0002_health.sql does not fit|no weft."),
    ("DROP TABLE labels CASCADE", "half migrated: it has schema version"),
    ("ALTER SCHEMA weft RENAME TO weft_replaced", "restore into this database"),
])
def test_a_newer_or_half_migrated_schema_is_refused_until_it_is_restored(source, database, tmp_path, harm, cause):
    url = private_url(source, **database)
    run(WEFT, "restore", "--database", url, source.backup)
    psql(source, harm, **database)
    line = complaint(BIN / "weftd", "--listen", "127.0.0.1:0", "--state-dir", tmp_path, "--database", url)
    assert any(words in line for words in cause.split("|")) and "restore" in line, line
    run(WEFT, "restore", "--replace", "--database", url, source.backup)
    with server_on(url, tmp_path) as server:
        assert len(server.get("/jobs")["jobs"]) == 2


def test_the_first_form_of_a_backup_is_restored_and_migrated(source, database, tmp_path):
    """It is also the golden sample of everything that the tables hold."""
    url = private_url(source, **database)
    run(WEFT, "restore", "--database", url, GOLDEN)
    with server_on(url, tmp_path) as server:
        assert [job["name"] for job in server.get("/jobs", link=f"{N1}/1")["jobs"]] == [ODD_NAME]
        assert server.get("/jobs/1/mpi")["ranks"] == 2
        assert [(edge["from"], edge["to"]) for edge in server.get("/jobs/1/matrix", by="host")["edges"]] == [
            ("n1", "n4")]
        for path, query in (("/topology", {}), ("/route", {"from_": N1, "to": N4})):
            restored, made_now = (one.get("/fabrics/lab" + path, **query) for one in (server, source))
            assert all(restored.get(part) == made_now.get(part) for part in ("nodes", "links", "hops"))
