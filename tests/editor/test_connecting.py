"""The Agents view, and the pages that connect and disconnect."""

import json
import shutil
import tomllib

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")

CODEX = '# Mine.\nmodel = "small"\n'


@pytest.fixture
def home(window):
    """Has Codex, and Gemini CLI with a server of its own."""
    home = window.server.home
    write_json(home / ".codex/config.toml", CODEX)
    write_json(home / ".gemini/settings.json", {"mcpServers": {"sketch": STUDIO}})
    window.api("command", "saarthi.refreshAgents")
    expect(window.row("Codex, not connected")).to_be_visible()
    yield home
    for folder in (home / ".codex", home / ".gemini", window.server.project / ".gemini"):
        shutil.rmtree(folder, ignore_errors=True)
    window.api("command", "saarthi.refreshAgents")


def test_two_clicks_connect_an_agent_and_disconnecting_undoes_it(window, home):
    config = home / ".codex/config.toml"
    expect(window.row("VS Code, connected by the extension")).to_be_visible()
    window.row("Codex").click()
    page = window.webview("Connect Codex")
    expect(page.locator("pre")).to_contain_text("+[mcp_servers.saarthi]")
    expect(page.get_by_label("Codex")).to_contain_text("Saarthi's rules are the only ones")
    window.photograph("connect")
    assert config.read_text() == CODEX
    page.get_by_role("button", name="Connect").click()
    expect(window.row("Codex, connected")).to_be_visible()
    command = tomllib.loads(config.read_text())["mcp_servers"]["saarthi"]["command"]

    config.write_text(config.read_text().replace(command, str(home / "removed/saarthi-mcp")))
    window.command("Check Agents")
    problem = window.row(f"Its program is gone: {home}/removed/saarthi-mcp")
    expect(problem).to_be_visible()
    window.photograph("agent-problem")
    problem.click()
    page = window.webview("Connect Codex")
    expect(page.get_by_role("note")).to_contain_text("is gone")
    window.photograph("connect-again")
    page.get_by_role("button", name="Connect").click()
    expect(problem).to_have_count(0)

    window.click_row_button("Codex, connected", "Disconnect")
    window.webview("Disconnect Codex").get_by_role("button", name="Disconnect").click()
    expect(window.row("Codex, not connected")).to_be_visible()
    assert config.read_text() == CODEX


def test_only_the_ticked_agents_get_the_options_and_only_as_previewed(window, home):
    settings = home / ".gemini/settings.json"
    window.command("Connect Agents")
    page = window.webview("Connect Agents")
    page.get_by_role("checkbox", name="Codex").uncheck()
    page.get_by_label("Give it a tool search").check()
    page.get_by_label("Move the agent's own servers").check()
    gemini = page.get_by_role("region", name="Gemini CLI")
    expect(gemini).to_contain_text("sketch goes to Saarthi's global file")
    window.photograph("connect-all")

    write_json(settings, {"mcpServers": {"drawing": STUDIO}})
    page.get_by_role("button", name="Connect").click()
    expect(page.get_by_role("alert")).to_contain_text("changed since the preview")
    expect(gemini).to_contain_text("drawing goes to")
    window.photograph("connect-stale")
    page.get_by_role("button", name="Connect").click()
    expect(window.row("Gemini CLI, connected")).to_be_visible()
    assert "--search" in json.loads(settings.read_text())["mcpServers"]["saarthi"]["args"]
    assert (home / ".codex/config.toml").read_text() == CODEX


def test_a_projects_file_names_the_plain_command_which_can_be_put_on_the_path(window, home):
    window.row("Gemini CLI").click()
    page = window.webview("Connect Gemini CLI")
    page.get_by_label("Project: atelier").check()
    expect(page.locator("pre")).to_contain_text('"command": "saarthi-mcp"')
    page.get_by_role("button", name="Connect").click()
    expect(window.row("saarthi-mcp is not on the PATH")).to_be_visible()
    window.toast("Add saarthi-mcp to").get_by_role("button", name="Put on PATH").click()
    expect(window.toast("is now on the PATH")).to_be_visible()
    expect(window.row("saarthi-mcp is not on the PATH")).to_have_count(0)
    window.expand("Gemini CLI, connected")
    expect(window.row("This project")).to_be_visible()
    window.photograph("agents")
