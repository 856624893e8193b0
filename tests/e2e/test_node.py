"""weft-node's side of the socket, and its complaints."""

import os
import socket
import struct

import pytest

from harness import mpi, watched
from harness.paths import BIN
from harness.processes import complaint, run
from harness.segment import call_record, hand_over, segment

SENDS = call_record(b"MPI_Send", 3, 300)

server = watched.server


@pytest.fixture
def node(server, tmp_path):
    with mpi.Node(server, tmp_path) as started:
        yield started


def test_version_1_is_read_and_unknown_records_are_passed_over(server, node):
    assert hand_over(node.socket, segment(b"old", struct.pack("<II8x", 999, 16) + SENDS))
    mpi.wait_for_end(server, "old")
    assert mpi.calls(server, "old") == {"Send": (3, 300)}


def test_bad_segments_are_refused_and_the_next_is_served(server, node):
    assert not hand_over(node.socket, segment(b"bad", SENDS), sealed=False)
    assert not hand_over(node.socket, b"")
    assert not hand_over(node.socket, bytes(range(256)) * 16)
    assert not hand_over(node.socket, segment(b"bad", SENDS, version=2))
    assert not hand_over(node.socket, segment(b"bad", SENDS, rank=1))
    assert not hand_over(node.socket, segment(b"bad", SENDS) + bytes(16 << 20))
    with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as wordy:
        silent.connect(str(node.socket))
        wordy.connect(str(node.socket))
        wordy.send(b"hello")
        assert hand_over(node.socket, segment(b"cut", SENDS + struct.pack("<II", 1, 0)))
        mpi.wait_for_end(server, "cut")
    assert mpi.calls(server, "cut") == {"Send": (3, 300)}
    server.get("/jobs/bad", status=404)
    assert node.background.output().count("refused a segment") == 1
    assert "a record has an impossible size" in node.background.output()


def test_any_user_may_connect_and_is_named_by_the_kernel(server, node):
    if os.getuid() != 0:
        pytest.skip("only root can run a rank as another user")
    # The modules are imported first, since nobody may be unable to read them.
    script = ("import os, sys; from harness.segment import *; import array; os.setuid(65534); "
              "assert hand_over(sys.argv[1], segment(b'guest'))")
    run("/usr/bin/python3", "-c", script, node.socket, cwd=os.path.dirname(__file__))
    assert mpi.wait_for_end(server, "guest")["user"] == "nobody"


def test_complaints(node, tmp_path):
    def start(socket_path, *more, env=node.env):
        return complaint(BIN / "weft-node", "--socket", socket_path, "--state-dir", tmp_path / "second",
                         *more, env=env)

    free = node.socket.with_name("free.sock")
    assert "is in use; stop the weft-node" in start(node.socket)
    assert hand_over(node.socket, segment(b"undisturbed"))
    assert "is not a socket; give --socket" in start(node.socket.parent)
    assert "give --socket a path of 1 to 107" in start(f"{free}{'x' * 200}")
    assert "no server is set; give --server" in start(free, env={})
    assert "unknown option --sokcet; see weft-node --help" in start(free, "--sokcet")
    assert "not a duration" in start(free, "--interval", "soon")
    assert not free.exists()


def test_stopping_removes_the_socket(node):
    assert node.background.stop() == 0
    assert not node.socket.exists()
