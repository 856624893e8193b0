"""Hosts made of Linux namespaces, on a network of their own."""

import contextlib
import ctypes
import select
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .processes import Background, eventually, run

CLONE_NEWNET = 0x40000000


class Host:
    """Has its own name, processes, network, /run and /dev/shm. Leaving the context ends all in it.

    `mounts` maps paths in the host to the files or directories that stand in for them."""

    def __init__(self, name, directory, mounts):
        self.name = name
        self.directory = directory
        self.stack = contextlib.ExitStack()
        binds = "".join(f"mount --bind {source} {target}; " for target, source in mounts.items())
        # As process 1, the shell also reaps what daemons leave behind.
        self.keeper = Background(
            "unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child", "bash", "-ec",
            f"hostname {name}; ip link set lo up; mount -t tmpfs -o mode=755 run /run; "
            f"mount -t tmpfs shm /dev/shm; {binds} echo ready; while :; do sleep 1000 & wait; done",
            log=directory / f"{name}.log")

    def __enter__(self):
        self.stack.callback(self.keeper.stop, signal.SIGKILL)
        with self.stack:
            eventually(lambda: self.keeper.output() or not self.keeper.running(), pause=0.02)
            assert self.keeper.output() == "ready\n", self.keeper.output()
            outer = self.keeper.process.pid
            self.pid = int(Path(f"/proc/{outer}/task/{outer}/children").read_text())
            self.enter = ("nsenter", "--target", self.pid, "--net", "--uts", "--pid", "--mount",
                          f"--wdns={self.directory}")
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def run(self, *command, **options):
        return run(*self.enter, *command, **options)

    def start(self, name, *command, **options):
        started = Background(*self.enter, *command, log=self.directory / f"{self.name}-{name}.log", **options)
        self.stack.callback(started.stop, signal.SIGKILL)
        return started

    def sent_bytes(self, interface="eth0"):
        counters = Path(f"/proc/{self.pid}/net/dev").read_text().split(f"{interface}:")[1].split()
        return int(counters[8])

    def relay(self, port):
        """Joins this port of the host's loopback to the same port of the tests' own."""
        def listen():
            with open(f"/proc/{self.pid}/ns/net") as network:
                assert ctypes.CDLL(None).setns(network.fileno(), CLONE_NEWNET) == 0
            return socket.create_server(("127.0.0.1", port))

        # Only the thread that calls setns moves, and it ends here.
        with ThreadPoolExecutor(1) as thread:
            listener = self.stack.enter_context(thread.submit(listen).result())
        self.stack.callback(listener.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=_accept, args=(listener, port), daemon=True).start()


def _accept(listener, port):
    with contextlib.suppress(OSError):
        while True:
            threading.Thread(target=_forward, args=(listener.accept()[0], port), daemon=True).start()


def _forward(inside, port):
    with contextlib.suppress(OSError), inside, socket.create_connection(("127.0.0.1", port)) as outside:
        while True:
            source = select.select([inside, outside], [], [])[0][0]
            data = source.recv(1 << 16)
            if not data:
                return
            (outside if source is inside else inside).sendall(data)
