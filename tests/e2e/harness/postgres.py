"""Looking into a server's private database, and hurting it."""

import contextlib
import json
import os
import tempfile
from pathlib import Path

from .processes import run
from .server import Server

# A socket's path must be shorter than a test's directory may be.
_links = tempfile.TemporaryDirectory(prefix="weft-pg-")


def private_url(server, database="postgres", user="weft"):
    link = Path(tempfile.mkdtemp(dir=_links.name)) / "socket"
    link.symlink_to(server.state_dir / "postgres")
    return f"postgresql://{user}@/{database}?host={link}"


def psql(server, statements, timeout=120, status=0, **target):
    return run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statements, private_url(server, **target),
               env={"PGOPTIONS": "-c search_path=weft"}, timeout=timeout, status=status).stdout.strip()


def select(server, query, **target):
    """The rows, as dictionaries."""
    return json.loads(psql(server, f"SELECT coalesce(json_agg(found), '[]') FROM ({query}) found", **target))


def postgres_processes(server):
    """The postmaster and then its children; none while it is away."""
    with contextlib.suppress(FileNotFoundError, IndexError, ProcessLookupError):
        pid = (server.state_dir / "postgres/data/postmaster.pid").read_text().split()[0]
        parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
        if int(parent) == server.background.process.pid:
            return [int(pid), *map(int, run("ps", "--ppid", pid, "-o", "pid=", status=None).stdout.split())]
    return []


def signal_all(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def server_on(url, directory):
    """A weftd whose database is `url`."""
    directory.mkdir(exist_ok=True)
    return Server(directory, "--database", url)
