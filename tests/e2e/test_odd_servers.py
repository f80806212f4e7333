"""One odd tool or result harms only itself, whichever client is behind the gateway."""

import json
import random
import subprocess

import pytest

from tests.support.third_party import FOLDER, node_script
from tests.support.world import SAARTHI, mock

FULL = {"mode": "full", "serverCreation": False}
ODD_VALUES = [None, True, False, 0, 1.5, "", "string", "true", [], [None], ["a", 1], {}, {"a": None}, {"a": True}]
ODD_VALUES += ["ab=", "abcd=", "2025-13-45T00:00:00Z", {"progressToken": None}]


def seen_by_older_client(world, tools=(), results=()):
    node_script("sdk")
    world.configure(FULL, a=mock(options={"tools": list(tools)}))
    calls = [{"name": "a_raw", "arguments": {"json": json.dumps(each)}} for each in results]
    world.write(path := world.root / "calls.json", calls)
    return json.loads(world.cli(FOLDER / "older_client.mjs", path, SAARTHI, "gateway", program="node").stdout)


def test_odd_schemas_are_made_plain(world):
    schemas = [
        ({"required": True}, {}),
        ({"properties": {"a": None}}, {"properties": {"a": {}}}),
        ({"properties": {"a": "string"}}, {"properties": {"a": {"type": "string"}}}),
        ({"properties": {"x": True, "y": False}}, {"properties": {"x": {}, "y": {"not": {}}}}),
    ]
    tools = [{"name": f"odd{number}", "inputSchema": given} for number, (given, _) in enumerate(schemas)]
    listed = [each["inputSchema"] for each in seen_by_older_client(world, tools)["tools"] if "odd" in each["name"]]
    assert listed == [{"type": "object", **plain} for _, plain in schemas]


def test_odd_results_keep_what_they_say(world):
    results = [{"structuredContent": [1, 2]}, {"content": "plain"}, {"content": [{"type": "video"}]}, {"error": "no"}]
    array, plain, video, error = seen_by_older_client(world, results=results)["results"]
    assert array == {"content": [{"type": "text", "text": "[1, 2]"}], "structuredContent": {"result": [1, 2]}}
    assert plain == {"content": [{"type": "text", "text": "plain"}]}
    assert '{"type": "video"}' in video["content"][0]["text"]
    assert error["isError"]
    assert error["content"][0]["text"].endswith("malformed error: no")


def test_only_the_malformed_field_is_dropped(world):
    tool = {"name": "odd", "inputSchema": {}, "annotations": {"destructiveHint": True, "readOnlyHint": "false"}}
    listed = {each["name"]: each for each in seen_by_older_client(world, [tool])["tools"]}
    assert listed["a_odd"]["annotations"] == {"destructiveHint": True}


def spoiled(value, choose):
    """A copy with one part, at any depth, replaced by something odd."""
    if not (value and isinstance(value, dict | list)) or choose.random() < 0.15:
        return choose.choice(ODD_VALUES)
    copy = value.copy()
    key = choose.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = spoiled(value[key], choose)
    return copy


NOTES = {"audience": ["user"], "priority": 0.5, "lastModified": "2026-01-01T00:00:00Z"}
ICONS = [{"src": "https://h.example/i.png", "sizes": ["any"], "theme": "dark"}]
TOOL = {
    "title": "Odd",
    "description": "Odd.",
    "inputSchema": {"type": "object", "$schema": "x", "properties": {"a": {"type": "string"}}, "required": ["a"]},
    "annotations": {"readOnlyHint": True, "title": "Odd"},
    "icons": ICONS,
    "_meta": {},
}
BLOCKS = [
    {"type": "text", "text": "hi", "annotations": NOTES, "_meta": {}},
    {"type": "image", "data": "aGk=", "mimeType": "image/png"},
    {"type": "resource_link", "uri": "a://b", "name": "b", "size": 1, "icons": ICONS},
    {"type": "resource", "resource": {"uri": "a://b", "blob": "aGk=", "mimeType": "a/b"}},
]


def test_no_spoiled_tool_or_result_is_rejected_by_the_client(world):
    choose = random.Random(1)
    tools = [
        {"name": f"odd{number}", **each} for number in range(300) if isinstance(each := spoiled(TOOL, choose), dict)
    ]
    whole = [
        {"content": [choose.choice(BLOCKS)], "structuredContent": {}, "isError": False, "_meta": {}} for _ in range(200)
    ]
    blocks = [{"content": [spoiled(choose.choice(BLOCKS), choose)]} for _ in range(300)]
    results = [each for result in whole if isinstance(each := spoiled(result, choose), dict)] + blocks
    seen = seen_by_older_client(world, tools, results)
    assert "a_echo" in [each["name"] for each in seen["tools"]]
    assert len(seen["results"]) == len(results)


@pytest.mark.parametrize(
    ("version", "kinds"),
    [("2024-11-05", ["text", "text"]), ("2025-03-26", ["audio", "text"]), ("2025-11-25", ["audio", "resource_link"])],
)
def test_a_client_gets_only_the_kinds_of_content_that_its_version_has(world, version, kinds):
    world.configure(FULL, a=mock())
    gateway = world.spawn([SAARTHI, "gateway"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(method, **params):
        print(
            json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
            file=gateway.stdin,
            flush=True,
        )
        return next(reply["result"] for reply in map(json.loads, gateway.stdout) if reply.get("id") == method)

    ask("initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "old", "version": "1"})
    result = {"content": [{"type": "audio", "data": "aGk=", "mimeType": "audio/wav"}, BLOCKS[2]]}
    content = ask("tools/call", name="a_raw", arguments={"json": json.dumps(result)})["content"]
    assert [block["type"] for block in content] == kinds
