"""Each of the server's limits is refused by name, and the server goes on."""

import contextlib
import select
import socket
import struct

import pytest

from harness.access import ask
from harness.cli import Weft
from harness.paths import FIXTURES
from harness.processes import eventually
from harness.server import Server

HEALTHZ = b"GET /healthz HTTP/1.1\r\n\r\n"


def connect(server, source="127.0.0.1"):
    return socket.create_connection(server.address.split(":"), timeout=30, source_address=(source, 0))


def last_words(connection):
    """All that the server says before it hangs up."""
    with connection:
        return connection.makefile("rb").read().decode()


def upload(server, path, framing, start=b""):
    """Sends the header, and no more of the body than `start`."""
    connection = connect(server)
    connection.sendall(f"POST /api/v1{path} HTTP/1.1\r\nAuthorization: Bearer {server.token('admin')}\r\n"
                       f"{framing}\r\n\r\n".encode() + start)
    return connection


def assert_refused(connection, status, cause):
    said = last_words(connection)
    assert said.startswith(f"HTTP/1.1 {status} ") and cause in said, said


def test_what_is_too_large_is_refused_before_it_is_read_or_made(server):
    assert_refused(upload(server, "/ingest", f"Content-Length: {(64 << 20) + 1}"), 413, "limit of 67108864 bytes")
    assert_refused(upload(server, "/silences", f"Content-Length: {(1 << 20) + 1}"), 413, "limit of 1048576 bytes")
    assert_refused(upload(server, "/senders", "Transfer-Encoding: chunked", b"100001\r\n"), 413, "of 1048576 bytes")
    assert_refused(upload(server, "/session", "Content-Length: 1"), 413, "takes no body")
    assert_refused(upload(server, "/ingest", "\r\n".join(["X-Padding: " + "x" * 100] * 300)), 431, "of 32768 bytes")

    held = [upload(server, "/ingest", f"Content-Length: {64 << 20}") for _ in range(17)]
    assert_refused(select.select(held, [], [], 30)[0][0], 503, "limit of 1073741824 bytes of uploads")
    assert server.request("/api/v1/ingest", data=b"small ones still get in")[0] == 422
    for connection in held:
        connection.close()
    eventually(lambda: server.request("/api/v1/ingest", data=b"x" * (2 << 20))[0] == 422)

    # A zstd frame of 32 kB that holds a gigabyte of zeros.
    blocks = [((128 << 10) << 3 | 2 | last).to_bytes(3, "little") + b"\0" for last in [0] * 8191 + [1]]
    status, reply, _ = server.request(
        "/api/v1/ingest", data=struct.pack("<IBBI", 0xFD2FB528, 0x80, 0x38, 1 << 30) + b"".join(blocks))
    assert status == 422 and b"unpacks to 1073741824 bytes, and the limit is 268435456" in reply
    status, reply, _ = server.request("/api/v1/silences", data=b"[" * 500_000)
    assert status == 400 and b"deeper than the limit of 32 levels" in reply
    assert server.request("/api/v1/senders", data=b"[" * 500_000)[0] == 400

    Weft(server).run("import", "--fabric", "lab", FIXTURES / "small.topo")
    for hosts, cause in [("n[1-4000000000]", "more than 262144 hosts"), ("n[1-999][1-999]", "more than 262144 hosts"),
                         ("n" * 20_000 + "[1-262144]", "longer than 255"), ("n[1-262144]" + "n" * 300, "than 255"),
                         ("n[" + "0" * 20_000 + "-262143]", "longer than 255"),
                         ("n[1-262144]" + "[1]" * 200, "more than 8 ranges")]:
        assert cause in server.get("/fabrics/lab/series", status=400, host=hosts)["error"]
    assert "1 to 1024 hosts" in server.get("/jobs", status=400, host="n[1-2000]")["error"]
    assert "2000 steps" in server.get("/fabrics/lab/ports/0x1/1/jobs", status=400, from_=0, step=10)["error"]
    assert "1 to 10000" in server.get("/events", status=400, limit=10_001)["error"]
    assert ask(server, "GET", "/status", token="viewer")[1]["database"]["ok"]


def test_connections_are_counted_in_all_and_by_address(tmp_path):
    with Server(tmp_path, "--max-connections", 5, "--max-connections-per-address", 2) as server, \
            contextlib.ExitStack() as stack:
        def hold(source):
            connection = stack.enter_context(connect(server, source))
            connection.sendall(HEALTHZ)
            assert connection.recv(1000).startswith(b"HTTP/1.1 200")
            return connection
        first = hold("127.0.0.2")
        hold("127.0.0.2")
        assert_refused(connect(server, "127.0.0.2"), 503, "limit of 2 connections from one address")
        for _ in range(3):
            eventually(lambda: hold("127.0.0.1"))
        assert_refused(connect(server, "127.0.0.3"), 503, "limit of 5 connections")
        first.close()
        eventually(lambda: hold("127.0.0.2"))


def test_slow_clients_are_dropped(tmp_path):
    with Server(tmp_path, "--client-timeout", "2s") as server:
        mute, idle, dribbling, deaf = (connect(server) for _ in range(4))
        idle.sendall(HEALTHZ)
        stalled = upload(server, "/ingest", "Content-Length: 100", b"half")
        large = f"GET /api/v1/openapi.json HTTP/1.1\r\nAuthorization: Bearer {server.token('viewer')}\r\n\r\n"
        deaf.sendall(large.encode() * 200)
        dribbling.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
        eventually(lambda: dribbling.send(b"x") and select.select([dribbling], [], [], 0)[0])

        assert_refused(dribbling, 408, "limit of 2 s")
        assert_refused(stalled, 408, "limit of 2 s")
        assert last_words(mute) == "" and last_words(idle).endswith("ok\n")
        with deaf, pytest.raises(ConnectionError):
            eventually(lambda: not deaf.send(b" "))
        assert server.request("/healthz")[0] == 200
