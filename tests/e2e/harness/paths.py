"""Where the build, the fixtures and the optional sample data are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("WEFT_BUILD_DIR", ROOT / "build")).resolve()
BIN = BUILD / "bin"
LIB = BUILD / "lib"
FIXTURES = ROOT / "tests" / "fixtures"


def sample_data(relative):
    """A file from a real cluster. These are not part of the project, so the test may be skipped."""
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path
