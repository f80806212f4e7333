import os
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.support.line_client import hello, line
from tests.support.world import SAARTHI, assert_gone

pytestmark = pytest.mark.xdist_group("editor")


def shared_copies():
    def is_shared(process):
        return process.info["cmdline"] == [STUDIO["command"], *STUDIO["args"]] and "broker" in str(
            process.parent().cmdline()
        )

    return [each for each in psutil.process_iter(["cmdline"]) if is_shared(each)]


def test_the_sidebar_names_the_other_users_and_a_restart_says_that_it_affects_them(window):
    server = window.server
    write_json(server.global_file, {"mcpServers": {"studio": STUDIO | {"shared": True, "lazy": False}}})
    expect(window.row("studio, ready · shared")).to_be_visible()
    environment = os.environ | {"SAARTHI_HOME": str(server.global_file.parent)}
    command = [SAARTHI, "gateway", "--agent", "claude-code", "--project", server.project]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as agent:
        agent.stdin.write(line(id=1, method="initialize", params=hello()).encode())
        agent.stdin.flush()
        window.expand("studio, ready · shared with 1 other")
        expect(window.row("Also used by Claude Code in atelier")).to_be_visible()
        (before,) = shared_copies()
        window.click_server_button("studio, ready", "Restart Server", window.dialog.is_visible)
        expect(window.dialog).to_contain_text('"studio" is shared with Claude Code in atelier')
        window.photograph("shared-restart")
        window.dialog.get_by_role("button", name="Restart").click()
        assert_gone([before])
        expect(window.row("studio, ready · shared with 1 other")).to_be_visible()
    after = eventually(shared_copies)
    write_json(server.global_file, {"mcpServers": {}})
    assert_gone(after)
