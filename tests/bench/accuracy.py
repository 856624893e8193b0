"""How often the diagnosis is right, on the seeds that it was not tuned on. Further arguments go to weft-accuracy."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness.paths import BUILD, ROOT  # noqa: E402

TOPOLOGIES = ROOT.parent / "shared" / "data" / "topologies"

if __name__ == "__main__":
    real = ["--topologies", TOPOLOGIES] if TOPOLOGIES.is_dir() else []
    if not real:
        print(f"Leaving out the real fabrics: there is no {TOPOLOGIES}", flush=True)
    sys.exit(subprocess.call([BUILD / "tests" / "weft-accuracy", "--seeds", "reporting", "--log-level", "error",
                              "--mistakes", "--breakdown", *real, *sys.argv[1:]]))
