"""One link fault after another, each on a link that has had none."""

import http.client
import itertools
import time

from ..processes import eventually
from .site import FABRIC, PATIENCE

# The fault, its keys, and the event that it must cause.
KINDS = [("link-down", {}, "link_down"), ("link-degrade", {"width": 1}, "link_degraded"),
         ("link-down", {}, "link_down"), ("errors", {"rate": 20}, "port_errors"),
         ("link-flap", {"every": "4s"}, "link_flapping")]


class LinkFaults:
    def __init__(self, site, dice):
        self.site, self.kinds, self.caused = site, itertools.cycle(KINDS), []
        topology = site.server.get(f"/fabrics/{FABRIC}/topology")
        switches = {node["guid"] for node in topology["nodes"] if node["kind"] == "switch"}
        self.links = [link for link in topology["links"] if {link["a"]["guid"], link["b"]["guid"]} <= switches]
        dice.shuffle(self.links)

    def fault(self):
        """It lasts until weftd has reported it, whatever is restarted meanwhile."""
        (kind, keys, event), link = next(self.kinds), self.links.pop()
        where = {"node": link["a"]["guid"], "port": link["a"]["port"]}
        self.caused.append((event, link))
        self.site.fabric.inject(kind, **where, **keys)
        try:
            eventually(lambda: self.events(event, link), timeout=PATIENCE, pause=2)
            time.sleep(5)
        finally:
            self.site.fabric.inject("end", fault=kind, **where)

    def events(self, kind, link):
        try:
            events = self.site.server.get("/events", kind=kind, from_=0, limit=10_000)["events"]
        except (OSError, http.client.HTTPException):
            return []
        return [event for event in events if event["port"] in (link["a"], link["b"])]

    def assert_each_is_one_event(self):
        for kind, link in self.caused:
            events = self.events(kind, link)
            assert len(events) == 1, (kind, link, events)
            # The other kinds stay open for the quiet time.
            assert events[0]["ended"] or kind not in ("link_down", "link_degraded"), events
