import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json

pytestmark = pytest.mark.xdist_group("editor")

CRAMPED = '{"mcpServers":{ // Mine.\n"docs":{"command":"x","args":[ 1.10,"a" ],"disabled":true}}}\n'
FORMATTED = """{
  "mcpServers": { // Mine.
    "docs": {
      "command": "x",
      "args": [1.10, "a"],
      "disabled": true
    }
  }
}
"""


def format_and_save(window):
    window.api("command", "editor.action.formatDocument")
    window.api("command", "workbench.action.files.save")


def test_format_document_lays_out_saarthis_file_and_leaves_another_products_to_vs_code(window):
    write_json(window.server.global_file, CRAMPED)
    expect(window.row("docs,")).to_be_visible()
    window.command("Edit Global MCP")
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("disabled")
    eventually(lambda: window.api("document")["language"] == "saarthi-config")
    format_and_save(window)
    assert window.server.global_file.read_text() == FORMATTED

    # With two formatters, VS Code would ask which one to use.
    other = window.server.project / "mcp_settings.json"
    write_json(other, '{"a":1}')
    window.api("command", "workbench.action.quickOpen", str(other))
    window.choose(other.name)
    expect(window.editor).to_contain_text('{"a":1}')
    eventually(lambda: format_and_save(window) or other.read_text() == '{\n    "a": 1\n}')
    other.unlink()
