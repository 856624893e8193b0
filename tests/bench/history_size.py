"""Bytes on disk for each port sample: Weft, VictoriaMetrics and a row per sample, given the same hour."""

import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from history.bench import (LOAD, SMALL, Background, Server, eventually, free_port, send_backlog, show, sql,
                           whole_minutes_ago)
from history.rows import copy_rows

SECONDS = 3600
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def victoria_metrics(directory: Path, start: int, counters: str, samples: int) -> float:
    """The size of its data and index, once it has merged them all."""
    address, data = f"127.0.0.1:{free_port()}", directory / counters

    def metric(*names: str) -> float:
        try:
            lines = direct.open(f"http://{address}/metrics").read().decode().splitlines()
        except OSError:
            return 0
        return sum(float(line.split()[-1]) for line in lines if line.startswith(names))

    with Background("victoria-metrics", f"-httpListenAddr={address}", f"-storageDataPath={data}",
                    log=directory / "victoria-metrics.log"):
        eventually(lambda: metric("vm_app_version"))
        command = [LOAD, *map(str, (*SMALL, "series", start, SECONDS, counters))]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as load:
            direct.open(f"http://{address}/api/v1/import", data=load.stdout)
        direct.open(f"http://{address}/internal/force_flush")
        values = samples * (18 if counters == "all" else 5)
        eventually(lambda: metric('vm_rows{type="storage') == values, timeout=120, pause=0.5)

        def merged() -> bool:
            direct.open(f"http://{address}/internal/force_merge")
            return metric('vm_parts{type="storage') == 1 and metric("vm_active_merges") == 0
        eventually(merged, timeout=120, pause=2)
        return metric("vm_data_size_bytes")


def main(directory: Path) -> None:
    start = whole_minutes_ago(SECONDS) // 3600 * 3600
    with Server(directory) as server:
        samples = send_backlog(server, SMALL, start, SECONDS)["ports"] * SECONDS
        sql(server, "VACUUM")
        tiers = dict(line.split("|") for line in sql(server, f"""
            SELECT tier, sum(pg_total_relation_size(partition)) FROM weft.partitions
            WHERE tier <> 'reports' AND starts <= to_timestamp({start}) GROUP BY tier""").splitlines())
        weft = sum(map(int, tiers.values())) / samples
        print(f"Bytes for each of {samples:,} port samples, an hour of {SMALL[0]} hosts, with indexes")
        show("Weft", f"{weft:.2f}", ", ".join(f"{tier} {int(size) / samples:.2f}" for tier, size in tiers.items()))
        row = copy_rows(server, SMALL, start, SECONDS)["bytes"]
        show("a row for each sample", f"{row:.2f}", f"{row / weft:.1f}x Weft; target 20x")
    if not shutil.which("victoria-metrics"):
        print("VictoriaMetrics is not installed: run scripts/install-packages.sh test")
        return
    for counters, what in ("all", "the same 18 counters"), ("traffic", "only the 5 counters that move"):
        size = victoria_metrics(directory, start, counters, samples) / samples
        show(f"VictoriaMetrics, {what}", f"{size:.2f}", f"{size / weft:.2f}x Weft; target 1x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
