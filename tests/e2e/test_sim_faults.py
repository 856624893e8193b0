"""weft-sim's faults, as the stock InfiniBand tools see them."""

import re

import pytest

from harness.faults import SMALL, FaultyFabric, fault_table
from harness.paths import BIN, sample_data
from harness.processes import complaint, eventually, run

TREE = ("--fat-tree", 32, "--radix", 8)


@pytest.fixture
def fabric(tmp_path):
    """The small fixture, seen from n1. Its subnet manager acts only when it is told to."""
    with FaultyFabric(None, tmp_path, options=("--sm-delay", "1h")) as started:
        yield started


@pytest.fixture
def tree(tmp_path):
    with FaultyFabric(None, tmp_path, TREE, options=("--sm-delay", "0")) as started:
        yield started


def fields(fabric, command):
    output = fabric.run(*command.split()).stdout
    return dict(re.findall(r"^(\w[\w ]*):\.+(.*)$", output, re.MULTILINE))


def answers(fabric, command):
    tool, *arguments = command.split()
    return fabric.run(tool, "-t", 100, *arguments, status=None).returncode == 0


def name_at(fabric, lid):
    return fields(fabric, f"smpquery nodedesc {lid}")["Node Description"]


def tables(fabric):
    """The exit for each switch's name and LID."""
    return {(re.search(r"\((\w+)\):", block)[1], int(lid, 16)): int(port)
            for block in fabric.run("dump_fts", "-n").stdout.split("Unicast lids")[1:]
            for lid, port in re.findall(r"^(0x\w+) (\d+)", block, re.MULTILINE)}


def test_a_link_goes_down_and_comes_back_by_way_of_the_subnet_manager(fabric):
    def state():
        port = fields(fabric, "smpquery -D portinfo 0,1 8")
        switch = fields(fabric, "smpquery -D switchinfo 0,1")
        return port["LinkState"], port["PhysLinkState"], switch["StateChange"]

    before = tables(fabric)
    moved = {lid for (name, lid), port in before.items() if (name, port) == ("leaf1", 8)}
    fabric.inject("link-down", node="leaf1", peer="spine2")
    assert state() == ("Down", "Polling", "1")
    assert not answers(fabric, f"perfquery {max(moved)}")
    fabric.inject("sweep")
    assert state() == ("Down", "Polling", "0")
    after = tables(fabric)
    assert {lid for name, lid in after if name == "leaf1" and after[name, lid] != before[name, lid]} == moved
    assert all(after["leaf2", lid] == before["leaf2", lid] for lid in range(14, 21))
    downed = [fields(fabric, f"perfquery {end}")["LinkDownedCounter"] for end in ("3 8", "2 1", "3 7")]
    assert downed == ["1", "1", "0"]

    fabric.inject("link-up", node="spine2", port=1)
    assert state() == ("Initialize", "LinkUp", "1")
    fabric.inject("sweep")
    assert state() == ("Active", "LinkUp", "0")
    assert tables(fabric) == before


def test_a_scheduled_link_flaps(tmp_path):
    scenario = fault_table("link-flap", node="n2", every="50ms", at="100ms", duration="190ms")
    with FaultyFabric(None, tmp_path, scenario=scenario) as fabric:
        eventually(lambda: fields(fabric, "perfquery 3 2")["LinkDownedCounter"] == "4")
        eventually(lambda: answers(fabric, "perfquery 12"))
        assert fields(fabric, "perfquery 12")["LinkDownedCounter"] == "4"


def test_only_a_degraded_link_could_be_better(tree, tmp_path):
    assert "Could be" not in tree.run("iblinkinfo").stdout
    tree.inject("link-degrade", node="n002", width=2)
    tree.inject("link-degrade", node="n003", speed="EDR")
    lines = [line for line in tree.run("iblinkinfo", "-l").stdout.splitlines() if "Could be" in line]
    assert len(lines) == 4
    assert all(("2X" in line) == ("n002" in line) != ("25.78125" in line) for line in lines)
    tree.inject("end", fault="link-degrade")
    assert "Could be" not in tree.run("iblinkinfo").stdout


