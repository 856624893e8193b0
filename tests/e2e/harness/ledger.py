"""A sender that writes down what it sends, to be compared with what weftd has stored."""

import re
import signal
import time

from .paths import BUILD
from .postgres import private_url
from .processes import Background, eventually, run

PROGRAM = BUILD / "tests" / "weft-ledger"
PORTS_PER_SWITCH = 32  # With its hosts' own.
BYTES_PER_BATCH = 4_000_000  # From each port.


class Ledger:
    """A context manager. Its fabric and its job are both called `name`; `count` 0 is without end."""

    def __init__(self, server, directory, name="lab", *, interval=25, switches=2, count=0, env=None):
        self.server, self.name, self.switches = server, name, switches
        self.spool = directory / f"{name}-spool"
        self.log = directory / f"{name}.log"
        self.log.touch()
        self.settings = [count, interval, switches]
        self.env = env or {}

    def start(self):
        first = max(self.sent(), default=-1) + 1
        self.background = Background(
            PROGRAM, "send", self.name, self.spool, first, *self.settings,
            log=self.log, env=self.server.sender_environment() | self.env)
        return self

    def stop(self, signal_number=signal.SIGTERM):
        self.background.stop(signal_number)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def output(self):
        return self.log.read_text()

    def sent(self):
        """{number: (time in ms, bytes reported)} of the batches that it has begun on."""
        lines = re.findall(r"^(\d+) (\d+) (\d+)\n", self.output(), re.M)
        return {int(number): (int(at), int(size)) for number, at, size in lines}

    def kept(self):
        """The numbers of those that the sender has taken."""
        return set(map(int, re.findall(r"^kept (\d+)\n", self.output(), re.M)))

    def wait_for_more(self, batches):
        goal = len(self.kept()) + batches
        eventually(lambda: len(self.kept()) >= goal, timeout=120)

    def waiting(self):
        return sorted(self.spool.glob("*.batch"))

    def finish(self, timeout=90):
        """Stops it, and has a run that sends no sweep of its own deliver what is left."""
        self.stop()
        if self.waiting():
            self.settings = [0, 10**9, self.switches]
            with self:
                eventually(lambda: not self.waiting(), timeout=timeout)

    def stored(self, database=None):
        """{number: time in ms} of the batches that are stored, each checked to be there whole and once."""
        lines = run(PROGRAM, "read", self.name, database or private_url(self.server)).stdout.splitlines()
        assert "wrong" not in lines
        rows = [tuple(map(int, line.split())) for line in lines]
        assert {samples for _, _, samples in rows} == {self.switches * PORTS_PER_SWITCH}
        times = {number: at for number, at, _ in rows}
        assert len(times) == len(rows)

        # Reports add up, so one that was stored twice or not at all shows in the sums.
        sent, calls = self.sent(), self.server.get(f"/jobs/{self.name}/mpi")["calls"]["MPI_Send"]
        assert (calls["count"], calls["bytes"]) == (len(times), sum(sent[number][1] for number in times))
        return times

    def assert_nothing_lost(self, but=(), database=None):
        """Only a batch that a kill kept from the spool may be missing, and those in `but` must be."""
        stored, sent = self.stored(database), self.sent()
        assert self.kept() - set(stored) == set(but)
        assert stored == {number: sent[number][0] for number in stored}

    def live_age(self):
        """Seconds since the sweep that weftd's live view has."""
        fabrics = {fabric["name"]: fabric for fabric in self.server.get("/status")["fabrics"]}
        assert fabrics.get(self.name, {}).get("last_sweep")
        return time.time() - fabrics[self.name]["last_sweep"]["at"]

    def wait_until_live(self):
        """Until the live view has a sweep that was made after this call began."""
        began = time.monotonic()
        eventually(lambda: self.live_age() < time.monotonic() - began - 0.05)

    def status(self):
        """Its entry in /self."""
        found = [sender for sender in self.server.get("/self")["senders"] if sender["spool"] == str(self.spool)]
        assert found
        return found[0]


def problems(server):
    """The messages of /self, by kind."""
    return {problem["kind"]: problem["message"] for problem in server.get("/self")["problems"]}
