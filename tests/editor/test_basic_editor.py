"""An editor that takes no MCP servers from extensions. By its name, this ends before the shared editor starts."""

import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")

# Each extension has its own copy of the API object.
REMOVE_API = b"""
delete require("vscode").lm.registerMcpServerDefinitionProvider;
delete require("vscode").McpHttpServerDefinition;
"""


def without_mcp_api(vsix, target):
    with zipfile.ZipFile(vsix) as original, zipfile.ZipFile(target, "w") as changed:
        for name in original.namelist():
            prefix = REMOVE_API if name == "extension/dist/extension.js" else b""
            changed.writestr(name, prefix + original.read(name))
    return target


@pytest.fixture
def own_window(new_window, vsix):
    with new_window(sys.executable) as window:
        server = window.server
        write_json(server.global_file, {"mcpServers": {"studio": STUDIO}})
        with server.running([without_mcp_api(vsix, server.root / "basic.vsix")], "--disable-workspace-trust"):
            window.open()
            yield window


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
