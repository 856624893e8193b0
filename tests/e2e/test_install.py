"""Weft as a site gets it: by cmake --install, from packages, and from a fresh clone.

Nothing is installed on this machine: each goes into a folder or a root of the test's own.
"""

import json
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import pytest

from harness import conda
from harness.booted import Booted
from harness.markdown import dead_links
from harness.paths import BUILD, FIXTURES, ROOT
from harness.processes import Background, eventually, free_port, run
from harness.slurm import need

ROLES = ("weft", "weft-server", "weft-collector", "weft-node", "weft-tools")
UNITS = ("weftd.service", "weft-collector@lab.service", "weft-node.service", "weft-sync.service", "weft-sync.timer")
DAEMONS = "weftd weft-node weft-collector@lab"
FABRIC = ("--fat-tree", 32, "--radix", 8)
SCENARIO = """
[[job]]
id = 1
user = "culprit"
hosts = "n001,n005,n009,n013,n017"
pattern = "incast"
demand = 1.0
"""


def assert_diagnoses(prefix, directory):
    """Weft's main job, with nothing but what is under `prefix`: who congests the fabric, and where."""
    (directory / "scenario.toml").write_text(SCENARIO)
    address = f"127.0.0.1:{free_port()}"
    shipped = (prefix / "share/weft/weft.toml").read_text()
    (directory / "weft.toml").write_text(
        shipped.replace("#listen", "listen").replace("127.0.0.1:9810", address).replace("/etc/weft/", "state/"))
    here = {"cwd": directory, "env": {"PATH": f"{prefix}/bin:/usr/bin:/bin", "WEFT_CONFIG": "weft.toml"}}
    with Background("weftd", "--state-dir", "state", log=directory / "weftd.log", **here) as weftd:
        eventually(lambda: "listening" in weftd.output() or not weftd.running(), timeout=90)
        assert weftd.running(), weftd.output()
        with Background("weft-sim", "run", *FABRIC, "--scenario", "scenario.toml", "--report-jobs", "--server", address,
                        "--token-file", "state/ingest.token", "--", "weft-collector", "--interval", "200ms",
                        "--state-dir", "collector", log=directory / "collector.log", **here):
            def blames_the_incast():
                report = run("weft", "--token-file", "state/viewer.token", "job", 1, **here).stdout
                return "own_pattern" in report and "n001" in report

            eventually(blames_the_incast, timeout=60, pause=0.5)
            assert "leaf" in run("weft", "--token-file", "state/viewer.token", "busiest", **here).stdout


def assert_manual_is_whole(prefix):
    pages = list((prefix / "share/doc/weft").rglob("*.md"))
    assert len(pages) > 20 and [link for page in pages for link in dead_links(page)] == []


def test_cmake_installs_a_working_weft_and_sound_units(tmp_path):
    need("systemd-analyze", packages="systemd")
    prefix = tmp_path / "opt"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    units = prefix / "lib/systemd/system"
    assert f"ExecStart={prefix}/bin/weftd " in (units / "weftd.service").read_text()
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", *(units / unit for unit in UNITS))
    assert verified.stdout + verified.stderr == ""
    for unit in UNITS[:4]:
        # Exposure runs from 0 to 100, and a plain service of root's has 96.
        most = 35 if "node" in unit else 25
        run("systemd-analyze", "security", "--offline=true", f"--threshold={most}", units / unit)
    for path in re.findall(r"^\w+=(.*)", (prefix / "share/weft/slurm/weft.conf").read_text(), re.M):
        assert path.startswith(str(prefix)) and os.access(path, os.X_OK)
    assert_manual_is_whole(prefix)
    assert_diagnoses(prefix, tmp_path)


@pytest.fixture(scope="module")
def debs(tmp_path_factory):
    need("dh", packages="debhelper")
    made = run(ROOT / "scripts/package.sh", tmp_path_factory.mktemp("debs"), env={"WEFT_BUILD_DIR": BUILD}, timeout=600)
    return {Path(path).name.split("_")[0]: Path(path) for path in made.stdout.split()}


