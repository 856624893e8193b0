"""Times weft-collector beside the stock tools, on weft-sim with a 250 us round trip."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BIN = Path(os.environ.get("WEFT_BUILD_DIR", Path(__file__).resolve().parents[2] / "build")).resolve() / "bin"
SWEEPS = 9


def measure(*command):
    """Returns a command's output, seconds and peak megabytes."""
    started = time.monotonic()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command[0]} exited with {process.returncode}")
    return output, time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6


def inside_the_simulator(with_stock_tools):
    """Measuring from here leaves out the simulator's own start and memory."""
    output, _, megabytes = measure(BIN / "weft-collector", "--once", "--sweeps", SWEEPS, "--json")
    result = json.loads(output) | {"megabytes": megabytes}
    result["sweep"] = statistics.median(result["sweep_seconds"])
    if result["failed"]:
        sys.exit(f"{result['failed']} ports gave no reading")
    if with_stock_tools:
        with tempfile.TemporaryDirectory() as folder:
            cache = Path(folder) / "fabric.cache"
            result["ibnetdiscover"] = measure("ibnetdiscover", "--cache", cache)[1]
            result["ibqueryerrors"] = measure("ibqueryerrors", "--counters", "--load-cache", cache)[1]
            result["dump_fts"] = measure("dump_fts")[1]
    print(json.dumps(result))


def simulate(hosts, radix, mode):
    return json.loads(measure(BIN / "weft-sim", "run", "--fat-tree", hosts, "--radix", radix,
                              "--latency", "250us", "--", sys.executable, __file__, mode)[0])


def row(work, ours, tool="", theirs="", ratio=""):
    print(f"{work:<40}{ours:>10}  {tool:<38}{theirs:>10}{ratio:>8}".rstrip(), flush=True)


def compare(work, ours, tool, theirs):
    row(work, f"{ours:.3f} s", tool, f"{theirs:.2f} s", f"{theirs / ours:.1f}x")


def main():
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    print(f"weft-collector on weft-sim, 250 us round trip; a sweep is the median of {SWEEPS}")
    row("work", "Weft", "stock tool", "its time", "ratio")
    small = simulate(2000, 40, "compare")
    compare(f"2,000 hosts: sweep of {small['ports']:,} ports", small["sweep"],
            "ibqueryerrors --counters --load-cache", small["ibqueryerrors"])
    compare("2,000 hosts: discovery", small["discovery_seconds"], "ibnetdiscover", small["ibnetdiscover"])
    compare("2,000 hosts: discovery and tables", small["discovery_seconds"] + small["routes_seconds"],
            "dump_fts", small["dump_fts"])

    large = simulate(20480, 64, "alone")
    row(f"20,480 hosts: sweep of {large['ports']:,} ports", f"{large['sweep']:.3f} s")
    row("20,480 hosts: discovery", f"{large['discovery_seconds']:.3f} s")
    row("20,480 hosts: tables", f"{large['routes_seconds']:.3f} s")
    row("20,480 hosts: peak memory of --once", f"{large['megabytes']:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        inside_the_simulator(with_stock_tools=sys.argv[1] == "compare")
    else:
        main()
