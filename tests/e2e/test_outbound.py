"""What weftd sends to others: over TLS that it verifies, and no sooner than they ask."""

import shutil

import pytest

from harness.access import make_certificate
from harness.faults import FaultyFabric
from harness.monitoring import FAT_TREE, Alertmanager, Listener, VictoriaMetrics, scrape
from harness.paths import BIN
from harness.processes import complaint, eventually
from harness.server import Server

RULE = '[[alert]]\nname = "Idle"\nmetric = "utilization"\nbelow = 0.1\nhosts = "n002"\n'


def sending_to(directory, webhook, manager, store, *more):
    (directory / "weft.toml").write_text(RULE)
    return Server(directory, "--config", directory / "weft.toml", "--alert-webhook", webhook, "--alertmanager", manager,
                  "--remote-write", store + "/api/v1/write", "--remote-write-interval", "1s", *more)


def test_each_receiver_is_reached_over_tls_but_only_with_its_authority(tmp_path):
    tls, trusted = make_certificate(tmp_path, "site"), tmp_path / "trusted.pem"
    shutil.copy(make_certificate(tmp_path, "stranger")[0], trusted)
    with (Listener(tls) as webhook, Listener() as pager, Alertmanager(tmp_path, pager.url, tls) as manager,
          VictoriaMetrics(tmp_path, tls) as store,
          sending_to(tmp_path, webhook.url, manager.url, store.url, "--outbound-ca-file", trusted) as server,
          FaultyFabric(server, tmp_path, FAT_TREE)):
        def refused():
            lines = server.background.output().splitlines()
            return all(any(receiver.url in line and "outbound_ca_file" in line for line in lines)
                       for receiver in (webhook, manager, store))
        eventually(refused, timeout=60)
        assert not webhook.posts and not manager.alerts() and not store.samples('{job="weft"}')

        server.stop()
        shutil.copy(tls[0], trusted)
        server.start()
        eventually(lambda: {post["alert"]["rule"] for post in webhook.taken()} == {"Idle"}, timeout=60)
        eventually(lambda: {alert["labels"]["alertname"] for alert in manager.alerts()} == {"Idle"}, timeout=60)
        eventually(lambda: store.samples("weft_port_xmit_bytes_total"), timeout=60, pause=0.5)


@pytest.mark.parametrize("valid_for, trusted", [("IP:127.0.0.1", False), ("DNS:elsewhere.example", True)])
def test_an_unknown_authority_or_another_hosts_certificate_is_refused(tmp_path, valid_for, trusted):
    tls = make_certificate(tmp_path, "site", valid_for)
    with Listener(tls) as store, Server(tmp_path, "--remote-write", store.url, "--remote-write-interval", "1s",
                                        *["--outbound-ca-file", tls[0]] * trusted) as server:
        eventually(lambda: "its certificate is" in server.background.output())
        assert scrape(server).one("weft_outlet_failures_total", outlet="remote_write") > 0 and not store.posts


def test_a_file_without_certificates_is_named(tmp_path):
    key = make_certificate(tmp_path, "site")[1]
    assert "certificates in PEM form" in complaint(
        BIN / "weftd", "--alert-webhook", "https://127.0.0.1:1/", "--outbound-ca-file", key, "--check-config")


def test_retry_after_is_obeyed(tmp_path):
    """Left to itself, weftd would try again within a quarter of a second."""
    with Listener() as webhook, Listener() as manager, Listener() as store:
        receivers = {webhook: 429, manager: 503, store: 429}
        for receiver, status in receivers.items():
            receiver.status, receiver.headers = status, {"Retry-After": "3"}
        with (sending_to(tmp_path, webhook.url, manager.url, store.url) as server,
              FaultyFabric(server, tmp_path, FAT_TREE)):
            for receiver in receivers:
                eventually(lambda: receiver.posts, timeout=60)
                receiver.status = 204
            for receiver in receivers:
                eventually(lambda: receiver.posts[-1]["status"] == 204, timeout=60)
                assert receiver.posts[1]["at"] - receiver.posts[0]["at"] >= 3
            assert store.posts[1]["body"] == store.posts[0]["body"]
