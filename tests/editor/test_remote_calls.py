"""Progress, cancelling and a question from a server on Streamable HTTP, in the 2026 protocol."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.support.talking import NEWER, talking_server

pytestmark = pytest.mark.xdist_group("editor")


def run(window, tool, job):
    runner = window.run_tool(tool)
    runner.get_by_label("job").first.fill(job)
    runner.get_by_role("button", name="Run").click()
    return runner, runner.get_by_label("Result", exact=True)


def test_progress_shows_a_cancel_reaches_the_server_and_an_answer_does_too(window):
    with talking_server("http", NEWER) as entry:
        write_json(window.server.global_file, {"mcpServers": {"talking": entry}})
        expect(window.row("talking, ready")).to_be_visible()

        runner, result = run(window, "work", "mural")
        expect(result).to_contain_text("mural has begun")
        runner.get_by_role("button", name="Cancel").click()
        expect(run(window, "await_cancellation", "mural")[1]).to_contain_text("mural was cancelled")

        runner, result = run(window, "ask", "door")
        expect(window.webview("talking asks").locator("body")).to_contain_text("Which colour for door?")
        runner.get_by_role("button", name="Cancel").click()
        expect(window.tab("talking asks")).to_have_count(0)

        runner.get_by_role("button", name="Run").click()
        question = window.webview("talking asks")
        question.get_by_label("Colour", exact=True).fill("teal")
        question.get_by_role("button", name="Send").click()
        expect(result).to_contain_text("teal")
