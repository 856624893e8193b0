"""The configuration file, flags and variables over it, reloading, and what systemd is told."""

import re
import signal
import socket
import uuid

import pytest

from harness.cli import WEFT
from harness.faults import SMALL
from harness.paths import BIN, ROOT
from harness.processes import Background, complaint, eventually, run
from harness.server import Server
from harness.simulated import N1

SHIPPED = ROOT / "deploy" / "weft.toml"
SECTIONS = {"weftd": "", "weft-collector": "collector", "weft-node": "node"}
DAY = 86400


@pytest.fixture
def config(tmp_path):
    return tmp_path / "weft.toml"


def checked(program, config, *flags, **options):
    return run(BIN / program, "--config", config, "--check-config", *flags, **options).stdout


def refusal(program, config, text, *flags, **options):
    config.write_bytes(text if isinstance(text, bytes) else text.encode())
    return complaint(BIN / program, "--config", config, "--check-config", *flags, **options)


@pytest.mark.parametrize("program", SECTIONS)
def test_the_shipped_file_has_every_flag_with_its_default(program):
    top, *rest = re.split(r"^\[(\w+)\]$", SHIPPED.read_text(), flags=re.M)
    parts = {"": top} | dict(zip(rest[::2], rest[1::2]))
    text = parts[SECTIONS[program]] + (parts["client"] if SECTIONS[program] else "")
    shown = dict(re.findall(r"^#?(\w+) = \"?(.*?)\"?$", text, re.M))
    flags = dict(re.findall(r"^  --([a-z0-9-]+)(?: [^\s=]+(?:=(\S+))?)?", run(BIN / program, "--help").stdout, re.M))
    actions = {"version", "config", "check-config", "backup", "restore", "replace", "once", "sweeps", "json"}
    from_unit = {"fabric", "state-dir"} if SECTIONS[program] else set()
    assert len(flags) > 10
    for flag in flags.keys() - actions - from_unit:
        key = flag.replace("-", "_")
        assert key in shown
        assert key == "hostname" or flags[flag] in ("", shown[key]), key


@pytest.mark.parametrize("program", SECTIONS)
def test_the_shipped_file_is_right_with_its_examples_or_without(program, config):
    assert f"in order in {SHIPPED}" in checked(program, SHIPPED)
    # Files that the examples name are not on this machine.
    config.write_text(re.sub(r'^#(?=\[|\w+ = (?!"/etc/|"/var/cache/))', "", SHIPPED.read_text(), flags=re.M))
    assert "\nlog_level" in config.read_text() and "in order" in checked(program, config)


@pytest.mark.parametrize("program, text, words", [
    ("weftd", '# Ours\n\nkeep_row = "3d"', ["line 3", "'keep_row'", "'keep_raw'"]),
    ("weftd", 'State-Dir = "/x"', ["line 1", "'state_dir'"]),
    ("weftd", 'database_url = "x"', ["'database'"]),
    ("weftd", '[colector]', ["line 1", "'collector'"]),
    ("weftd", '[node]\nkeep_raw = "3d"', ["line 2", "move it above"]),
    ("weftd", '\nkeep_raw = 30', ["line 2", "keep_raw is '30'", "unit"]),
    ("weftd", 'keep_raw = 3d', ["line 1", 'key = "value"']),
    ("weftd", 'keep_raw = "3d"\nkeep_raw = "4d"', ["line 2", "keep one"]),
    ("weftd", 'listen = "http://monitor:9810"', ["line 1", "HOST:PORT"]),
    ("weftd", 'listen = ["a:1"]', ["line 1", "is a list"]),
    ("weftd", 'host_pattern = "(\\w+)"', ["line 1", "single quotes"]),
    ("weftd", 'node_name_map = "/no/such"', ["line 1", "/no/such", "No such file"]),
    ("weftd", 'adaptive_routing = ["a b"]', ["line 1", "names of fabrics"]),
    ("weftd", 'database = "postgresql://weft:hunter2@[::1"', ["line 1", "postgresql://USER"]),
    ("weftd", 'log_level = "loud"', ["line 1", "debug, info"]),
    ("weftd", 'listen = "a:1"'.encode("utf-16"), ["UTF-16", "save the file as UTF-8"]),
    ("weftd", b'\n# caf\xe9\n', ["save the file as UTF-8"]),
    ("weft-collector", '[collector]\nintervall = "1s"', ["line 2", "'interval'"]),
    ("weft-collector", '[collector.other]\nmax_smp = 1', ["line 2", "'max_smps'"]),
    ("weft-collector", '[collector]\nmax_smps = 999', ["line 2", "1 to 256", "max_smps"]),
    ("weft-collector", '[collector]\nport = "first"', ["line 2", "whole number"]),
    ("weft-collector", '[collector]\nstandby = "perhaps"', ["line 2", "true, false"]),
    ("weft-collector", '[collector]\nstandby = true\nreset_saturated = true', ["a standby cannot reset"]),
    ("weft-node", '[nodes]\ninterval = "1s"', ["line 1", "'node'"]),
    ("weft-node", '[node]\ninterval = "1ms"', ["line 2", "100ms"]),
    ("weft-node", '[client]\nsever = "x"', ["line 2", "'server'"]),
])
def test_a_mistake_is_named_with_its_line(config, program, text, words):
    line = refusal(program, config, text)
    assert all(word in line for word in words) and "hunter2" not in line, line


def test_a_mistyped_command_is_named():
    assert "no command 'jbos', and the nearest is 'jobs'" in complaint(WEFT, "jbos")


def test_a_file_from_windows_is_read(config):
    assert "line 3: keep_raw is 'soon'" in refusal("weftd", config, '\ufeff# Ours\r\n\r\n\tkeep_raw="soon"  \r\n')