@pytest.mark.parametrize("name", ["stage-qdr-fdr10", "ufm-lab-mixed-speeds"])
def test_a_real_clusters_links_count_as_healthy(name):
    path = sample_data(f"topologies/{name}.topo")
    output = run(BIN / "weft-sim", "run", "--topology", path, "--latency", 0, "--", "iblinkinfo").stdout
    assert "Active" in output and "Could be" not in output


def test_a_switch_has_eighty_split_ports(tmp_path):
    topology = tmp_path / "split.ports"
    topology.write_text("".join(f"CA {n} 1 0xa{n:02x} 2x HDR - SW 99 {n} 0x100 ( 'n{n} mlx5_0' - 's' )\n"
                                for n in range(1, 81)))
    with FaultyFabric(None, tmp_path, ("--topology", topology)) as fabric:
        port = fields(fabric, "smpquery portinfo 99 80")
        assert port["LinkWidthActive"] == "2X" and "4X" not in port["LinkWidthSupported"]
        assert name_at(fabric, 80) == "n80 mlx5_0"


@pytest.mark.parametrize("kind, node, lid, path, neighbour", [
    ("switch-down", "spine2", 2, "0,1,8", "3 8"), ("reboot", "n2", 12, "0,1,2", "3 2")])
def test_a_node_comes_back_with_no_lid_and_no_counts(fabric, kind, node, lid, path, neighbour):
    fabric.inject("counter-set", node=node, counter="symbol_errors", value=7)
    fabric.inject(kind, node=node, duration="1h")
    fabric.inject("sweep")
    assert f'"{node}' not in fabric.run("ibnetdiscover").stdout
    fabric.inject("end")
    assert fields(fabric, f"smpquery -D portinfo {path} 0")["Lid"] == "0"
    fabric.inject("sweep")
    counters = fields(fabric, f"perfquery {lid} 1")
    assert (counters["SymbolErrorCounter"], counters["LinkDownedCounter"]) == ("0", "0")
    assert fields(fabric, f"perfquery {neighbour}")["LinkDownedCounter"] == "1"


def test_a_device_is_silent_or_slow_in_one_class(fabric):
    fabric.inject("silent", node="leaf1", class_="performance")
    fabric.inject("silent", node="0x0002c90300c00020", class_="smp")
    fabric.inject("slow", node="n3", delay="400ms", class_="smp")
    assert [answers(fabric, f"perfquery {lid}") for lid in (3, 12, 13)] == [False, True, True]
    assert [answers(fabric, f"smpquery nodedesc {lid}") for lid in (3, 12, 13)] == [True, False, False]
    assert "n3" in fabric.run("smpquery", "-t", 20000, "nodedesc", 13).stdout


def test_counters_rise_stick_and_are_cleared_one_by_one(tree):
    names = ("symbol_errors link_error_recoveries link_downed rcv_errors rcv_remote_physical_errors "
             "rcv_switch_relay_errors xmit_discards xmit_constraint_errors rcv_constraint_errors "
             "local_link_integrity_errors excessive_buffer_overruns vl15_dropped xmit_wait").split()
    shown = ("SymbolErrorCounter LinkErrorRecoveryCounter LinkDownedCounter PortRcvErrors "
             "PortRcvRemotePhysicalErrors PortRcvSwitchRelayErrors PortXmitDiscards "
             "PortXmitConstraintErrors PortRcvConstraintErrors LocalLinkIntegrityErrors "
             "ExcessiveBufferOverrunErrors VL15Dropped PortXmitWait").split()

    def read(flags=""):
        counters = fields(tree, f"perfquery {flags} 2 1")
        return [int(counters[name]) for name in shown]

    for value, name in enumerate(names, 1):
        tree.inject("counter-set", node="n002", counter=name, value=value)
    assert read() == read("-x") == list(range(1, 14))
    tree.run("perfquery", "-R", 2, 1, "0x10004")
    assert (read(), read("-x")) == ([1, 2, 0, *range(4, 13), 0], list(range(1, 14)))
    tree.run("perfquery", "-x", "-R", 2, 1)
    assert (read(), read("-x")) == ([1, 2, 0, *range(4, 13), 0], [0] * 13)

    tree.inject("counter-set", node="n002", counter="symbol_errors", below_max=5)
    tree.inject("errors", node="n002", rate=1000)
    eventually(lambda: read("-x")[0] > 65535)
    assert read()[0] == 65535
    assert fields(tree, "perfquery 33 2")["SymbolErrorCounter"] == "0"
    tree.inject("end", fault="errors")
    tree.inject("counter-reset", node="n002")
    assert read() == read("-x") == [0] * 13


