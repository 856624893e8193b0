"""What libnccl-profiler-weft.so takes for each of NCCL's events, beside NCCL having no plugin."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import gpu, mpi  # noqa: E402

TARGET_NS = 200
RANKS = 64


def measure(socket, version, settings):
    """{event: nanoseconds}. The plugin counts whether or not weft-node is there."""
    with gpu.Rank(socket, "bench", 0, RANKS, 8, version=version, env=settings) as rank:
        return {name: float(time) for name, time in (part.split("=") for part in rank.do("time").split(";")[:-1])}


def main():
    if not (gpu.PROGRAMS / "nccl-driver").exists():
        sys.exit(f"{gpu.PROGRAMS} is absent; build it with ./run build")
    with mpi.SocketPath() as socket:
        columns = {"off": measure(socket, 5, {"WEFT_DISABLE": 1}), "v4": measure(socket, 4, {}),
                   "v5": measure(socket, 5, {}), "stacks 1/100": measure(socket, 5, {"WEFT_GPU_STACKS": 100})}
    print(f"{'NCCL plugin (median ns)':<32}" + "".join(f"{name:>14}" for name in columns))
    for event in columns["off"]:
        print(f"{event:<32}" + "".join(f"{times[event]:>14.1f}" for times in columns.values()))
    worst = max(*columns["v4"].values(), *columns["v5"].values())
    print(f"The slowest default event takes {worst:.0f} ns; the target is under {TARGET_NS}.")


if __name__ == "__main__":
    main()
