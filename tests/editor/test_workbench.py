"""What server authors use: saved checks, traffic, tasks and resources that change."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.window import click_at_once
from tests.support.talking import OLDER, notes_server
from tests.support.world import MODERN, mock

pytestmark = pytest.mark.xdist_group("editor")
SECRET = "s3cr3t-Value-9f8e7d"
CALC = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("calc")


@server.tool()
def add(a: int, b: int) -> int:
    "Add two whole numbers."
    return a + b


server.run()
"""


@pytest.fixture
def checks(window):
    yield window.server.project_file.with_name("checks")
    window.api("command", "testing.stopContinuousRun")
    window.show_sidebar()


def use(window, **servers):
    write_json(window.server.global_file, {"mcpServers": servers})
    for name in servers:
        expect(window.row(f"{name}, ready")).to_be_visible()


def run_with(window, tool, **arguments):
    runner = window.run_tool(tool)
    runner.get_by_role("button", name="JSON", exact=True).click()
    runner.get_by_label("Arguments as JSON").fill(json.dumps(arguments))
    runner.get_by_role("button", name="Run").click()
    return runner


def test_a_result_becomes_a_check_that_runs_again_when_the_source_changes(window, checks):
    (source := window.server.root / "calc.py").write_text(CALC)
    use(window, calc={"command": MODERN["command"], "args": [str(source)], "watchPaths": [str(source)]})
    run_with(window, "add", a=2, b=40).get_by_role("button", name="Save as Check").click()
    expect(window.tab("calc.json")).to_be_visible()
    eventually(lambda: (window.api("document") or {}).get("language") == "saarthi-config")
    assert window.saved(checks / "calc.json")["checks"][0]["expect"] == {"structured": {"result": 42}}

    expect(window.editor.locator(".testing-run-glyph")).to_be_visible()
    window.api("command", "workbench.view.testing.focus")
    window.expand("calc.json")
    check = window.sidebar.get_by_role("treeitem").filter(has_text="calc · add")
    window.api("command", "testing.runAll")
    expect(check.locator(".codicon-testing-passed-icon")).to_be_visible()

    window.api("command", "testing.startContinuousRun")
    source.write_text(CALC.replace("a + b", "a - b"))
    expect(check.locator(".codicon-testing-failed-icon")).to_be_visible()
    window.page.locator(".part.panel").get_by_role("treeitem", name="The structured content differs").first.click()
    expect(window.page.locator(".monaco-diff-editor .editor.modified").first).to_contain_text("-38")
    window.photograph("failed-check")
    source.write_text(CALC)
    expect(check.locator(".codicon-testing-passed-icon")).to_be_visible()

    window.api("command", "testing.stopContinuousRun")
    window.api("command", "workbench.action.closePanel")
    window.editor.get_by_text("40", exact=True).click()
    window.page.keyboard.press("End")
    window.page.keyboard.type("0")
    expect(window.editor.get_by_text("400", exact=True)).to_be_visible()
    window.api("command", "testing.runAll")
    expect(check.locator(".codicon-testing-failed-icon")).to_be_visible()


def test_a_history_row_becomes_a_check_and_a_mistake_in_it_is_marked_once(window, checks):
    use(window, plain=mock())
    expect(run_with(window, "typed", count=1).get_by_role("button", name="Save as Check")).to_be_visible()
    history = window.sidebar.get_by_role("button", name="History Section")
    history.click()
    (row := window.row("typed, plain · ok").first).hover()
    click_at_once(row.get_by_role("button", name="Save as Check"))
    expect(window.tab("plain.json")).to_be_visible()
    history.click()
    (file := checks / "plain.json").write_text("// Mine.\n" + file.read_text().replace("isError", "isErorr"))
    eventually(lambda: window.api("problems") == ["saarthi: unknown-key"])


def test_traffic_is_paired_filtered_and_copied_without_secrets(window):
    total = {"name": "raw", "inputSchema": {}, "outputSchema": {"type": "object", "required": ["total"]}}
    use(window, shop=mock(options={"many": 0, "tools": [total]}, env={"API_TOKEN": SECRET}))
    sent = json.dumps({"content": [], "structuredContent": {"note": f"<b>{SECRET}</b>"}})
    runner = run_with(window, "raw", json=sent)
    expect(runner.get_by_role("note")).to_contain_text("'total' is a required property")
    window.photograph("schema-warning")

    window.command("Show Traffic")
    page = window.webview("Traffic")
    expect(page.get_by_role("button", name=re.compile("to shop initialize answered"))).to_be_visible()
    page.get_by_role("button", name=re.compile(r"to shop tools.call raw answered \d")).click()
    expect(page.locator("pre").last).to_contain_text("<b>***</b>")
    window.photograph("traffic")
    page.get_by_label("Filter").fill("NOTE tools/call")
    expect(page.get_by_role("listitem")).to_have_count(1)
    page.get_by_role("button", name="Copy Shown").click()
    copied = eventually(lambda: "tools/call" in (text := window.api("clipboard") or "") and text)
    assert copied.count("<b>***</b>") == 2
    assert SECRET not in copied
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_role("listitem")).to_have_count(0)


def test_an_open_resource_follows_its_updates_and_a_task_shows_its_status(window):
    use(window, notes=notes_server(OLDER))
    window.expand("notes, ready")
    window.command("Open Resource")
    window.choose("note")
    note = window.page.locator(".monaco-editor[data-uri^='saarthi-mcp:'] .view-lines")
    expect(note).to_have_text("first")
    window.api("command", "workbench.action.newGroupRight")
    run_with(window, "write", text="second")
    expect(note).to_have_text("second")

    runner = run_with(window, "job", end="never", polls=2)
    expect(runner.get_by_role("status")).to_have_text("Step 2")
    window.photograph("task")
    runner.get_by_role("button", name="Cancel").click()
    expect(runner.get_by_role("note")).to_contain_text("Cancelled")
    window.tab("note").get_by_role("button", name=re.compile("^Close")).dispatch_event("click")
    result = run_with(window, "wait_for", method="resources/unsubscribe").get_by_label("Result", exact=True)
    expect(result).to_contain_text("mock://note")
