"""Clients of a test's own weftd: ordinary readers, and ones that behave badly."""

import secrets
import select
import socket
import struct
import time

from ..access import bearer, sign_in
from ..live import LiveClient
from .site import CLIENT_TIMEOUT, FABRIC, PATIENCE
from .workload import HOSTS, host_name


class Readers:
    def __init__(self, server, dice):
        self.server, self.dice = server, dice
        self.links = server.get(f"/fabrics/{FABRIC}/topology")["links"]
        self.since = time.time()

    def join(self, crowd):
        for act, pause in [(self.browse, 1), (self.look_at_a_job, 5), (self.look_back, 10), (self.watch, 0.1),
                           (self.scrape, 15), (self.sign_in_and_out, 5)]:
            crowd.repeat(act, pause)

    def browse(self):
        fabric, host = f"/fabrics/{FABRIC}", host_name(self.dice.randint(1, HOSTS))
        port = "{}/ports/{guid}/{port}".format(fabric, **self.dice.choice(self.links)["a"])
        path, query = self.dice.choice([
            ("/status", {}), ("/self", {}), ("/alerts", {}), ("/episodes", {"limit": 20}), ("/events", {"limit": 50}),
            ("/search", {"q": host}), ("/jobs", {"host": host}), (f"{port}/series", {"metric": "utilization"}),
            *((f"{fabric}/{page}", {}) for page in ("topology/compact", "load", "congestion", "health", "jobs")),
            (f"{fabric}/series", {"host": host, "metric": "stall"})])
        self.server.get(path, **query)

    def look_at_a_job(self):
        if jobs := self.server.get("/jobs", limit=60)["jobs"]:
            page = self.dice.choice(["report", "summary", "mpi", "matrix", "usage"])
            self.server.get(f"/jobs/{self.dice.choice(jobs)['id']}/{page}")

    def look_back(self):
        page = self.dice.choice(["load", "congestion", "topology/compact"])
        self.server.get(f"/fabrics/{FABRIC}/{page}", at=round(self.dice.uniform(self.since, time.time()), 3))

    def watch(self):
        with LiveClient(self.server, FABRIC) as live:
            for _ in range(20):
                assert live.receive_text().startswith(b"{")

    def scrape(self):
        path = self.dice.choice(["/metrics", "/metrics", "/metrics/infiniband_exporter"])
        status, body, _ = self.server.request(path, token="metrics")
        assert status == 200 and body.count(b"\n") > HOSTS

    def sign_in_and_out(self):
        cookie = sign_in(self.server, self.server.token("viewer"))
        assert self.server.request("/api/v1/session", token=None, headers=cookie, method="DELETE")[0] == 204


class Nuisances:
    """Each checks that it is refused, or dropped."""

    def __init__(self, server, dice):
        self.server, self.dice = server, dice

    def join(self, crowd):
        for act in self.wrong_token, self.malformed_body, self.oversized, self.not_http, self.walk_away:
            crowd.repeat(act, 0.5)
        for act in [self.stay_mute, self.stall_an_upload, self.dribble, self.never_read_the_feed] * 3:
            crowd.repeat(act, 0.5)

    def _send(self, data):
        connection = socket.create_connection(self.server.address.split(":"), timeout=PATIENCE)
        connection.sendall(data)
        return connection

    def _header(self, line, *fields):
        return "\r\n".join([f"{line} HTTP/1.1", f"Authorization: Bearer {self.server.token('admin')}", *fields,
                            "", ""]).encode()

    @staticmethod
    def _expect(connection, status):
        with connection:
            said = connection.makefile("rb").readline()
        assert said.startswith(b"HTTP/1.1 %d " % status), said

    def wrong_token(self):
        headers = self.dice.choice([bearer(secrets.token_hex(32)), {"Cookie": f"weft_session={secrets.token_hex(32)}"}])
        assert self.server.request("/api/v1/jobs", token=None, headers=headers)[0] == 401
        assert self.server.request("/api/v1/jobs", token="ingest")[0] == 403

    def malformed_body(self):
        noise = self.dice.randbytes(self.dice.randint(1, 200_000))
        path, body, status = self.dice.choice([
            ("ingest", noise, 422), ("ingest", b"\x28\xb5\x2f\xfd" + noise, 422), ("senders", noise, 400),
            ("silences", b"[" * len(noise), 400), ("silences", b'{"until": "' + noise.hex().encode(), 400)])
        answered, reply, _ = self.server.request(f"/api/v1/{path}", data=body)
        assert answered == status, (path, answered, reply)

    def oversized(self):
        fields, status = self.dice.choice([
            ([f"Content-Length: {65 << 20}"], 413), (["X-Padding: " + "x" * 100] * 300, 431)])
        self._expect(self._send(self._header("POST /api/v1/ingest", *fields)), status)

    def not_http(self):
        self._expect(self._send(b"\0" + self.dice.randbytes(200) + b"\r\n\r\n"), 400)

    def walk_away(self):
        """In the middle of an upload, or before the reply; half the time with a reset."""
        request = self.dice.choice([
            self._header("POST /api/v1/ingest", f"Content-Length: {2 << 20}") + bytes(300_000),
            self._header("GET /api/v1/openapi.json"), self._header("GET /api/v1/jobs?limit=5"), b"GET /hea"])
        with self._send(request) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", self.dice.randint(0, 1), 0))

    def stay_mute(self):
        with self._send(b"") as connection:
            assert connection.recv(1) == b""

    def stall_an_upload(self):
        self._expect(self._send(self._header("POST /api/v1/ingest", "Content-Length: 500000") + bytes(100_000)), 408)

    def dribble(self):
        connection = self._send(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
        for _ in range(PATIENCE):
            if select.select([connection], [], [], 1)[0]:
                break
            connection.send(b"x")
        self._expect(connection, 408)

    def never_read_the_feed(self):
        with LiveClient(self.server, FABRIC, window=4096) as live:
            time.sleep(2 * CLIENT_TIMEOUT)
            # The hang-up waits behind what has not been read, so it takes a write to learn of it.
            for _ in range(PATIENCE // (2 * CLIENT_TIMEOUT)):
                try:
                    live.socket.sendall(bytes([0x8a, 0x80, 0, 0, 0, 0]))
                    time.sleep(0.5)
                    live.socket.sendall(bytes([0x8a, 0x80, 0, 0, 0, 0]))
                except ConnectionError:
                    return
                time.sleep(2 * CLIENT_TIMEOUT)
        raise AssertionError("a client that never reads was not dropped")
