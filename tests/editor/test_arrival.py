"""A new user's first window, which has two folders. By its name, this ends before the shared editor starts."""

import sys

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, pack_driver, write_json
from tests.editor.studio import STUDIO
from tests.support.world import mock

pytestmark = pytest.mark.xdist_group("editor")


def set_folders(server, *names):
    write_json(server.root / "both.code-workspace", {"folders": [{"path": name} for name in names]})


@pytest.fixture(scope="module")
def own_window(new_window, vsix):
    with new_window(sys.executable) as window:
        server = window.server
        for name in ("annex", "loft"):
            (server.root / name).mkdir()
        set_folders(server, "atelier", "annex")
        with server.running([vsix, pack_driver(server.root / "driver.vsix")], "--disable-workspace-trust"):
            server.url = server.url.replace(f"folder={server.project}", f"workspace={server.root}/both.code-workspace")
            # In a narrower editor, VS Code hides a walkthrough's pictures.
            window.page.set_viewport_size({"width": 1600, "height": 1000})
            window.open()
            yield window


def drawn_width(picture):
    expect(picture).to_be_visible()
    return eventually(lambda: picture.evaluate("image => image.naturalWidth"))


def test_the_details_page_has_the_icon_and_nothing_broken(own_window):
    window = own_window
    window.api("command", "extension.open", "saarthi.saarthi-mcp")
    assert drawn_width(window.page.locator(".extension-editor .header img.icon")) == 256
    readme = window.webview("Saarthi MCP")
    expect(readme.locator("body")).to_contain_text("Saarthi MCP: Get Started")
    expect(readme.locator("img:not([src]), a:not([href])")).to_have_count(0)


def test_the_walkthrough_ticks_a_step_when_it_is_done_and_not_when_its_button_is_pressed(own_window):
    window, tour = own_window, own_window.page.locator(".gettingStartedContainer")
    ticks = tour.locator(".getting-started-step .codicon.complete")

    def press(step, button):
        window.api("command", "saarthi.getStarted")
        tour.get_by_text(step, exact=True).click()
        assert drawn_width(tour.locator(".getting-started-media img"))
        tour.get_by_role("button", name=button).click()

    def expect_ticks(count):
        window.api("command", "saarthi.getStarted")
        expect(ticks).to_have_count(count)

    window.sidebar.get_by_text("Get started").click()
    expect(tour).to_contain_text("Get Started with Saarthi MCP")
    press("Add or import a server", "Add Server")
    window.webview("Add Server")
    expect_ticks(0)
    write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO}})
    expect_ticks(1)

    press("Run a tool", "Run Tool")
    window.search("Run Tool", "process_id")
    runner = window.webview("process_id")
    runner.get_by_role("button", name="Run").click()
    expect(runner.get_by_label("Result", exact=True).locator("pre")).to_be_visible()
    expect_ticks(2)

    write_json(window.server.home / ".codex/config.toml", "")
    press("Connect your agents", "Connect Agents")
    window.webview("Connect Agents").get_by_role("button", name="Connect").click()
    expect(window.row("Codex, connected")).to_be_visible()
    expect_ticks(3)

    press("Set rules", "Set Tool Permission")
    window.search("Set Tool Permission", "publish")
    window.choose("Deny")
    expect_ticks(4)
    window.photograph("walkthrough")


def test_each_folder_has_its_own_servers_and_trust_and_can_come_and_go(own_window):
    window, server = own_window, own_window.server
    window.api("command", "workbench.action.closeAllEditors")

    def configure(folder, *names):
        entries = {name: mock(f"{name}-of-{folder}", options={"many": 1}) for name in names}
        write_json(server.root / folder / ".saarthi/mcp.json", {"mcpServers": entries})

    def trust(name, folder, button="Trust This Server"):
        expect(window.row(f"{name}, not trusted")).to_be_visible()
        window.api("command", "workbench.action.closeAllEditors")
        answered = window.start_api_call("command", "saarthi.trustServer", name)
        review = window.webview(f"Trust {name}?")
        expect(review.locator("body")).to_contain_text(str(server.root / folder))
        review.get_by_role("button", name=button).click()
        answered()
        return running(name, folder)

    def running(name, folder):
        process = server.only_process(f"{name}-of-{folder}")
        assert process.cwd() == str(server.root / folder)
        expect(window.row(f"{name}, ready")).to_be_visible()
        return process

    configure("atelier", "first")
    configure("annex", "first", "notes")
    configure("loft", "notes")
    first = trust("first", "atelier", "Trust the Whole Folder")
    notes = trust("notes", "annex")

    window.command("Edit Project MCP")
    window.choose("Project: annex")
    expect(window.editor.locator(".codelens-decoration").first).to_contain_text("hidden by")
    window.photograph("folders")

    # The new folder comes before the one whose entry is running.
    set_folders(server, "atelier", "loft", "annex")
    trust("notes", "loft")
    eventually(lambda: not notes.is_running())
    set_folders(server, "atelier", "annex", "loft")
    running("notes", "annex")
    set_folders(server, "atelier", "loft")
    running("notes", "loft")
    set_folders(server, "atelier")
    expect(window.row("notes,")).to_have_count(0)
    assert first.is_running()
