"""A machine with nothing but the .vsix. It is first by name, so its editor ends before the shared one starts."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from devtools.environment import VENV, program
from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.support.meaning import UMBRELLA, everyday_server

pytestmark = [pytest.mark.xdist_group("editor"), pytest.mark.timeout(900)]

INSTALL_MS = 300_000


@pytest.fixture
def own_window(new_window, vsix):
    with new_window() as window:
        programs = window.server.home / "bin"
        programs.mkdir()
        for name in ("bash", "dirname", "readlink", "sh", "uname"):
            (programs / name).symlink_to(shutil.which(name))
        with window.server.running([vsix], path=programs):
            window.open()
            yield window


def test_first_start_leads_past_each_obstacle(own_window):
    window, server = own_window, own_window.server
    expect(window.sidebar).to_contain_text("No Python 3.11 or newer was found")
    window.photograph("no-python")

    (server.home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    offline = server.home / ".config/pip/pip.conf"
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        write_json(offline, f"[global]\nproxy = http://127.0.0.1:{refusing.getsockname()[1]}\nretries = 0\n")
        window.row("Try Again").click()
        expect(window.toast("Setting up Saarthi MCP")).to_be_visible()
        expect(window.sidebar).to_contain_text("Check your network connection", timeout=INSTALL_MS)
    window.photograph("no-network")

    offline.unlink()
    write_json(server.global_file, {"mcpServers": {"studio": STUDIO}})
    window.row("Try Again").click()
    expect(window.row("studio, not trusted")).to_be_visible(timeout=INSTALL_MS)
    expect(window.sidebar).to_contain_text("Restricted Mode")
    window.photograph("restricted")

    window.row("Manage Workspace Trust").click()
    window.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust", exact=False).first.click()
    expect(window.row("studio, ready")).to_be_visible()
    window.page.locator(".monaco-modal-editor-block").get_by_role("button", name="Close Modal Editor").click()
    backend = server.only_process("saarthi_mcp serve")
    environment = Path(backend.cmdline()[0]).parent.parent
    assert environment.is_relative_to(server.data)
    assert "uv = " not in (environment / "pyvenv.cfg").read_text()

    (server.home / "bin/uv").symlink_to(program(VENV, "uv"))
    window.command("Reinstall Backend")
    # The old environment gives way to a link once the new backend is up, so an agent's config that names it works on.
    eventually(environment.is_symlink, INSTALL_MS / 1000)
    expect(window.row("studio, ready")).to_be_visible()
    assert "uv = " in (environment / "pyvenv.cfg").read_text()
    assert environment.with_name("current").resolve() == environment.resolve()
    subprocess.run([program(environment, "python"), "-m", "saarthi_mcp", "--version"], check=True)

    turn_on_search_by_meaning(window, environment.with_name("current"))


def turn_on_search_by_meaning(window, current):
    """Part of the test above, as another editor and another first install would take a minute."""
    server, before = window.server, current.resolve()
    write_json(server.global_file, {"mcpServers": {"home": everyday_server()}})
    expect(window.row("home, ready")).to_be_visible()
    window.command("Turn On Search by Meaning")
    dialog = window.page.get_by_role("dialog").filter(has_text="Install search by meaning?")
    expect(dialog).to_be_visible()
    window.photograph("meaning-install")
    dialog.get_by_role("button", name="Install").click()
    expect(window.toast("Search by meaning is on")).to_be_visible(timeout=INSTALL_MS)
    expect(window.row("Search by Meaning, on")).to_be_visible()

    expect(window.row("home, ready")).to_be_visible()
    eventually(before.is_symlink)
    # Agents start the gateway from here.
    subprocess.run([program(current, "python"), "-c", "import tokenizers"], check=True)

    window.command("Run Tool")
    window.type("Run Tool", UMBRELLA)
    expect(window.picker.locator(".monaco-list-row.focused .label-name").first).to_have_text("get_forecast")
    window.photograph("meaning-picker")
