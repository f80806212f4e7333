import socket
from urllib.request import HTTPRedirectHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.servers.oauth_server import OAuthServer

pytestmark = pytest.mark.xdist_group("editor")


def start_sign_in(window, page):
    """Gives the link. code-server turns a loopback link into its own proxy's, so the tab that opens is of no use."""
    with window.page.context.expect_page() as opened:
        page.get_by_role("button", name="Sign In with Browser").click()
    opened.value.close()
    return page.locator("figure", has_text="If no browser opened").locator("pre").inner_text()


def test_adding_a_remote_server_leads_through_sign_in(window):
    with OAuthServer() as remote:
        window.command("Add Server")
        form = window.webview("Add Server")
        form.get_by_label("Server").fill(remote.url)
        form.get_by_label("Name", exact=True).fill("hosted")
        form.get_by_role("button", name="Add and Test").click()

        page = window.webview("Sign in to hosted")
        expect(window.row("hosted, needs sign-in")).to_be_visible()
        expect(page.get_by_label("Automatic registration (recommended)")).to_be_checked()
        page.get_by_role("checkbox", name="read").uncheck()
        expect(page.get_by_role("note")).to_contain_text("The server asked for read")
        window.photograph("sign-in")
        page.get_by_role("checkbox", name="read").check()
        page.get_by_label("More scopes").fill("admin")
        build_opener().open(start_sign_in(window, page)).close()
        window.webview("hosted works: found")
        assert [each["scope"] for each in remote.authorizations] == ["read admin"]

        window.command("Link to a Saved Sign-in")
        window.choose("hosted")
        window.choose("New Name")
        window.answer("New sign-in", "work")
        expect(window.row("hosted, needs sign-in")).to_be_visible()
        window.command("Manage Saved Sign-ins")
        window.picker.locator(".monaco-list-row", has_text=remote.url).click()
        window.choose("Link a Server to It")
        window.choose("hosted")
        expect(window.row("hosted, ready")).to_be_visible()

        window.command("Sign Out")
        window.choose("hosted")
        expect(window.row("hosted, needs sign-in")).to_be_visible()
        expect(window.toast("Signed out of hosted")).to_be_visible()
        assert remote.refreshes == {}


class StopAtRedirect(HTTPRedirectHandler):
    def http_error_302(self, request, response, code, message, headers):
        return response


def test_an_own_client_and_a_pasted_address(window):
    with OAuthServer(registration=False, refresh=False) as remote:
        # The default port may be taken by a test that runs beside this one.
        with socket.create_server(("127.0.0.1", 0)) as spare:
            entry = {"url": remote.url, "oauth": {"callbackPort": spare.getsockname()[1]}}
        write_json(window.server.global_file, {"mcpServers": {"strict": entry}})
        page = window.sign_in_page("strict")
        redirect = page.locator("figure", has_text="Redirect address").locator("pre").inner_text()
        remote.clients["mine"] = {"redirect_uris": [redirect], "client_secret": "my-client-secret"}
        page.get_by_label("Client id", exact=True).fill("mine")
        page.get_by_label("Client secret").fill("my-client-secret")
        window.photograph("own-client")
        with build_opener(StopAtRedirect).open(start_sign_in(window, page)) as response:
            page.get_by_label("Address that the browser ended on").fill(response.headers["location"])
        window.photograph("paste")
        page.get_by_role("button", name="Finish Sign-in").click()
        window.expand("strict, ready")
        expect(window.row("Sign-in expires")).to_be_visible()
        assert "my-client-secret" not in window.server.global_file.read_text()

        window.command("Check Sign-in for a URL")
        window.answer("Check Sign-in", remote.url)
        expect(window.webview("Sign-in of").locator("main")).to_contain_text("needs a sign-in")
