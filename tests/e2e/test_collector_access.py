"""Keys, service levels, partitions and the choice of port, on weft-sim."""

import json

from harness import watched
from harness.faults import FaultyFabric, fault_table
from harness.ibsim import Ibsim
from harness.paths import BIN, FIXTURES
from harness.processes import complaint, eventually, run

server, simulate = watched.server, watched.simulate

SMALL = FIXTURES / "small.topo"
ONCE = (BIN / "weft-collector", "--once")


def read(sim, *arguments):
    report = json.loads(sim.run(*ONCE, "--json", *arguments).stdout)
    return report["ports"], report["failed"]


def test_a_shared_key_a_service_level_and_a_partition(tmp_path):
    key = tmp_path / "key"
    key.write_text("0xfeedc0de\n")
    scenario = (fault_table("m-key", key="0xfeedc0de") + fault_table("service-level", sl=3)
                + fault_table("partition", pkey="0x12"))
    with FaultyFabric(None, tmp_path, scenario=scenario) as sim:
        assert "give --m-key-file" in sim.run(*ONCE, status=1).stderr
        assert read(sim, "--m-key-file", key, "--service-level", 3, "--pkey", "0x12") == (36, 0)
        assert read(sim, "--m-key-file", key, "--service-level", 3)[0] == 0
        assert read(sim, "--m-key-file", key, "--pkey", "0x8012")[0] == 0
        assert "one of: 0x7fff, 0x8012" in sim.run(*ONCE, "--pkey", "0x13", status=1).stderr


def test_check_config_reads_the_keys(tmp_path):
    key = tmp_path / "key"
    check = BIN / "weft-collector", "--check-config", "--m-key-file", key
    key.write_text("no key\n")
    assert str(key) in complaint(*check)
    key.write_text("0xfeedc0de\n")
    run(*check)


def test_a_key_for_each_port_is_found_by_trial_or_from_opensms_neighbors(tmp_path):
    with Ibsim(SMALL, tmp_path) as ibsim:
        neighbors = (ibsim.directory / "neighbors").read_text()
    keys = tmp_path / "guid2mkey"
    scenario = fault_table("m-key", key=1, guid2mkey=keys)
    with FaultyFabric(None, tmp_path, scenario=scenario) as sim:
        assert read(sim, "--guid2mkey", keys) == (36, 0)
    (tmp_path / "neighbors").write_text(neighbors)
    with FaultyFabric(None, tmp_path, scenario=scenario) as sim:
        assert read(sim, "--guid2mkey", keys, "--timeout", "5s") == (36, 0)
    assert sim.statistics()["timeouts"] == 0


def test_new_keys_are_taken_up_while_it_runs(simulate, tmp_path):
    keys = tmp_path / "guid2mkey"
    keys.write_text("")
    fabric = simulate(collector=("--guid2mkey", keys))
    fabric.sim.inject("m-key", key=1, guid2mkey=keys)
    fabric.sim.inject("link-down", node="n4")
    eventually(lambda: len(fabric.links()) == 17 and fabric.read() == (34, 0))


def test_the_choice_of_adapter_and_port(tmp_path):
    for host, arguments, through in (("n9", ("--ca", "mlx5_1"), "mlx5_1 port 1"),
                                     ("store1", ("--port", 2), "mlx5_0 port 2")):
        with FaultyFabric(None, tmp_path, name=host, options=("--from", host)) as sim:
            # Only the chosen port is left with a way into the rest.
            sim.inject("switch-down", node="leaf3" if host == "n9" else "leaf1")
            sim.inject("sweep")
            summary = sim.run(*ONCE, *arguments).stdout
        assert f"through {through}" in summary and "24 ports read, 0 failed" in summary


def test_one_host_on_two_subnets(simulate, tmp_path):
    storage = tmp_path / "storage.topo"
    storage.write_text((FIXTURES / "pair.topo").read_text().replace("left mlx5_0", "n4 mlx5_3"))
    compute, storage = simulate(), simulate(("--topology", storage))
    assert (compute.read(), storage.read()) == ((36, 0), (2, 0))
    assert [fabric.get("/health", host="n4")["rails"] for fabric in (compute, storage)] == [1, 1]
    compute.sim.inject("link-down", node="n4")
    eventually(lambda: compute.read() == (34, 0))
    assert (len(storage.links()), storage.read()) == (1, (2, 0))