@pytest.mark.long
def test_debian_packages_are_split_by_role_and_work(debs, tmp_path):
    assert set(debs) == set(ROLES)
    for role in "weft", "weft-node":
        run("dpkg-deb", "--extract", debs[role], tmp_path / "root")
        needs = run("dpkg-deb", "--field", debs[role], "Depends", "Recommends").stdout
        assert "libc6" in needs and not re.search("libpq|postgres|mpi|weft-server|ibumad", needs)
    programs = tmp_path / "root/usr/bin"
    assert sorted(path.name for path in programs.iterdir()) == ["weft", "weft-node"]
    assert not any(b'<div id="root">' in path.read_bytes() for path in programs.iterdir())
    assert run("dpkg-deb", "--info", debs["weft"], "conffiles").stdout.split() == [
        "/etc/default/weft", "/etc/weft/weft.toml"]

    for role in ROLES:
        run("dpkg-deb", "--extract", debs[role], tmp_path / "root")
    assert b'<div id="root">' in (programs / "weftd").read_bytes()
    assert_manual_is_whole(tmp_path / "root/usr")
    assert_diagnoses(tmp_path / "root/usr", tmp_path)


def manual(language, words, page="install.md"):
    """The one example on a page of the manual that has these words."""
    examples = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    example, = (example for example in examples if words in example)
    return example


@pytest.mark.long
def test_the_manuals_steps_under_systemd(debs, tmp_path):
    """The units' sandboxes are in force. The collector's gets a simulator, for want of a device."""
    with Booted(tmp_path, debs["weft"].parent) as host:
        def state():
            return host.shell(f"systemctl show --property=MainPID,ActiveState,NRestarts {DAEMONS}")

        host.shell("dpkg --install /packages/*.deb")
        assert "=active" not in state()
        top, client = manual("toml", "tls_key").split("[client]\n")
        shipped = host.shell("cat /etc/weft/weft.toml")
        settings = top + re.sub("^server = .*", client, shipped, flags=re.M)
        host.shell(f"echo {shlex.quote(settings)} >/etc/weft/weft.toml; echo 127.0.0.1 monitor >>/etc/hosts")
        host.shell(manual("sh", "openssl req"))
        host.shell(f"""
            echo {shlex.quote(SCENARIO)} >/etc/weft/scenario.toml
            unit=/etc/systemd/system/weft-collector@.service.d; mkdir $unit
            printf '[Service]\\nNotifyAccess=all\\nExecStart=\\n' >$unit/sim.conf
            sed -n 's|^ExecStart=|&weft-sim run {" ".join(map(str, FABRIC))} --scenario /etc/weft/scenario.toml \
                --report-jobs --server https://monitor:9810 --ca-file /etc/weft/weftd.pem \
                --token-file /etc/weft/ingest.token -- |p' \
                /lib/systemd/system/weft-collector@.service >>$unit/sim.conf
            systemctl daemon-reload
            systemctl enable --now weft-collector@lab weft-node""")
        weft = "weft --token-file /var/lib/weft/viewer.token"
        eventually(lambda: "own_pattern" in host.shell(f"{weft} job 1"), timeout=60, pause=0.5)
        assert set(host.shell("ps -C weftd,postgres,weft-collector,weft-node -o user:20=").split()) == {
            "weft", "weft-collector", "weft-node"}
        findings = json.loads(host.shell("weft doctor --json", status=1))["findings"]  # There is no adapter.
        doctor = {one["check"]: one["result"] for one in findings}
        assert [doctor[check] for check in ("server", "clocks", "collector", "node")] == ["ok"] * 4

        # weft-node is not root, and still finds another user's job by its environment.
        host.shell("systemd-run --uid=nobody --setenv=WEFT_JOB_ID=plain sleep 100")
        eventually(lambda: "nobody" in host.shell(f"{weft} job plain"), timeout=60, pause=1)

        # There is no Slurm here, so it only sends the spool.
        host.shell("systemctl start weft-sync.service; test $(stat --format=%U /var/lib/weft-hook) = slurm")

        # Like pbs_iff, this stand-in for qstat needs a reserved port.
        qstat = ("#!/usr/bin/perl\nuse IO::Socket::INET;\n"
                 "IO::Socket::INET->new(LocalAddr => '127.0.0.1:1023', Listen => 1) or die $!;\nprint <DATA>;\n"
                 f"__DATA__\n{(FIXTURES / 'imports/qstat.json').read_text()}")
        host.shell(f"""echo {shlex.quote(qstat)} | install /dev/stdin /usr/bin/qstat
                       echo 'WEFT_SYNC_OPTIONS="--source qstat"' >>/etc/default/weft""")
        host.shell("systemctl start weft-sync.service", status=1)
        host.shell(manual("sh", "weft-sync.conf", page="pbs.md") + "systemctl start weft-sync.service")
        assert "cancelled" in host.shell(f"{weft} job '12[3]'")

        before = state()
        host.shell("sed -i 's/^#keep_raw.*/keep_row = \"2d\"/' /etc/weft/weft.toml")
        host.shell("systemctl reload weftd", status=1)
        host.shell(f"sed -i s/keep_row/keep_raw/ /etc/weft/weft.toml; systemctl reload {DAEMONS}")
        eventually(lambda: host.shell("journalctl").count("reloaded the settings") == 3)
        assert state() == before and before.count("NRestarts=0") == 3

        host.shell("dpkg --install /packages/*.deb")
        assert state().count("=active") == 3 and not set(re.findall(r"PID=\d+", before)) & set(state().split())
        assert 'keep_raw = "2d"' in host.shell("cat /etc/weft/weft.toml") and "culprit" in host.shell(f"{weft} jobs")

        host.shell(f"dpkg --purge {' '.join(ROLES)}")
        assert host.shell("ps -C weftd,postgres,weft-collector,weft-node -o pid=", status=1) == ""
        host.shell("test -d /var/lib/weft/postgres/data")


