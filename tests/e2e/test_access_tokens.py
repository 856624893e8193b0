"""Roles, tokens, sessions, a proxy's word, and the log of changes."""

import asyncio
import http.client
import json
import signal
import time

import pytest
import websockets

from harness.access import ask, bearer, make_token, sign_in
from harness.cli import WEFT, Weft
from harness.paths import BIN, ROOT
from harness.postgres import postgres_processes, signal_all
from harness.processes import complaint, eventually, run
from harness.server import Server
from harness.simulated import simulated_fabric

API = json.loads((ROOT / "web" / "openapi.json").read_text())
SECRET = "what only the proxy knows"
CONFIG = """
proxy_header = "X-Remote-User"
trusted_proxies = ["127.0.0.2/31"]
proxy_secret_file = "{secret}"
proxy_admins = [{admins}]
proxy_viewers = ["vera"]
munge = false
"""


def configure(directory, admins):
    (directory / "secret").write_text(SECRET + "\n")
    (directory / "weft.toml").write_text(CONFIG.format(secret=directory / "secret", admins=admins))
    return directory / "weft.toml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tokens")
    with Server(directory, "--config", configure(directory, '"ada"')) as started:
        yield started


def status_of(server, headers, method="GET", path="/status"):
    return ask(server, method, path, headers=headers)[0]


def test_each_role_may_do_its_part_and_no_more(server):
    expected = {  # Read, scrape, send (an empty batch), change, sign in.
        "admin": [200, 200, 422, 204, 204],
        "viewer": [200, 200, 403, 403, 204],
        "metrics": [403, 200, 403, 403, 403],
        "ingest": [403, 403, 422, 403, 403],
        "user": [200, 403, 403, 403, 204]}
    for role, statuses in expected.items():
        secrets = [make_token(server, f"a-{role}", role, user="ada" if role == "user" else None)]
        for secret in secrets + ([] if role == "user" else [server.token(role)]):
            assert [server.request(path, token=None, headers=bearer(secret), method=method)[0] for method, path in [
                ("GET", "/api/v1/status"), ("GET", "/metrics"), ("POST", "/api/v1/ingest"),
                ("DELETE", "/api/v1/labels/0x1"), ("POST", "/api/v1/session")]] == statuses, role


def test_a_users_refusal_is_logged(tmp_path):
    with Server(tmp_path) as server:
        ada = bearer(make_token(server, "ada", "user", user="ada"))
        assert status_of(server, ada, "GET", "/jobs?user=bob") == 403
        eventually(lambda: "refused /api/v1/jobs to 127.0.0.1: you can see only" in server.background.output())


def test_no_route_is_open_to_a_stranger_or_a_scraper(server):
    for path, methods in API["paths"].items():
        for method in methods.keys() - ({"delete"} if path == "/session" else set()):
            assert status_of(server, {}, method.upper(), path.replace("{", "").replace("}", "")) == 401, path
            assert ask(server, method.upper(), path.replace("{", "").replace("}", ""), token="metrics")[0] == 403, path
    assert ask(server, "GET", "/tokens", token="viewer")[0] == ask(server, "GET", "/audit", token="viewer")[0] == 403
    assert "takes no MUNGE" in ask(server, "GET", "/status", headers={"Authorization": "Munge x"})[1]["error"]


