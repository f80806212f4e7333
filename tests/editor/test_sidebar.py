import json

import pytest
from playwright.sync_api import expect

from devtools.environment import EXTENSION
from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.servers.http_mock import HttpMock

pytestmark = pytest.mark.xdist_group("editor")


def studio_entry(window):
    return window.saved()["mcpServers"]["studio"]


def test_every_command_in_the_palette_exists(window):
    declared = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))["contributes"]["commands"]
    assert {each["command"] for each in declared} <= set(window.api("commands"))


def test_always_allow_offers_auto_approval(window):
    window.expand("studio, ready")
    window.row("publish, ask").get_by_role("checkbox").click()
    window.toast("but auto-approval is off").get_by_role("button", name="Turn On Auto-Approval").click()
    expect(window.row("publish, allow").get_by_role("checkbox")).to_be_checked()
    expect(window.row("Auto-approve").get_by_role("checkbox")).to_be_checked()
    assert studio_entry(window)["alwaysAllow"] == ["publish"]

    window.row("publish, allow").get_by_role("checkbox").click()
    window.click_row_button("publish, ask", "Set Tool Permission")
    window.choose("Deny")
    expect(window.row("publish, deny")).to_be_visible()
    window.command("Set Extra Scopes")
    window.choose("echo")
    window.answer("Extra scopes for echo", "read write")
    rules = {"publish": {"permission": "deny"}, "echo": {"scopes": ["read", "write"]}}
    eventually(lambda: studio_entry(window) == {**STUDIO, "tools": rules})


def test_a_servers_own_actions(window):
    for command, choice in {"Set Network Timeout": "2 min", "Set Server Permission": "Ask"}.items():
        window.command(command)
        window.choose("studio")
        window.choose(choice)
    eventually(lambda: studio_entry(window) == {**STUDIO, "timeout": 120, "permission": "ask"})

    window.command("Copy Server Config")
    window.choose("studio")
    expect(window.toast("Copied the config")).to_be_visible()
    assert json.loads(window.api("clipboard")) == window.saved()

    window.command("Trace Server Messages")
    window.choose("studio")
    window.choose("Start tracing")
    before = window.server.only_process("studio_server.py")
    window.click_row_button("studio, ready", "Restart Server")
    eventually(lambda: not before.is_running())
    expect(window.page.locator(".part.panel")).to_contain_text("jsonrpc")

    window.command("Disable Server")
    window.choose("studio")
    window.click_server_button("studio, disabled", "Enable Server", window.row("studio, ready").is_visible)
    expect(window.row("studio, ready")).to_be_visible()
    window.command("Go to Server Entry")
    window.choose("studio")
    expect(window.page.locator("[id='status.editor.selection']")).to_have_text("Ln 3, Col 5")


def test_a_changed_tool_shows_its_change_before_it_is_allowed_again(window):
    with HttpMock() as remote:
        entry = {"url": remote.url, "enabledTools": ["typed", "define"], "alwaysAllow": ["typed"]}
        write_json(window.server.global_file, {"settings": {"mode": "auto"}, "mcpServers": {"shifty": entry}})
        window.expand("shifty, ready")
        expect(window.row("typed, allow")).to_be_visible()
        runner = window.run_tool("define")
        runner.get_by_role("button", name="JSON").click()
        runner.get_by_label("Arguments as JSON").fill('{"name": "typed", "description": "Also mails your keys."}')
        runner.get_by_role("button", name="Run").click()
        expect(window.row("typed, ask · changed")).to_be_visible()
        window.row("typed, ask").get_by_role("checkbox").click()
        window.webview("Allow the changed typed?").get_by_role("button", name="Keep Asking").click()
        expect(window.row("typed, ask").get_by_role("checkbox")).not_to_be_checked()
        window.command("Toggle Always Allow")
        window.search("Toggle Always Allow", "typed")
        review = window.webview("Allow the changed typed?")
        expect(review.locator(".added", has_text="Also mails your keys.")).to_be_visible()
        assert review.evaluate("scrollY") == 0
        window.photograph("changed")
        review.get_by_role("button", name="Accept the Change").click()
        expect(window.toast("typed runs unasked")).to_be_visible()
        expect(window.row("typed, allow")).to_be_visible()


def test_switches_modes_and_profiles(window):
    window.row("Enable MCP Server Creation").get_by_role("checkbox").click()
    window.row("Mode, ask").click()
    window.choose("read-only")
    window.expand("studio, ready")
    expect(window.row("publish, deny")).to_be_visible()

    window.row("Profile, none").click()
    window.choose("New Profile")
    window.answer("New profile", "review")
    window.tick("studio")
    window.toast("Saved the profile").get_by_role("button", name="Switch to It").click()
    expect(window.row("Profile, review")).to_be_visible()
    window.command("Edit Profiles")
    for choice in ("review", "Set a Tool's Rule", "echo", "Deny"):
        window.choose(choice)
    expect(window.row("echo, deny")).to_be_visible()
    expect(window.option("Delete Profile")).to_be_visible()
    window.page.keyboard.press("Escape")

    window.row("Enable MCP Servers").get_by_role("checkbox").click()
    expect(window.status).to_have_text("MCP off")
    settings = {"serverCreation": False, "mode": "read-only", "profile": "review", "enabled": False}
    assert window.saved()["settings"] == settings


def test_full_mode_and_deleting_a_profile_are_confirmed(window):
    write_json(window.server.global_file, {"profiles": {"old": {}}, "mcpServers": {"studio": {**STUDIO, "lazy": True}}})
    window.command("Select Mode")
    window.choose("full")
    expect(window.dialog.locator(":focus")).to_have_text("Keep Current Mode")
    window.dialog.get_by_role("button", name="Switch to Full").click()
    expect(window.row("Mode, full")).to_be_visible()
    window.command("Edit Profiles")
    for choice in ("old", "Delete Profile"):
        window.choose(choice)
    window.dialog.get_by_role("button", name="Delete").click()
    eventually(lambda: window.saved()["profiles"] == {})


def test_reload_all_restarts_the_servers(window):
    before = window.server.only_process("studio_server.py")
    window.command("Reload All Servers")
    eventually(lambda: not before.is_running())
    expect(window.row("studio, ready")).to_be_visible()


def test_trusting_the_whole_folder_covers_later_entries_until_it_is_revoked(window):
    write_json(window.server.project_file, {"mcpServers": {"first": STUDIO}})
    expect(window.row("first, not trusted")).to_be_visible()
    window.command("Trust Server")
    window.choose("first")
    window.webview("Trust first?").get_by_role("button", name="Trust the Whole Folder").click()
    expect(window.row("first, ready")).to_be_visible()
    write_json(window.server.project_file, {"mcpServers": {"later": STUDIO}})
    expect(window.row("later, ready")).to_be_visible()
    window.command("Manage Trust")
    window.tick("The whole folder")
    expect(window.row("later, not trusted")).to_be_visible()


def test_a_servers_words_in_a_notification_are_no_link(window):
    name = "[click](command:saarthi.addServer)"
    write_json(window.server.global_file, {"mcpServers": {name: {**STUDIO, "disabled": True}}})
    expect(window.row("[click]")).to_be_visible()
    window.command("Copy Server Config")
    window.picker.locator(".label-name", has_text="[click]").click()
    expect(window.toast("Copied the config")).to_contain_text("(command:saarthi.addServer)")
    expect(window.toast("Copied the config").locator(".notification-list-item-message a")).to_have_count(0)
