"""A VS Code window, worked as a user does."""

import http.client
import json
import os
import re
import socket
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Error, expect

from tests.editor.code_server import PATIENCE_SECONDS, SETTINGS, eventually
from tests.support.world import assert_gone

PAGE_STYLES = {"vs": "vscode-light", "hc-black": "vscode-high-contrast", "vs-dark": "vscode-dark"}


def click_at_once(element):
    """For what VS Code redraws at will. A redraw between the press and the release of a real click loses it."""
    expect(element).to_be_visible()
    element.dispatch_event("click")


class Window:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.sidebar = page.locator(".part.sidebar")
        self.picker = page.locator(".quick-input-widget")
        self.dialog = page.locator(".monaco-dialog-box")
        self.editor = page.locator(".editor-group-container.active .monaco-editor").first
        self.status = page.locator(".statusbar-item[id='saarthi.saarthi-mcp.status']")

    def open(self):
        self.page.goto(self.server.url)
        self.show_sidebar()

    def reload(self):
        old_host = self.server.extension_host()
        with self.page.expect_event("load"):
            self.command("Reload Window", "Developer")
        self.show_sidebar()
        # If the page's goodbye is lost, VS Code keeps its host for five minutes, which later tests would meet.
        with suppress(psutil.NoSuchProcess):
            old_host.kill()
        assert_gone([old_host])

    def show_sidebar(self):
        expect(self.status).to_be_visible(timeout=3 * PATIENCE_SECONDS * 1000)
        self.status.click()
        expect(self.sidebar.get_by_role("heading", name="Saarthi MCP")).to_be_visible()

    def start_api_call(self, name, *arguments):
        """Calls the driver extension. The returned function waits for the answer."""
        connection = http.client.HTTPConnection("driver")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(PATIENCE_SECONDS)
        eventually(lambda: connection.sock.connect_ex(str(self.server.driver_socket)) == 0)
        connection.request("POST", f"/{name}", json.dumps(arguments))

        def finish():
            answer = json.load(connection.getresponse())
            connection.close()
            return answer.get("error") or answer.get("result")

        return finish

    def api(self, name, *arguments):
        return self.start_api_call(name, *arguments)()

    def command(self, title, category="Saarthi MCP"):
        # A picker that closes gives the focus back to this button. Otherwise it goes to the open page, which takes it
        # a moment later, and so from the next picker or dialog.
        self.sidebar.get_by_role("button", name="Servers Section").focus()
        self.page.keyboard.press("F1")
        self.picker.get_by_role("textbox").fill(f">{category}: {title}")
        self.choose(f"{category}: {title}")

    def option(self, label):
        name = self.page.locator(".label-name", has_text=re.compile(f"^{re.escape(label)}…?$"))
        return self.picker.locator(".monaco-list-row").filter(has=name).first

    def choose(self, label):
        click_at_once(self.option(label).locator(".label-name").first)

    def type(self, title, text):
        expect(self.picker.locator(".quick-input-title")).to_have_text(title)
        self.picker.get_by_role("textbox").fill(text)

    def answer(self, title, text):
        self.type(title, text)
        self.picker.get_by_role("textbox").press("Enter")

    def search(self, title, label):
        """Types the label, and takes the first match with Enter."""
        self.type(title, label)
        expect(self.picker.locator(".monaco-list-row.focused .label-name").first).to_have_text(label)
        self.picker.get_by_role("textbox").press("Enter")

    def await_listing(self, entry):
        """The file dialog can lose keys and clicks while it lists a folder."""
        expect(self.option(entry)).to_be_visible()
        expect(self.picker.locator(".monaco-progress-container.active")).to_have_count(0)

    def choose_path(self, title, path, listed):
        """`listed` is an entry of the path's folder."""
        expect(self.picker.locator(".quick-input-title")).to_have_text(title)
        expect(self.picker.get_by_role("textbox")).to_have_value(re.compile("/$"))
        self.await_listing("..")
        self.type(title, str(path))
        self.await_listing(listed)
        self.picker.get_by_role("textbox").press("Enter")

    def tick(self, label):
        self.option(label).get_by_role("checkbox").click()
        expect(self.option(label).get_by_role("checkbox")).to_be_checked()
        self.picker.get_by_role("button", name="OK").click()

    def row(self, start):
        return self.sidebar.get_by_role("treeitem", name=re.compile(f"^{re.escape(start)}".replace("/", r"\/")))

    def click_row_button(self, start, name):
        self.row(start).hover()
        click_at_once(self.row(start).get_by_role("button", name=name))

    def click_server_button(self, start, name, has_worked):
        """While VS Code redraws a row, it gives the command no row, and the command asks which server is meant."""
        self.click_row_button(start, name)
        offered = self.option(start.partition(",")[0])
        eventually(lambda: has_worked() or offered.is_visible())
        if offered.is_visible():
            self.choose(start.partition(",")[0])

    def sign_in_page(self, server):
        title = f"Sign in to {server}"
        self.click_server_button(f"{server}, needs sign-in", "Sign In", self.tab(title).is_visible)
        return self.webview(title)

    def click_lens(self, title):
        self.editor.locator(".codelens-decoration a").get_by_text(title, exact=True).click()

    def expand(self, start):
        row = self.row(start)
        expect(row).to_have_attribute("aria-expanded", re.compile("true|false"))
        if row.get_attribute("aria-expanded") == "false":
            row.locator(".monaco-tl-twistie").click()
        expect(row).to_have_attribute("aria-expanded", "true")

    @contextmanager
    def showing_tooltips(self):
        self.api("configure", "workbench.hover.delay", 0)
        try:
            yield
        finally:
            self.api("configure", "workbench.hover.delay", SETTINGS["workbench.hover.delay"])

    def toast(self, text):
        return self.page.locator(".notification-toast", has_text=text)

    def tab(self, title):
        return self.page.locator(".tabs-container .tab", has_text=title)

    def webview(self, heading):
        """The page whose heading has this text, once it is drawn."""
        return self.webview_with("h1", has_text=heading)

    def webview_with(self, selector, **filters):
        def find():
            # Lets Playwright hear of new frames.
            self.page.evaluate("0")
            for frame in self.page.frames:
                if "fake.html" in frame.url:
                    try:
                        if frame.locator(selector, **filters).is_visible():
                            return frame
                    except Error:
                        continue
            return None

        return eventually(find)

    def chat_tool(self, ending):
        """The name under which the chat knows a tool, once it does."""

        def find():
            self.api("command", "workbench.mcp.startServer", "*", {"waitForLiveTools": True})
            return next((name for name in self.api("tools") if name.endswith(ending)), None)

        return eventually(find)

    def run_tool(self, name):
        self.command("Run Tool")
        self.search("Run Tool", name)
        return self.webview(name)

    def saved(self, path=None):
        return json.loads((path or self.server.global_file).read_text())

    def photograph(self, name):
        """Saves a picture in each theme, if SAARTHI_SCREENSHOTS names a folder."""
        if not (folder := os.environ.get("SAARTHI_SCREENSHOTS")):
            return
        themes = {"vs": "Light Modern", "hc-black": "Default High Contrast", "vs-dark": "Dark Modern"}
        for style, theme in themes.items() if self.server.driver_socket.exists() else [("vs-dark", None)]:
            if theme:
                self.api("configure", "workbench.colorTheme", theme)
            expect(self.page.locator(f".monaco-workbench.{style}")).to_be_visible()
            # Webviews take up a theme a moment after the workbench.
            for frame in self.page.frames:
                if "fake.html" in frame.url:
                    expect(frame.locator(f"body.{PAGE_STYLES[style]}")).to_be_attached()
            self.page.screenshot(path=Path(folder, f"{name}-{style}.png"))
