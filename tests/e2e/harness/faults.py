"""A simulated fabric whose faults a test injects, with a collector on it."""

import json
import tempfile
from pathlib import Path

from .paths import BIN, FIXTURES
from .processes import Background, eventually, run

SMALL = ("--topology", FIXTURES / "small.topo")


def fault_table(kind, **keys):
    """A fault as a scenario has it. Write `with` as `with_`, and `class` as `class_`."""
    pairs = {"kind": kind} | _words(keys)
    return "[[fault]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in pairs.items())


def _words(keys):
    return {key.rstrip("_"): str(value) for key, value in keys.items()}


class FaultyFabric:
    """A context manager. With `server` None, no collector runs: there are only the stock tools.

    `fabric` and `options` go to weft-sim, and `collector` to weft-collector. `scenario` is TOML.
    """

    def __init__(self, server, directory, fabric=SMALL, *, scenario="", name="lab", interval="200ms",
                 options=(), collector=()):
        self.directory = directory / f"sim-{name}"
        self.directory.mkdir(exist_ok=True)
        (self.directory / "scenario.toml").write_text(scenario)
        self.options = [*fabric, *options, "--scenario", self.directory / "scenario.toml",
                        "--stats", self.directory / "stats.json"]
        self.environment = server.sender_environment() if server else {}
        self.command = ["sleep", "infinity"]
        if server:
            self.command = [BIN / "weft-collector", "--fabric", name, "--interval", interval,
                            "--state-dir", self.directory / "collector", *collector]
            if "[[job]]" in scenario:
                self.options.append("--report-jobs")

    def __enter__(self):
        # A socket's path must be shorter than a test's directory may be.
        self._sockets = tempfile.TemporaryDirectory(prefix="weft-sim-")
        self.control = Path(self._sockets.name) / "control"
        noted = self.control.with_name("environment")
        note = 'printf "%s\\n" "$LD_PRELOAD" "$WEFT_SIM_SOCKET" >"$0.new"; mv "$0.new" "$0"; exec "$@"'
        self.background = Background(
            BIN / "weft-sim", "run", *self.options, "--control", self.control, "--",
            "sh", "-c", note, noted, *self.command, log=self.directory / "log", env=self.environment)
        try:
            eventually(lambda: noted.exists() or not self.background.running(), timeout=90, pause=0.02)
            assert noted.exists(), self.output()
        except BaseException:
            self.__exit__()
            raise
        self.on_fabric = dict(zip(("LD_PRELOAD", "WEFT_SIM_SOCKET"), noted.read_text().splitlines()))
        return self

    def __exit__(self, *_):
        self.background.stop()
        self._sockets.cleanup()

    def inject(self, kind, **keys):
        """Returns once the fault has taken effect. Write `with` as `with_`, and `class` as `class_`."""
        run(BIN / "weft-sim", "inject", "--control", self.control, kind,
            *(f"{key}={value}" for key, value in _words(keys).items()))

    def run(self, *command, **options):
        """Runs another program on the fabric, such as perfquery."""
        return run(*command, env=self.environment | self.on_fabric, **options)

    def output(self):
        """What the simulator and the collector have logged."""
        return self.background.output()

    def statistics(self):
        """Those of --stats. Call it after the `with` block."""
        return json.loads((self.directory / "stats.json").read_text())
