import shutil
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from filelock import FileLock
from playwright.sync_api import Error, expect, sync_playwright

from devtools.package import build_extension
from tests.editor.code_server import PATIENCE_SECONDS, CodeServer, pack_driver, write_json
from tests.editor.studio import STUDIO
from tests.editor.window import Window
from tests.support.programs import require_program

CHROMIUM_OPTIONS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = PATIENCE_SECONDS * 1000


@pytest.fixture(scope="package")
def browser():
    require_program("code-server")
    chromium = require_program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)


@pytest.fixture(scope="package")
def vsix(browser, tmp_path_factory):
    # Parallel workers build in the same folders.
    with FileLock(tmp_path_factory.getbasetemp().parent / "vsix.lock"):
        return build_extension(tmp_path_factory.mktemp("vsix") / "saarthi-mcp.vsix")


@pytest.fixture(scope="package")
def new_window(browser):
    """Gives a window on a code-server that is not running yet."""

    @contextmanager
    def make(python=None):
        # pytest's own folders are too long for the path of a socket.
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root,
            browser.new_context(
                viewport={"width": 1280, "height": 1200},
                permissions=["clipboard-read", "clipboard-write"],
                # Playwright would tell every frame to prefer light colours, whatever the editor's theme.
                color_scheme="null",
            ) as context,
        ):
            context.set_default_timeout(PATIENCE_MS)
            yield Window(context.new_page(), CodeServer(require_program("code-server"), Path(root).resolve(), python))

    return make


@pytest.fixture(scope="package")
def shared_window(new_window, vsix):
    with new_window(sys.executable) as window:
        server = window.server
        with server.running([vsix, pack_driver(server.root / "driver.vsix")], "--disable-workspace-trust"):
            window.open()
            yield window


@pytest.fixture
def window(shared_window):
    """The shared window, with no editor open and one global server, "studio", that is ready."""
    window = shared_window
    window.page.keyboard.press("Escape")
    window.api("command", "workbench.action.files.revert")
    for command in ("workbench.action.closeAllEditors", "workbench.action.closePanel", "notifications.clearAll"):
        window.api("command", command)
    window.server.project_file.unlink(missing_ok=True)
    for config in (window.server.project_file, window.server.global_file):
        shutil.rmtree(config.with_name("checks"), ignore_errors=True)
    # A marker that only this write carries shows when the backend has read it.
    write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO, "marker": {"disabled": True, **STUDIO}}})
    window.api("command", "workbench.actions.treeView.saarthi.servers.collapseAll")
    expect(window.row("marker,")).to_be_visible()
    write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO}})
    expect(window.row("marker,")).to_have_count(0)
    expect(window.row("studio, ready")).to_be_visible()
    expect(window.status).to_have_text("MCP 1")
    return window


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    window = item.funcargs.get("shared_window") or item.funcargs.get("own_window")
    if report.failed and window:
        picture = Path(tempfile.gettempdir(), f"saarthi-{item.name}.png")
        # An error in this hook would end the whole run.
        with suppress(Error):
            window.page.screenshot(path=picture, timeout=5000)
            report.sections.append(("The window", str(picture)))
    return report
