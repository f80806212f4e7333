"""Clients that open with `server/discover`, as Claude Code and Codex do."""

import json

from tests.support.line_client import FULL_ACCESS, hello, line
from tests.support.world import mock, text_of

ENVELOPE = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def test_a_client_that_tires_of_waiting_for_discovery_can_shake_hands(world):
    world.configure(FULL_ACCESS, a=mock())
    lines = [
        line(id="probe", method="server/discover", params={"_meta": ENVELOPE}),
        line(id="hello", method="initialize", params=hello()),
        line(method="notifications/initialized"),
        line(id="call", method="tools/call", params={"name": "a_echo", "arguments": {"n": 1}}),
    ]
    output = world.cli("gateway", stdin="".join(lines)).stdout
    replies = {each.get("id"): each for each in map(json.loads, output.splitlines())}
    assert "2026-07-28" in replies["probe"]["result"]["supportedVersions"]
    assert replies["hello"]["result"]["protocolVersion"] == "2025-11-25"
    assert text_of(replies["call"]["result"]) == '{"n": 1}'
