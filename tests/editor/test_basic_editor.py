"""Editors without VS Code's API for MCP servers. By its name, this ends before the shared editor starts."""

import sys
import zipfile

import httpx2
import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")

# Each extension has its own copy of the API object.
REMOVE_API = b"""
delete require("vscode").lm.registerMcpServerDefinitionProvider;
delete require("vscode").McpHttpServerDefinition;
"""
# Cursor's API as its manual describes it. What is registered goes to a file.
ADD_CURSORS_API = b"""
{
  const fs = require("node:fs"), file = (name) => `${process.env.HOME}/registered-${name}`;
  require("vscode").cursor = { mcp: {
    registerServer: ({ name, server }) => fs.writeFileSync(file(name), server.url),
    unregisterServer: (name) => fs.rmSync(file(name)),
  } };
}
"""


def with_prefix(vsix, script, target):
    with zipfile.ZipFile(vsix) as original, zipfile.ZipFile(target, "w") as changed:
        for name in original.namelist():
            prefix = script if name == "extension/dist/extension.js" else b""
            changed.writestr(name, prefix + original.read(name))
    return target


@pytest.fixture
def own_window(new_window, vsix, request):
    with new_window(sys.executable) as window:
        server = window.server
        write_json(server.global_file, {"mcpServers": {"studio": STUDIO}})
        with server.running(
            [with_prefix(vsix, request.param, server.root / "basic.vsix")], "--disable-workspace-trust"
        ):
            window.open()
            yield window


@pytest.mark.parametrize("own_window", [REMOVE_API], ids=["no-api"], indirect=True)
def test_servers_run_and_the_chat_is_set_up_by_hand(own_window):
    window = own_window
    expect(window.row("studio, ready")).to_be_visible()
    runner = window.run_tool("publish")
    runner.get_by_label("title").fill("the plan")
    runner.get_by_role("button", name="Run").click()
    expect(runner.get_by_label("Result").locator("pre")).to_have_text("published the plan")
    window.photograph("basic-editor")

    window.row("Editor's Chat, set up by hand").click()
    window.choose("Cursor")
    window.choose("All tools")
    expect(window.toast("Paste it into .cursor/mcp.json")).to_be_visible()


@pytest.mark.parametrize("own_window", [ADD_CURSORS_API], ids=["cursor"], indirect=True)
def test_cursor_is_given_an_address_that_needs_no_headers_until_the_setting_is_off(own_window):
    window, registered = own_window, own_window.server.home / "registered-saarthi"
    address = eventually(lambda: registered.exists() and registered.read_text())
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    assert httpx2.post(address, json=message, trust_env=False, timeout=60).status_code == 200
    expect(window.row("Cursor, connected by the extension")).to_be_visible()
    window.server.configure({"saarthi.gateway.enabled": False})
    eventually(lambda: not registered.exists())
    expect(window.row("Cursor, connected")).to_have_count(0)
