"""The stock InfiniBand tools run on weft-sim unchanged, and see the fabric that it was given."""

import json
import re

import pytest

from harness.paths import BIN, FIXTURES, sample_data
from harness.processes import run

SMALL = ("--topology", FIXTURES / "small.topo")
MIXED = ("--topology", FIXTURES / "mixed.topo")


def simulate(fabric, script, **options):
    return run(BIN / "weft-sim", "run", *fabric, "--", "sh", "-ec", script, **options)


def records(topology):
    """Each node's lines, whatever the order of nodes and ports and the blanks between words."""
    blocks = (re.findall(r"^(?:\[|\w+=|Switch|Ca|Rt).*", block, re.MULTILINE)
              for block in topology.split("\n\n"))
    return sorted(sorted(" ".join(line.split()) for line in block) for block in blocks if block)


def readings(output):
    """The fields of each answer that perfquery printed."""
    return [{name: int(value, 0) for name, value in re.findall(r"^(\w+):\.*(\w+)$", block, re.M)}
            for block in re.split(r"^# .*", output, flags=re.MULTILINE)[1:]]


@pytest.fixture
def jam(tmp_path):
    """For the first 2 s, n1 and n2 send all they can to n3, on the same EDR switch."""
    scenario = tmp_path / "jam.toml"
    scenario.write_text('[[flow]]\nfrom = "n[1-2]"\nto = "n3"\nduration = "2s"\n')
    return (*SMALL, "--scenario", scenario)


JAM_WORDS = 12.5e9 * 0.99 * 2 / 4


@pytest.mark.parametrize("fabric", [SMALL, MIXED], ids=["small", "mixed"])
def test_ibnetdiscover_prints_the_file_that_was_loaded(fabric):
    found = simulate(fabric, "ibnetdiscover")
    assert records(found.stdout) == records(fabric[1].read_text())
    assert found.stderr == ""


@pytest.mark.parametrize("name", ["dgx-ndr-rails", "stage-qdr-fdr10", "ufm-lab-mixed-speeds"])
def test_ibnetdiscover_prints_a_real_clusters_file(name):
    path = sample_data(f"topologies/{name}.topo")
    found = simulate(("--topology", path, "--latency", "0"), "ibnetdiscover").stdout
    assert records(found) == records(path.read_text())


@pytest.mark.parametrize("form", ["-g", "-f", "-p"])
def test_ibnetdiscovers_other_forms_load_again(form, tmp_path):
    tree = ("--fat-tree", 20, "--radix", 6)
    saved = tmp_path / "saved"
    saved.write_text(simulate(tree, f"ibnetdiscover {form}").stdout)
    original, again = (simulate(fabric, "ibnetdiscover -p").stdout
                       for fabric in (tree, ("--topology", saved)))
    assert original.count("'n020 mlx5_0'") == 2
    assert sorted(again.splitlines()) == sorted(original.splitlines())


def test_ibtracert_follows_the_tables_that_dump_fts_prints():
    tables = {}
    for block in simulate(SMALL, "dump_fts").stdout.split("Unicast lids")[1:]:
        name = re.search(r"\((\w+)\):", block)[1]
        tables[name] = {int(lid, 16): int(port)
                        for lid, port in re.findall(r"^(0x\w+) (\d+)", block, re.MULTILINE)}
    assert len(tables) == 5
    assert all(set(table) == {*range(1, 6), *range(11, 23)} for table in tables.values())

    spines = set()
    for lid, host in ((17, "n7"), (18, "n8")):
        trace = simulate(SMALL, f"ibtracert 11 {lid}").stdout
        exits, names = zip(*re.findall(r'^\[(\d+)\] -> .* "(\w+)', trace, re.MULTILINE))
        assert (names[0], names[2:]) == ("leaf1", ("leaf3", host))
        assert [int(port) for port in exits[1:]] == [tables[name][lid] for name in names[:3]]
        spines.add(names[1])
    assert spines == {"spine1", "spine2"}


