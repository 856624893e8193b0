"""Times weft-collector beside the stock tools, on weft-sim with a 250 us round trip.

Arguments name the rows to run; without any, all run. The simulator's own process is not counted.
"""

import contextlib
import http.server
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

BUILD = Path(os.environ.get("WEFT_BUILD_DIR", Path(__file__).resolve().parents[2] / "build")).resolve()
COLLECTOR, SIMULATOR = BUILD / "bin/weft-collector", BUILD / "bin/weft-sim"
SMALL, LARGE = (2000, 40), (20480, 64)
SWEEPS = 9
# The collector has the last core to itself, and the simulator the others.
CORES = sorted(os.sched_getaffinity(0))
ON_ONE_CORE = ("taskset", "--cpu-list", str(CORES[-1]))


def report(work, figure, target="", met=None):
    verdict = {None: "", True: "met", False: "MISSED"}[met]
    print(f"  {work:<50}{figure:>10}  {target:<32}{verdict}".rstrip(), flush=True)


def faster(work, ours, tool, theirs, times):
    report(tool, f"{theirs:.3f} s")
    report(work, f"{ours:.3f} s", f"{theirs / ours:.1f}x faster; needs {times}x", theirs / ours >= times)


def measure(*command):
    """Returns a command's output and seconds."""
    started = time.monotonic()
    output = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True).stdout
    return output, time.monotonic() - started


def once(sweeps=1):
    result = json.loads(measure(*ON_ONE_CORE, COLLECTOR, "--once", "--sweeps", sweeps, "--json")[0])
    if result["failed"]:
        sys.exit(f"{result['failed']} ports gave no reading")
    return result


def sweep(folder):
    """Sweep of 2,000 hosts"""
    ours = statistics.median(once(SWEEPS)["sweep_seconds"])
    bare = statistics.median(map(float, measure(*ON_ONE_CORE, BUILD / "tests/weft-bare-loop")[0].split()))
    measure("ibnetdiscover", "--cache", folder / "cache")
    stock = measure(*ON_ONE_CORE, "ibqueryerrors", "--counters", "--load-cache", folder / "cache")[1]
    faster(f"Weft, median of {SWEEPS}", ours, "ibqueryerrors --counters --load-cache", stock, 30)
    report("a bare loop with as many in flight", f"{bare:.3f} s",
           f"Weft takes {ours / bare:.2f}x; at most 1.5x", ours / bare <= 1.5)


def discovery(_):
    """Discovery of 2,000 hosts"""
    runs = [once() for _ in range(3)]
    faster("Weft, median of 3", statistics.median(each["discovery_seconds"] for each in runs),
           "ibnetdiscover", measure(*ON_ONE_CORE, "ibnetdiscover")[1], 3)
    faster("Weft with all tables",
           statistics.median(each["discovery_seconds"] + each["routes_seconds"] for each in runs),
           "dump_fts", measure(*ON_ONE_CORE, "dump_fts")[1], 3)


class Discard(http.server.BaseHTTPRequestHandler):
    """Takes batches in place of weftd, which would compete for the cores."""
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


class Running:
    """A collector in its continuous mode, with default settings."""

    def __init__(self, process):
        self.process = process
        self.started = time.monotonic()

    def sweeps(self, count):
        """(when it ended, ports read, seconds) of each of the next sweeps."""
        found = []
        for line in self.process.stderr:
            if match := re.search(r"swept (\d+) ports in ([\d.]+) s", line):
                found.append((time.monotonic() - self.started, int(match[1]), float(match[2])))
            if len(found) == count:
                return found
        sys.exit("the collector stopped")

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


@contextlib.contextmanager
def running(folder):
    (folder / "token").write_text("benchmark\n")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Discard) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [*ON_ONE_CORE, COLLECTOR, "--state-dir", folder / "state", "--log-level", "debug",
                   "--server", f"http://127.0.0.1:{server.server_port}", "--token-file", folder / "token"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield Running(process)
            finally:
                process.terminate()
                process.communicate()
                server.shutdown()


def median_seconds(sweeps):
    return statistics.median(seconds for _, _, seconds in sweeps)


def large(folder):
    """20,480 hosts on one core, encoding and spooling every second; tables are read meanwhile"""
    with running(folder) as collector:
        sweeps = collector.sweeps(60)
        megabytes = collector.peak_megabytes()
    typical, longest = median_seconds(sweeps), max(seconds for _, _, seconds in sweeps)
    starts = [end - seconds for end, _, seconds in sweeps]
    beat = (starts[-1] - starts[0]) / (len(starts) - 1)
    report("from the start to the end of the first sweep", f"{sweeps[0][0]:.1f} s")
    report(f"sweep of {min(ports for _, ports, _ in sweeps):,} ports, median of {len(sweeps)}",
           f"{typical:.3f} s", "under 1 s", typical < 1)
    report("the longest", f"{longest:.3f} s", "under 1 s", longest < 1)
    report("from one sweep to the next, on average", f"{beat:.3f} s", "1 s, within 1%", beat < 1.01)
    report("peak memory", f"{megabytes:.0f} MB", "under 300 MB", megabytes < 300)


def silent(folder):
    """20,480 hosts, of whose devices 5% fall silent"""
    with running(folder) as collector:
        before = collector.sweeps(45)[-SWEEPS:]  # By then the first tables are in.
        measure(SIMULATOR, "inject", "silent", "fraction=0.05")
        first, second, *after = collector.sweeps(2 + SWEEPS)
    usual, slowed = median_seconds(before), median_seconds(after)
    report(f"before: {before[-1][1]:,} ports, median of {SWEEPS}", f"{usual:.3f} s")
    report("the first two sweeps together", f"{first[2] + second[2]:.3f} s")
    report(f"from the third on: {after[-1][1]:,} ports, median of {SWEEPS}", f"{slowed:.3f} s",
           f"{slowed / usual - 1:+.0%}; at most +20%", slowed <= 1.2 * usual)
    report("the longest of those", f"{max(seconds for _, _, seconds in after):.3f} s")


ROWS = {"sweep": (sweep, SMALL), "discovery": (discovery, SMALL),
        "large": (large, LARGE), "silent": (silent, LARGE)}


def main(names):
    if unknown := set(names) - set(ROWS):
        sys.exit(f"there is no row '{unknown.pop()}'; choose among {', '.join(ROWS)}")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    os.sched_setaffinity(0, CORES[:-1] or CORES)
    for name in names or ROWS:
        row, (hosts, radix) = ROWS[name]
        print(row.__doc__, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [SIMULATOR, "run", "--fat-tree", str(hosts), "--radix", str(radix), "--latency", "250us",
                 "--control", f"{folder}/control", "--", sys.executable, __file__, "--inside", name,
                 folder, str(CORES[-1])], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        ON_ONE_CORE = (*ON_ONE_CORE[:2], sys.argv[4])
        ROWS[sys.argv[2]][0](Path(sys.argv[3]))
    else:
        main(sys.argv[1:])
