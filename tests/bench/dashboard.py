"""The map in headless Chromium without a GPU, on a live simulated fabric. Takes `small` or `large`."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.faults import FaultyFabric  # noqa: E402
from harness.paths import ROOT  # noqa: E402
from harness.processes import eventually, run  # noqa: E402
from harness.server import Server  # noqa: E402


def scenario(hosts):
    """Twenty jobs on four hosts in five, each sending between the two halves of the machine. Their
    traffic varies, so that most links change in every sweep."""
    stride, digits = hosts // 40, len(str(hosts))

    def half(first):
        return f"{first + 1:0{digits}}-{first + stride * 4 // 5:0{digits}}"

    return "".join(
        f'[[job]]\nid = {job + 1}\npattern = "pairs"\ndemand = {0.15 + 0.2 * (job % 5)}\nvariation = 0.1\n'
        f'hosts = "n[{half(job * stride)},{half(hosts // 2 + job * stride)}]"\n' for job in range(20))


def measure(hosts, radix, *measurements):
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server, FaultyFabric(
            server, Path(scratch), ("--fat-tree", hosts, "--radix", radix), scenario=scenario(hosts), interval="1s"):
        eventually(lambda: any(fabric["last_sweep"] for fabric in server.get("/status")["fabrics"]), timeout=180)
        eventually(lambda: any(server.get("/fabrics/lab/load")["utilization"]), timeout=60, pause=1)
        browser = run("npm", "--prefix", ROOT / "frontend", "run", "--silent", "bench", "--", *measurements,
                      env={"WEFT_SERVER": server.url, "WEFT_TOKEN_FILE": server.state_dir / "viewer.token"},
                      timeout=600)
    figures = json.loads(browser.stdout)
    print(f"The map of {hosts:,} hosts, in Chromium {figures['chromium']} at 1440 x 900 without a GPU")
    return figures


def row(what, figure, target=""):
    print(f"{what:<46}{figure:<44}{target}")


def spread(seconds):
    return f"{statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"


def small():
    figures = measure(2000, 40, "firstDraw", "delay")
    row("first drawing, empty cache", spread(figures["firstDraw"]), "under 1 s")
    row("from a sweep's end to the screen", spread(figures["delay"]), "under 1 s")


def large():
    figures = measure(20480, 64, "firstDraw", "pan", "barePan", "memory")
    rates, memory = figures["pan"], figures["memory"]
    row("first drawing, empty cache", spread(figures["firstDraw"]), "under 3 s")
    row("panning, frames/s at the slowest zoom", f"{min(rates):.0f}", "30")
    row("  at each zoom", " ".join(f"{rate:.0f}" for rate in rates))
    row("  a bare canvas that draws every cable", f"{figures['barePan']:.1f}")
    row(f"heap over {memory['sweeps']} sweeps in {memory['seconds']:.0f} s",
        f"{memory['before']:.1f} MB, then {memory['after']:.1f} MB", "no growth")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["small", "large"]:
        {"small": small, "large": large}[name]()
