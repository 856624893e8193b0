"""A fabric simulated by ibsim and routed by a real OpenSM."""

import re
import shutil
import signal
import subprocess
import uuid

import pytest

from .paths import BIN
from .processes import Background, environment, eventually, run

_NODE = re.compile(r'^(?:Switch|Ca|Rt)\s+\d+ "[A-Z]-([0-9a-f]{16})"')
_PORT = re.compile(r'^\[(\d+)\].*?"[A-Z]-([0-9a-f]{16})"\[(\d+)\].*#.* (\d+)x([A-Z]+\d*)')


def links_in(ibnetdiscover_output):
    """{frozenset of the two (GUID, port) ends: (lanes, speed)}, with GUIDs as the API writes them."""
    links = {}
    for line in ibnetdiscover_output.splitlines():
        if node := _NODE.match(line):
            guid = "0x" + node[1]
        elif port := _PORT.match(line):
            ends = frozenset({(guid, int(port[1])), ("0x" + port[2], int(port[3]))})
            links[ends] = (int(port[4]), port[5])
    return links


class Ibsim:
    """A context manager. Programs started through it attach to the topology file's first node, or
    to `host` (an id such as `H-0002c90300c00010`). Its files go in `directory`/ibsim.

        with Ibsim(FIXTURES / "small.topo", tmp_path) as fabric, fabric.collector(server):
            ...
    """

    def __init__(self, topology, directory, host=None, opensm_options=()):
        for program in ("ibsim", "ibsim-run", "opensm", "ibnetdiscover"):
            if not shutil.which(program, path=environment()["PATH"]):
                pytest.skip(f"{program} is absent: install ibsim-utils, opensm and infiniband-diags")
        self.topology = topology
        self.directory = directory / "ibsim"
        self.opensm_options = opensm_options
        self.env = {"IBSIM_SOCKNAME": f"weft-{uuid.uuid4().hex[:12]}",
                    "OSM_CACHE_DIR": self.directory, "OSM_TMP_DIR": self.directory}
        if host:
            self.env["SIM_HOST"] = host
        self.simulator = None

    def __enter__(self):
        self.directory.mkdir()
        self.simulator = Background(
            "stdbuf", "-oL", "ibsim", "-s", "-N", 8000, "-S", 1000, "-P", 60000, "-L", 49152,
            self.topology, log=self.directory / "ibsim.log", env=self.env, stdin=subprocess.PIPE,
            cwd=self.directory)
        try:
            eventually(lambda: not self.simulator.running() or "sim>" in self.simulator.output(), 60)
            assert self.simulator.running(), self.simulator.output()[-2000:]
            self.route()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.simulator.stop(signal.SIGKILL)
        self.simulator.process.stdin.close()

    def route(self, *options):
        """Lets OpenSM assign LIDs and program the switches, once."""
        self.run("opensm", "-o", "-f", self.directory / "opensm.log", *self.opensm_options, *options)

    def console(self, *commands):
        """Types commands into ibsim's console, and waits until it has carried them out."""
        mark = f"mark-{uuid.uuid4().hex}"
        # It reads a line each time that its input wakes it, so they go as one script.
        script = self.directory / f"{mark}.txt"
        script.write_text("".join(f"{line}\n" for line in (*commands, f'Dump "{mark}"')))
        self.simulator.process.stdin.write(f"!{script.name}\n".encode())
        self.simulator.process.stdin.flush()
        eventually(lambda: re.search(f'"{mark}".* not found', self.simulator.output()), pause=0.02)

    def run(self, *command, env=None, **options):
        """Runs a program on the fabric to its end."""
        return run("ibsim-run", *command, env=self.env | (env or {}), cwd=self.directory, **options)

    def collector(self, server, *arguments):
        """A weft-collector in the background that reports to `server`. A context manager."""
        return Background(
            "ibsim-run", BIN / "weft-collector", "--state-dir", self.directory / "collector",
            *arguments, log=self.directory / "collector.log",
            env=self.env | server.sender_environment(), cwd=self.directory)

    def links(self):
        """What ibnetdiscover finds, as links_in() gives it."""
        return links_in(self.run("ibnetdiscover").stdout)
