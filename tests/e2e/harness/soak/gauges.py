"""The memory, descriptors and CPU time of a site's programs, as the kernel has them."""

import collections
import contextlib
import os
import re
import statistics
from pathlib import Path

from ..postgres import postgres_processes


def private_megabytes(pid):
    """Without mapped files and shared buffers, which the kernel and PostgreSQL fill as they please."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"^(?:RssAnon|VmSwap):\s+(\d+)", status, re.M))) / 1000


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
        values, backends = {}, []
        for name, pid in self._programs().items():
            values |= {(name, "MB"): private_megabytes(pid), (name, "descriptors"): len(os.listdir(f"/proc/{pid}/fd")),
                       (name, "threads"): len(os.listdir(f"/proc/{pid}/task"))}
        for pid in postgres_processes(self.site.server):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                backends.append(private_megabytes(pid))
        values |= {("PostgreSQL", "MB"): sum(backends), ("PostgreSQL", "processes"): len(backends)}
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
