"""A private Slurm cluster with nodes n1..nN, in a network namespace of its own."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from .processes import Background, environment, eventually, run


class Slurm:
    """A context manager. Its programs cannot reach this namespace's loopback, and so no weftd."""

    def __init__(self, nodes, settings):
        for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip"):
            if not shutil.which(program, path=environment()["PATH"]):
                pytest.skip(f"{program} is absent: install slurmctld, slurmd, slurm-client and munge")
        if os.geteuid() != 0 or run("unshare", "--net", "--uts", "true", status=None).returncode:
            pytest.skip("a private Slurm cluster needs root and network namespaces")
        self.nodes = [f"n{number}" for number in range(1, nodes + 1)]
        self.settings = settings
        self.stack = contextlib.ExitStack()

    def __enter__(self):
        with self.stack:
            # MUNGE wants every directory above its socket open to all.
            self.directory = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="weft-slurm")))
            self.directory.chmod(0o755)
            self.env = {"SLURM_CONF": self.directory / "slurm.conf"}
            self._configure()
            self._start_daemons()
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def _configure(self):
        here = self.directory
        (here / "state").mkdir()
        (here / "munge.key").touch(0o600)
        (here / "munge.key").write_bytes(os.urandom(128))
        settings = {
            "ClusterName": "lab", "SlurmctldHost": "localhost(127.0.0.1)", "SlurmUser": "root",
            "AuthInfo": f"socket={here}/munge.sock,cred_expire=5", "StateSaveLocation": here / "state",
            "SlurmdSpoolDir": here / "spool-%n", "SlurmctldPidFile": here / "slurmctld.pid",
            "SlurmdPidFile": here / "%n.pid", "MailProg": "/bin/true",
            "ProctrackType": "proctrack/linuxproc", "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1", **self.settings}
        lines = [f"{key}={value}" for key, value in settings.items()]
        lines += [f"NodeName={node} NodeHostname={node} NodeAddr=127.0.0.1 Port={7000 + i}"
                  for i, node in enumerate(self.nodes)]
        lines += ["PartitionName=main Nodes=ALL Default=YES", ""]
        (here / "slurm.conf").write_text("\n".join(lines))

    def _start_daemons(self):
        # Slurm resolves names only if the namespace has an address beyond 127.0.0.1.
        munge = self._start("munged", "unshare", "--net", "--uts", "sh", "-ec", """
            hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo
            exec munged -F -S "$PWD/munge.sock" --key-file "$PWD/munge.key" \
                --pid-file "$PWD/munged.pid" --seed-file "$PWD/munge.seed" """)
        eventually((self.directory / "munge.sock").exists)
        self.enter = ("nsenter", "--target", munge.process.pid, "--net", "--uts")
        self._start("slurmctld", *self.enter, "slurmctld", "-D")
        for node in self.nodes:
            self._start(node, *self.enter, "slurmd", "-D", "-N", node)
        eventually(lambda: self.node_states() == {"idle"}, timeout=60)

    def _start(self, name, *command):
        return self.stack.enter_context(
            Background(*command, log=self.directory / f"{name}.log", env=self.env, cwd=self.directory))

    def run(self, *command):
        return run(*self.enter, *command, env=self.env, cwd=self.directory).stdout.strip()

    def node_states(self):
        return set(self.run("sinfo", "--noheader", "--format=%T").split())

    def submit(self, script, *options):
        return self.run("sbatch", "--parsable", "--output=/dev/null", *options, "--wrap", script)

    def wait_until_empty(self):
        eventually(lambda: not self.run("squeue", "--noheader"), timeout=120, pause=0.3)
