"""The runner draws a tool's page."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.window import click_at_once
from tests.support.apps import app, example, page, tool

pytestmark = pytest.mark.xdist_group("editor")

TIME, PERCENT = re.compile(r"^\d{4}-"), re.compile(r"\d+%")
# Each way ends when the browser has either loaded the address or refused it.
REACH = """(address) => Promise.all([
    fetch(`${address}/fetch`).catch(() => {}),
    ...["img", "script", "iframe"].map((tag) => new Promise((ended) => {
        const fields = { src: `${address}/${tag}`, onload: ended, onerror: ended };
        document.body.append(Object.assign(document.createElement(tag), fields));
    })),
    new Promise((ended) => (new WebSocket(address.replace("http", "ws")).onerror = ended)),
]).then(() => {})"""


@contextmanager
def listener():
    """Gives its address, and the paths that were asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", paths
        finally:
            server.shutdown()


def serve(window, settings=None, **servers):
    write_json(window.server.global_file, {"settings": settings or {}, "mcpServers": servers})
    for name in servers:
        expect(window.row(f"{name}, ready")).to_be_visible()


def another_time(time):
    return re.compile(rf"^(?!{time})\d{{4}}-")


def run(runner):
    runner.get_by_role("button", name="Run", exact=True).click()


def drawn(runner):
    """The page that is in sight, inside its sandbox."""
    return runner.frame_locator(".app-frame:visible").frame_locator("iframe")


def as_page(runner, script, argument=None):
    return drawn(runner).locator("body").evaluate(f"(_, argument) => ({script})(argument)", argument)


def test_the_official_examples_are_drawn_and_their_calls_follow_the_rules(window):
    monitor = example("system-monitor") | {"alwaysAllow": ["poll-system-stats"]}
    serve(window, {"mode": "auto"}, clock=example("basic-vanillajs"), monitor=monitor)
    runner = window.run_tool("get-time")
    run(runner)
    time = drawn(runner).locator("#server-time")
    expect(time).to_have_text(TIME)
    first = time.inner_text()
    expect(runner.get_by_label("Result", exact=True)).to_contain_text(first)
    window.photograph("app-clock")

    drawn(runner).get_by_role("button", name="Get Server Time").click()
    question = window.webview("Allow get-time?")
    expect(question.get_by_text("The page of get-time wants to call this tool of clock")).to_be_visible()
    window.photograph("app-approval")
    question.get_by_role("button", name="Allow Once").click()
    expect(time).to_have_text(another_time(first))
    expect(window.tab("Allow get-time?")).to_have_count(0)

    runner = window.run_tool("get-system-info")
    run(runner)
    expect(drawn(runner).locator("#memory-percent")).to_have_text(PERCENT)
    history = window.sidebar.get_by_role("button", name="History Section")
    history.click()
    expect(window.row("poll-system-stats, monitor · ok · The page of get-system-info").first).to_be_visible()
    window.photograph("app-monitor")
    history.click()


def test_the_editors_chat_draws_pages_through_the_gateway(window):
    def ask_chat(name):
        query = {"query": f"@driver {window.chat_tool(name)}", "mode": "ask", "modelSelector": {"vendor": "driver"}}
        assert window.api("command", "workbench.action.chat.open", query) is None
        click_at_once(window.page.locator(".monaco-button", has_text="Allow in this Session"))

    def allow_once():
        window.webview("Allow get-time?").get_by_role("button", name="Allow Once").click()
        expect(window.tab("Allow get-time?")).to_have_count(0)

    monitor = example("system-monitor") | {"alwaysAllow": ["get-system-info", "poll-system-stats"]}
    serve(window, {"mode": "auto"}, clock=example("basic-vanillajs"), monitor=monitor)
    assert window.api("joinChat") is None
    try:
        ask_chat("clock_get-time")
        allow_once()
        clock = window.webview_with("#server-time")
        expect(clock.locator("#server-time")).to_have_text(TIME)
        first = clock.locator("#server-time").inner_text()
        # The chat lays the page out anew for a while, so a click by position could miss.
        click_at_once(clock.get_by_role("button", name="Get Server Time"))
        allow_once()
        expect(clock.locator("#server-time")).to_have_text(another_time(first))

        ask_chat("monitor_get-system-info")
        expect(window.webview_with("#memory-percent").locator("#memory-percent")).to_have_text(PERCENT)
        window.photograph("app-chat")
    finally:
        window.api("command", "workbench.action.chat.newChat")
        window.api("command", "workbench.action.closeAuxiliaryBar")


