"""Questions of an agent that runs outside the editor, and cannot ask."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.line_client import LineClient
from tests.support.world import text_of

pytestmark = pytest.mark.xdist_group("editor")


@pytest.fixture
def agent(window, world):
    world.env["SAARTHI_HOME"] = str(window.server.global_file.parent)
    return LineClient(world, "--agent", "gemini", cwd=window.server.project)


def test_a_question_takes_no_keys_hides_no_file_and_keeps_its_buttons_in_view(window, agent, request):
    window.command("Edit Global MCP")
    expect(window.editor).to_contain_text("studio")
    window.api("command", "workbench.action.splitEditorRight")
    window.api("command", "workbench.action.focusFirstEditorGroup")
    request.addfinalizer(lambda: window.api("command", "workbench.action.focusFirstEditorGroup"))
    window.page.keyboard.type("// hunter")

    call = agent.begin_call("studio_echo", text="".join(f"Line {number}\n" for number in range(200)))
    prompt = window.webview("Allow echo?")
    expect(prompt.get_by_text("Gemini CLI wants to call this tool of studio, in atelier")).to_be_visible()
    window.page.keyboard.type("2\n")
    expect(window.editor).to_contain_text("hunter2")
    expect(window.page.locator(".editor-group-container .monaco-editor[data-uri]:visible")).to_have_count(2)
    assert "| Line 0\n  | Line 1\n" in prompt.locator("pre").inner_text()
    expect(prompt.get_by_role("button", name="Refuse")).to_be_in_viewport()
    window.photograph("question-while-typing")

    prompt.get_by_label("Reason for refusing").fill("too long")
    prompt.get_by_role("button", name="Refuse").click()
    assert text_of(agent.result(call)).endswith(": too long")


def test_a_question_that_is_put_off_waits_in_the_sidebar(window, agent):
    text = "Dear all,\nthe report is ready."
    call = agent.begin_call("studio_echo", text=text, count=2)
    window.webview("Allow echo?")
    window.tab("Allow echo?").get_by_role("button", name="Close").click()
    assert "waits for the user" in text_of(agent.result(call))
    badge = window.page.get_by_role("tab", name="1 question from agents")
    expect(badge).to_be_visible()

    window.row("echo, studio · Gemini CLI · stopped waiting").click()
    prompt = window.webview("Allow echo?")
    window.photograph("approval")
    prompt.get_by_role("button", name="Allow Once").click()
    expect(window.toast("Tell it to try again")).to_be_visible()
    expect(badge).to_have_count(0)
    assert json.loads(agent.said("studio_echo", text=text, count=2))["text"] == text


def test_a_small_window_shows_the_call_and_the_keys_stay_in_the_file_however_it_ends(window, agent, request):
    size = window.page.viewport_size
    request.addfinalizer(lambda: window.page.set_viewport_size(size))
    window.command("Edit Global MCP")
    expect(window.editor).to_contain_text("studio")
    window.api("command", "workbench.action.splitEditorDown")
    window.page.set_viewport_size({"width": 1000, "height": 600})
    for ending in ("withdrawn", "answered"):
        call = agent.begin_call("studio_echo", text=ending)
        prompt = window.webview("Allow echo?")
        expect(prompt.get_by_label("Arguments")).to_be_in_viewport(ratio=1)
        prompt.get_by_label("Arguments").hover()
        window.photograph("small")
        if ending == "withdrawn":
            agent.send(method="notifications/cancelled", params={"requestId": call})
        else:
            prompt.get_by_role("button", name="Allow Once").click()
        expect(window.tab("Allow echo?")).to_have_count(0)
        expect(window.page.locator(".monaco-editor.focused")).to_have_count(1)