def test_perfquery_reads_and_resets_the_counters_of_a_jam(jam):
    root, narrow_root, feeder, narrow_feeder, whole_switch, reset, untouched = readings(simulate(
        jam, """sleep 2.1; perfquery -x 3 3; perfquery 3 3; perfquery -x 11 1; perfquery 11 1
        perfquery -x -a 3; perfquery -R 11 1 0x1000; perfquery 11 1; perfquery -x 11 1""").stdout)
    assert root["PortXmitData"] == pytest.approx(JAM_WORDS, abs=2)
    assert root["PortXmitPkts"] == pytest.approx(JAM_WORDS / 1024, abs=2)
    assert (root["PortXmitWait"], root["PortRcvData"]) == (0, 0)
    assert narrow_root["PortXmitData"] == 2**32 - 1
    assert whole_switch["PortRcvData"] == pytest.approx(JAM_WORDS, abs=4)

    # A ConnectX-4 has its wait in the narrow counters alone, at 32 bytes a lane for each tick.
    assert feeder["PortXmitData"] == pytest.approx(JAM_WORDS / 2, abs=2)
    assert "PortXmitWait" not in feeder
    assert narrow_feeder["PortXmitWait"] == pytest.approx(JAM_WORDS / 2 * 4 / 128, abs=2)
    assert reset == narrow_feeder | {"PortXmitData": 0}
    assert untouched == feeder


def test_a_quantum_counts_its_wait_in_eight_bytes(tmp_path):
    scenario = tmp_path / "step.toml"
    scenario.write_text('[[flow]]\nfrom = "ndr"\nto = "hdr"\nduration = "100ms"\n')
    output = simulate((*MIXED, "--scenario", scenario), """sleep 0.2; perfquery -x 10 1
        perfquery -x -R 10 1; perfquery -x 10 1; perfquery -c 1 1; perfquery -c 2 1""").stdout
    before, after, new, old = readings(output)
    assert before["PortXmitWait"] == pytest.approx((50e9 - 12.5e9) * 0.99 * 0.1 / 8, abs=2)
    assert (after["PortXmitWait"], after["PortXmitData"]) == (0, 0)
    assert (new["Tick"], old["Tick"]) == (7, 31)


def test_ibqueryerrors_finds_the_ports_that_wait(jam, tmp_path):
    cache = tmp_path / "cache"
    errors, counters = simulate(jam, f"""sleep 2.1; ibnetdiscover --cache {cache} >/dev/null
        ibqueryerrors || test $? = 1; echo ====
        ibqueryerrors --counters --load-cache {cache}""").stdout.split("====")
    assert sorted(re.findall(r'Errors for.*"(.*)"', errors)) == ["n1 mlx5_0", "n2 mlx5_0"]
    assert "16 nodes checked, 2 bad nodes found" in errors
    sent = re.findall(r"GUID (\w+) port (\d+): \[PortXmitData == ([1-9]\d*)", counters)
    assert {(guid, port): int(words) for guid, port, words in sent} == pytest.approx(
        {("0x2c90300c00010", "1"): JAM_WORDS / 2, ("0x2c90300c00020", "1"): JAM_WORDS / 2,
         ("0x2c90300b00010", "3"): JAM_WORDS}, abs=2)


def test_the_adapter_and_the_subnet_manager_are_where_the_file_was_made():
    output = simulate(MIXED, "ibstat; sminfo; smpquery -G nodedesc 0xa31").stdout
    for expected in ("State: Active", "Rate: 100", "Base lid: 11", "Link layer: InfiniBand",
                     "sm lid 11 sm guid 0xa21", "SMINFO_MASTER", "fdr10 mlx4_0"):
        assert expected in output


def test_an_answer_of_many_packets_arrives_whole():
    output = simulate(("--fat-tree", 4000, "--radix", 40), "saquery -N").stdout
    assert len(set(re.findall(r"n\d{4} mlx5_0", output))) == 4000


def test_clients_run_side_by_side_and_are_counted(tmp_path):
    stats = tmp_path / "stats.json"
    output = simulate((*SMALL, "--stats", stats), """
        for lid in 11 12 13 14; do smpquery nodedesc $lid & done; wait
        perfquery -R 3 1; ! smpquery -t 100 nodedesc 99""")
    assert sorted(re.findall(r"n\d", output.stdout)) == ["n1", "n2", "n3", "n4"]
    assert "dport (Lid 99)" in output.stderr
    counted = json.loads(stats.read_text())
    requests = {(row["class"], row["method"], row["attribute"]): row["count"]
                for row in counted["requests"]}
    assert requests["smp_lid_routed", "get", "0x0010"] == 4
    assert counted["timeouts"] > 0
    assert requests["performance", "set", "0x0012"] == 1
    assert counted["peak_in_flight_per_device"] == {"all": 1, "smp": 1, "performance": 1}
