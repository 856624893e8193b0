"""Builds and starts the jobs of this folder on one GPU, each rank as a host of its own."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
BUILD = Path(os.environ.get("WEFT_BUILD_DIR", ROOT / "build")).resolve()


def compiled(name, directory, *flags):
    """nvcc must find NCCL: see CPATH, LIBRARY_PATH and LD_LIBRARY_PATH."""
    subprocess.run(["nvcc", "-std=c++20", "-g", "-O1", "-arch=native", HERE / f"{name}.cu", *flags,
                    "-o", directory / name], check=True)
    return directory / name


def as_version_4(plugin, directory):
    """A copy in which NCCL finds no later interface."""
    copy = directory / f"{plugin.stem}-v4.so"
    copy.write_bytes(plugin.read_bytes().replace(b"ncclProfiler_v5", b"ncclProfiler_x5"))
    return copy


def launch(size, command, settings):
    """Each rank's output. `{rank}` and `{id}`, a file to meet in, are filled in throughout."""
    with tempfile.TemporaryDirectory() as meeting:
        def start(rank):
            def filled(word):
                return str(word).format(rank=rank, id=f"{meeting}/id")
            own = {"NCCL_HOSTID": f"n{rank + 1}", "NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": 1, "RANK": rank,
                   "WORLD_SIZE": size, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port} | settings
            return subprocess.Popen(["timeout", "120", *map(filled, command)], stdout=subprocess.PIPE, text=True,
                                    env=os.environ | {name: filled(value) for name, value in own.items()})

        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        ranks = [start(rank) for rank in range(size)]
        outputs = [rank.communicate()[0] for rank in ranks]
    if any(rank.returncode for rank in ranks):
        raise SystemExit(f"{command} failed: {outputs}")
    return outputs


def run_nccl_job(program, scenario, size, settings):
    return launch(size, [program, scenario, "{rank}", size, "{id}"], settings)