def test_a_token_from_its_making_to_its_revocation(tmp_path):
    with Server(tmp_path, "--log-level", "debug") as server:
        weft = Weft(server)
        secret = weft.text("token", "create", "ops", "--role", "admin").strip()
        doomed = weft.json("token", "create", "doomed", "--role", "viewer", "--for", "90d")
        assert doomed["expires"] == pytest.approx(time.time() + 90 * 86400, abs=600)
        kept, ended, orphaned = sign_in(server, secret), sign_in(server, secret), sign_in(server, doomed["token"])
        assert status_of(server, ended, "DELETE", "/session") == 204
        assert "no token has that name" in weft.complaint("token", "revoke", secret)
        assert ask(server, "PUT", "/labels/0x1", {"name": secret}, bearer(secret))[0] == 204

        database = postgres_processes(server)
        signal_all(database, signal.SIGSTOP)
        try:
            weft.run("token", "revoke", "doomed")
            old_viewer = server.token("viewer")
            assert "holds a new one" in weft.text("token", "revoke", "viewer")
            late = make_token(server, "late", "user", user="ada")
            assert status_of(server, sign_in(server, late)) == 200
        finally:
            signal_all(database, signal.SIGCONT)

        def check():
            for headers in (bearer(secret), kept, bearer(late), bearer(server.token("viewer"))):
                assert status_of(server, headers) == 200
            for headers in (bearer(doomed["token"]), orphaned, ended, bearer(old_viewer)):
                assert status_of(server, headers) == 401
        check()
        server.stop(signal.SIGKILL)
        server.start()
        check()

        assert [token["name"] for token in weft.json("token")["tokens"]] == [
            "admin", "ingest", "late", "metrics", "ops", "viewer"]
        changes = weft.json("audit")["changes"]
        assert [(change["who"], change["method"], change["path"][7:]) for change in reversed(changes)] == [
            ("admin", "POST", "/tokens"), ("admin", "POST", "/tokens"), ("ops", "PUT", "/labels/0x1"),
            ("admin", "DELETE", "/tokens/doomed"), ("admin", "DELETE", "/tokens/viewer"), ("admin", "POST", "/tokens")]
        assert weft.json("audit", "--limit", 2) == {"changes": changes[:2], "truncated": True}
        assert "change by ops (token from 127.0.0.1): PUT /api/v1/labels/0x1" in server.background.output()

        files = [server.state_dir / name for name in ("tokens.json", "sessions.json", "audit.log")]
        assert all(file.stat().st_mode & 0o077 == 0 for file in files)
        written = "".join(file.read_text() for file in [*files, server.log]) + weft.text("token") + weft.text("audit")
        for each in (secret, doomed["token"], late, old_viewer, server.token("admin"), kept["Cookie"].split("=")[1]):
            assert each not in written

    (server.state_dir / "tokens.json").write_text("{}\n")
    assert "tokens.json, line 1 is damaged" in complaint(
        BIN / "weftd", "--listen", server.address, "--state-dir", server.state_dir)


def test_a_token_file_may_have_been_saved_by_an_editor(server, tmp_path):
    saved = tmp_path / "viewer.token"
    saved.write_text(f"\n  {server.token('viewer')} \n", encoding="utf-8-sig", newline="\r\n")
    run(WEFT, "--server", server.url, "--token-file", saved, "jobs")
    saved.write_text(f"My token\n{server.token('viewer')}\n")
    assert "does not hold a token" in complaint(WEFT, "--server", server.url, "--token-file", saved, "jobs")


def test_the_first_tokens_are_kept_as_hashes_and_their_files_may_go(tmp_path):
    with Server(tmp_path) as server:
        files = {role: server.state_dir / f"{role}.token" for role in ("admin", "viewer", "metrics", "ingest")}
        first = {role: server.token(role) for role in files}

        def restart():
            server.stop()
            server.start()

        for file in files.values():
            file.unlink()
        restart()
        assert not list(server.state_dir.glob("*.token"))
        assert "admin.token is gone" in server.background.output()
        kept = b"".join(file.read_bytes() for file in server.state_dir.iterdir() if file.is_file())
        assert not any(secret.encode() in kept for secret in first.values())
        assert [status_of(server, bearer(secret)) for secret in first.values()] == [200, 200, 403, 403]

        # Revoking one hands out another, and so does an empty file. A file may also bring its own.
        assert status_of(server, bearer(first["admin"]), "DELETE", "/tokens/viewer") == 204
        viewer = server.token("viewer")
        files["viewer"].unlink()
        files["admin"].touch()
        files["ingest"].write_text("from the site's own vault\n")
        restart()
        assert [status_of(server, bearer(secret)) for secret in first.values()] == [401, 401, 403, 401]
        assert [status_of(server, bearer(secret)) for secret in (
            viewer, server.token("admin"), server.token("ingest"))] == [200, 200, 403]
        assert files["admin"].stat().st_mode & 0o077 == 0


def test_a_token_expires_and_takes_its_session_along(server):
    secret = make_token(server, "brief", "viewer", expires=time.time() + 3)
    session = sign_in(server, secret)
    eventually(lambda: status_of(server, bearer(secret)) == status_of(server, session) == 401)


