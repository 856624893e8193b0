"""A real weftd on its private PostgreSQL, and a client for its API."""

import json
import signal
import urllib.error
import urllib.parse
import urllib.request

from .paths import BIN
from .processes import Background, eventually, free_port

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, directory, *arguments):
        self.state_dir = directory / "weftd"
        self.log = directory / "weftd.log"
        self.arguments = arguments
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self.background = None

    def start(self):
        self.background = Background(
            BIN / "weftd", "--listen", self.address, "--state-dir", self.state_dir,
            *self.arguments, log=self.log)
        eventually(lambda: not self.background.running() or self._healthy(), timeout=90)
        assert self.background.running(), self.background.output()
        return self

    def stop(self, signal_number=signal.SIGTERM):
        return self.background.stop(signal_number)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def _healthy(self):
        try:
            return self.request("/healthz", token=None)[0] == 200
        except OSError:
            return False

    def token(self, role):
        return (self.state_dir / f"{role}.token").read_text().strip()

    def sender_environment(self):
        return {"WEFT_SERVER": self.url, "WEFT_TOKEN_FILE": self.state_dir / "ingest.token"}

    def request(self, path, token="admin", headers=None, **options):
        """Returns (status, body, headers). `token` names a role, or is None."""
        headers = dict(headers or {})
        if token:
            headers["Authorization"] = f"Bearer {self.token(token)}"
        request = urllib.request.Request(self.url + path, headers=headers, **options)
        try:
            reply = _direct.open(request, timeout=60)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read(), reply.headers

    def get(self, path, status=200, **query):
        """The JSON of an API route, which must answer `status`. Write `from` as `from_`."""
        query = urllib.parse.urlencode({name.rstrip("_"): v for name, v in query.items()})
        answered, body, _ = self.request(f"/api/v1{path}?{query}")
        assert answered == status, f"{path}?{query} answered {answered}: {body[:500]}"
        return json.loads(body)
