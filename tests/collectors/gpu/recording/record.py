"""record.py [FOLDER]: records tests/fixtures/h100. It needs a GPU, nvcc, NCCL, PyTorch, pynvml and a build."""

import collections
import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pynvml
import torch

from jobs import BUILD, HERE, ROOT, as_version_4, compiled, launch, run_nccl_job

RECORDERS = BUILD / "tests" / "gpu"
NVML_FIELDS = (38, 45, 52, 59, 91, 94, 138, 139, 147, 160, 161, 162, 163, 197, 198, 202, 215)


def bytes_sent(outputs):
    """[from, to, bytes] by the kernel's count, from the sockets that each rank printed."""
    sockets = [(rank, *map(int, line.split()[1:])) for rank, text in enumerate(outputs) for line in text.splitlines()]
    owners = {(own, peer): rank for rank, own, peer, _ in sockets}
    sums = collections.Counter()
    for rank, own, peer, sent in sockets:
        sums[rank, owners.get((peer, own), rank)] += sent
    return [[*pair, sent] for pair, sent in sorted(sums.items()) if pair[0] != pair[1]]


def record_nccl(work, keep):
    job, recorder = compiled("nccl_job", work, "-l:libnccl.so.2"), RECORDERS / "libnccl-recorder.so"
    for name, size, plugin, algorithms in (("v4", 2, as_version_4(recorder, work), "ring"),
                                           ("v5", 4, recorder, "allreduce:tree")):
        outputs = run_nccl_job(job, "mix", size, {
            "NCCL_PROFILER_PLUGIN": plugin, "WEFT_TAPE": work / "{rank}.tape", "NCCL_ALGO": algorithms,
            "NCCL_DEBUG": "INFO", "NCCL_DEBUG_SUBSYS": "INIT,COLL,TUNING", "NCCL_DEBUG_FILE": work / "{rank}.log"})
        keep(f"nccl-{name}-sent.json", json.dumps(bytes_sent(outputs)) + "\n")
        for rank in range(size):
            keep(f"nccl-{name}-{rank}.tape.gz", (work / f"{rank}.tape").read_text())
            log = re.sub(r"^[^: ]+(?=:\d+:\d+ )", f"n{rank + 1}", (work / f"{rank}.log").read_text(), flags=re.M)
            keep(f"nccl-{name}-{rank}.log.gz", log)


def record_cupti(work, keep):
    launch(1, [compiled("cuda_job", work)],
           {"CUDA_INJECTION64_PATH": RECORDERS / "libcupti-recorder.so", "WEFT_TAPE": work / "cupti.tape"})
    keep("cupti.tape.gz", (work / "cupti.tape").read_text())


def record_nvml(_, keep):
    """Before and after an upload of 1 GiB, across which the count of received bytes wraps."""
    pynvml.nvmlInit()
    device = pynvml.nvmlDeviceGetHandleByIndex(0)
    host = torch.empty(1 << 30, dtype=torch.uint8).pin_memory()

    def read():
        return {field.fieldId: (field.nvmlReturn, field.valueType, field.value.ullVal)
                for field in pynvml.nvmlDeviceGetFieldValues(device, [(each, 0xffffffff) for each in NVML_FIELDS])}

    for _ in range(5):
        before = read()
        host.cuda()
        after = read()
        if after[198] < before[198]:
            break
    keep("nvml.txt", "".join("{} {} {} {} {}\n".format(each, *before[each], after[each][2]) for each in NVML_FIELDS))


def record_imports(work, keep):
    launch(2, [sys.executable, HERE / "train.py", work / "{rank}.json"], {})
    for rank in range(2):
        keep(f"kineto-{rank}.json.gz", (work / f"{rank}.json").read_text())
    keep("topology.txt", subprocess.check_output(["nvidia-smi", "topo", "-m"], text=True))


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "tests" / "fixtures" / "h100"
    folder.mkdir(exist_ok=True)

    def keep(name, text):
        data = re.sub(r"(?<=[ \"])(/[\w.+-]+)+/(?=[\w.+-])", "", text).encode()  # Without this machine's folders.
        (folder / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)

    for record in (record_nccl, record_cupti, record_nvml, record_imports):
        with tempfile.TemporaryDirectory() as work:
            record(Path(work), keep)


if __name__ == "__main__":
    main()
