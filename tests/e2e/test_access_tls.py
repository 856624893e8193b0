"""weftd serves TLS, and every client verifies it."""

import asyncio
import http.client
import json
import os
import signal
import socket
import ssl

import pytest
import websockets

from harness.access import bearer, make_certificate
from harness.cli import WEFT, Weft
from harness.paths import BIN, FIXTURES
from harness.processes import Background, complaint, eventually, run
from harness.server import Server
from harness.simulated import simulated_fabric, wait_for_shares


class TlsServer(Server):
    def __init__(self, directory):
        self.certificate, self.key = make_certificate(directory, "weftd")
        super().__init__(directory, "--tls-certificate", self.certificate, "--tls-key", self.key)
        self.url = f"https://{self.address}"

    def trust(self):
        return ssl.create_default_context(cafile=self.certificate)

    def sender_environment(self):
        return super().sender_environment() | {"WEFT_CA_FILE": self.certificate}

    def request(self, path, token="admin", headers=None, method="GET", data=None):
        connection = http.client.HTTPSConnection(self.address, context=self.trust(), timeout=60)
        try:
            connection.request(method, path, data, (headers or {}) | (bearer(self.token(token)) if token else {}))
            reply = connection.getresponse()
            return reply.status, reply.read(), reply.headers
        finally:
            connection.close()


def test_tls_from_the_collector_to_the_browser(tmp_path):
    """One test, so that parallel workers do not each start a server."""
    with TlsServer(tmp_path) as server:
        check_that_clients_refuse_a_stranger(server, tmp_path)
        with simulated_fabric(server, tmp_path):
            wait_for_shares(server)
            check_serving(server)
        check_renewal(server, tmp_path)
        assert server.stop() == 0


def check_that_clients_refuse_a_stranger(server, tmp_path):
    other = make_certificate(tmp_path, "other")[0]
    weft = Weft(server)
    for authority in ([], ["--ca-file", other], ["--ca-file", tmp_path / "absent"]):
        assert "cannot verify" in weft.complaint("jobs", *authority)
    weft.run("jobs", "--ca-file", server.certificate)
    assert "use https://" in weft.complaint("jobs", "--server", server.address)

    env = server.sender_environment() | {"WEFT_CA_FILE": other}
    for name, command in {
            "collector": [BIN / "weft-sim", "run", "--topology", FIXTURES / "small.topo", "--", BIN / "weft-collector",
                          "--fabric", "refused"],
            "node": [BIN / "weft-node", "--socket", "node.sock"]}.items():
        with Background(*command, "--state-dir", tmp_path / f"wary-{name}", env=env, log=tmp_path / f"{name}.log",
                        cwd=tmp_path) as sender:
            eventually(lambda: "cannot verify" in sender.output())
    hook = {"WEFT_STATE_DIR": tmp_path / "hook", "SLURM_SCRIPT_CONTEXT": "prolog_slurmctld", "SLURM_JOB_ID": 77,
            "SLURM_JOB_NODELIST": "n9"}
    run(WEFT, "hook", env=env | hook)
    assert server.get("/status")["fabrics"] == [] and server.get("/jobs")["jobs"] == []
    eventually(lambda: run(WEFT, "hook", env=server.sender_environment() | hook) and server.get("/jobs/77"))


def check_serving(server):
    assert "; Secure" in server.request("/api/v1/session", method="POST")[2]["Set-Cookie"]
    assert len(json.loads(server.request("/api/v1/openapi.json")[1])["paths"]) > 50, "a reply of many records"
    assert server.request("/api/v1/ingest", method="POST", data=os.urandom(3 << 20))[0] == 422
    assert server.request("/api/v1/ingest", token=None, method="POST", data=os.urandom(3 << 20))[0] == 401

    async def watch(origin):
        async with websockets.connect(f"wss://{server.address}/api/v1/live?fabric=lab", ssl=server.trust(),
                                      origin=origin, extra_headers=bearer(server.token("viewer"))) as live:
            return [json.loads(await asyncio.wait_for(live.recv(), 30)) for _ in range(2)]
    assert asyncio.run(watch(server.url))[0]["utilization"]
    with pytest.raises(websockets.InvalidStatusCode, match="403"):
        asyncio.run(watch(f"http://{server.address}"))

    with server.trust().wrap_socket(socket.create_connection(server.address.split(":"), timeout=60),
                                    server_hostname="127.0.0.1", suppress_ragged_eofs=False) as connection:
        connection.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert connection.makefile("rb").read().endswith(b"ok\n")
    old = run("openssl", "s_client", "-connect", server.address, "-tls1_1", "-cipher", "ALL:@SECLEVEL=0", status=1)
    assert "alert protocol version" in old.stderr


def check_renewal(server, tmp_path):
    def served():
        return ssl.get_server_certificate(server.address.split(":"))
    first = served()
    server.key.write_text((tmp_path / "other.key").read_text())
    assert "certificate's own key" in complaint(BIN / "weftd", "--check-config", *server.arguments)
    server.background.process.send_signal(signal.SIGHUP)
    eventually(lambda: "cannot use the key" in server.background.output())
    assert served() == first

    make_certificate(tmp_path, "weftd", valid_for="DNS:elsewhere.example")
    server.background.process.send_signal(signal.SIGHUP)
    eventually(lambda: served() == server.certificate.read_text() != first)
    assert "matches target host name" in Weft(server).complaint("jobs", "--ca-file", server.certificate)
