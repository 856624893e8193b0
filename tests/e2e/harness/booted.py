"""A throw-away copy of this machine with systemd running in it, to install packages on."""

import contextlib
import os
import signal
import uuid
from pathlib import Path

import pytest

from .paths import BUILD, ROOT
from .processes import Background, eventually, run

# Writes go to memory, the kernel's settings are read-only, and there are no real devices. Of the
# machine's units only the journal starts, and the checkout is hidden.
BOOT = r"""
echo $$ >"$cgroup/cgroup.procs"
exec unshare --cgroup --mount --net --uts --ipc --pid --fork --kill-child bash -ec '
mount -t tmpfs layers "$top"; cd "$top"; mkdir upper work root
mount -t overlay root -o lowerdir=/,upperdir=upper,workdir=work root; cd root
for hidden in "$checkout" "$build" /etc/systemd/system /tmp; do
  mkdir -p ".$hidden"; mount -t tmpfs none ".$hidden"
done
mkdir -p packages; cp "$packages"/*.deb packages/; rm -f usr/sbin/policy-rc.d
ip link set lo up
mount -t proc proc proc; mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sys sys; mount -t cgroup2 none sys/fs/cgroup
mount -t tmpfs -o mode=755 run run; mount -t tmpfs -o mode=755 dev dev
for name in null zero full random urandom tty; do cp -a /dev/$name dev/; done
mkdir dev/pts; mount -t devpts -o newinstance,ptmxmode=666 pts dev/pts; ln -s pts/ptmx dev/ptmx
printf "[Unit]\nDefaultDependencies=no\n" | tee etc/systemd/system/{sysinit,basic,network-online}.target >/dev/null
printf "[Unit]\nWants=systemd-journald.service\n" >etc/systemd/system/test.target
mount -t tmpfs none usr/lib/systemd/system-generators
for wants in usr/lib/systemd/system/*.target.wants; do mount -t tmpfs none $wants; done
mkdir old; pivot_root . old; umount --lazy old
exec env -i container=weft-test setpriv --bounding-set -sys_module,-sys_time,-sys_boot,-sys_rawio \
  /lib/systemd/systemd --unit=test.target'
"""


class Booted:
    """A context manager. The .deb files in `packages` are in its /packages."""

    def __init__(self, directory, packages):
        mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
        hierarchy = next((Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"), None)
        if os.geteuid() != 0 or not hierarchy or not os.access(hierarchy, os.W_OK) or run(
                "unshare", "--cgroup", "--mount", "--net", "true", status=None).returncode:
            pytest.skip("a private systemd needs root, namespaces and a cgroup of its own")
        own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
        self.cgroup = hierarchy / own / f"weft-test-{uuid.uuid4().hex}"
        self.directory, self.packages = directory, packages
        self.stack = contextlib.ExitStack()

    def __enter__(self):
        with self.stack:
            (self.directory / "top").mkdir()
            self.cgroup.mkdir()
            self.stack.callback(self._remove_cgroup)
            init = Background("bash", "-ec", BOOT, log=self.directory / "boot.log", env={
                "cgroup": self.cgroup, "top": self.directory / "top", "packages": self.packages,
                "checkout": ROOT, "build": BUILD})
            self.stack.callback(init.stop, signal.SIGKILL)
            children = Path(f"/proc/{init.process.pid}/task/{init.process.pid}/children")

            def is_up():
                if not init.running():
                    raise RuntimeError(init.output())
                self.pid = children.read_text().strip()
                return self.pid and Path(f"/proc/{self.pid}/comm").read_text() == "systemd\n" and \
                    self.shell("systemctl is-active test.target")

            eventually(is_up)
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        with self.stack:
            if failure:
                print(self.shell("journalctl --no-pager --lines=60", status=None))

    def _remove_cgroup(self):
        eventually(lambda: "populated 0" in (self.cgroup / "cgroup.events").read_text())
        for directory, _, _ in os.walk(self.cgroup, topdown=False):
            os.rmdir(directory)

    def shell(self, script, **options):
        """As root inside. Returns what it printed."""
        return run("nsenter", "--target", self.pid, "--all", "--root", "--wd", "env", "-i",
                   "PATH=/usr/sbin:/usr/bin", "bash", "-ec", script, **options).stdout.strip()
