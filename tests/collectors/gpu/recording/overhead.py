"""What the NCCL plugin adds to real NCCL's calls. It needs a GPU, nvcc, NCCL and a build."""

import collections
import statistics
import tempfile
from pathlib import Path

from jobs import BUILD, compiled, run_nccl_job

ROUNDS = 7
PLUGIN = {"NCCL_PROFILER_PLUGIN": BUILD / "lib" / "libnccl-profiler-weft.so", "WEFT_JOB_ID": "overhead"}
COLUMNS = {"no plugin": {"NCCL_PROFILER_PLUGIN": "none"}, "default": PLUGIN,
           "GPU timing": PLUGIN | {"WEFT_GPU_TIMING": 1}, "every stack": PLUGIN | {"WEFT_GPU_STACKS": 1}}


def main():
    times = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as work:
        job = compiled("nccl_job", Path(work), "-l:libnccl.so.2")
        for _ in range(ROUNDS):
            for column, settings in COLUMNS.items():
                for size in (1, 2):
                    output = run_nccl_job(job, "time", size, settings | {"WEFT_NODE_SOCKET": f"{work}/none"})[0]
                    for name, microseconds in map(str.split, output.splitlines()):
                        times[name, column].append(float(microseconds))
    print(f"Microseconds: the median of {ROUNDS} runs, the least and the most.")
    for (name, column), runs in sorted(times.items(), key=lambda item: item[0][0]):
        print(f"{name:<12}{column:<14}{statistics.median(runs):>10.1f}{min(runs):>10.1f}{max(runs):>10.1f}")


if __name__ == "__main__":
    main()
