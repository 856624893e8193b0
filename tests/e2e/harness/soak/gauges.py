"""The memory, descriptors and CPU time of a site's programs, as the kernel has them."""

import collections
import contextlib
import os
import re
import statistics
from pathlib import Path

from ..postgres import postgres_processes

# Has jemalloc log how much is in use after every 128 MB that it hands out, and changes nothing else.
MALLOC_CONF = f"stats_interval:{128 << 20},stats_interval_opts:gmdablxeh"


def private_megabytes(pid):
    """Without mapped files and shared buffers, which the kernel and PostgreSQL fill as they please."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"^(?:RssAnon|VmSwap):\s+(\d+)", status, re.M))) / 1000


def heap_megabytes(log):
    """In use when jemalloc last said. None for a program that was built without it."""
    with open(log, "rb") as text:
        text.seek(max(0, log.stat().st_size - 20_000))
        said = re.findall(rb"^Allocated: (\d+),", text.read(), re.M)
    return int(said[-1]) / 1e6 if said else None


def cpu_seconds(pid):
    """With that of the children that have ended."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return 0


class Gauges:
    """Readings are also written to gauges.tsv, for plotting."""

    def __init__(self, site):
        self.site = site
        self.readings = collections.defaultdict(list)

    def _programs(self):
        return {"weftd": self.site.server.background.process.pid,
                "collector": self.site.collector.background.process.pid}

    def read(self):
        values, sizes, connections = {}, [], 0
        for pid in postgres_processes(self.site.server):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                sizes.append(private_megabytes(pid))
                connections += b"[local]" in Path(f"/proc/{pid}/cmdline").read_bytes()
        for name, pid in self._programs().items():
            values |= {(name, "MB resident"): private_megabytes(pid),
                       (name, "descriptors"): len(os.listdir(f"/proc/{pid}/fd")),
                       (name, "threads"): len(os.listdir(f"/proc/{pid}/task"))}
        # The pool grows whenever more are used at once than ever before, so it is judged apart, by its bound.
        values["weftd", "descriptors"] -= connections
        values |= {("weftd", "pooled connections"): connections, ("largest backend", "MB resident"): max(sizes)}
        if heap := heap_megabytes(self.site.server.log):
            values["weftd", "MB in use"] = heap
        at = self.site.elapsed()
        with open(self.site.directory / "gauges.tsv", "a") as table:
            for (name, unit), value in values.items():
                self.readings[name, unit].append((at, value))
                print(f"{at:.0f}\t{name}\t{unit}\t{value:g}", file=table)

    def cpu(self):
        """{program: seconds so far}"""
        others = {"weft-sim": self.site.fabric.background.process.pid, "the test": os.getpid()}
        return ({name: cpu_seconds(pid) for name, pid in (self._programs() | others).items()}
                | {"PostgreSQL": sum(map(cpu_seconds, postgres_processes(self.site.server)))})

    def thirds(self, since):
        """{(program, unit): the median of each third of the readings since then}"""
        medians = {}
        for gauge, readings in self.readings.items():
            values = [value for at, value in readings if at >= since]
            medians[gauge] = [statistics.median(values[i * len(values) // 3:(i + 1) * len(values) // 3])
                              for i in range(3)]
        return medians