def test_a_page_reaches_only_what_it_declared_and_the_user_allowed(window):
    with listener() as (declared, reached), listener() as (undeclared, leaked):
        serve(window, pages=app(page({"csp": {"connectDomains": [declared, "*"]}, "permissions": {"camera": {}}})))
        runner = window.run_tool("show")
        run(runner)
        expect(runner.get_by_role("note")).to_contain_text(f"exchange data with {declared}")
        expect(runner.locator("iframe")).to_have_count(0)
        window.photograph("app-domains")
        runner.get_by_role("button", name="Allow and Show the Page").click()
        expect(drawn(runner).get_by_text("tool-result")).to_be_visible()

        assert as_page(runner, "() => [typeof acquireVsCodeApi, origin]") == ["undefined", "null"]
        assert (
            as_page(runner, "() => { try { parent.parent.document } catch (e) { return e.name } }") == "SecurityError"
        )
        drawn(runner).get_by_role("link", name="To the end").click()
        eventually(lambda: as_page(runner, "() => location.hash") == "#end")
        forged = json.dumps({"type": "failure", "message": "forged"})
        as_page(runner, "(text) => { parent.postMessage(text, '*'); parent.parent.postMessage(text, '*') }", forged)

        as_page(runner, "(url) => void ask('ui/open-link', { url }).then((reply) => (window.link = reply))", undeclared)
        expect(window.toast(f"wants to open a link to 127.0.0.1: {undeclared}")).to_be_visible()
        window.photograph("app-link")
        window.toast("wants to open").get_by_role("button", name="Refuse").click()
        assert eventually(lambda: as_page(runner, "() => window.link")) == {"isError": True}
        expect(runner.get_by_text("forged")).to_have_count(0)

        as_page(runner, REACH, declared)
        as_page(runner, REACH, undeclared)
        as_page(runner, "(address) => void setTimeout(() => (location.href = address))", undeclared)
        expect(runner.get_by_role("note")).to_contain_text("tried to go to another address")
    assert reached == ["/fetch"]
    assert leaked == []


def test_a_page_follows_its_runs_and_a_missing_one_leaves_the_result(window):
    serve(window, {"mode": "full"}, pages=app(more_tools=[tool("lost", resourceUri="ui://lost")]))
    runner = window.run_tool("hang")
    run(runner)
    expect(drawn(runner).get_by_role("listitem")).to_have_text(['tool-input {"arguments":{}}'])
    runner.get_by_role("button", name="Cancel").click()
    expect(drawn(runner).get_by_text('tool-cancelled {"reason":"The user cancelled it."}')).to_be_visible()
    as_page(runner, "() => tell('ui/notifications/size-changed', { height: 321 })")
    expect(runner.locator(".app-frame")).to_have_css("height", "321px")
    refusal = as_page(runner, "() => ask('tools/call', { name: 'think' })")
    assert "from its pages" in refusal["message"]
    expect(runner.get_by_label("Page", exact=True).get_by_role("note")).to_have_text(refusal["message"])

    history = window.sidebar.get_by_role("button", name="History Section")
    history.click()
    run(runner)
    expect(window.row("save, pages · ok · The page of hang").first).to_be_visible()
    expect(drawn(runner).get_by_role("listitem")).to_have_text(['tool-input {"arguments":{}}'])
    expect(runner.locator(".app-frame")).to_have_count(1)
    history.click()

    runner = window.run_tool("lost")
    run(runner)
    expect(runner.get_by_role("note")).to_contain_text("The page cannot be shown. The server's page is malformed")
    expect(runner.get_by_label("Result", exact=True).locator("pre")).to_have_text("{}")
    window.photograph("app-missing")
