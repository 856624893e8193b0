"""A collector's fabric as the API shows it, and fixtures that start one on weft-sim."""

import contextlib
import time
import uuid

import pytest

from .faults import SMALL, FaultyFabric
from .processes import eventually
from .server import Server


class Watched:
    def __init__(self, server):
        self.server = server
        self.name = uuid.uuid4().hex
        self.began = time.time()

    def get(self, path, **query):
        return self.server.get(f"/fabrics/{self.name}{path}", **query)

    def last_sweep(self):
        sweeps = {each["name"]: each["last_sweep"] for each in self.server.get("/status")["fabrics"]}
        assert sweeps.get(self.name), "no sweep yet"
        return sweeps[self.name]

    def status(self):
        return self.get("/health")["fabric"]

    def incidents(self, kind):
        return [each for each in self.get("/health")["incidents"] if each["kind"] == kind]

    def rates(self, guid, port, counter):
        """One for each stored pair of readings, and None where there is no telling."""
        series = self.get(f"/ports/{guid}/{port}/series", metric=f"{counter}_per_second", step="100ms",
                          from_=self.began)
        return [value for _, value in series["points"]]

    def read(self):
        """How many ports the last sweep read, and how many it did not."""
        sweep = self.last_sweep()
        return sweep["ports"], sweep["failed"]

    def await_sweeps(self, count):
        """Returns when that many sweeps, all begun after this call, have reached the server."""
        after = time.time()
        for _ in range(count):
            eventually(lambda: self.last_sweep()["at"] > after, pause=0.02)
            after = self.last_sweep()["at"]

    def links(self):
        return {frozenset((link[end]["guid"], link[end]["port"]) for end in "ab"):
                (link["lanes"], link["speed"]) for link in self.get("/topology")["links"]}

    def counters(self, guid, port):
        return self.get(f"/ports/{guid}/{port}")["counters"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One for all of a module's tests, each of which has a fabric of its own in it."""
    with Server(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture
def simulate(server, tmp_path):
    """Starts a FaultyFabric, which is the result's `sim`, and waits for the first sweep."""
    with contextlib.ExitStack() as stack:
        def start(fabric=SMALL, interval="100ms", **options):
            watched = Watched(server)
            watched.sim = stack.enter_context(
                FaultyFabric(server, tmp_path, fabric, name=watched.name, interval=interval, **options))
            eventually(watched.last_sweep, timeout=60)
            return watched
        yield start
