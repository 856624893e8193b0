"""weft-sim as a wrapper: what it does to its command, and how it complains."""

import shutil
import signal
from pathlib import Path

import pytest

from harness.paths import BIN, BUILD, FIXTURES, LIB
from harness.processes import Background, complaint, eventually, free_port, run

RUN = (BIN / "weft-sim", "run")
TREE = ("--fat-tree", 8, "--radix", 4)


def test_arguments_and_exit_status_pass_through():
    words = ["[a,b]", "--", "--radix", ""]
    assert run(*RUN, *TREE, "--", "printf", "%s\n", *words).stdout.splitlines() == words
    run(*RUN, *TREE, "--", "sh", "-c", "exit 42", status=42)
    run(*RUN, *TREE, "--", "sh", "-c", "kill -KILL $$", status=128 + signal.SIGKILL)


def test_an_existing_preload_is_kept():
    output = run(*RUN, *TREE, "--", "printenv", "LD_PRELOAD", env={
        "LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}).stdout
    assert output == f"libm.so.6:{LIB}/libweft-sim-umad.so\n"


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP"])
def test_a_signal_reaches_the_command_which_still_has_the_fabric(name, tmp_path):
    script = (f"trap 'smpquery nodedesc 2; exit 7' {name}; echo ready; "
              "while :; do sleep 0.05; done")
    number = signal.Signals[f"SIG{name}"]
    # A test run in the background inherits some signals as ignored, and a shell cannot trap those.
    with Background(*RUN, *TREE, "--", "sh", "-c", script, log=tmp_path / "log",
                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as simulator:
        eventually(lambda: "ready" in simulator.output())
        assert simulator.stop(number) == 7
        assert "n002 mlx5_0" in simulator.output()


def test_nothing_is_left_behind(tmp_path):
    scenario, token, scratch = tmp_path / "s.toml", tmp_path / "token", tmp_path / "scratch"
    scenario.write_text('[[job]]\nid = 1\nhosts = "n[001-002]"\npattern = "ring"\n')
    token.write_text("secret\n")
    scratch.mkdir()
    result = run(*RUN, *TREE, "--scenario", scenario, "--report-jobs", "--token-file", token,
                 "--server", f"http://127.0.0.1:{free_port()}",
                 "--", "sh", "-c", "setsid sleep 600 & echo $!; ls $TMPDIR",
                 env={"TMPDIR": scratch}, cwd=scratch)
    assert not Path("/proc", result.stdout.split()[0]).exists()
    assert list(scratch.iterdir()) == []


def test_an_installed_copy_finds_its_library(tmp_path):
    prefix = tmp_path / "my tools"
    run("cmake", "--install", BUILD / "tools" / "sim", "--prefix", prefix)
    command = (prefix / "bin" / "weft-sim", "run", *TREE, "--", "smpquery", "nodedesc", 2)
    assert "n002 mlx5_0" in run(*command).stdout
    shutil.rmtree(next(prefix.rglob("libweft-sim-umad.so")).parent)
    assert "libweft-sim-umad.so is missing" in complaint(*command)


@pytest.mark.parametrize("arguments, cause", [
    (("--", "true"), "--dragonfly-plus is required"),
    (TREE, "a command after --"),
    ((*TREE, "--"), "a command after --"),
    ((*TREE, "ibnetdiscover", "-p"), "a command after --"),
    ((*TREE, "--latancy", "1ms", "--", "true"), "unknown option --latancy"),
    ((*TREE, "--latency", "fast", "--", "true"), "not a duration"),
    ((*TREE, "--topology", "x", "--", "true"), "excludes"),
    (("--fat-tree", 8, "--", "true"), "requires --radix"),
    (("--fat-tree", 8, "--radix", 7, "--", "true"), "even --radix"),
    (("--fat-tree", 17, "--radix", 4, "--", "true"), "holds 1 to 16 hosts"),
    ((*TREE, "--dragonfly", 8, "--", "true"), "excludes"),
    ((*TREE, "--oversubscription", 7, "--", "true"), "--oversubscription that divides"),
    (("--dragonfly", 73, "--radix", 8, "--", "true"), "holds 1 to 72 hosts"),
    (("--fat-tree", 49000, "--radix", 64, "--", "true"), "49151 LIDs"),
    (("--topology", "/nowhere", "--", "true"), "cannot read /nowhere"),
    (("--topology", __file__, "--", "true"), "test_sim_command.py: line "),
    ((*TREE, "--scenario", FIXTURES / "small.topo", "--", "true"), "small.topo: line 7"),
    ((*TREE, "--report-jobs", "--", "true"), "requires --scenario"),
    ((*TREE, "--report-jobs", "--scenario", "/dev/null", "--", "true"), "--server"),
    ((*TREE, "--stats", "/nowhere/stats", "--", "true"), "cannot write /nowhere/stats"),
    ((*TREE, "--", "no-such-program"), "cannot run no-such-program"),
])
def test_a_mistake_gets_one_line(arguments, cause):
    assert cause in complaint(*RUN, *arguments)


@pytest.mark.parametrize("arguments, cause", [
    ((), "--duration is required"),
    (("--duration", "2s", "--interval", "150ms"), "multiple of 100ms"),
    (("--duration", "2s", "--start", "soon"), "give --start"),
    (("--duration", "2s", "--fabric", "a b"), "not a fabric's name"),
])
def test_a_mistake_in_a_recording_gets_one_line(tmp_path, arguments, cause):
    assert cause in complaint(RUN[0], "record", *TREE, "--output", tmp_path, *arguments)


def test_a_recording_is_a_batch_for_each_sweep(tmp_path):
    run(RUN[0], "record", *TREE, "--duration", "1m", "--interval", "10s", "--output", tmp_path)
    assert len(list(tmp_path.iterdir())) == 7
