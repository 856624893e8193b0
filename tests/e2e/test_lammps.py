"""A real application's traffic, laid along a real subnet manager's routes."""

import contextlib
import itertools
import re
from pathlib import Path

import pytest

from harness import mpi
from harness.ibsim import Ibsim
from harness.paths import FIXTURES
from harness.processes import eventually

MELT = Path("/usr/share/lammps/examples/melt/in.melt")

# Rank by rank. The ranks form a 2 by 2 grid and exchange atoms with their neighbours: 0-1, 0-2, 1-3
# and 2-3. The diagonals meet only in collectives, by whatever algorithm, so each diagonal is put on
# one leaf, where its route uses no port that the neighbours' routes do not.
HOSTS = ("n1", "n4", "n5", "n2")
NEIGHBOURS = {(0, 1), (0, 2), (1, 3), (2, 3)}


def traced_ports(fabric, source, target):
    """The (node GUID, port) pairs that ibtracert says a packet leaves by."""
    listing = fabric.run("ibnetdiscover").stdout
    lids = dict(re.findall(r'# "(\w+) mlx5_0" lid (\d+)', listing))
    nodes = {name: "0x" + guid for guid, name in re.findall(r'"[SH]-(\w{16})"\s+# "([^"]+)"', listing)}
    trace = fabric.run("ibtracert", lids[source], lids[target]).stdout
    names = re.findall(r'"([^"]+)"$', trace, re.M)
    exits = re.findall(r"^\[(\d+)\] ->", trace, re.M)
    assert exits, trace
    return {(nodes[name], int(port)) for name, port in zip(names, exits)}


def test_melt_is_on_the_routes_between_its_hosts_and_nowhere_else(server, tmp_path):
    mpi.need("lmp", "lammps")
    if not MELT.exists():
        pytest.skip(f"{MELT} is absent: install lammps-examples")
    with contextlib.ExitStack() as stack:
        fabric = stack.enter_context(Ibsim(FIXTURES / "small.topo", tmp_path))
        routes = {(a, b): traced_ports(fabric, HOSTS[a], HOSTS[b])
                  for a, b in itertools.permutations(range(4), 2)}
        pairs = NEIGHBOURS | {(b, a) for a, b in NEIGHBOURS}
        expected = set().union(*(routes[pair] for pair in pairs))
        assert expected == set().union(*routes.values()), "the placement leaves room for doubt"
        ports = set().union(*fabric.links())

        stack.enter_context(fabric.collector(server, "--fabric", "small", "--interval", "1s"))
        eventually(lambda: [f for f in server.get("/status")["fabrics"] if f["last_sweep"]])
        sockets = [stack.enter_context(mpi.Node(server, tmp_path, host)).socket for host in HOSTS]
        mpi.launch(mpi.mpirun("openmpi", sockets, "lmp", "-in", MELT, "-log", "none"),
                   {"WEFT_JOB_ID": "melt"}, cwd=tmp_path)

        assert mpi.wait_for_end(server, "melt", hosts=4)["hosts"] == sorted(HOSTS)
        calls = mpi.calls(server, "melt", rank=0)
        assert [calls[name][0] for name in ("Allreduce", "Barrier", "Send")] == [90, 5, 2034]
        assert set(mpi.edges(server, "melt", "p2p")) == pairs

        def listed_where_expected():
            jobs = {port: server.get("/fabrics/small/ports/{}/{}".format(*port))["jobs"] for port in ports}
            assert {port for port in ports if "melt" in [job["id"] for job in jobs[port]]} == expected
            return True

        eventually(listed_where_expected)
