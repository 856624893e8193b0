"""Tokens, certificates and a munged, all of a test's own."""

import contextlib
import json
import os
import tempfile
from pathlib import Path

from .processes import Background, eventually, run
from .slurm import need


def ask(server, method, path, body=None, headers=None, token=None):
    """The status of an API route, and its JSON or text."""
    status, reply, fields = server.request(
        "/api/v1" + path, token=token, headers=headers, method=method,
        data=None if body is None else json.dumps(body).encode())
    return status, json.loads(reply) if fields["Content-Type"] == "application/json" else reply.decode()


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def make_token(server, name, role, **more):
    status, made = ask(server, "POST", "/tokens", {"name": name, "role": role, **more}, token="admin")
    assert status == 201, made
    return made["token"]


def sign_in(server, secret):
    status, _, fields = server.request("/api/v1/session", token=None, headers=bearer(secret), method="POST")
    assert status == 204
    return {"Cookie": fields["Set-Cookie"].split(";")[0]}


def make_certificate(directory, name, valid_for="IP:127.0.0.1"):
    """A certificate that signs itself, and its key."""
    need("openssl", packages="openssl")
    certificate, key = directory / f"{name}.pem", directory / f"{name}.key"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", 2,
        "-subj", f"/CN={name}", "-addext", f"subjectAltName={valid_for}", "-keyout", key, "-out", certificate)
    return certificate, key


@contextlib.contextmanager
def munged():
    """Yields the socket of one with a new key. Every user can reach its directory."""
    need("munged", packages="munge")
    with tempfile.TemporaryDirectory(prefix="weft-munge") as name:
        directory = Path(name)
        directory.chmod(0o755)
        (directory / "key").touch(0o600)
        (directory / "key").write_bytes(os.urandom(128))
        with Background("munged", "-F", "-S", directory / "socket", "--key-file", directory / "key", "--pid-file",
                        directory / "pid", "--seed-file", directory / "seed", log=directory / "log"):
            eventually(lambda: run("munge", "-n", "-S", directory / "socket", status=None).returncode == 0)
            yield directory / "socket"