def test_a_flag_beats_a_variable_which_beats_the_fabrics_table_which_beats_the_section(config):
    """Each value is wrong, so the complaint tells which was taken."""
    text = '[collector]\ninterval = "section"\n[collector.east]\ninterval = "table"'
    env = {"WEFT_COLLECTOR_INTERVAL": "variable"}
    assert "'section'" in refusal("weft-collector", config, text)
    assert "'table'" in refusal("weft-collector", config, text, "--fabric", "east")
    assert "WEFT_COLLECTOR_INTERVAL: 'variable'" in refusal("weft-collector", config, text, "--fabric", "east", env=env)
    assert "in order" in checked("weft-collector", config, "--fabric", "east", "--interval", "1s", env=env)

    env = {"WEFTD_KEEP_RAW": "variable"}
    assert "WEFTD_KEEP_RAW: keep_raw is" in refusal("weftd", config, 'keep_raw = "file"', env=env)
    assert "--keep-raw: keep_raw is 'flag'" in refusal("weftd", config, "", "--keep-raw", "flag", env=env)


def test_a_broken_file_does_not_cost_a_hook_its_event(config, tmp_path):
    config.write_text("[client")
    env = {"WEFT_CONFIG": config, "WEFT_STATE_DIR": tmp_path}
    assert "line 1" in complaint(WEFT, "jobs", env=env)
    hook = run(WEFT, "hook", env=env | {"SLURM_SCRIPT_CONTEXT": "prolog_slurmctld", "SLURM_JOB_ID": 7,
                                        "SLURM_JOB_NODELIST": "n1"})
    assert "line 1" in hook.stderr and list(tmp_path.glob("hook-spool/*.batch"))


def reload(program, answer):
    before = program.output().count(answer)
    program.process.send_signal(signal.SIGHUP)
    eventually(lambda: program.output().count(answer) > before)


def test_one_file_runs_a_site_and_sighup_changes_it(config, tmp_path):
    server = Server(tmp_path, "--config", config, "--keep-hour", "9d")
    names, thresholds = tmp_path / "names", tmp_path / "thresholds"
    names.write_text(f'{N1} "first"\n')
    thresholds.write_text("SymbolErrorCounter=77\n")

    def write(top, interval="100ms"):
        config.write_text(f'node_name_map = "{names}"\n{top}\n[client]\nserver = "{server.url}"\n'
                          f'token_file = "{server.state_dir}/admin.token"\n'
                          f'[collector]\nfabric = "lab"\nstate_dir = "{tmp_path}/lab"\ninterval = "{interval}"\n')

    def name():
        return next(node["name"] for node in server.get("/fabrics/lab/topology")["nodes"] if node["guid"] == N1)

    def kept():
        return {tier["name"]: tier["keep_seconds"] / DAY for tier in server.get("/storage")["tiers"]}

    def interval():
        return (server.get("/storage")["forecast_for"] or {}).get("interval")

    write('keep_raw = "3d"')
    with server, Background(BIN / "weft-sim", "run", *SMALL, "--", BIN / "weft-collector", "--config", config,
                            log=tmp_path / "collector.log") as collector:
        weftd = server.background
        eventually(lambda: interval() == 0.1)
        assert (name(), kept()["raw"]) == ("first", 3)
        run(WEFT, "route", "n2", "n4", env={"WEFT_CONFIG": config})

        names.write_text(f'{N1} "second"\n')
        write('keep_raw = "5d"\nquiet_tim = "1m"')
        reload(weftd, "cannot reload the settings")
        assert (name(), kept()["raw"]) == ("first", 3) and "line 3" in weftd.output()

        write(f'keep_raw = "5d"\nkeep_hour = "1d"\nerror_thresholds = "{thresholds}"\nadaptive_routing = "all"',
              interval="200ms")
        reload(weftd, "reloaded the settings; changed: keep_raw, error_thresholds\n")
        assert (name(), kept()["raw"], kept()["hour"]) == ("second", 5, 9)
        assert {"counter": "symbol_errors", "per_hour": 77, "configured": 77} in server.get("/thresholds")["thresholds"]
        assert "only a restart will change adaptive_routing" in weftd.output()

        reload(collector, "changed: interval")
        eventually(lambda: interval() == 0.2)


@pytest.mark.parametrize("program", SECTIONS)
def test_systemd_hears_of_readiness_and_then_of_life(program, tmp_path):
    (tmp_path / "token").write_text("token")
    command, ready = {
        "weftd": ([BIN / "weftd", "--listen", "127.0.0.1:0"], "listening on"),
        "weft-collector": ([BIN / "weft-sim", "run", *SMALL, "--", BIN / program], ""),
        "weft-node": ([BIN / program, "--socket", "node.sock", "--interval", "100ms", "--nvml-library", ""],
                      "listening on")}[program]
    address = uuid.uuid4().hex
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, socket.create_server(("127.0.0.1", 0)) as mute:
        systemd.bind("\0" + address)
        systemd.settimeout(90)
        env = {"NOTIFY_SOCKET": "@" + address, "WATCHDOG_USEC": 400_000, "WEFT_TOKEN_FILE": "token",
               "WEFT_SERVER": "127.0.0.1:%d" % mute.getsockname()[1]}
        with Background(*command, "--state-dir", tmp_path / "state", log=tmp_path / "log", env=env,
                        cwd=tmp_path) as running:
            assert systemd.recv(99) == b"READY=1" and ready in running.output()
            assert [systemd.recv(99) for _ in range(3)] == [b"WATCHDOG=1"] * 3
            reload(running, "reloaded the settings")
            mute.close()
            assert running.stop(signal.SIGTERM) == 0
