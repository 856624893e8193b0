"""A collector on weft-sim with the small fixture, and two jobs that share a link."""

from .paths import BIN, FIXTURES
from .processes import Background, eventually

LEAF2 = "0x0002c90300b00020"
N1 = "0x0002c90300c00010"
N4 = "0x0002c90300c00040"
# Both jobs send to n4, through this port: 30% and 10% of an EDR link.
SHARED_PORT = f"/fabrics/lab/ports/{LEAF2}/1"
ODD_NAME = "<script>\"';--\\"
SCENARIO = f"""
[[job]]
id = 1
name = '''{ODD_NAME}'''
user = "first"
hosts = "n4,n1"
pattern = "incast"
demand = 0.3

[[job]]
id = 2
user = "second"
hosts = "n4,n7"
pattern = "incast"
demand = 0.1
"""


def simulated_fabric(server, directory, interval="200ms"):
    """A context manager."""
    scenario = directory / "scenario.toml"
    scenario.write_text(SCENARIO)
    return Background(
        BIN / "weft-sim", "run", "--topology", FIXTURES / "small.topo", "--scenario", scenario,
        "--report-jobs", "--", BIN / "weft-collector", "--fabric", "lab", "--interval", interval,
        "--state-dir", directory / "collector",
        log=directory / "fabric.log", env=server.sender_environment())


def wait_for_shares(server):
    """The shared port, once both jobs have a share of it."""
    def settled():
        port = server.get(SHARED_PORT)
        return len([job for job in port["jobs"] if job["share"]]) == 2 and port
    return eventually(settled)