def test_a_device_has_an_older_counter_set(tree):
    for host, lacks in (("n002", "additional"), ("n003", "extended"), ("n004", "samples")):
        tree.inject("old-counters", node=host, lacks=lacks)
    assert ["PortXmitWait" in fields(tree, f"perfquery -x {lid}") for lid in (2, 4)] == [False, True]
    assert [answers(tree, f"perfquery -x {lid}") for lid in (2, 3)] == [True, False]
    assert [answers(tree, f"perfquery -c {lid} 1") for lid in (3, 4)] == [True, False]


def test_lids_and_the_subnet_manager_move(fabric):
    fabric.inject("lid-swap", node="n2", with_="n7")
    fabric.inject("lid-move", node="n4", lid=300)
    assert [name_at(fabric, lid) for lid in (12, 17, 300)] == ["n7 mlx5_0", "n2 mlx5_0", "n4 mlx5_0"]
    assert not answers(fabric, "smpquery nodedesc 14")
    fabric.inject("manager", node="spine1")
    assert "sm lid 1 sm guid 0x2c90300a00010" in fabric.run("sminfo").stdout
    assert fields(fabric, "smpquery portinfo 13")["SMLid"] == "1"
    assert "n8" in fabric.run("saquery", "-N").stdout
    fabric.inject("end")
    assert [name_at(fabric, lid) for lid in (12, 14)] == ["n2 mlx5_0", "n4 mlx5_0"]

    fabric.inject("lmc", value=2)
    port = fields(fabric, "smpquery -D portinfo 0,1,2")
    assert port["LMC"] == "2" and int(port["Lid"]) % 4 == 0
    assert name_at(fabric, int(port["Lid"]) + 3) == "n2 mlx5_0"


def test_routes_change_without_a_sign(fabric):
    before = tables(fabric)
    fabric.inject("route", node="leaf1", to="n4", port=15 - before["leaf1", 14])
    fabric.inject("route-dead-end", node="leaf1", to="n5")
    fabric.inject("route-loop", node="leaf1", to="n6")
    fabric.inject("sweep")
    changed = {key: port for key, port in tables(fabric).items() if before[key] != port}
    assert changed == {("leaf1", 14): 15 - before["leaf1", 14], (f"spine{before['leaf1', 16] - 6}", 16): 1}
    assert ("leaf1", 15) not in tables(fabric)
    assert [answers(fabric, f"perfquery {lid}") for lid in (14, 15, 16)] == [True, False, False]


def test_a_leaf_favours_one_uplink(tree):
    def on_the_first_uplink():
        return sum(port == 5 for (name, lid), port in tables(tree).items() if name == "leaf02" and lid <= 32)
    assert on_the_first_uplink() == 7
    tree.inject("uneven-uplinks", node="leaf02")
    assert on_the_first_uplink() > 18
    tree.inject("end")
    assert on_the_first_uplink() == 7


@pytest.mark.parametrize("where", [{}, {"via": "n5", "qp": 77, "qkey": "0xabc"}])
def test_perfquery_follows_a_redirect(fabric, where):
    fabric.inject("counter-set", node="leaf2", port=2, counter="rcv_errors", value=9)
    fabric.inject("redirect", node="leaf2", **where)
    result = fabric.run("perfquery", "-d", 4, 2)
    assert ("lid 15, qp 0x4d, qkey 0xabc" if where else "lid 4, qp 0x48, qkey 0x12345678") in result.stderr
    assert re.search(r"PortRcvErrors:\.+9\n", result.stdout)


