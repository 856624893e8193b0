"""A scrape of a million series from a live weftd, beside prometheus-cpp, and whether it delays a sweep.

The argument is the number of hosts, for a smaller trial.
"""

import http.client
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.faults import FaultyFabric  # noqa: E402
from harness.paths import BUILD  # noqa: E402
from harness.processes import eventually  # noqa: E402
from harness.server import Server  # noqa: E402

HOSTS = int(sys.argv[1]) if sys.argv[1:] else 6440
RADIX, SWEEPS, INTERVAL = 40, 12, 1
# So that scrapes fall in every phase of a sweep.
SCRAPE_PERIOD = 1.17
SCENARIO = "".join(
    f'[[job]]\nid = {first}\nhosts = "n[{first:04}-{first + 39:04}]"\npattern = "pairs"\ndemand = 0.5\n'
    for first in range(1, HOSTS - 39, 100))


def fetch(server, path):
    """The page, and the seconds from the request to its last byte."""
    connection = http.client.HTTPConnection(server.address)
    began = time.monotonic()
    connection.request("GET", path, headers={"Authorization": f"Bearer {server.token('viewer')}"})
    reply = connection.getresponse()
    page = reply.read()
    assert reply.status == 200, page
    return page, time.monotonic() - began


def count_series(page):
    return page.count(b"\n") - 2 * page.count(b"# HELP")


def keep_scraping(server, times):
    while True:
        seconds = fetch(server, "/metrics")[1]
        times.put(seconds)
        time.sleep(max(0, SCRAPE_PERIOD - seconds))


def last_sweep(server):
    return server.get("/status")["fabrics"][0]["last_sweep"]


def follow_sweeps(server, label):
    """Prints how long sweeps take, how regularly they start, and when the API shows them."""
    starts, seconds, delays = [last_sweep(server)["at"]], [], []
    while len(seconds) < SWEEPS:
        time.sleep(0.02)
        sweep = last_sweep(server)
        if sweep["at"] != starts[-1]:
            starts.append(sweep["at"])
            seconds.append(sweep["seconds"])
            delays.append(time.time() - sweep["at"] - sweep["seconds"])
    gap = max(later - earlier for earlier, later in zip(starts, starts[1:]))
    print(f"  {label:<18}{statistics.median(seconds):>12.3f} s{gap:>14.3f} s"
          f"{statistics.median(delays):>18.3f} s{max(delays):>10.3f} s", flush=True)
    return gap


def measure_weft(directory):
    """Returns the page, and the median time for it."""
    with Server(directory) as server, FaultyFabric(
            server, directory, ("--fat-tree", HOSTS, "--radix", RADIX), scenario=SCENARIO, interval=f"{INTERVAL}s"):
        eventually(lambda: b"weft_job_info" in fetch(server, "/metrics?detail=summary")[0], timeout=120, pause=0.5)
        print(f"{SWEEPS} sweeps of {last_sweep(server)['ports']:,} ports, one every {INTERVAL} s")
        print(f"  {'':<18}{'median sweep':>14}{'longest gap':>16}{'median, to the API':>20}{'longest':>12}")
        follow_sweeps(server, "no scrapes")
        queue = multiprocessing.SimpleQueue()
        scraper = multiprocessing.Process(target=keep_scraping, args=(server, queue), daemon=True)
        scraper.start()
        gap = follow_sweeps(server, f"one each {SCRAPE_PERIOD} s")
        times = []
        while not queue.empty():
            times.append(queue.get())
        scraper.kill()
        print("  no sweep a tenth of a second late:", "met" if gap < INTERVAL + 0.1 else "MISSED")

        for path in ("/metrics?detail=summary", "/metrics?detail=traffic", "/metrics/infiniband_exporter"):
            page, seconds = fetch(server, path)
            print(f"{path:<30}{count_series(page):>10,} series{len(page) / 1e6:>7.1f} MB{seconds:>8.3f} s")
        page, median = fetch(server, "/metrics")[0], statistics.median(times)
        print(f"{'/metrics':<30}{count_series(page):>10,} series{len(page) / 1e6:>7.1f} MB{median:>8.3f} s",
              f"(median of {len(times)}; slowest {max(times):.3f} s); under 0.5 s:",
              "met" if max(times) < 0.5 else "MISSED")
        print("  each, in order:", *(f"{seconds:.3f}" for seconds in times))
        assert sys.argv[1:] or count_series(page) >= 1_000_000, "the target is for a million series; raise HOSTS"
        return page, median


def main(directory):
    page, ours = measure_weft(directory)
    peer = subprocess.run([BUILD / "tests" / "weft-registry-peer"], input=page, capture_output=True, check=True)
    seconds, size, memory = map(float, peer.stdout.split())
    print(f"{'prometheus-cpp, without HTTP':<47}{size / 1e6:>7.1f} MB{seconds:>8.3f} s",
          f"({seconds / ours:.1f}x Weft), in {memory / 1e6:,.0f} MB of memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
