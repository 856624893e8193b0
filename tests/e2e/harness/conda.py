"""The MPIs that Debian lacks, from conda-forge, and the test programs built against them."""

import contextlib
import fcntl
import shutil

import pytest

from .paths import BUILD, ROOT
from .processes import run

HOME = BUILD / "conda"
SOURCES = ROOT / "tests" / "collectors" / "mpi"
PACKAGES = {"openmpi5": "openmpi=5", "mpich5": "mpich=5", "mvapich": "mvapich=4"}
COMPILERS = {f"{family}_{language}": compiler for family in ("OMPI", "MPICH")
             for language, compiler in (("CXX", "g++"), ("FC", "gfortran"))}


@contextlib.contextmanager
def alone():
    """Tests run side by side."""
    HOME.mkdir(exist_ok=True)
    with open(HOME / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install(name, *packages):
    """The prefix of an environment, which is made once."""
    prefix = HOME / name
    with alone():
        if not (prefix / "ready").exists():
            if not shutil.which("micromamba"):
                pytest.skip("micromamba is absent, and it installs conda-forge's MPIs")
            shutil.rmtree(prefix, ignore_errors=True)
            run("micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel",
                "conda-forge", *(packages or [PACKAGES[name]]), timeout=1200)
            (prefix / "ready").touch()
    return prefix


def compile_with(family, wrapper, *arguments, env=None, **options):
    prefix = install(family)
    return run(prefix / "bin" / wrapper, *arguments, f"-Wl,-rpath,{prefix}/lib", env=COMPILERS | (env or {}),
               timeout=600, **options)


def build(family, name):
    sources = list(SOURCES.glob(name.replace("-", "_") + "*.cpp"))
    output = install(family) / name
    if not output.exists() or output.stat().st_mtime < max(source.stat().st_mtime for source in sources):
        kind = ["-shared", "-fPIC"] if name == "second-tool" else ["-pthread"]
        with open(f"{output}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            compile_with(family, "mpicxx", "-std=c++20", f"-I{ROOT}", *kind, *sources, "-o", f"{output}.new")
            shutil.move(f"{output}.new", output)
    return output
