"""Browse Servers, a server's page, and an update."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.servers.http_mock import HttpMock
from tests.servers.registry import LONG_AGO, Registry, named, package, positional

pytestmark = pytest.mark.xdist_group("editor")

FILES, KEY = "io.github.modelcontextprotocol/filesystem", "k3Jq9xV2mZp7Lw4Rt8Yb"
MARKUP = "<img src=x> [run](command:saarthi.addServer) $(bug)"


def publish_files(registry, version):
    folder = positional(valueHint="folder", description="A folder to work in", isRequired=True, format="filepath")
    npm = package("npm", "@modelcontextprotocol/server-filesystem", version, packageArguments=[folder])
    source = {"url": "https://github.com/modelcontextprotocol/servers", "source": "github"}
    about = "Read, write and search the files in a folder"
    registry.publish(FILES, version, about, title="Filesystem", repository=source, packages=[npm])


@pytest.fixture
def registry(window):
    with Registry() as registry:
        registry.publish("com.example/old-files", "0.3.0", "Lists files", LONG_AGO, packages=[package("pypi", "old")])
        registry.mark("com.example/old-files", "0.3.0", "deprecated")
        write_json(window.server.global_file, {"settings": registry.settings, "mcpServers": {}})
        expect(window.sidebar.locator(".welcome-view").get_by_role("button", name="Browse Servers")).to_be_visible()
        yield registry


def test_a_real_server_is_found_added_and_updated(window, registry):
    publish_files(registry, "2026.1.14")
    assert registry.requests == []
    window.sidebar.locator(".welcome-view").get_by_role("button", name="Browse Servers").click()
    browse = window.webview("Browse Servers")
    expect(browse.get_by_text(f"2 servers from {registry.origin}, as of just now.")).to_be_visible()
    browse.get_by_label("Search").fill("search my files")
    expect(browse.get_by_role("heading", name="Changed last")).to_have_count(0)
    expect(browse.get_by_role("listitem").last).to_contain_text("Deprecated")
    window.photograph("browse")
    browse.get_by_label("Search").press("Enter")

    page = window.webview("Filesystem")
    expect(page.get_by_role("definition").first).to_have_text("github.com/modelcontextprotocol")
    page.get_by_label("folder", exact=True).fill("${projectDir}")
    expect(page.get_by_role("figure", name="What will run")).to_contain_text("filesystem@2026.1.14 '${projectDir}'")
    window.photograph("registry-server")
    page.get_by_role("button", name="Add and Test").click()
    window.webview("filesystem works")

    publish_files(registry, "2026.8.31")
    window.command("Update Server")
    window.choose("filesystem")
    update = window.webview("Update filesystem from 2026.1.14 to 2026.8.31")
    expect(window.row("filesystem, ready · update available")).to_be_visible()
    update.get_by_role("button", name="Compare Tools").click()
    expect(update.get_by_role("region", name="read_file: changed")).to_be_visible()
    assert "2026.8.31" not in window.server.global_file.read_text()
    window.photograph("update")
    update.get_by_role("button", name="Update and Test").click()
    expect(window.tab("Update filesystem")).to_have_count(0)
    expect(window.row("filesystem, ready · global")).to_be_visible()
    assert window.saved()["mcpServers"]["filesystem"]["fromRegistry"]["version"] == "2026.8.31"


def test_a_records_text_stays_text_and_a_secret_is_for_one_way_only(window, registry):
    key = {"name": "KEY", "isRequired": True, "isSecret": True, "description": MARKUP}
    region = {"name": "Region", "choices": ["north", "south"], "default": "north"}
    local = package("npm", "notes", environmentVariables=[key], runtimeArguments=[named("-c", value="sh")])
    with HttpMock() as server:
        remote = {"type": "streamable-http", "url": server.url, "headers": [key, region]}
        ways = {"packages": [local, package("nuget", "Notes")], "remotes": [remote]}
        registry.publish("com.example/notes", "1.0.0", MARKUP, title="Notes", websiteUrl="command:bad", **ways)
        window.command("Browse Servers")
        window.webview("Browse Servers").get_by_role("button", name=MARKUP).click()
        page = window.webview("Notes")
        expect(page.get_by_role("note").filter(has_text="Left out an option for npx")).to_be_visible()
        expect(page.locator("img, a, .link")).to_have_count(0)
        expect(page.get_by_label("nuget: Notes")).to_be_disabled()
        page.get_by_label("KEY", exact=True).fill("for-the-local-one")
        page.get_by_label("remote:").check()
        expect(page.get_by_label("KEY", exact=True)).to_have_value("")
        page.get_by_label("KEY", exact=True).fill(KEY)
        page.get_by_label("Region").select_option("south")
        expect(page.get_by_role("figure", name="What will be written")).to_contain_text("south")
        window.photograph("registry-remote")
        page.get_by_role("button", name="Add and Test").click()
        window.webview("notes works")
        assert server.requests[0].headers["KEY"] == KEY
        assert KEY not in window.server.global_file.read_text()
