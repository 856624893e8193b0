"""A PostgreSQL primary and its streaming standby, on loopback, set up as docs/operations.md says."""

import contextlib
import os
import pwd
import signal
import tempfile
from pathlib import Path

from .postgres import signal_all
from .processes import Background, eventually, free_port, run


def _program(name):
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: int(path.parts[-3]))


class Postgres:
    def __init__(self, directory, name):
        self.data, self.log, self.port = directory / name, directory / f"{name}.log", free_port()
        self.url = f"postgresql://weft@127.0.0.1:{self.port}/weft"
        owner = pwd.getpwuid(directory.stat().st_uid)
        self._as_owner = {"cwd": directory} | (
            {"user": owner.pw_uid, "group": owner.pw_gid} if os.geteuid() == 0 else {})

    def tool(self, name, *arguments):
        run(_program(name), "--pgdata", self.data, *arguments, **self._as_owner)

    def start(self):
        self.background = Background(
            _program("postgres"), "-D", self.data, "-h", "127.0.0.1", "-p", self.port, "-k", "",
            "--max_locks_per_transaction=1024", "--wal_retrieve_retry_interval=200ms", log=self.log, **self._as_owner)
        eventually(lambda: self.ask("SELECT 1"), timeout=90)

    def ask(self, statement, database="postgres"):
        """As the superuser, and without waiting for the standby."""
        return run("psql", "-XAtq", "-c", statement, f"postgresql://postgres@127.0.0.1:{self.port}/{database}",
                   env={"PGOPTIONS": "-c synchronous_commit=local"}).stdout.strip()

    def signal(self, number):
        """To the server and all its processes."""
        if self.background.running():
            pid = self.background.process.pid
            signal_all([pid, *map(int, run("ps", "--ppid", pid, "-o", "pid=", status=None).stdout.split())], number)

    def kill(self):
        self.signal(signal.SIGSTOP)
        self.signal(signal.SIGKILL)
        self.background.process.wait()

    def stop(self):
        """At once, but leaving no shared memory behind."""
        self.signal(signal.SIGCONT)
        self.background.stop(signal.SIGQUIT)

    def set(self, setting, value):
        self.ask(f"ALTER SYSTEM SET {setting} = '{value}'")
        self.ask("SELECT pg_reload_conf()")


@contextlib.contextmanager
def replicated_database():
    """Gives (primary, standby). The user `weft` owns the database, and has no other rights."""
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="weft-replicas")))
        if os.geteuid() == 0:
            os.chown(directory, *pwd.getpwnam("nobody")[2:4])
        primary, standby = Postgres(directory, "primary"), Postgres(directory, "standby")
        primary.tool("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        primary.start()
        stack.callback(primary.stop)
        primary.ask("CREATE ROLE weft LOGIN")
        primary.ask("CREATE DATABASE weft OWNER weft")
        standby.tool("pg_basebackup", "--dbname", f"host=127.0.0.1 port={primary.port} user=postgres",
                     "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        standby.start()
        stack.callback(standby.stop)
        yield primary, standby


def make_synchronous(primary):
    primary.set("synchronous_standby_names", "*")
    eventually(lambda: primary.ask("SELECT sync_state FROM pg_stat_replication") == "sync")


def host_list(*servers):
    return f"postgresql://weft@{','.join(f'127.0.0.1:{server.port}' for server in servers)}/weft"
