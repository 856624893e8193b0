"""The WebSocket, with a client that stops reading."""

from harness.live import LiveClient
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
