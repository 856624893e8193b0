"""weft import and weft export, through a real weftd and the programs that read the exports."""

import csv
import gzip
import io
import json
import re
import shutil

import pytest

from harness import watched
from harness.cli import WEFT, Weft
from harness.faults import FaultyFabric
from harness.paths import FIXTURES, sample_data
from harness.processes import complaint, eventually, run
from harness.slurm import Slurm

SMALL = FIXTURES / "small.topo"
N1, N4 = "0x0002c90300c00010", "0x0002c90300c00040"
ODD_NAMES = {"leaf1": "MF0;rack 1:MQM8700/U1", "leaf2": '=cmd|"a, b"\\N &lt; \x07\\',
             "leaf3": "MF0;rack 1:MQM8700/U2", "spine1": "12345678901234567890123"}

server = watched.server


@pytest.fixture(scope="module")
def weft(server):
    return Weft(server)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """What the stock tools print on the small fabric."""
    commands = ("ibnetdiscover", "ibnetdiscover -g", "ibnetdiscover -p", "dump_fts", "dump_fts -n",
                "dump_fts -a", "dump_lfts", "ibroute 3")
    with FaultyFabric(None, tmp_path_factory.mktemp("printed")) as fabric:
        return {command: fabric.run("sh", "-c", command).stdout for command in commands}


def saved(directory, name, text):
    (directory / name).write_text(text)
    return directory / name


def fabric_names(server):
    return [fabric["name"] for fabric in server.get("/status")["fabrics"]]


@pytest.mark.parametrize("topology, tables", [
    ("ibnetdiscover", "dump_fts"), ("ibnetdiscover -g", "dump_fts -n"), ("ibnetdiscover -p", "dump_fts -a"),
    ("ibnetdiscover", "dump_lfts")])
def test_a_terminal_log_of_the_stock_tools_needs_no_server(printed, tmp_path, topology, tables):
    log = "Last login: Monday\n" + "".join(f"[root@n1 ~]# {c}\n{printed[c]}" for c in (tables, topology))
    path = saved(tmp_path, "putty.log", log.expandtabs().replace("\n", "\r\n"))
    summary = json.loads(run("sh", "-c", '"$0" import --dry-run --json - <"$1"', WEFT, path).stdout)
    assert (summary["topology"]["switches"], summary["topology"]["links"]) == (5, 18)
    assert (summary["tables"], summary["pairs"]["arrive"]) == (5, 12 * 11)
    assert (summary["stored"], summary["warnings"]) == (False, [])


def test_routes_may_come_later_and_with_the_ingest_token(server, weft, printed, tmp_path):
    sender = Weft(server, "ingest")
    assert "5 switches, 11 adapters, 18 links" in sender.text("import", SMALL)
    assert "has not been read" in weft.text("route", "--fabric", "imported", "n1", "n4", status=1)

    saved(tmp_path, "tables", printed["dump_fts"])
    saved(tmp_path, "notes.txt", "Saved on Monday\n")
    result = sender.run("import", tmp_path)
    assert "5 forwarding tables" in result.stdout and "notes.txt" in result.stderr
    assert len(server.get("/fabrics/imported/route", from_=N1, to=N4)["hops"]) == 4
    assert "imported, with no warnings" in weft.text("health", "--fabric", "imported")
    assert "no live data" in weft.text("check", "--fabric", "imported", "n1", status=3)


def test_a_damaged_table_is_imported_as_far_as_it_goes(server, weft, printed, tmp_path):
    cut = saved(tmp_path, "leaf1", printed["ibroute 3"].split("0x000e")[0])
    result = weft.run("import", "--fabric", "cut", cut, SMALL)
    assert re.search(r"the table of 'leaf1' is damaged \(line \d+: it stops at LID 0x000d", result.stderr)
    assert len(weft.json("route", "--fabric", "cut", "n1", "n2")["forward"]["hops"]) == 2
    assert "no working port" in weft.text("route", "--fabric", "cut", "n1", "n4", status=1)

    whole = saved(tmp_path, "all", printed["dump_fts"])
    assert weft.json("import", "--dry-run", whole, cut, SMALL)["pairs"]["arrive"] == 12 * 11


