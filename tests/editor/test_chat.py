"""The editor's chat uses Saarthi's servers through the gateway."""

import json

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")


def test_history_shows_a_refused_call_as_it_happens(window):
    tool = window.chat_tool("studio_process_id")
    history = window.sidebar.get_by_role("button", name="History Section")
    history.click()
    answer = window.start_api_call("invoke", tool, {})
    window.webview("Allow process_id?").get_by_role("button", name="Refuse").click()
    answer()
    expect(window.row("process_id, studio · denied · VS Code").first).to_be_visible()
    history.click()


def test_a_chat_tool_is_approved_refused_and_withdrawn(window):
    tool = window.chat_tool("studio_process_id")
    studio = window.server.only_process("studio_server.py")

    answer = window.start_api_call("invoke", tool, {})
    prompt = window.webview("Allow process_id?")
    prompt.get_by_label("Reason for refusing").fill("not today")
    window.page.keyboard.press("Enter")
    assert "not today" in answer()

    answer = window.start_api_call("invoke", tool, {})
    window.webview("Allow process_id?")
    window.api("cancel")
    expect(window.tab("Allow process_id?")).to_have_count(0)
    assert "Cancel" in answer()

    answer = window.start_api_call("invoke", tool, {})
    prompt = window.webview("Allow process_id?")
    expect(prompt.get_by_text("turns on auto-approval")).to_be_visible()
    prompt.get_by_role("button", name="Allow in This Project").click()
    assert answer() == str(studio.pid)
    assert window.api("invoke", tool, {}) == str(studio.pid)
    assert window.server.only_process("studio_server.py") == studio

    window.expand("studio, ready")
    expect(window.row("process_id, allow")).to_be_visible()
    window.command("Manage Remembered Answers")
    window.tick("process_id")
    expect(window.row("process_id, ask")).to_be_visible()


def test_parallel_calls_are_asked_about_in_turn_and_closing_refuses(window):
    tool = window.chat_tool("studio_echo")
    answers = {text: window.start_api_call("invoke", tool, {"text": text}) for text in ("one", "two")}
    prompt = window.webview("Allow echo?")
    first = json.loads(prompt.locator("pre").inner_text().removeprefix("text: "))
    expect(window.tab("Allow echo?")).to_have_count(1)
    prompt.get_by_role("button", name="Allow Once").click()
    assert json.loads(answers.pop(first)()) == {"text": first}
    ((second, answer),) = answers.items()
    eventually(lambda: window.page.evaluate("1") and prompt.is_detached())
    expect(window.webview("Allow echo?").locator("pre")).to_contain_text(second)
    window.tab("Allow echo?").get_by_role("button", name="Close").click()
    assert "The user refused" in answer()


def test_a_write_tool_is_asked_about_once_after_the_offered_control_is_ticked(window):
    def control(ticked):
        window.option("Saarthi MCP").locator(".monaco-tl-twistie").click()
        box = window.option("Run any tool without approval").get_by_role("checkbox")
        box.click()
        expect(box).to_be_checked(checked=ticked)
        window.photograph("tool-approval")
        window.picker.get_by_role("button", name="OK").click()

    tool = window.chat_tool("studio_publish")
    answer = window.start_api_call("invoke", tool, {"title": "one"})
    window.dialog.get_by_role("button", name="Yes").click()
    prompt = window.webview("Allow publish?")
    window.photograph("asked-twice")
    prompt.get_by_role("button", name="Open Tool Approval").click()
    control(ticked=True)
    try:
        prompt.get_by_role("button", name="Allow Once").click()
        assert answer() == "published one"

        answer = window.start_api_call("invoke", tool, {"title": "two"})
        eventually(lambda: window.page.evaluate("1") and prompt.is_detached())
        window.webview("Allow publish?").get_by_role("button", name="Always Allow").click()
        assert answer() == "published two"
        assert window.api("invoke", tool, {"title": "three"}) == "published three"
    finally:
        window.command("Lift the Chat's Own Confirmation")
        control(ticked=False)
    window.command("Manage Remembered Answers")
    window.tick("publish")


def test_an_ordinary_ask_can_be_left_to_the_editor(window):
    window.server.configure({"saarthi.gateway.leaveAskToEditor": True, "saarthi.gateway.search": True})
    try:
        tool = window.chat_tool("use_mcp_tool")
        answer = window.start_api_call(
            "invoke", tool, {"server": "studio", "tool": "publish", "arguments": {"title": "it"}}
        )
        window.dialog.get_by_role("button", name="Yes").click()
        assert answer() == "published it"
    finally:
        window.server.configure({})
    window.chat_tool("studio_publish")


def is_outdated(window):
    """Whether VS Code would list the tools again before its next chat request. The driver has a command for each."""
    window.page.keyboard.press("F1")
    window.picker.get_by_role("textbox").fill(">Driver: The chat's tools are")
    outdated = "outdated" in window.picker.locator(".monaco-list-row", has_text="Driver: ").inner_text()
    window.page.keyboard.press("Escape")
    return outdated


def test_the_chat_learns_of_new_tools_whether_connected_stopped_or_reloaded(window):
    def add_server(name):
        write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO, name: STUDIO}})
        expect(window.row(f"{name}, ready")).to_be_visible()

    answer = window.start_api_call("invoke", window.chat_tool("studio_echo"), {"text": "still here"})
    prompt = window.webview("Allow echo?")
    add_server("second")
    eventually(lambda: "mcp_saarthi_second_echo" in window.api("tools"))
    prompt.get_by_role("button", name="Allow Once").click()
    assert "still here" in answer()
    assert not is_outdated(window)

    window.api("command", "workbench.mcp.stopServer", "saarthi.saarthi-mcp/Saarthi")
    add_server("third")
    eventually(lambda: is_outdated(window))
    window.chat_tool("third_echo")
    assert not is_outdated(window)

    window.reload()
    eventually(lambda: is_outdated(window))


def test_the_gateway_config_is_copied(window):
    window.command("Copy Gateway Config")
    window.choose("Claude Code")
    window.choose("A tool search")
    expect(window.toast("Paste it into .mcp.json")).to_be_visible()
    assert "--search" in json.loads(window.api("clipboard"))["mcpServers"]["saarthi"]["args"]


def test_a_killed_backend_comes_back_with_its_servers_and_its_gateway(window):
    answer = window.start_api_call("invoke", window.chat_tool("studio_process_id"), {})
    window.webview("Allow process_id?")
    old = window.server.only_process("studio_server.py")
    window.server.only_process("saarthi_mcp serve").kill()
    expect(window.toast("stopped unexpectedly")).to_be_visible()
    expect(window.tab("Allow process_id?")).to_have_count(0)
    window.api("cancel")
    answer()
    eventually(lambda: window.server.only_process("studio_server.py") != old)
    expect(window.row("studio, ready")).to_be_visible()

    answer = window.start_api_call("invoke", window.chat_tool("studio_process_id"), {})
    window.webview("Allow process_id?").get_by_role("button", name="Allow Once").click()
    assert answer() == str(window.server.only_process("studio_server.py").pid)
