"""Starting, stopping and losing weftd and its database."""

import contextlib
import os
import pwd
import re
import select
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import pytest

from harness.paths import BIN
from harness.postgres import postgres_processes, private_url, psql, signal_all
from harness.processes import Background, complaint, eventually, free_port, run
from harness.server import Server
from harness.simulated import N1, N4, SHARED_PORT, simulated_fabric, wait_for_shares

WEFTD = BIN / "weftd"


def postgres_pid(server):
    return int((server.state_dir / "postgres/data/postmaster.pid").read_text().split()[0])


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def history(server, **query):
    return server.get(SHARED_PORT + "/series", metric="xmit_bytes_per_second", from_=0, **query)["points"]


def last_sweep(server):
    return server.get("/status")["fabrics"][0]["last_sweep"]["at"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_jobs_and_history_survive_a_restart(server, tmp_path, ending):
    with simulated_fabric(server, tmp_path):
        wait_for_shares(server)
        eventually(lambda: [job["suffered_seconds"] for job in server.get("/jobs")["jobs"]] == [0, 0])

    def everything():
        port = server.get(SHARED_PORT)
        return [server.get("/jobs"), server.get("/jobs/1/mpi"), server.get("/jobs/1/matrix", by="host"),
                [fabric | {"requests": "known only live"} for fabric in server.get("/status")["fabrics"]],
                server.get("/fabrics/lab/topology"), history(server),
                server.get("/fabrics/lab/route", from_=N1, to=N4), server.token("admin"),
                port["counters"], port["utilization"], [job["id"] for job in port["jobs"]]]
    before = everything()
    assert len(before[0]["jobs"]) == 2 and len(history(server)) > 3

    database = postgres_pid(server)
    assert server.stop(ending) == (0 if ending == signal.SIGTERM else -ending)
    server.start()
    assert not is_alive(database)
    assert everything() == before


def test_what_was_swept_while_weftd_was_down_arrives_afterwards(server, tmp_path):
    with simulated_fabric(server, tmp_path):
        wait_for_shares(server)
        stopped = last_sweep(server)
        server.stop()
        eventually(lambda: len(list((tmp_path / "collector").rglob("*.batch"))) >= 15)
        server.start()
        eventually(lambda: len([t for t, _ in history(server) if t > stopped]) >= 15)
        eventually(lambda: len(list((tmp_path / "collector").rglob("*.batch"))) <= 1)


@pytest.fixture
def external(server, tmp_path):
    """A second weftd, whose --database is the first one's PostgreSQL."""
    directory = tmp_path / "external"
    directory.mkdir()
    with tempfile.TemporaryDirectory() as short:
        os.symlink(server.state_dir / "postgres", f"{short}/socket")
        with Server(directory, "--database", f"postgresql://weft@/postgres?host={short}/socket") as second:
            yield second


def test_the_live_view_goes_on_while_the_database_is_down(server, external, tmp_path):
    assert not (external.state_dir / "postgres").exists()
    with simulated_fabric(external, tmp_path):
        wait_for_shares(external)
        server.stop()
        eventually(lambda: not external.get("/status")["database"]["ok"])
        lost = last_sweep(external)
        eventually(lambda: last_sweep(external) > lost + 2)
        assert external.get(SHARED_PORT)["utilization"] > 0
        assert "database is unavailable" in external.get("/jobs", status=503)["error"]

        server.start()
        eventually(lambda: len([t for t, _ in history(external) if lost < t < lost + 2]) >= 3)
        assert external.get("/status")["database"]["ok"]


def test_the_live_view_goes_on_while_the_database_hangs(server, tmp_path):
    def signal_database(number):
        server_pid = postgres_pid(server)
        os.kill(server_pid, number)
        for backend in run("ps", "--ppid", server_pid, "-o", "pid=").stdout.split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(backend), number)

    with simulated_fabric(server, tmp_path):
        wait_for_shares(server)
        signal_database(signal.SIGSTOP)
        try:
            eventually(lambda: not server.get("/status")["database"]["ok"])
            hung = last_sweep(server)
            eventually(lambda: last_sweep(server) > hung + 6)
        finally:
            signal_database(signal.SIGCONT)
        eventually(lambda: len([t for t, _ in history(server) if hung < t < hung + 6]) >= 10)


def test_queries_that_would_never_end_do_not_hold_up_the_exit(server, tmp_path):
    """A lock stops a reader's query, and weftd's own chores too."""
    def waiting_for_locks():
        return int(psql(server, "SELECT count(*) FROM pg_locks WHERE NOT granted"))

    with Background("psql", "-c", "LOCK weft.jobs; SELECT pg_sleep(600)", private_url(server), log=tmp_path / "psql"), \
            socket.create_connection(server.address.split(":")) as reader:
        eventually(waiting_for_locks)
        reader.sendall(f"GET /api/v1/jobs HTTP/1.1\r\nAuthorization: Bearer {server.token('admin')}\r\n\r\n".encode())
        assert server.request("/healthz")[0] == 200 and not select.select([reader], [], [], 1)[0]
        assert server.stop() == 0
    assert "cancelling a slow query" in server.background.output()


