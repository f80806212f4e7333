import sys
from urllib.request import build_opener

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO
from tests.editor.test_sign_in import start_sign_in
from tests.editor.window import click_at_once
from tests.host.test_sign_in import free_port
from tests.servers.oauth_server import OAuthServer

pytestmark = pytest.mark.xdist_group("editor")


def test_rows_say_what_is_wrong_and_what_is_hidden(window):
    crash = {"command": sys.executable, "args": ["-Sc", "import gone"]}
    waiting = {**STUDIO, "env": {"KEY": "${secret:UNSET_KEY}"}}
    write_json(window.server.global_file, {"mcpServers": {"studio": crash, "waiting": waiting, "twin": crash}})
    write_json(window.server.project_file, {"mcpServers": {"twin": {**STUDIO, "disabled": True}}})
    failed = window.row("studio, failed")
    expect(failed.locator(".label-description")).to_have_text("No module named 'gone' · failed · global")
    expect(failed).to_have_attribute("aria-expanded", "false")
    expect(window.row("waiting, needs a secret")).to_be_visible()
    expect(window.row("twin, disabled · hides global")).to_be_visible()
    window.command("Delete Server")
    window.choose("twin")
    expect(window.dialog).to_contain_text("which then takes its place")
    window.photograph("causes")
    window.dialog.get_by_role("button", name="Keep").click()


def test_a_failing_entry_shows_that_it_hides_a_global_one(window):
    write_json(window.server.project_file, {"mcpServers": {"studio": {**STUDIO, "cwd": "${env:NO_FOLDER}"}}})
    expect(window.row("NO_FOLDER is not set")).to_be_visible()
    window.photograph("hiding")
    click_at_once(window.row("Hides the global entry").locator(".label-name"))
    expect(window.editor.locator(".codelens-decoration")).to_have_text("hidden by the project's entry")
    write_json(window.server.project_file, {"mcpServers": {"studio": {**STUDIO, "cwd": "${secret:FOLDER}"}}})
    window.expand("studio, needs a secret · hides global")
    expect(window.row("Set the secret FOLDER")).to_be_visible()


def test_the_test_page_sets_a_secret_and_tests_again(window):
    write_json(window.server.global_file, {"mcpServers": {"keyed": {**STUDIO, "env": {"KEY": "${secret:PAGE_KEY}"}}}})
    expect(window.row("keyed, needs a secret")).to_be_visible()
    window.api("command", "saarthi.testServer", "keyed")
    window.webview("the variables step failed").get_by_role("button", name="Set Secret").click()
    window.answer("Secret PAGE_KEY", "k3Jq9xV2mZp7")
    window.webview("keyed works")


def test_an_error_has_a_button_for_its_next_step(window):
    entry = {"url": "http://127.0.0.1:1/mcp", "headers": {"X-Key": "${secret:DOOR_KEY}"}}
    write_json(window.server.global_file, {"mcpServers": {"door": entry}})
    expect(window.row("door, needs a secret")).to_be_visible()
    window.api("command", "saarthi.signIn", "door")
    expect(window.toast("DOOR_KEY")).not_to_contain_text("saarthi-mcp")
    window.photograph("error-button")
    window.toast("DOOR_KEY").get_by_role("button", name="Set Secret").click()
    window.type("Secret DOOR_KEY", "")


def test_registering_after_a_wrong_client_without_staying_signed_in(window):
    with OAuthServer() as remote:
        remote.metadata |= {"scopes_supported": ["offline_access"], "revocation_endpoint": None}
        entry = {"url": remote.url, "oauth": {"callbackPort": free_port()}}
        write_json(window.server.global_file, {"mcpServers": {"hosted": entry}})
        page = window.sign_in_page("hosted")
        page.get_by_label("Your own client").check()
        page.locator("figure", has_text="search the web").get_by_role("button", name="Copy").click()
        page.get_by_label("Client id", exact=True).fill("wrong")
        window.photograph("client-search")
        assert "client_id=wrong" in start_sign_in(window, page)
        assert "OAuth app client ID" in window.api("clipboard")
        page.get_by_role("button", name="Cancel").click()

        page.get_by_label("Automatic registration").check()
        page.get_by_label("Stay signed in").uncheck()
        build_opener().open(start_sign_in(window, page)).close()
        expect(window.toast("The sign-in expires")).to_be_visible()
        assert [each["scope"] for each in remote.authorizations] == ["read"]

        window.api("command", "saarthi.signOut", "hosted")
        expect(window.toast("could not be revoked").get_by_role("button", name="OK")).to_be_visible()
        window.photograph("signed-out")


def test_the_entrys_client_is_kept_only_while_that_is_what_happens(window):
    with OAuthServer() as remote:
        entry = {"url": remote.url, "oauth": {"clientId": "mine", "callbackPort": free_port()}}
        write_json(window.server.global_file, {"mcpServers": {"owned": entry}})
        page = window.sign_in_page("owned")
        lacking = page.locator("input:invalid")
        expect(lacking).to_have_count(0)
        page.get_by_label("Client secret").fill("a-new-secret")
        expect(lacking).to_have_count(1)
        page.get_by_label("Client secret").clear()

        page.get_by_label("Automatic registration").check()
        start_sign_in(window, page)
        page.get_by_role("button", name="Cancel").click()
        page.get_by_label("Your own client").check()
        expect(lacking).to_have_count(1)
