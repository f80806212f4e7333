"""A team lead sets up a project's limits from the sidebar."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO
from tests.support.line_client import LineClient
from tests.support.world import mock, text_of

pytestmark = pytest.mark.xdist_group("editor")


def test_trusting_in_a_sandbox_and_locking_the_tools(window, request):
    project_file = window.server.project_file
    request.addfinalizer(lambda: project_file.with_name("mcp.lock.json").unlink(missing_ok=True))
    write_json(project_file, {"mcpServers": {"boxed": mock(options={"many": 2})}})
    expect(window.row("boxed, not trusted")).to_be_visible()
    window.command("Trust Server")
    window.choose("boxed")
    prompt = window.webview("Trust boxed?")
    window.photograph("trust-in-sandbox")
    prompt.get_by_role("button", name="Trust, in a Sandbox").click()
    expect(window.row("boxed, ready · sandbox")).to_be_visible()

    window.command("Set Sandbox")
    window.choose("boxed")
    expect(window.option("End the Sandbox")).to_be_visible()
    window.photograph("sandbox-menu")
    window.choose("Take the Network Away")
    expect(window.toast("has no network")).to_be_visible()
    assert window.saved(project_file)["mcpServers"]["boxed"]["sandbox"] == {"network": False}

    window.command("Lock Project's Tools")
    review = window.webview("Lock these tools?")
    expect(review.get_by_text("new: t1 of boxed")).to_be_visible()
    window.photograph("lock")
    review.get_by_role("button", name="Write the Lock File").click()
    expect(window.toast("Locked 2 tools")).to_be_visible()

    window.command("Set Project Limits")
    window.tick("Only read-only tools")
    expect(window.row("Project Limits, mode: read-only")).to_be_visible()
    window.expand("boxed, ready")
    expect(window.row("t0, deny")).to_be_visible()
    window.photograph("project-limits")


def test_a_rule_on_an_argument_an_answer_for_a_folder_and_the_filtered_history(window, world):
    write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO, "records": mock(options={"many": 1})}})
    (docs := window.server.project / "docs").mkdir(exist_ok=True)
    expect(window.row("records, ready")).to_be_visible()
    window.command("Limit an Argument")
    window.search("Limit an Argument", "t0")
    window.choose("path")
    window.choose("Inside a Folder")
    window.answer("Rule for path", ".")
    expect(window.toast('"path" must be an absolute path inside')).to_be_visible()

    world.env["SAARTHI_HOME"] = str(window.server.global_file.parent)
    agent = LineClient(world, "--agent", "opencode", cwd=window.server.project)
    assert "is elsewhere" in agent.said("records_t0", path="/etc/passwd")
    call = agent.begin_call("records_t0", path=str(docs / "a.md"))
    prompt = window.webview("Allow t0?")
    window.photograph("allow-inside")
    prompt.get_by_role("button", name="Always Allow Inside This Folder").click()
    assert "a.md" in text_of(agent.result(call))
    assert "b.md" in agent.said("records_t0", path=str(docs / "b.md"))
    agent.close()
    approvers = [each.get("approvedBy") for each in world.cli_json("history", "--server", "records")["calls"]]
    assert approvers == ["rule", "editor", None]

    window.api("command", "saarthi.history.focus")
    expect(window.row("t0, records · ok")).to_have_count(2)
    window.command("Filter History")
    window.choose("Outcome")
    window.choose("denied")
    expect(window.row("t0, records · ok")).to_have_count(0)
    expect(window.row("t0, records · denied · opencode")).to_be_visible()
    window.photograph("history-filter")
    window.command("Filter History")
    window.choose("Show All Calls")
    expect(window.row("t0, records · ok")).to_have_count(2)
    window.sidebar.get_by_role("button", name="History Section").click()
