"""weft doctor, on made-up /sys and /dev trees, a real weftd and a real Slurm."""

import json
import os
import pwd
import shutil
import socket
import time
from pathlib import Path

import pytest

from harness.cli import WEFT, Weft
from harness.paths import BIN, ROOT
from harness.processes import Background, eventually, run
from harness.server import Server
from harness.simulated import N1, simulated_fabric
from harness.slurm import Slurm


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    with Server(directory) as started, simulated_fabric(started, directory):
        eventually(lambda: any(fabric["last_sweep"] for fabric in started.get("/status")["fabrics"]))
        yield started


class Host:
    """Has one active port, whose MAD device is the caller's alone."""

    def __init__(self, directory):
        self.directory = directory
        self.port = directory / "sys/class/infiniband/mlx5_0/ports/1"
        self.mad = directory / "sys/class/infiniband_mad/umad0"
        self.device = directory / "dev/infiniband/umad0"
        for path, text in {self.port / "state": "4: ACTIVE", self.port / "link_layer": "InfiniBand",
                           self.mad / "ibdev": "mlx5_0", self.mad / "port": "1", self.device: ""}.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        self.device.chmod(0o600)
        (directory / "bin").mkdir()

    def command(self, *flags):
        return [WEFT, "doctor", "--sys-dir", self.directory / "sys", "--dev-dir", self.directory / "dev",
                "--socket", self.directory / "node.sock", "--state-dir", self.directory, *flags]

    def examine(self, *flags, env=None):
        """No scheduler's command is on its PATH but what a test puts there."""
        flags = flags if "--collector-user" in flags else (*flags, "--collector-user", pwd.getpwuid(os.geteuid())[0])
        return findings(run(*self.command("--json", *flags), status=None,
                            env={"PATH": self.directory / "bin"} | (env or {})))


def findings(result):
    """{check: "result message fix" of each of its findings}."""
    reply, by_check = json.loads(result.stdout), {}
    assert result.returncode == (not reply["ok"]) == any(one["result"] == "failed" for one in reply["findings"])
    for one in reply["findings"]:
        assert one["fix"] or one["result"] in ("ok", "skipped"), one
        by_check.setdefault(one["check"], []).append(f"{one['result']} {one['message']} {one['fix']}")
    return {check: "\n".join(lines) for check, lines in by_check.items()}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_a_sound_site_passes(server, host, tmp_path):
    with Background(BIN / "weft-node", "--socket", "node.sock", "--state-dir", "node", "--nvml-library", "",
                    log=tmp_path / "log", env=server.sender_environment(), cwd=tmp_path) as node:
        eventually(lambda: "listening" in node.output())
        found = host.examine(env=Weft(server, "viewer").env)
    assert {check: text.split()[0] for check, text in found.items()} == {
        "adapter": "ok", "permissions": "ok", "node": "ok", "server": "ok", "clocks": "ok", "collector": "ok",
        "scheduler": "skipped"}
    assert "enable --now weft-node" in host.examine()["node"]


@pytest.mark.parametrize("harm, check, words", [
    (lambda host: (host.port / "state").write_text("2: INIT\n"), "adapter", "subnet manager"),
    (lambda host: (host.port / "state").write_text("1: DOWN\n"), "adapter", "failed down: mlx5_0 port 1"),
    (lambda host: (host.port / "link_layer").write_text("Ethernet\n"), "adapter", "no InfiniBand port"),
    (lambda host: shutil.rmtree(host.mad), "permissions", "modprobe ib_umad"),
    (lambda host: host.device.unlink(), "permissions", "No such file"),
    (lambda host: host.device.chmod(0o666), "permissions", "every user"),
    (lambda host: None, "permissions", "failed nobody cannot open"),
])
def test_a_fault_of_the_host_comes_with_its_fix(host, harm, check, words):
    harm(host)
    assert words in host.examine("--collector-user", "nobody")[check]


def test_the_server_and_the_token(server, host, tmp_path):
    token = tmp_path / "token"
    token.write_text("guess")
    token.chmod(0o644)
    found = host.examine("--server", server.url, "--token-file", token)
    assert found["server"].startswith("failed") and "chmod o-r" in found["permissions"]
    assert "may not read" in host.examine(env=server.sender_environment())["server"]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "failed cannot reach" in host.examine(
            "--server", "127.0.0.1:%d" % closed.getsockname()[1], "--token-file", token)["server"]
    shutil.copy(server.state_dir / "viewer.token", tmp_path)
    assert host.examine("--server", server.url)["server"].startswith("ok")


