"""A WebSocket client of /live that reads only when it is told to."""

import json
import socket


class LiveClient:
    """A context manager. `window` is the size of its receive buffer."""

    def __init__(self, server, fabric, window=None):
        self.socket = socket.socket()
        if window:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, window)
        self.socket.settimeout(60)
        host, port = server.address.split(":")
        self.socket.connect((host, int(port)))
        self.socket.sendall(
            f"GET /api/v1/live?fabric={fabric} HTTP/1.1\r\nHost: {server.address}\r\n"
            f"Authorization: Bearer {server.token('admin')}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
            "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
        header = b""
        while not header.endswith(b"\r\n\r\n"):
            header += self._read(1)
        assert header.startswith(b"HTTP/1.1 101"), header

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def _read(self, size):
        data = bytearray()
        while len(data) < size:
            more = self.socket.recv(size - len(data))
            assert more, "the server hung up"
            data += more
        return bytes(data)

    def receive_text(self):
        while True:
            opcode, size = self._read(2)
            if size >= 126:
                size = int.from_bytes(self._read(2 if size == 126 else 8), "big")
            payload = self._read(size)
            if opcode & 0xf != 9:
                return payload
            self.socket.sendall(bytes([0x8a, 0x80 | size, 0, 0, 0, 0]) + payload)  # A pong.

    def receive(self):
        return json.loads(self.receive_text())