def test_the_private_database_is_restarted_if_it_dies(server):
    os.kill(postgres_pid(server), signal.SIGQUIT)
    eventually(lambda: "database is unavailable" in server.get("/jobs", status=503)["error"])
    eventually(lambda: server.get("/jobs")["jobs"] == [])


def test_the_state_directory_may_be_deep_and_closed_to_others(tmp_path):
    directory = tmp_path / ("long name with 'quotes' " * 6)
    directory.mkdir(mode=0o700)
    with Server(directory) as server:
        assert server.get("/jobs")["jobs"] == []
        database = postgres_pid(server)
        assert Path(f"/proc/{database}").stat().st_uid != 0
    assert not is_alive(database)


def test_it_runs_as_an_ordinary_user_from_a_configuration_file():
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        directory.chmod(0o777)
        server = Server(directory)
        (directory / "weftd.toml").write_text(f'listen = "127.0.0.1:1"\nstate_dir = "{server.state_dir}"\n')
        with Background(shutil.copy(WEFTD, directory / "program"), "--config", directory / "weftd.toml",
                        "--listen", server.address, log=server.log, **user) as weftd:
            eventually(lambda: "listening on" in weftd.output() or not weftd.running(), timeout=90)
            assert weftd.running(), weftd.output()
            assert server.get("/jobs")["jobs"] == []


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = "127.0.0.1:%d" % taken.getsockname()[1]
        line = complaint(WEFTD, "--listen", address, "--state-dir", tmp_path)
    assert f"{address}: Address already in use" in line and "--listen" in line


def test_a_second_weftd_keeps_out_of_the_state_directory(server):
    assert "another weftd is using" in complaint(WEFTD, "--listen", "127.0.0.1:0", "--state-dir", server.state_dir)


@pytest.mark.parametrize("url, cause", [
    ("postgresql://weft:hunter2@127.0.0.1:{port}/weft", "Connection refused"),
    ("postgresql://weft:hunter2@[::1/weft", "is not like postgresql://"),
    ("weft:hunter2@somewhere", "is not like postgresql://"),
])
def test_an_unreachable_database_is_named_without_its_password(tmp_path, url, cause):
    line = complaint(WEFTD, "--listen", "127.0.0.1:0", "--state-dir", tmp_path,
                     "--database", url.format(port=free_port()))
    assert cause in line and "--database" in line and "hunter2" not in line


@pytest.mark.parametrize("arguments, config, cause", [
    (["--lisen", "x"], "", "unknown option --lisen; see weftd --help"),
    (["--listen", "9810"], "", "HOST:PORT"),
    (["--listen", "127.0.0.1:0", "--state-dir", "/proc/weft"], "", "cannot use the state directory"),
    ([], '\nlistn = "x"', "line 2: unknown setting 'listn'"),
    ([], "listen = 9810", "line 1: listen is '9810'; write it as HOST:PORT"),
    ([], "listen = ", "line 1"),
])
def test_a_bad_setting_gets_one_line(tmp_path, arguments, config, cause):
    (tmp_path / "weftd.toml").write_text(config)
    assert cause in complaint(WEFTD, "--config", tmp_path / "weftd.toml", *arguments)


def test_weftd_stops_while_its_database_recovers_from_a_crash(tmp_path):
    with Server(tmp_path) as server:
        log = server.state_dir / "postgres.log"
        psql(server, "CREATE TABLE slow_to_redo AS SELECT generate_series(1, 2000000)")
        signal_all(postgres_processes(server)[1:], signal.SIGKILL)
        startup = eventually(lambda: re.findall(r"\[(\d+)\] LOG:  database system was interrupted", log.read_text()),
                             pause=0.005)
        signal_all(map(int, startup), signal.SIGSTOP)
        server.background.process.terminate()
        eventually(lambda: "shutdown request" in log.read_text())
        signal_all(map(int, startup), signal.SIGCONT)
        assert server.stop() == 0
        server.start()
        assert psql(server, "SELECT count(*) FROM slow_to_redo") == "2000000"


def test_a_process_that_a_killed_postmaster_leaves_stuck_does_not_keep_the_database_down(tmp_path):
    with Server(tmp_path) as server:
        postmaster, *_, stuck = postgres_processes(server)
        signal_all([stuck], signal.SIGSTOP)
        signal_all([postmaster], signal.SIGKILL)
        try:
            eventually(lambda: postgres_processes(server)[:1] not in ([], [postmaster]) and psql(server, "SELECT 1"))
        finally:
            signal_all([stuck], signal.SIGCONT)
        assert f"ending process {stuck}," in server.background.output()
