"""weftd with its database, and a collector on a simulated fabric. All but the fabric can be restarted."""

import contextlib
import re
import signal
import time

from ..faults import FaultyFabric
from ..paths import BIN
from ..postgres import postgres_processes, signal_all
from ..processes import Background, eventually
from ..server import Server
from .workload import HOSTS

FABRIC = "soak"
PATIENCE = 300  # Seconds, for whatever must happen in the end.
CLIENT_TIMEOUT = 20


class Collector:
    """Each run has a log of its own, which names every sweep that it took."""

    def __init__(self, directory, environment):
        self.directory, self.environment = directory, environment
        self.logs, self.killed = [], set()

    def start(self):
        self.logs.append(self.directory / f"collector-{len(self.logs)}.log")
        self.background = Background(
            BIN / "weft-collector", "--fabric", FABRIC, "--interval", "1s", "--log-level", "debug",
            "--state-dir", self.directory / "collector", log=self.logs[-1], env=self.environment)

    def stop(self, signal_number=signal.SIGTERM):
        if signal_number == signal.SIGKILL:
            self.killed.add(self.logs[-1])
        return self.background.stop(signal_number)

    def waiting(self):
        return len(list((self.directory / "collector").rglob("*.batch")))

    @staticmethod
    def sweeps_in(log):
        """(samples, seconds) of each."""
        return [(int(ports), float(seconds))
                for ports, seconds in re.findall(r"swept (\d+) ports in ([\d.]+) s", log.read_text())]


class Site(contextlib.ExitStack):
    def __init__(self, directory, jobs):
        super().__init__()
        self.directory, self.jobs = directory, jobs

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.server = stack.enter_context(Server(self.directory, "--client-timeout", f"{CLIENT_TIMEOUT}s"))
            sending = self.server.sender_environment()
            self.epoch = time.time()
            self.fabric = stack.enter_context(FaultyFabric(
                None, self.directory, ("--fat-tree", HOSTS, "--radix", 40),
                scenario="".join(job.table() for job in self.jobs),
                options=("--report-jobs", "--server", self.server.url, "--token-file", sending["WEFT_TOKEN_FILE"])))
            self.began = time.monotonic()
            self.collector = Collector(self.directory, sending | self.fabric.on_fabric)
            self.collector.start()
            stack.callback(self.collector.stop)
            self.wait_until_well()
            self.push(stack.pop_all())
        return self

    def elapsed(self):
        return time.monotonic() - self.began

    def database(self):
        return eventually(lambda: postgres_processes(self.server), timeout=PATIENCE)

    def wait_until_well(self):
        """Until a sweep that began after this call is stored."""
        called = time.time()

        def stored():
            assert [fabric for fabric in self.server.get("/status")["fabrics"]
                    if fabric["last_sweep"] and fabric["last_sweep"]["at"] > called]
            return self.server.get("/self")["database"]["ok"] and self.collector.waiting() <= 2
        eventually(stored, timeout=PATIENCE, pause=0.5)

    def blows(self, dice):
        """{what it is: a function that does it}"""
        def restart(program, ending):
            assert program.stop(ending) == (0 if ending == signal.SIGTERM else -ending)
            time.sleep(dice.uniform(0, 5))
            program.start()

        def power_cut():
            signal_all([*self.database(), self.server.background.process.pid], signal.SIGKILL)
            restart(self.server, signal.SIGKILL)

        return {"weftd restarted": lambda: restart(self.server, signal.SIGTERM),
                "weftd killed": lambda: restart(self.server, signal.SIGKILL),
                "collector restarted": lambda: restart(self.collector, signal.SIGTERM),
                "collector killed": lambda: restart(self.collector, signal.SIGKILL),
                "PostgreSQL restarted": lambda: signal_all(self.database()[:1], signal.SIGINT),
                "PostgreSQL killed": lambda: signal_all(self.database(), signal.SIGKILL),
                "one backend killed": lambda: signal_all(self.database()[-1:], signal.SIGKILL),
                "weftd and PostgreSQL killed": power_cut}

    def stop_sweeping(self):
        """Leaves nothing in the collector's spool."""
        while True:
            self.wait_until_well()
            assert self.collector.stop() == 0
            if not self.collector.waiting():
                return
            self.collector.start()
