"""The five steps of docs/install.md, as they are written, on one host with a real Slurm."""

import json
import re
import time

import pytest

from harness.booted import Booted
from harness.paths import BUILD, ROOT
from harness.processes import eventually, run
from harness.slurm import need

SIMULATOR = "weft-sim run --fat-tree 32 --radix 8 --"

# What the site has before Weft. The simulator stands in for its adapter, on which this host is n001.
SITE = f"""
hostname n001; echo 127.0.0.1 localhost n001 monitor >/etc/hosts
# Slurm's lookups of names fail on a host that has only loopback.
ip link add d0 type veth peer name d1; ip address add 10.77.0.1/24 dev d0; ip link set d0 up
# With cgroup/v2, slurmd would need D-Bus.
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
printf '%s\\n' ClusterName=lab SlurmctldHost=n001 SlurmUser=slurm StateSaveLocation=/var/lib/slurm/slurmctld \
  SlurmdSpoolDir=/var/lib/slurm/slurmd ProctrackType=proctrack/linuxproc TaskPlugin=task/none MailProg=/bin/true \
  NodeName=n001 'PartitionName=main Nodes=ALL Default=YES' >/etc/slurm/slurm.conf
useradd ada; chmod 1777 /tmp; systemctl start munge slurmctld slurmd
echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes; rm -f /var/lib/man-db/auto-update
dpkg --install /packages/weft-tools_*.deb
unit=/etc/systemd/system/weft-collector@.service.d; mkdir $unit
printf '%s\\n' '[Service]' NotifyAccess=all ExecStart= \
  'ExecStart={SIMULATOR} weft-collector --fabric %i --state-dir /var/lib/weft-collector/%i' >$unit/sim.conf
"""


@pytest.mark.long
def test_from_packages_to_a_users_job_report(tmp_path):
    need("dh", "slurmctld", "slurmd", "munged", packages="debhelper, slurmctld, slurmd and munge")
    run(ROOT / "scripts/package.sh", tmp_path / "debs", env={"WEFT_BUILD_DIR": BUILD}, timeout=600)
    page = (ROOT / "docs/install.md").read_text().partition("## Other ways")[0]
    page = re.sub("^scp .*\n", "", page, flags=re.M).replace("weft-collector --", f"{SIMULATOR} weft-collector --")
    *steps, (_, checks) = re.findall(r"```(sh|toml)\n(.*?)```", page, re.S)

    with Booted(tmp_path, tmp_path / "debs") as host:
        host.shell(SITE)
        began = time.monotonic()
        for language, text in steps:
            if language == "sh":
                host.shell(f"cd /packages\n{text}", timeout=300)
            else:
                for line, key in re.findall(r"^((\w+) = .*)", text, re.M):
                    host.shell(f"sed -i -E 's|^#?{key} = .*|{line}|' /etc/weft/weft.toml")
        eventually(lambda: "being swept" in host.shell("weft doctor", status=1))  # There is no adapter.
        report = host.shell(checks.replace("weft doctor", "! weft doctor"))
        print(f"The steps took {time.monotonic() - began:.0f} s.")
        assert re.findall(r"^(?:failed|warning) +(\w+)", report, re.M) == ["adapter"] and "compute: healthy" in report

        # Without the timer, only the hooks can name the job.
        host.shell("systemctl stop weft-sync.timer weft-sync.service")
        host.shell("cd /tmp; runuser -u ada -- sbatch --job-name first --wrap 'echo $LD_PRELOAD'")

        def jobs():
            return json.loads(host.shell("runuser -u ada -- weft jobs --json"))["jobs"]

        eventually(lambda: [(job["name"], job["state"]) for job in jobs()] == [("first", "completed")], timeout=60)
        assert "libweft-mpi.so" in host.shell("cat /tmp/slurm-1.out")
        assert "Job 1 (first, ada)" in host.shell("runuser -u ada -- weft job 1")
