"""The weft command, pointed at one server."""

import json

from .paths import BIN
from .processes import complaint, run

WEFT = BIN / "weft"


class Weft:
    def __init__(self, server, role="admin"):
        self.env = {"WEFT_SERVER": server.url, "WEFT_TOKEN_FILE": server.state_dir / f"{role}.token"}

    def run(self, *arguments, **options):
        return run(WEFT, *arguments, env=self.env, **options)

    def text(self, *arguments, **options):
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self.text(*arguments, "--json", **options))

    def complaint(self, *arguments, **options):
        return complaint(WEFT, *arguments, env=self.env, **options)