def test_one_refused_file_stores_nothing(server, weft, printed, tmp_path):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(SMALL.read_bytes()))
    tables = printed["ibroute 3"]
    refusals = {
        saved(tmp_path, "garbled", re.sub("0x0002 ...", "0x0002 x", tables)): "garbled: line 5: expected",
        saved(tmp_path, "wrapped", SMALL.read_text().replace("lid 3 4x", "lid 3\n4x")): "wrapped: line 9: ",
        saved(tmp_path, "prose", "one\ntwo\n"): "prose: line 2: the file ends without",
        saved(tmp_path, "foreign", tables.replace("b00010", "f00010")): "none of the tables",
        tmp_path / "packed.gz": "unpack it",
        tmp_path / "absent": "No such file",
        FIXTURES / "pair.topo": "each hold a topology",
    }
    for path, cause in refusals.items():
        assert cause in weft.complaint("import", "--fabric", "refused", SMALL, path)
    assert "a fabric's name has" in weft.complaint("import", "--fabric", "a/b", SMALL)
    assert "no server is set" in complaint(WEFT, "import", SMALL)
    assert "refused" not in fabric_names(server)


def test_a_collectors_fabric_is_not_overwritten(server, weft, tmp_path):
    with FaultyFabric(server, tmp_path, name="live"):
        eventually(lambda: "live" in fabric_names(server))
    for client in (weft, Weft(server, "ingest")):
        assert "belongs to a collector" in client.complaint("import", "--fabric", "live", FIXTURES / "pair.topo")
    assert len(server.get("/fabrics/live/topology")["links"]) == 18


def test_a_baseline_from_ibnetdiscover_matches_in_every_form(weft, printed, tmp_path):
    weft.run("import", "--fabric", "built", SMALL)
    for form in ("ibnetdiscover", "ibnetdiscover -g", "ibnetdiscover -p"):
        baseline = saved(tmp_path, "baseline", printed[form])
        assert "matches the baseline" in weft.text("diff", "--fabric", "built", baseline)
    older = saved(tmp_path, "older", SMALL.read_text().replace("c00040", "e00040"))
    [change] = weft.json("diff", "--fabric", "built", older, status=1)["differences"]
    assert (change["kind"], change["after"]) == ("node_replaced", f"adapter {N4}")


@pytest.fixture(scope="module")
def export_odd(weft, tmp_path_factory):
    """Exports the small fabric, with switch names that every format has to escape."""
    text = SMALL.read_text()
    for name, odd in ODD_NAMES.items():
        text = text.replace(f'"{name}"', f'"{odd}"')
    weft.run("import", "--fabric", "odd", saved(tmp_path_factory.mktemp("odd"), "odd.topo", text))
    return lambda form: weft.text("export", "--fabric", "odd", "--format", form)


def test_csv_has_a_row_for_each_link_and_no_formula(export_odd):
    rows = list(csv.DictReader(io.StringIO(export_odd("csv"))))
    [n4] = [row for row in rows if row["b_host"] == "n4"]
    assert len(rows) == 18
    assert n4["a_name"] == "'" + ODD_NAMES["leaf2"].replace("\x07", "\\u0007")
    assert (n4["a_port"], n4["b_guid"], n4["lanes"], n4["speed"]) == ("1", N4, "4", "EDR")


def test_graphviz_draws_every_name_as_it_is(export_odd, tmp_path):
    if not shutil.which("dot"):
        pytest.skip("dot is absent: install graphviz")
    result = run("dot", "-Tjson", saved(tmp_path, "odd.dot", export_odd("dot")))
    graph = json.loads(result.stdout)
    drawn = {step.get("text") for node in graph["objects"] for step in node.get("_ldraw_", [])}
    assert {name.replace("\x07", "\\u0007") for name in ODD_NAMES.values()} <= drawn
    assert (len(graph["edges"]), result.stderr) == (18, "")