def test_replies_are_spoiled_and_counted(tmp_path):
    survived = {"lost": False, "busy": False, "duplicate": True, "stray": True}
    with FaultyFabric(None, tmp_path) as fabric:
        for kind, expected in survived.items():
            fabric.inject(kind, rate=1, node="n2")
            assert answers(fabric, "perfquery 12") == expected, kind
            assert answers(fabric, "perfquery 13")
            fabric.inject("end")
    counted = fabric.statistics()
    assert {kind for kind, count in counted["spoiled_replies"].items() if count} == set(survived)
    assert 2 <= counted["peak_per_second"]["performance"] <= sum(row["count"] for row in counted["requests"])


def test_a_management_key_is_needed(fabric, tmp_path):
    fabric.inject("m-key", key="0xfeed")
    assert [answers(fabric, f"smpquery {key} nodedesc 12") for key in ("", "-y 0xfeed")] == [False, True]
    assert answers(fabric, "perfquery 12")
    fabric.inject("m-key", key=1, guid2mkey=tmp_path / "keys")
    keys = dict(line.split() for line in (tmp_path / "keys").read_text().splitlines() if line)
    assert len(set(keys.values())) == 17
    own = keys["0x0002c90300c00021"]
    assert [answers(fabric, f"smpquery -y {own} nodedesc {lid}") for lid in (12, 13)] == [True, False]


def test_a_service_level_and_a_partition_are_needed(fabric):
    fabric.inject("service-level", sl=3)
    assert not answers(fabric, "perfquery 12")
    assert "16 nodes checked, 0 bad" in fabric.run("ibqueryerrors").stdout
    fabric.inject("end")
    fabric.inject("partition", pkey=5)
    assert not answers(fabric, "perfquery 12")
    assert re.search(r"pkey\.+0x8005", fabric.run("saquery", "--src-to-dst", "11:12").stdout)


@pytest.mark.parametrize("host, leaves", [
    ("n9", {"-C mlx5_0": "leaf3", "-C mlx5_1": "leaf2"}), ("store1", {"-P 1": "leaf1", "-P 2": "leaf3"})])
def test_each_local_port_has_its_own_way_in(tmp_path, host, leaves):
    with FaultyFabric(None, tmp_path, options=("--from", host)) as fabric:
        assert fabric.run("ibstat").stdout.count("State: Active") == 2
        for choice, leaf in leaves.items():
            assert name_at(fabric, f"{choice} -D 0,{2 if choice == '-P 2' else 1}") == leaf


def test_a_mistake_gets_one_line_and_changes_nothing(fabric, tmp_path):
    for words, expected in {
            "link-dwon": "link-down", "link-down": "'node' is missing", "link-down node=n77": "no node 'n77'",
            "link-down node=leaf1": "'port' is missing", "link-down node=leaf1 port=4": "no cable",
            "link-down node=n2 prot=1": "'prot'", "link-down n2": "KEY=VALUE", "link-up node=n2": "in force",
            "link-degrade node=n2 speed=NDR": "SDR to EDR", "lost rate=5": "from 0 to 1",
            "lid-move node=n2 lid=13": "in use", "reboot node=n2 duration=soon": "'duration'"}.items():
        assert expected in complaint(BIN / "weft-sim", "inject", "--control", fabric.control, *words.split())
    assert name_at(fabric, 12) == "n2 mlx5_0"
    absent = fabric.control.with_name("absent")
    assert "no simulator" in complaint(BIN / "weft-sim", "inject", "--control", absent, "end")
    start = (BIN / "weft-sim", "run", *SMALL)
    assert "--control" in complaint(*start, "--control", fabric.control, "--", "true")
    scenario = tmp_path / "bad.toml"
    scenario.write_text("\n" + fault_table("reboot", node="n77", at="1h"))
    assert "bad.toml: line 2: " in complaint(*start, "--scenario", scenario, "--", "true")


def test_a_collector_reports_an_injected_fault(server, tmp_path):
    with FaultyFabric(server, tmp_path) as fabric:
        eventually(lambda: len(server.get("/fabrics/lab/topology")["links"]) == 18)
        fabric.inject("counter-set", node="leaf2", port=1, counter="symbol_errors", value=54321)
        eventually(lambda: "54321" in str(server.get("/fabrics/lab/ports/0x0002c90300b00020/1")))