@pytest.mark.long
def test_the_watchdog_restarts_a_weftd_that_hangs(debs, tmp_path):
    with Booted(tmp_path, debs["weft"].parent) as host:
        def weftd(name):
            return host.shell(f"systemctl show --value --property={name} weftd")

        host.shell("dpkg --install /packages/weft_*.deb /packages/weft-server_*.deb")
        assert "WatchdogSec=" in host.shell("systemctl cat weftd")
        host.shell("""
            mkdir /etc/systemd/system/weftd.service.d
            printf '[Service]\\nWatchdogSec=8s\\nLimitCORE=0\\n' >/etc/systemd/system/weftd.service.d/hurry.conf
            systemctl daemon-reload
            systemctl start weftd""")
        weft = "weft --token-file /var/lib/weft/admin.token"
        host.shell(f"{weft} silence add --hosts before-the-hang")
        first = weftd("MainPID")
        time.sleep(20)
        assert (weftd("MainPID"), weftd("NRestarts")) == (first, "0"), "a sound weftd keeps the watchdog fed"

        host.shell(f"kill -STOP {first}")
        eventually(lambda: (weftd("NRestarts"), weftd("ActiveState")) == ("1", "active"), timeout=120, pause=0.5)
        assert weftd("MainPID") != first and "Watchdog timeout" in host.shell("journalctl --unit=weftd")
        assert "before-the-hang" in host.shell(f"{weft} silence")


def need_a_repository():
    if not (ROOT / ".git").exists():
        pytest.skip("this tree is not a git repository")