def test_slurm_takes_the_exported_tree(export_odd):
    class SlurmWithTree(Slurm):
        def _configure(self):
            super()._configure()
            saved(self.directory, "topology.conf", export_odd("slurm"))

    with SlurmWithTree(7, settings={"TopologyPlugin": "topology/tree"}) as slurm:
        shown = [dict(word.split("=") for word in line.split())
                 for line in slurm.run("scontrol", "show", "topology").splitlines()]
        assert "n[1-7]" in slurm.run("sh", "-c", "sbatch --test-only --nodes 7 --wrap true 2>&1")
    [top] = [switch for switch in shown if switch["Level"] == "1"]
    leaves = {switch["SwitchName"]: switch["Nodes"] for switch in shown if switch["Level"] == "0"}
    assert leaves == {"rack_1": "n[1-3],store1", "cmd_a_b_N_lt": "n[4-6]", "rack_1-2": "n[7-9]"}
    assert set(top["Switches"].split(",")) == set(leaves)


@pytest.mark.parametrize("name, switches, adapters, links", [
    ("selene-compute-hdr.topo", 666, 4341, 12852), ("ufm-lab-mixed-speeds.topo", 2, 13, 16),
    ("dgx-ndr-rails.topo", 40, 582, 1114), ("gb200-lone-hca.topo", 0, 1, 0),
    ("stage-qdr-fdr10.topo", 8, 144, 192), ("psmn-x5-qdr-ddr.topo", 11, 89, 159),
    ("edr-loopback-error-line.topo", 2, 6, 10), ("manpage-sdr-grouping.topo", 2, 4, 7),
    ("avakas.ports", 25, 281, 569), ("plafrim.ports", 9, 125, 201), ("osc-edr.ports", 4, 3, 4),
    ("hdr-split-padded-names.ports", 5, 2, 2)])
def test_real_topologies_load_and_match_themselves(server, weft, name, switches, adapters, links):
    path = sample_data(f"topologies/{name}")
    weft.run("import", "--fabric", name, path)
    topology = server.get(f"/fabrics/{name}/topology")
    found = sum(node["kind"] == "switch" for node in topology["nodes"])
    assert (found, len(topology["nodes"]) - found, len(topology["links"])) == (switches, adapters, links)
    assert weft.json("diff", "--fabric", name, path)["differences"] == []


@pytest.mark.parametrize("name, tables, damaged, pairs", [
    ("avakas", 25, 0, {"arrive": 78680}), ("plafrim", 9, 0, {"arrive": 15500}),
    ("plafrim2-subnet0", 7, 1, {"arrive": 7005, "no_route": 2095, "wrong_node": 20}),
    ("plafrim2-subnet1", 1, 0, {"arrive": 506})])
def test_real_tables_load_and_trace(server, weft, name, tables, damaged, pairs):
    summary = weft.json("import", "--fabric", name, sample_data(f"routes/{name}"),
                        sample_data(f"topologies/{name}.ports"))
    assert summary["tables"] == tables
    assert summary["damaged_tables"] == len(summary["warnings"]) == damaged
    assert {outcome: count for outcome, count in summary["pairs"].items() if count} == pairs
    assert server.get(f"/fabrics/{name}/health")["fabric"]["routes"]["tables"] == tables


def test_a_director_is_pulled_whole_even_where_it_has_a_chips_guid(weft, tmp_path):
    text = SMALL.read_text().replace("sysimgguid=0x2c90300a00020", "sysimgguid=0x2c90300a00010")
    weft.run("import", "--fabric", "director", saved(tmp_path, "d.topo", text.replace('"spine', '"core/S')))
    assert "cut off" in weft.text("impact", "--fabric", "director", "core")
    assert "cut off" not in weft.text("impact", "--fabric", "director", "core/S1")
