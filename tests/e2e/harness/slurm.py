"""A private Slurm cluster: a controller and nodes n1..nN, each a host in namespaces of its own."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from .namespaces import Host
from .paths import BIN, LIB, ROOT
from .processes import environment, eventually, run

HOOK = ROOT / "deploy" / "slurm" / "weft-hook"
HOOKS = dict.fromkeys(("PrologSlurmctld", "EpilogSlurmctld", "Prolog", "Epilog"), HOOK)
TASK_PROLOG = {"TaskProlog": ROOT / "deploy" / "slurm" / "weft-task-prolog"}

# More ranks than cores, as root, and by TCP between nodes.
MUNGE_SOCKET = "/run/munge.sock"
JOB_ENVIRONMENT = {
    "OMP_NUM_THREADS": 1, "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_mpi_yield_when_idle": 1, "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "eth0",
    "UCX_TLS": "self,sm,tcp", "PMIX_MCA_gds": "hash",
    "OMPI_MCA_orte_tmpdir_base": "/dev/shm",  # The hosts of all clusters share /tmp, and their names.
}


def need(*programs, packages):
    for program in programs:
        if not shutil.which(program, path=environment()["PATH"]):
            pytest.skip(f"{program} is absent: install {packages}")


class Slurm:
    """A context manager. Weft is installed as docs/slurm.md says, with a weft-node on each node.

    Reports reach `server` by each host's loopback, so a node's eth0 carries only the cluster's traffic.
    `settings` go into slurm.conf, by default the hooks and the task prolog. `before_slurm` is called
    with the cluster once its hosts and MUNGE are up."""

    def __init__(self, nodes, server=None, settings=None, weft_node=True, before_slurm=None):
        need("slurmctld", "slurmd", "sbatch", "munged", "ip",
             packages="slurmctld, slurmd, slurm-client, munge and iproute2")
        if os.geteuid() != 0 or run(*"unshare --net --uts --pid --fork --mount-proc true".split(),
                                    status=None).returncode:
            pytest.skip("a private Slurm cluster needs root and namespaces")
        self.nodes = [f"n{number}" for number in range(1, nodes + 1)]
        self.server = server
        self.settings = HOOKS | TASK_PROLOG if settings is None else settings
        self.weft_node = weft_node and server
        self.before_slurm = before_slurm
        self.stack = contextlib.ExitStack()

    def __enter__(self):
        with self.stack:
            # Some jobs and commands run as another user.
            self.directory = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="weft-slurm")))
            self.directory.chmod(0o755)
            self.stack.callback(self._show_logs)
            self.env = {"SLURM_CONF": self.directory / "slurm.conf"}
            self.weft_env = {"WEFT_STATE_DIR": "/run/weft-hook"}
            self.weft_env |= self.server.sender_environment() if self.server else {}
            self._configure()
            self._connect_hosts()
            self._start_daemons()
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *_):
        self.stack.close()

    def _show_logs(self):
        """pytest shows this if a test has failed."""
        for log in sorted(self.directory.glob("*-*.log")):
            print(f"--- {log.name}", *log.read_text(errors="replace").splitlines()[-8:], sep="\n")

    def _configure(self):
        here = self.directory
        for name in ("state", "default", "output"):
            (here / name).mkdir()
        (here / "output").chmod(0o1777)
        (here / "munge.key").touch(0o600)
        (here / "munge.key").write_bytes(os.urandom(128))
        defaults = self.weft_env | {"PATH": f"{BIN}:/usr/bin:/bin", "WEFT_AGENT": LIB / "libweft-mpi.so"}
        (here / "default" / "weft").write_text("".join(f"{k}='{v}'\n" for k, v in defaults.items()))
        self.addresses = {name: f"10.77.0.{i}" for i, name in enumerate([*self.nodes, "ctl"], 1)}
        (here / "hosts").write_text("127.0.0.1 localhost\n" + "".join(
            f"{address} {name}\n" for name, address in self.addresses.items()))
        settings = {
            "ClusterName": "lab", "SlurmctldHost": "ctl", "SlurmUser": "root",
            "AuthInfo": f"socket={MUNGE_SOCKET},cred_expire=5", "AccountingStoragePass": MUNGE_SOCKET,
            "StateSaveLocation": here / "state",
            "SlurmdSpoolDir": "/run/slurmd", "TmpFS": "/dev/shm", "MailProg": "/bin/true",
            "ProctrackType": "proctrack/linuxproc", "TaskPlugin": "task/none",
            "SelectType": "select/cons_tres", "SelectTypeParameters": "CR_CPU",
            "SlurmdParameters": "config_overrides", "KillWait": 2,
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1,bf_interval=1", **self.settings}
        lines = [f"{key}={value}" for key, value in settings.items()]
        lines += [f"NodeName={','.join(self.nodes)} CPUs=2", "PartitionName=main Nodes=ALL Default=YES", ""]
        (here / "slurm.conf").write_text("\n".join(lines))

    def _connect_hosts(self):
        mounts = {"/etc/hosts": self.directory / "hosts", "/etc/default": self.directory / "default"}
        self.hosts = {name: self.stack.enter_context(Host(name, self.directory, mounts))
                      for name in self.addresses}
        self.controller = self.hosts["ctl"]

        def configure(host, *commands):
            run("nsenter", "--target", host.pid, "--net", "sh", "-ec", ";".join(f"ip {c}" for c in commands))

        configure(self.controller, "link add eth0 type bridge", *(
            command for node in self.nodes for command in (
                f"link add {node} type veth peer name eth0 netns {self.hosts[node].pid}",
                f"link set {node} master eth0 up")))
        for name, host in self.hosts.items():
            configure(host, f"address add {self.addresses[name]}/24 dev eth0", "link set eth0 up")
            if self.server:
                host.relay(int(self.server.address.split(":")[1]))

    def _start_daemons(self):
        # One on each host, or a message that goes to several would be taken for a replay.
        for host in self.hosts.values():
            host.start("munged", "munged", "-F", "-S", MUNGE_SOCKET, "--key-file", self.directory / "munge.key",
                       "--pid-file", "/run/munged.pid", "--seed-file", "/run/seed")
        eventually(lambda: all(Path(f"/proc/{host.pid}/root{MUNGE_SOCKET}").exists() for host in self.hosts.values()))
        if self.before_slurm:
            self.before_slurm(self)
        self.controller.start("slurmctld", "slurmctld", "-D", env=self.env)
        for node in self.nodes:
            self.hosts[node].start("slurmd", "slurmd", "-D", env=self.env)
            if self.weft_node:
                started = self.hosts[node].start(
                    "weft-node", BIN / "weft-node", "--state-dir", "/run/weft-node", "--interval", "1s",
                    "--usage-interval", "1s", env=self.weft_env)
                eventually(lambda: "listening" in started.output())
        eventually(lambda: self.node_states() == {"idle"}, timeout=60)

    def run(self, *command, env=None):
        """On the controller."""
        return self.controller.run(*command, env=self.env | (env or {})).stdout.strip()

    def sync(self, *arguments, **options):
        return self.controller.run(BIN / "weft", "sync", *arguments, env=self.env | self.weft_env, **options)

    def node_states(self):
        return set(self.run("sinfo", "--noheader", "--format=%T").split())

    def sent_bytes(self, node):
        return self.hosts[node].sent_bytes()

    def submit(self, script, *options, env=None):
        """Returns the job's id."""
        return self.run("sbatch", "--parsable", f"--output={self.directory}/output/%j", "--wrap", script,
                        *options, env=JOB_ENVIRONMENT | (env or {}))

    def states(self, job):
        """Of the job's parts that are still in the queue."""
        rows = self.run("squeue", "--noheader", "--Format=JobID,ArrayJobID,HetJobID,State").splitlines()
        return {row.split()[-1] for row in rows if job in row.split()}

    def wait_until_running(self, job):
        eventually(lambda: self.states(job) == {"RUNNING"}, timeout=120, pause=0.3)

    def finish(self, job):
        """Waits for the job to leave the queue, and returns its output."""
        eventually(lambda: not self.states(job), timeout=120, pause=0.3)
        output = self.directory / "output" / job
        return output.read_text(errors="replace") if output.exists() else ""