@pytest.mark.long
@pytest.mark.parametrize("origin", ["prebuilt", "source"])
def test_the_rpm_recipe_packages_every_file(tmp_path, origin):
    need("rpmbuild", "rpm2archive", packages="rpm")
    version = run(BUILD / "bin/weft", "--version").stdout.split()[1]
    macros = [f"_topdir {tmp_path}", f"_dbpath {tmp_path}/db", "_binary_payload w1.gzdio"]
    if origin == "prebuilt":
        macros.append(f"prebuilt {BUILD}")
    else:
        need_a_repository()
        (tmp_path / "SOURCES").mkdir()
        run("git", "archive", f"--prefix=weft-{version}/", "-o", tmp_path / f"SOURCES/weft-{version}.tar.gz", "HEAD",
            cwd=ROOT)
    run("rpmbuild", "-bb", "--nodeps", *(f"--define={macro}" for macro in macros), ROOT / "deploy/rpm/weft.spec",
        timeout=7200)
    (tmp_path / "root").mkdir()
    for role in ROLES:
        package, = tmp_path.glob(f"RPMS/*/{role}-{version}-*.rpm")
        run("sh", "-ec", 'rpm2archive - <"$0" | tar -xz -C "$1"', package, tmp_path / "root")
    assert_diagnoses(tmp_path / "root/usr", tmp_path)


@pytest.mark.long
def test_a_fresh_clone_builds_installs_and_can_be_deleted(tmp_path):
    need_a_repository()
    clone = tmp_path / "clone"
    run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    run(clone / "run", "build", timeout=7200)
    run("cmake", "--install", clone / "build", "--prefix", tmp_path / "opt")
    shutil.rmtree(clone)
    assert_diagnoses(tmp_path / "opt", tmp_path)


@pytest.mark.long
def test_weftd_builds_and_runs_with_libpqxx_7(tmp_path):
    """Only one file includes libpqxx, so only that is compiled again, for weftd and the storage tests."""
    assert run("grep", "-rl", "include <pqxx", "--include=*.cpp", "--include=*.h", "--exclude-dir=build*", ".",
               cwd=ROOT).stdout == "./storage/sql.cpp\n"
    pqxx = conda.install("pqxx7", "libpqxx=7")
    prefix = tmp_path / "opt"
    run("cmake", "--install", BUILD, "--prefix", prefix)

    def command_for(target):
        words = shlex.split(run("ninja", "-t", "commands", "-s", target, cwd=BUILD).stdout)
        first = next(i for i, word in enumerate(words) if word.endswith("++"))
        return [word for word in words[first:] if word not in ("&&", ":")]

    compiler = command_for("storage/CMakeFiles/weft_storage.dir/sql.cpp.o")
    run(*compiler[:compiler.index("-MD")], "-isystem", pqxx / "include", "-c", ROOT / "storage/sql.cpp",
        "-o", tmp_path / "sql.cpp.o", cwd=BUILD, timeout=600)
    archive = shutil.copy(BUILD / "storage/libweft_storage.a", tmp_path)
    run("ar", "rs", archive, tmp_path / "sql.cpp.o")
    for target, program in {"bin/weftd": prefix / "bin/weftd", "tests/daemon_test": tmp_path / "daemon_test"}.items():
        swapped = {target: program, "storage/libweft_storage.a": archive}
        linker = [pqxx / "lib/libpqxx.so" if "libpqxx" in word else swapped.get(word, word)
                  for word in command_for(target)]
        # conda-forge's build needs its own, later libstdc++, which is found only when the program runs.
        run(*linker, f"-Wl,-rpath,{pqxx}/lib", "-Wl,--allow-shlib-undefined", cwd=BUILD, timeout=600)
        assert re.findall(r"libpqxx-(\d+)\S* =>", run("ldd", program).stdout) == ["7"]
    assert_diagnoses(prefix, tmp_path)
    run(tmp_path / "daemon_test", cwd=ROOT, timeout=1200)
