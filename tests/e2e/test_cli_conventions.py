"""What holds for every command: help, manual pages, completion, CSV, times and progress."""

import csv
import datetime
import io
import os
import pty
import re
import socket
import subprocess

import pytest

from harness import watched
from harness.cli import WEFT, Weft
from harness.faults import FaultyFabric
from harness.paths import BUILD
from harness.processes import environment, eventually, run
from harness.simulated import N1

server = watched.server
COMMANDS = re.findall(r"^  ([a-z]+) ", run(WEFT, "--help").stdout.partition("Subcommands:")[2], re.MULTILINE)


@pytest.fixture(scope="module")
def weft(server, tmp_path_factory):
    with FaultyFabric(server, tmp_path_factory.mktemp("lab")) as fabric:
        eventually(lambda: Weft(server).run("check", "n1") and Weft(server).run("route", "n1", "n4"))
        for host in ("n2", "n3"):
            fabric.inject("link-down", node=host)
        eventually(lambda: len(server.get("/events", kind="link_down")["events"]) == 2)
        yield Weft(server)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_command_has_examples_and_a_manual_page():
    assert {"health", "manual"} <= set(COMMANDS)
    for command in COMMANDS:
        usage = run(WEFT, command, "--help").stdout
        page = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", BUILD / f"share/man/man1/weft-{command}.1")
        assert "Examples:" in usage and page.stderr == "", command
        flags = re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE)
        assert all(flag in page.stdout for flag in flags), command


@pytest.mark.parametrize("typed, offered", [
    ("weft hea", ["health"]),
    ("weft --server x ev", ["events"]),
    ("weft events --ki", ["--kind"]),
    ("weft export --format s", ["slurm"]),
    ("weft label s", ["set"]),
    ("weft label set n1 --na", ["--name"]),
    ("weft events --host he", []),
])
def test_bash_completes(typed, offered):
    script = 'source "$1"; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _weft; ' \
             'echo "${COMPREPLY[@]}"'
    assert run("bash", "-c", script, "-", BUILD / "share/bash-completion/completions/weft",
               typed).stdout.split() == offered


def test_hostlists_are_expanded(weft):
    checked = rows(weft.text("check", "n[1-3]", "--csv", status=1))
    assert [(row["host"], row["verdict"]) for row in checked] == [
        ("n1", "healthy"), ("n2", "unhealthy"), ("n3", "unhealthy")]
    assert [row["hosts"] for row in rows(weft.text("events", "--host", "n[1-3]", "--csv"))] == ["n3", "n2"]
    assert weft.run("check", "n[1-", status=2).stderr.count("\n") == 1


def test_csv_has_nested_fields_and_runs_no_formula(weft):
    weft.run("label", "set", N1, "--name", '=cmd("a", b)')
    hops = rows(weft.text("route", "n1", "n4", "--csv"))
    weft.run("label", "remove", N1)
    assert (hops[0]["name"], hops[0]["direction"], hops[-1]["peer.guid"]) == ('\'=cmd("a", b)', "forward", N1)


def test_days_are_the_local_ones(weft):
    midnight = datetime.datetime.combine(datetime.date.today(), datetime.time())
    yesterday = midnight - datetime.timedelta(days=1)
    for text, moment in [("today", midnight), ("yesterday", yesterday),
                         ("yesterday 08:30", yesterday.replace(hour=8, minute=30)), ("00:00", midnight)]:
        assert weft.json("health", "--since", text)["since"] == moment.timestamp()


def test_a_silence_quiets_the_report_but_not_the_node_check(weft):
    added = weft.json("silence", "add", "--hosts", "n[2-3]", "--for", "2h", "--comment", "rack 1")["silences"]
    assert "lab: healthy" in weft.text("health") and "2 incidents" in weft.text("health")
    weft.run("check", "n2", status=1)
    assert "rack 1" in weft.text("silence")
    weft.run("silence", "end", *(silence["id"] for silence in added))
    assert "lab: 2 warnings" in weft.text("health")


def test_a_wait_shows_on_a_terminal(server):
    terminal, far_end = pty.openpty()
    with socket.create_server(("127.0.0.1", 0)) as mute, subprocess.Popen(
            [WEFT, "health", "--server", f"http://127.0.0.1:{mute.getsockname()[1]}"], stderr=far_end,
            env=environment(Weft(server).env)) as waiting:
        os.close(far_end)
        shown = os.read(terminal, 100)
        waiting.kill()
    os.close(terminal)
    assert b"waiting for weftd (1 s)" in shown
