"""Version 1 of docs/formats/segment.md, written apart from the C++ so that a change there shows."""

import collections
import fcntl
import os
import socket
import struct
import time

HEADER = struct.Struct("<8sIIIIQqIII4x64s128s128s64s64sqq64s32s")
OPERATIONS = ("barrier", "broadcast", "reduce", "allreduce", "gather", "scatter", "allgather",
              "alltoall", "reduce_scatter", "scan", "allgatherv", "reduce_scatter_block")

# calls: {function without MPI_: (count, bytes)}; sizes: {function: {bits: (count, bytes)}};
# seconds: {function: seconds}; sent, modelled, measured, put and fetched: {peer: bytes};
# collectives: {(members, operation, root): (calls, bytes)}
Totals = collections.namedtuple("Totals", "calls sizes seconds sent modelled measured put fetched collectives")


def add(totals, key, *more):
    if any(more):
        totals[key] = tuple(map(sum, zip(totals.get(key, (0, 0)), more)))


def read(data):
    """(rank, Totals)"""
    _, _, offset, end, _, _, _, rank, *_ = HEADER.unpack_from(data)
    totals, groups, functions = Totals(*({} for _ in Totals._fields)), {}, {}
    channels = {(0, 0, 0): totals.sent, (1, 1, 0): totals.modelled, (1, 0, 0): totals.measured,
                (2, 0, 0): totals.put, (2, 0, 1): totals.fetched}
    while offset < end:
        kind, size, count, amount, nanoseconds = struct.unpack_from("<IIQQQ", data, offset)
        if kind == 1:
            functions[offset] = data[offset + 36:offset + 64].rstrip(b"\0").decode()
            add(totals.calls, functions[offset], count, amount)
            totals.seconds[functions[offset]] = nanoseconds / 1e9
        elif kind == 2 and count + amount:
            peer, *channel = struct.unpack_from("<IBBB", data, offset + 24)
            channels[tuple(channel)][peer] = amount
        elif kind == 3:
            runs = struct.iter_unpack("<IIi", data[offset + 12:][:12 * (count & 0xffffffff)])
            groups[offset] = tuple(first + i * stride for first, n, stride in runs for i in range(n))
        elif kind == 4:
            group, root, operation = struct.unpack_from("<IIB", data, offset + 24)
            add(totals.collectives, (groups[group], OPERATIONS[operation], root), count, amount)
        elif kind == 6:
            call, bits, late = struct.unpack_from("<IBB", data, offset + 32)
            add(totals.calls, functions[call], 0 if late else count, amount)
            totals.sizes.setdefault(functions[call], {})[bits] = (count, amount)
            totals.seconds[functions[call]] += nanoseconds / 1e9
        offset += size
    return rank, totals


class Listener:
    """A socket that answers nobody, like a hung weft-node. Segments are read from it afterwards."""

    def __init__(self, path):
        self.path = path
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.bind(str(path))
        self.socket.listen()
        self.socket.settimeout(10)

    def totals(self, ranks):
        """Totals for each rank, in order."""
        found = {}
        for _ in range(ranks):
            with self.socket.accept()[0] as connection:
                _, files, _, _ = socket.recv_fds(connection, 1, 1)
            with open(files[0], "rb") as file:
                rank, totals = read(file.read())
            found[rank] = totals
        return [found[rank] for rank in range(ranks)]


def call_record(function, count, amount):
    return struct.pack("<IIQQQ32s", 1, 64, count, amount, 1000, function)


def segment(job, records=b"", version=1, rank=0):
    """The bytes of a finished one-rank launch."""
    end = HEADER.size + len(records)
    return HEADER.pack(b"WEFTSEG", version, HEADER.size, end, 1, 0, int(time.time() * 1000), rank, 1, 0,
                       b"", job, b"0", b"program", b"library", 0, 0, b"host", b"user") + records


def hand_over(path, contents, sealed=True):
    """Whether weft-node takes the segment."""
    with open(os.memfd_create("test", os.MFD_ALLOW_SEALING), "wb") as file, \
            socket.socket(socket.AF_UNIX) as connection:
        file.write(contents)
        file.flush()
        if sealed:
            fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        connection.settimeout(30)
        connection.connect(str(path))
        socket.send_fds(connection, [b"N"], [file.fileno()])
        return connection.recv(1) == b"T"
