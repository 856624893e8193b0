"""Debian's Prometheus, VictoriaMetrics and Alertmanager on loopback, and a receiver of posts."""

import http.server
import json
import re
import ssl
import threading
import time
import urllib.parse
import urllib.request

from .processes import Background, eventually, free_port

# Four hosts to a leaf. Job 2 shares an uplink with the incast of job 1, and none of its hosts.
FAT_TREE = ("--fat-tree", 16, "--radix", 8)
ODD_NAME = 'a "b" \\ <c>'
JAM = f"""
[[job]]
id = 1
name = '{ODD_NAME}'
user = "ada"
hosts = "n001,n[005-006],n[009-010]"
pattern = "incast"

[[job]]
id = 2
user = "bob"
hosts = "n007,n013"
pattern = "pairs"
demand = 0.8
agent = false

[[job]]
id = 3
user = "cy"
hosts = "n[014-016]"
pattern = "ring"
demand = 0.5
"""


class Series(dict):
    """Values by (name, frozenset of labels), from Prometheus's text format."""

    def __init__(self, text):
        for line in text.splitlines():
            if line.startswith("#"):
                continue
            name, labels, value = re.fullmatch(r"(\w+)(\{.*\})? (\S+)", line).groups("")
            pairs = re.findall(r'(\w+)=("(?:\\.|[^"\\])*")', labels)
            key = name, frozenset((label, json.loads(quoted, strict=False)) for label, quoted in pairs)
            assert key not in self, f"twice: {line}"
            self[key] = float(value)

    def find(self, name, /, **labels):
        """The labels and value of each series that has these labels."""
        wanted = {(label, str(value)) for label, value in labels.items()}
        return [(dict(has), value) for (its, has), value in self.items() if its == name and wanted <= has]

    def one(self, name, /, **labels):
        found = self.find(name, **labels)
        assert len(found) == 1, (name, labels, found)
        return found[0][1]

    def names(self):
        return {name for name, _ in self}


def scrape(server, path="/metrics"):
    status, body, _ = server.request(path, token="viewer")
    assert status == 200, body
    return Series(body.decode())


class Service:
    """A context manager, whose address is known before it starts and kept when it restarts.

    `tls` is a certificate and its key.
    """

    ready = "/-/ready"

    def __init__(self, directory, tls=None):
        self.directory = directory / type(self).__name__
        self.directory.mkdir()
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        self.tls = tls
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=tls and ssl.create_default_context(cafile=tls[0])))

    def __enter__(self):
        self.background = Background(*self.command(), log=self.directory / "log", cwd=self.directory)
        try:
            eventually(lambda: self.fetch(self.ready), timeout=60)
        except BaseException:
            self.background.stop()
            raise
        return self

    def __exit__(self, *_):
        self.background.stop()

    def fetch(self, path, **query):
        try:
            with self._opener.open(f"{self.url}{path}?{urllib.parse.urlencode(query)}", timeout=30) as reply:
                return reply.read()
        except OSError as error:
            raise AssertionError(f"{path} {query}: {error}\n{self.background.output()[-1000:]}") from None

    def query(self, expression, **options):
        """The labels and value of each series in the answer."""
        reply = json.loads(self.fetch("/api/v1/query", **{"query": expression, "time": time.time()} | options))
        return [(series["metric"], float(series["value"][1])) for series in reply["data"]["result"]]


class Prometheus(Service):
    """Scrapes both of weftd's pages, and takes remote write too."""

    def __init__(self, directory, server=None, rules=()):
        super().__init__(directory)
        pages = {"weft": "/metrics", "exporter": "/metrics/infiniband_exporter"} if server else {}
        (self.directory / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(file) for file in rules],
            "scrape_configs": [
                {"job_name": job, "metrics_path": path, "static_configs": [{"targets": [server.address]}],
                 "authorization": {"credentials_file": str(server.state_dir / "viewer.token")}}
                for job, path in pages.items()]}))

    def command(self):
        return ("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                f"--web.listen-address={self.address}", "--web.enable-remote-write-receiver")


class VictoriaMetrics(Service):
    ready = "/health"

    def command(self):
        tls = ("-tls", f"-tlsCertFile={self.tls[0]}", f"-tlsKeyFile={self.tls[1]}") if self.tls else ()
        return "victoria-metrics", f"-httpListenAddr={self.address}", "-storageDataPath=data", *tls

    def samples(self, selector):
        """The labels of each series, and its values by time in milliseconds."""
        self.fetch("/internal/force_flush")
        found = {}
        for line in self.fetch("/api/v1/export", **{"match[]": selector}).splitlines():
            part = json.loads(line)
            found.setdefault(frozenset(part["metric"].items()), {}).update(zip(part["timestamps"], part["values"]))
        return [(dict(labels), values) for labels, values in found.items()]


class Alertmanager(Service):
    """Notifies a webhook of each alert on its own."""

    def __init__(self, directory, webhook, tls=None):
        super().__init__(directory, tls)
        (self.directory / "web.yml").write_text(json.dumps(
            {"tls_server_config": {"cert_file": str(tls[0]), "key_file": str(tls[1])}} if tls else {}))
        (self.directory / "alertmanager.yml").write_text(json.dumps({
            "route": {"receiver": "hook", "group_by": ["..."], "group_wait": "0s", "group_interval": "200ms"},
            "receivers": [{"name": "hook", "webhook_configs": [{"url": webhook}]}]}))

    def command(self):
        return ("prometheus-alertmanager", "--config.file=alertmanager.yml", "--storage.path=data",
                f"--web.listen-address={self.address}", "--web.config.file=web.yml", "--cluster.listen-address=")

    def alerts(self):
        return json.loads(self.fetch("/api/v2/alerts"))


class Listener:
    """A context manager that answers every POST with `status` and `headers`, and keeps it in `posts`."""

    def __init__(self, tls=None):
        self.status, self.headers, self.posts = 204, {}, []
        listener = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["Content-Length"])), listener.status
                listener.posts.append({"at": time.monotonic(), "status": status, "headers": self.headers, "body": body})
                self.send_response(status)
                for name, value in listener.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                if status >= 400:  # As many frameworks do.
                    self.wfile.write(json.dumps({"status": status, "path": self.path}).encode())

            def log_message(self, *_):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def taken(self):
        """The JSON of the posts that it did not refuse."""
        return [json.loads(post["body"]) for post in self.posts if post["status"] < 300]
