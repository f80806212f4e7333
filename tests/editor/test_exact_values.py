"""What is on the screen is what the official servers get, and what they give is what is shown."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.editor.test_runner import run
from tests.support.third_party import node_script

pytestmark = pytest.mark.xdist_group("editor")

SECRET = "k-0d5e81c7a94b36f2"


def serve(window, name, package, *arguments, **fields):
    entry = {"command": "node", "args": [node_script(package), *arguments], **fields}
    write_json(window.server.global_file, {"mcpServers": {"studio": STUDIO, name: entry}})
    expect(window.row(f"{name}, ready")).to_be_visible()


@pytest.fixture
def file(window, tmp_path):
    serve(window, "files", "server-filesystem", str(tmp_path), env={"API_TOKEN": SECRET})
    return tmp_path / "notes.json"


def test_text_is_shown_as_it_is_and_empty_text_is_sent(window, file):
    text = '{"version": 1.10, "b": 1, "b": 2}'
    file.write_text(text)
    reader = window.run_tool("read_text_file")
    reader.get_by_label("path").fill(str(file))
    expect(run(reader).locator("pre").first).to_have_js_property("textContent", text)

    editor = window.run_tool("edit_file")
    editor.get_by_label("path").fill(str(file))
    editor.get_by_role("button", name="Add an item to edits").click()
    editor.get_by_label("oldText").fill(', "b": 2')
    expect(run(editor).get_by_role("heading")).to_contain_text("Result")
    assert file.read_text() == '{"version": 1.10, "b": 1}'
    window.photograph("edit")


def test_an_unknown_key_shows_and_a_saved_result_keeps_its_digits(window):
    runner = window.run_tool("echo")
    runner.get_by_role("button", name="JSON", exact=True).click()
    runner.get_by_label("Arguments as JSON").fill('{"text": "a", "cuont": 1234567890123456789}')
    runner.get_by_role("button", name="Form", exact=True).click()
    expect(runner.get_by_label("cuont")).to_have_value("1234567890123456789")
    runner.get_by_label("count", exact=True).fill("1,5")
    runner.get_by_role("button", name="Run").click()
    expect(runner.get_by_role("alert")).to_contain_text("Write a number")
    expect(runner.get_by_label("count", exact=True)).to_be_focused()
    window.photograph("faults")

    runner = window.run_tool("serial_number")
    run(runner).get_by_role("button", name="Open the whole result").click()
    expect(window.editor).to_contain_text(re.compile(r'"result":\s1234567890123456789'))


@pytest.mark.parametrize("content", ["x" * 17_000, f"token = {SECRET}"], ids=["long", "secret"])
def test_the_history_asks_for_what_it_did_not_keep(window, file, content):
    first = window.run_tool("write_file")
    first.get_by_label("path").fill(str(file))
    first.get_by_label("content").fill(content)
    expect(run(first)).to_contain_text("Successfully wrote")
    first.get_by_label("content").fill("not sent yet")

    window.command("Run Again from History")
    window.type("Run again", file.parent.name)
    window.choose("write_file")
    expect(window.tab("Run write_file")).to_have_count(2)
    again = eventually(lambda: next((each for each in window.page.frames if each.get_by_role("note").count()), None))
    expect(again.get_by_label("path")).to_have_value(str(file))
    expect(again.get_by_label("Result", exact=True)).to_have_count(0)
    # The JSON view has no place for the request, and after it the content would be empty.
    again.get_by_role("button", name="JSON", exact=True).click()
    expect(again.get_by_role("alert")).to_have_text("Enter this value again.")
    again.get_by_role("button", name="Form", exact=True).click()
    again.get_by_role("button", name="Run").click()
    expect(again.get_by_role("alert")).to_have_text("Enter this value again.")
    again.get_by_label("content").fill("entered")
    expect(run(again)).to_contain_text("Successfully wrote")
    assert file.read_text() == "entered"
    expect(first.get_by_label("content")).to_have_value("not sent yet")


def test_a_cleared_answer_does_not_get_its_default_back(window):
    serve(window, "everything", "server-everything")
    result = run(window.run_tool("trigger-elicitation-request"))
    question = window.webview("everything asks")
    window.photograph("long-question")
    question.get_by_label("String", exact=True).fill("Asha")
    question.get_by_label("String with default").fill("")
    question.get_by_label("Integer", exact=True).fill("")
    question.get_by_label("String with date format").press_sequentially("031520279")
    expect(question.get_by_label("String with date format")).to_have_value(re.compile(r"^\d{4}-03-15$"))
    for box in question.get_by_role("checkbox").all():
        box.uncheck()
    question.get_by_role("button", name="Send").click()
    answer = json.loads(result.locator("pre").last.inner_text().partition("Raw result:")[2])
    assert answer.keys() == {"action", "content"}
    assert answer["content"]["firstLine"] == ""
    # None of these may be empty, so they are left out.
    assert answer["content"].keys().isdisjoint({"integer", "untitledMultipleSelectEnum", "titledMultipleSelectEnum"})


def test_a_prompt_with_a_title_is_found_by_its_name(window):
    serve(window, "everything", "server-everything")
    window.command("View Prompt")
    window.type("View Prompt", "completable-prompt")
    expect(window.option("Simple Prompt")).to_have_count(0)
    window.choose("Team Management")
    window.webview("completable-prompt")
