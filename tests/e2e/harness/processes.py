"""Running programs, in the foreground and the background."""

import contextlib
import os
import signal
import socket
import subprocess
import time

# Every time limit is multiplied by this, for builds that are slow on purpose.
PATIENCE = float(os.environ.get("WEFT_TEST_PATIENCE", 1))


def environment(extra=None):
    """This process's environment, less any Weft or Slurm settings of the person testing."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("WEFT_", "WEFTD_", "SLURM_"))}
    kept["WEFT_CONFIG"] = os.devnull
    kept["PATH"] += ":/usr/sbin:/sbin"
    kept["WEFT_MUNGE_SOCKET"] = "/nonexistent/munge.sock"  # So that no test asks the machine's own munged.
    return kept | {name: str(value) for name, value in (extra or {}).items()}


def run(*command, env=None, status=0, timeout=120, **options):
    """Runs a command to its end. `status` is the exit status that it must have, or None for any."""
    result = subprocess.run(
        [str(word) for word in command], env=environment(env), timeout=timeout * PATIENCE,
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", **options)
    assert status in (None, result.returncode), (
        f"{command} exited with {result.returncode}\n{result.stdout[-2000:]}{result.stderr[-4000:]}")
    return result


def complaint(*command, **options):
    """The one line that a command prints as it fails."""
    result = run(*command, status=None, **options)
    assert result.returncode > 0, result
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def eventually(check, timeout=30, pause=0.1):
    """Retries `check` until it returns something true without failing an assertion."""
    deadline = time.monotonic() + timeout * PATIENCE
    while True:
        try:
            result = check()
            assert result, f"still {result!r} after {timeout * PATIENCE:g} s"
            return result
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Background:
    """A program in a process group of its own, with its output in a file. A context manager."""

    def __init__(self, *command, log, env=None, stdin=subprocess.DEVNULL, **options):
        self.log = log
        with open(log, "ab") as output:
            self.process = subprocess.Popen(
                [str(word) for word in command], env=environment(env), stdin=stdin, stdout=output,
                stderr=subprocess.STDOUT, start_new_session=True, **options)

    def output(self):
        return self.log.read_text(errors="replace")

    def running(self):
        return self.process.poll() is None

    def stop(self, signal_number=signal.SIGTERM):
        """Signals the program and returns its exit status. Whatever it leaves behind is killed."""
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(timeout=30 * PATIENCE)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
