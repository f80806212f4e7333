"""Any valid arguments can be entered, in the form and as JSON, and reach the server and come back unchanged.

SAARTHI_TOOL_CATALOG may name a JSON file that maps servers' names to their tools, to use in place of the schemas here.
"""

import json
import os
import socket
import sys
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from tests.editor.awkward_values import valid_arguments
from tests.editor.code_server import PATIENCE_SECONDS, eventually, write_json
from tests.editor.form_filling import enter

pytestmark = pytest.mark.xdist_group("editor")

CATALOG = os.environ.get("SAARTHI_TOOL_CATALOG")
TEXT, INTEGER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def many(items):
    return {"type": "array", "items": items}


SHAPES = [record("kind", "r", kind={"const": "circle"}, r=INTEGER), record("kind", kind={"const": "rect"}, w=INTEGER)]
SCHEMAS = [
    record("a", "n", a=TEXT, b=TEXT | {"default": "x"}, n={"type": "number"}, on={"type": "boolean", "default": True}),
    record("edits", edits=many(record("new", old=TEXT, new=TEXT)), grid=many(many({"type": ["integer", "null"]}))),
    record(
        "shape",
        shape={"oneOf": SHAPES},
        more=many({"anyOf": [*SHAPES, TEXT, NULL]}),
        either={"type": ["string", "integer"]},
    ),
    record(
        free={}, map={"type": "object"}, pick={"enum": ["", "a", 10**20, None]}, inner=record("k", k=TEXT, l=many(TEXT))
    ),
    record(node={"anyOf": [{"$ref": "#/$defs/node"}, NULL]})
    | {"$defs": {"node": record(v=TEXT, next={"$ref": "#/$defs/node"})}},
]


def cases():
    if CATALOG:
        schemas = [tool["inputSchema"] for tools in json.loads(Path(CATALOG).read_bytes()).values() for tool in tools]
    else:
        schemas = SCHEMAS * 3
    for seed, schema in enumerate(schemas):
        arguments = valid_arguments(schema, Random(seed))
        assert arguments is not None, schema
        yield schema, arguments


def canonical(value):
    """Unlike ==, this tells false from 0. In JSON, 1.0 and 1 are the same number."""
    return json.dumps(json.loads(json.dumps(value), parse_float=lambda text: _plain(float(text))), sort_keys=True)


def _plain(number):
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


@pytest.fixture
def mirror(window):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        arguments = [str(Path(__file__).with_name("mirror_server.py")), str(listener.getsockname()[1])]
        entry = {"command": sys.executable, "args": arguments}
        write_json(window.server.global_file, {"mcpServers": {"mirror": entry}})
        connection, _ = listener.accept()
    connection.settimeout(PATIENCE_SECONDS)
    with connection, connection.makefile("rwb") as stream:
        expect(window.row("mirror, ready")).to_be_visible()
        yield stream


def offer(mirror, description, schema):
    mirror.write(json.dumps({"name": "reflect", "description": description, "inputSchema": schema}).encode() + b"\n")
    mirror.flush()


@pytest.mark.timeout(0 if CATALOG else 300)
def test_any_valid_arguments_arrive_unchanged(window, mirror):
    offer(mirror, "first", record())
    window.expand("mirror, ready")
    window.row("reflect").click()
    runner = window.webview("reflect")

    def enter_as_json(value):
        runner.get_by_role("button", name="JSON", exact=True).click()
        runner.get_by_label("Arguments as JSON").fill(json.dumps(value))
        runner.get_by_role("button", name="Form", exact=True).click()

    def run_and_compare(value):
        runner.locator("button[type=submit]").click()
        assert canonical(json.loads(mirror.readline())["params"].get("arguments", {})) == canonical(value)
        shown = runner.locator("section pre")
        eventually(lambda: [canonical(json.loads(text)) for text in shown.all_text_contents()] == [canonical(value)])

    for number, (schema, arguments) in enumerate(cases()):
        print(number, schema, arguments)
        offer(mirror, f"case {number}", schema)
        expect(runner.locator(".description")).to_have_text(f"case {number}")
        enter_as_json({})
        enter(runner.locator(".slot").first, arguments)
        run_and_compare(arguments)
        if schema.get("additionalProperties", True) is True:
            arguments = arguments | {"not listed": [number]}
        enter_as_json(arguments)
        run_and_compare(arguments)
