"""What feeds the map: the compact topology and the WebSocket."""

import pytest

from harness.live import LiveClient
from harness.processes import eventually
from harness.watched import server, simulate  # noqa: F401

BUSY = '[[job]]\nid = 1\nhosts = "n[001-400]"\npattern = "pairs"\ndemand = 0.5\nvariation = 0.3\n'
KERNEL_BUFFERS = 150_000


def test_a_slow_client_skips_to_a_new_snapshot_and_holds_nobody_up(server, simulate):  # noqa: F811
    fabric = simulate(("--fat-tree", 400, "--radix", 20), interval="200ms", scenario=BUSY)
    with LiveClient(server, fabric.name, window=4096) as slow, LiveClient(server, fabric.name) as prompt:
        assert slow.receive()["type"] == "snapshot"

        sent_meanwhile = 0
        while sent_meanwhile < 2 * KERNEL_BUFFERS:
            sent_meanwhile += len(prompt.receive_text())
        now = prompt.receive()["at"]

        backlog = []
        while (message := slow.receive())["at"] < now:
            backlog.append(message)
        assert message["type"] == "snapshot"
        assert sum(len(str(each).replace(" ", "")) for each in backlog) < KERNEL_BUFFERS


def test_the_changes_keep_a_snapshot_equal_to_the_stored_load(server, simulate):  # noqa: F811
    fabric = simulate(("--fat-tree", 400, "--radix", 20), interval="500ms", scenario=BUSY)
    changed = 0
    with LiveClient(server, fabric.name) as client:
        while changed < 1000:
            message = client.receive()
            if message["type"] == "snapshot":
                held = message["utilization"]
                continue
            index = -1
            for skipped, value in zip(message["skips"], message["utilization"], strict=True):
                index += skipped + 1
                held[index] = value
            changed += len(message["skips"])

    def stored():
        load = server.get(f"/fabrics/{fabric.name}/load", at=message["at"] + 0.499)
        return load["at"] == message["at"] and load["utilization"]
    assert held == pytest.approx(eventually(stored), abs=0.002)


def test_the_compact_topology_has_the_same_nodes_and_links(server, simulate):  # noqa: F811
    path = f"/fabrics/{simulate().name}/topology"
    plain, compact = server.get(path), server.get(path + "/compact")
    nodes, links = compact["nodes"], compact["links"]
    for field in nodes.keys() - {"description"}:
        assert nodes[field] == [node[field] for node in plain["nodes"]]
    ends = [{"guid": nodes["guid"][node], "port": port} for node, port in zip(links["node"], links["port"])]
    assert plain["links"] == [{"a": a, "b": b} | compact["rates"][rate]
                              for a, b, rate in zip(ends[::2], ends[1::2], links["rate"], strict=True)]

    def encoding(accepted):
        return server.request(f"/api/v1{path}/compact", headers={"Accept-Encoding": accepted})[2]["Content-Encoding"]
    assert [encoding(each) for each in ("gzip, zstd", "gzip", "zstd;q=0")] == ["zstd", None, None]