def test_a_wrong_clock(server, host):
    faketime = next(Path("/usr/lib").glob("*/faketime/libfaketime.so.1"))
    found = host.examine(env=Weft(server).env | {"LD_PRELOAD": faketime, "FAKETIME": "-90s"})
    assert found["clocks"].startswith("failed") and "s behind weftd's" in found["clocks"]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_pbs_hosts(server, host):
    script(host.directory / "bin/pbsnodes", r"printf 'N1.site\n     state = free\n\nn2[0]\n\ngpu1\n\ngpu2\n'")
    assert "2 of the scheduler's 4 hosts: gpu[1-2]" in host.examine(env=Weft(server).env)["hosts"]


@pytest.mark.parametrize("listing, finding", [
    ("Hook weft\n    enabled = true\n    event = execjob_begin,execjob_launch,\n\texecjob_epilogue", "is enabled"),
    ("Hook weft\n    enabled = true\n    event = execjob_begin,execjob_epilogue", "event += execjob_launch"),
    ("Hook weft\n    enabled = false", "is disabled"),
    ("Hook weft_old\n    enabled = true", "qmgr < weft.qmgr")])
def test_pbs_hook(host, listing, finding):
    other = "Hook pbs_cgroups\n    enabled = true\n    event = execjob_begin,execjob_launch,execjob_epilogue"
    script(host.directory / "bin/pbsnodes", "true")
    script(host.directory / "bin/qmgr", f"echo '{other}\n\n{listing}\n\n{other}'")
    assert finding in host.examine()["hooks"]
    script(host.directory / "bin/qmgr", "echo 'bob@n1 is unauthorized to access hooks data' >&2; exit 1")
    assert host.examine()["hooks"].startswith("skipped only root")


def test_a_running_job_that_weftd_lacks(server, host):
    """The real Slurm would take two minutes to have one that is old enough."""
    now = int(time.time())
    for name, output in {"scontrol": "", "sinfo": "n1", "squeue": f"78 {now}\n77 {now - 600}\n1 {now - 900}"}.items():
        script(host.directory / "bin" / name, f"echo '{output}'")
    assert "not known to weftd: 77 run" in host.examine(env=Weft(server).env)["jobs"]
    token = host.directory / "user.token"
    Weft(server).run("token", "create", "bob", "--role", "user", "--user", "bob", "--output", token)
    assert host.examine("--server", server.url, "--token-file", token)["jobs"].startswith("skipped")


def test_a_token_that_the_controllers_hooks_cannot_read(server, host, tmp_path):
    """The tests' real Slurm runs as root, who can read anything."""
    def hooks(controller=socket.gethostname(), user="nobody"):
        script(host.directory / "bin/scontrol", f"echo 'SlurmctldHost[0] = {controller}(10.0.0.1)\n"
               f"SlurmUser = {user}(1)\nPrologSlurmctld = {ROOT}/deploy/slurm/weft-hook'")
        return host.examine(env=Weft(server).env | {"WEFT_DEFAULTS": tmp_path / "defaults"})["hooks"]

    token = tmp_path / "ingest.token"
    (tmp_path / "defaults").write_text(f'#WEFT_TOKEN_FILE=/other\nWEFT_TOKEN_FILE="{token}"\n')
    assert f"failed {token} is missing" in hooks()
    token.touch(0o600)
    assert f"chown nobody {token}" in hooks()
    assert "failed" not in hooks(controller="elsewhere") + hooks(user=pwd.getpwuid(os.geteuid())[0])


def test_slurms_hooks_and_hosts(server, host, tmp_path):
    script(tmp_path / "site-epilog", f"{ROOT}/deploy/slurm/weft-hook")
    settings = {"PrologSlurmctld": ROOT / "deploy/slurm/weft-hook", "EpilogSlurmctld": tmp_path / "site-epilog"}
    with Slurm(1, server, settings, weft_node=False) as slurm:
        def examine():
            env = slurm.env | Weft(server).env
            return findings(slurm.controller.run(*host.command("--json"), env=env, status=None))

        found = examine()
        assert [line.split()[0] for line in found["hooks"].splitlines()] == ["ok", "ok", "warning"]
        assert "set TaskProlog=" in found["hooks"] and found["hosts"].startswith("ok")
        assert found["jobs"].startswith("skipped")

        (tmp_path / "site-epilog").chmod(0o644)
        Weft(server).run("label", "set", N1, "--host", "elsewhere")
        found = examine()
        Weft(server).run("label", "remove", N1)
        assert "chmod +x" in found["hooks"] and "on no fabric: 1 of the scheduler's 1 host: n1" in found["hosts"]