def test_a_bad_token_is_not_made(server, tmp_path):
    for body, status, cause in [
            ({"name": "admin", "role": "viewer"}, 409, "already"), ({"name": "a/b", "role": "viewer"}, 400, "'name'"),
            ({"name": "x", "role": "root"}, 400, "'role'"), ({"name": "x", "role": "user"}, 400, "needs a 'user'"),
            ({"name": "x", "role": "viewer", "user": "ada"}, 400, "no other"),
            ({"name": "x", "role": "viewer", "expires": 5}, 400, "time to come")]:
        answer = ask(server, "POST", "/tokens", body, token="admin")
        assert answer[0] == status and cause in answer[1]["error"]
    assert "cannot write" in Weft(server).complaint(
        "token", "create", "x", "--role", "viewer", "--output", tmp_path / "absent" / "token")
    assert "x" not in [token["name"] for token in server.get("/tokens")["tokens"]]


def test_a_websocket_needs_our_own_page_and_ends_with_its_token(server, tmp_path):
    session = sign_in(server, make_token(server, "watcher", "viewer"))

    async def watch(origin):
        async with websockets.connect(f"ws://{server.address}/api/v1/live", extra_headers=session,
                                      origin=origin) as live:
            await asyncio.wait_for(live.recv(), 60)
            assert ask(server, "DELETE", "/tokens/watcher", token="admin")[0] == 204
            await asyncio.wait_for(live.wait_closed(), 30)
    for origin in ("http://127.0.0.1:1", "null", f"{server.url}.example"):
        with pytest.raises(websockets.InvalidStatusCode, match="403"):
            asyncio.run(watch(origin))
    with simulated_fabric(server, tmp_path):
        asyncio.run(watch(server.url))


def test_replies_carry_a_strict_policy(server):
    policy = server.request("/", token=None)[2].get_all("Content-Security-Policy")
    assert len(policy) == 1 and "base-uri 'none'" in policy[0] and "unsafe" not in policy[0]
    assert "default-src 'none'" in server.request("/api/v1/status")[2]["Content-Security-Policy"]


def through_proxy(server, *names, source="127.0.0.3", secret=SECRET, method="GET", path="/session", origin=None):
    connection = http.client.HTTPConnection(server.address, timeout=60, source_address=(source, 0))
    connection.putrequest(method, "/api/v1" + path)
    for name, value in [*(("X-Remote-User", each) for each in names), ("X-Weft-Proxy-Secret", secret),
                        ("Origin", origin), ("X-Forwarded-Host", "weft.example"), ("X-Forwarded-Proto", "https")]:
        if value:
            connection.putheader(name, value)
    connection.endheaders()
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    return reply.status, json.loads(body or "null")


def test_only_a_trusted_proxy_names_people(server):
    assert through_proxy(server, "uma") == (200, {"role": "user", "name": "uma", "user": "uma", "via": "proxy"})
    assert [through_proxy(server, name)[1]["role"] for name in ("ada", "vera")] == ["admin", "viewer"]
    for (status, reply), cause in [(through_proxy(server, "ada", source="127.0.0.1"), "trusted proxies"),
                                   (through_proxy(server, "ada", source="127.0.0.4"), "trusted proxies"),
                                   (through_proxy(server, "ada", secret=None), "Secret is missing"),
                                   (through_proxy(server, "ada", secret=SECRET + "!"), "Secret is missing"),
                                   (through_proxy(server, "uma", "ada"), "one user's name"),
                                   (through_proxy(server), "Bearer")]:
        assert status == 401 and cause in reply["error"]

    assert [through_proxy(server, "ada", method="DELETE", path="/labels/0x2", origin=origin)[0] for origin in (
        None, "https://elsewhere.example", "http://weft.example", "https://weft.example")] == [403, 403, 403, 204]
    change = server.get("/audit", limit=1)["changes"][0]
    assert (change["who"], change["via"], change["address"]) == ("ada", "proxy", "127.0.0.3")
    assert through_proxy(server, "ada", method="POST", path="/ingest")[0] == 403

    configure(server.log.parent, "")
    server.background.process.send_signal(signal.SIGHUP)
    eventually(lambda: through_proxy(server, "ada")[1]["role"] == "user")


@pytest.mark.parametrize("flags, cause", [
    (["--proxy-header", "X-User"], "also set trusted_proxies"),
    (["--proxy-header", "X User", "--trusted-proxies", "127.0.0.1"], "a header's name"),
    (["--trusted-proxies", "127.0.0.0/33"], "give addresses"),
    (["--proxy-admins", "ada"], "without proxy_header"),
    (["--tls-key", "key.pem"], "also set tls_certificate"),
])
def test_unsafe_settings_are_refused(flags, cause, tmp_path):
    assert cause in complaint(BIN / "weftd", "--check-config", "--state-dir", tmp_path, *flags)
