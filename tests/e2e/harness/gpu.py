"""Reading a job's GPU picture."""

import json

import jsonschema

from .paths import ROOT


def check_reply(schema, reply):
    """The reply, which must be as the API's description has it."""
    components = json.loads((ROOT / "web" / "openapi.json").read_text())["components"]
    jsonschema.validate(reply, {"$ref": f"#/components/schemas/{schema}", "components": components})
    assert set(reply) == set(components["schemas"][schema]["properties"])
    return reply


def pairs(picture, mechanism, basis=None):
    """{(from, to): (count, bytes)}"""
    edges = [edge for edge in picture["edges"] if edge["mechanism"] == mechanism and basis in (None, edge["basis"])]
    found = {(edge["from"], edge["to"]): (edge["count"], edge["bytes"]) for edge in edges}
    assert len(found) == len(edges), "a pair has several bases"
    return found
