import json

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.support.meaning import definitions
from tests.support.world import mock

pytestmark = pytest.mark.xdist_group("editor")


def run(runner):
    runner.get_by_role("button", name="Run").click()
    return runner.get_by_label("Result", exact=True)


def expect_json(result, value):
    eventually(lambda: [json.loads(text) for text in result.locator("pre").all_inner_texts()] == [value])


def test_a_form_gives_an_image(window):
    window.expand("studio, ready")
    window.row("draw_chart").click()
    runner = window.webview("draw_chart")
    for index, value in enumerate([3, 7, 5]):
        runner.get_by_role("button", name="Add an item to values").click()
        expect(runner.get_by_label(f"Item {index + 1}")).to_be_focused()
        runner.get_by_label(f"Item {index + 1}").fill(str(value))
    runner.get_by_label("colour").select_option(label="green")
    expect(run(runner).get_by_role("img", name="Image from the server")).to_have_js_property("naturalWidth", 180)
    window.photograph("runner")
    runner.get_by_role("button", name="Open this part in an editor").click()
    expect(window.tab("draw_chart.png")).to_be_visible()


def test_only_what_is_filled_in_is_sent_and_history_runs_it_again(window):
    runner = window.run_tool("echo")
    runner.get_by_label("text", exact=True).fill("two\nlines")
    expect_json(run(runner), {"text": "two\nlines"})

    runner.get_by_label("loud").select_option(label="false")
    runner.get_by_label("street").fill("High St")
    runner.get_by_label("size").select_option(label="integer")
    runner.get_by_role("textbox", name="size").fill("0")
    runner.get_by_label("extra").fill('{"a-b": {}}')
    sent = {"text": "two\nlines", "loud": False, "address": {"street": "High St"}, "size": 0, "extra": {"a-b": {}}}
    expect_json(run(runner), sent)
    window.photograph("form")

    runner.get_by_role("button", name="JSON", exact=True).click()
    raw = runner.get_by_label("Arguments as JSON")
    assert json.loads(raw.input_value()) == sent
    raw.fill('{"text": 1}')
    expect(run(runner).get_by_role("alert")).to_contain_text("Correct the arguments")
    raw.fill('{"text": "again", "size": "big"}')
    raw.press("Control+Enter")
    expect_json(runner.get_by_label("Result", exact=True), {"text": "again", "size": "big"})

    window.api("command", "workbench.action.closeAllEditors")
    history = window.sidebar.get_by_role("button", name="History Section")
    history.click()
    window.row("echo, studio · ok · user").first.click()
    runner = window.webview("echo")
    expect_json(run(runner), {"text": "again", "size": "big"})
    window.photograph("history")
    window.command("Clear History")
    window.dialog.get_by_role("button", name="Clear").click()
    expect(window.sidebar).to_contain_text("Tool calls by you and by agents appear here")
    history.click()


def test_a_tool_runs_from_the_keyboard(window):
    runner = window.run_tool("publish")
    expect(runner.get_by_label("title")).to_be_focused()
    runner.get_by_label("title").press_sequentially("hi")
    window.page.keyboard.press("Control+Enter")
    expect(runner.locator("figure pre")).to_have_text("published hi")


def test_default_arguments_are_checked_saved_and_used(window):
    runner = window.run_tool("echo")
    runner.get_by_label("count").fill("5")
    window.command("Set Default Arguments")
    window.choose("echo")
    form = window.webview("Default arguments of echo")
    form.get_by_label("text", exact=True).fill("Dear ${name}")
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("alert")).to_contain_text("write $${name}")
    form.get_by_label("text", exact=True).fill("${projectDir}")
    form.get_by_label("loud").select_option(label="false")
    form.get_by_role("button", name="Save").click()
    expect(window.tab("Defaults of echo")).to_have_count(0)
    expect(runner.get_by_label("text", exact=True)).to_have_attribute("placeholder", "Default: ${projectDir}")
    expect(runner.get_by_label("loud").locator(":checked")).to_have_text("Default: false")
    expect_json(run(runner), {"text": str(window.server.project), "loud": False, "count": 5})
    runner.get_by_role("button", name="JSON", exact=True).click()
    runner.get_by_label("Arguments as JSON").fill('{"text": "own"}')
    expect(runner.get_by_text("Also sent")).to_have_text('Also sent, from your default arguments: {"loud":false}')


def test_a_failed_run_has_a_button_for_its_next_step(window):
    runner = window.run_tool("process_id")
    write_json(window.server.global_file, {"mcpServers": {"studio": {**STUDIO, "env": {"KEY": "${secret:RUN_KEY}"}}}})
    expect(window.row("studio, needs a secret")).to_be_visible()
    expect(run(runner).get_by_role("alert")).to_contain_text("RUN_KEY")
    expect(window.toast("RUN_KEY").get_by_role("button", name="Set Secret")).to_be_visible()


def test_the_picker_shows_each_tool_once_in_the_order_of_the_search(window):
    descriptions = {"list_allowed_directories": "Says where it may go.", "list_directory": "Lists a directory."}
    files = mock(options={"many": 0, "tools": definitions(descriptions)})
    write_json(window.server.global_file, {"mcpServers": {"files": files}})
    expect(window.row("files, ready")).to_be_visible()
    window.command("Run Tool")
    for typed in ("list dir", "the directory"):
        window.type("Run Tool", typed)
        names = window.picker.locator(".monaco-list-row .quick-input-list-row:first-child .label-name")
        expect(names).to_have_text(["list_directory", "list_allowed_directories"])
    window.search("Run Tool", "list_allowed_directories")
    expect(window.webview("list_allowed_directories").get_by_text("Says where it may go.")).to_be_visible()


def test_progress_and_cancel(window):
    window.command("Run Tool")
    window.type("Run Tool", "waiting for cancellation progress")
    window.choose("render")
    runner = window.webview("render")
    result = run(runner)
    expect(result).to_contain_text("Halfway there")
    expect(result.locator("progress")).to_have_attribute("value", "50")
    runner.get_by_role("button", name="Cancel").click()
    expect(result).to_contain_text("Cancelled")
    runner.get_by_label("knows_total").select_option(label="false")
    expect(run(runner).get_by_role("status")).to_have_text("Frames · 1,200 so far")


def test_an_elicitation_is_a_form(window):
    result = run(window.run_tool("order_print"))
    question = window.webview("studio asks")
    question.get_by_label("Your name").fill("A")
    question.get_by_role("button", name="Send").click()
    expect(question.get_by_role("alert")).to_contain_text("too short")
    expect(question.get_by_label("Your name")).to_be_focused()
    question.get_by_label("Your name").fill("Asha")
    question.get_by_label("Paper").select_option(label="Matte")
    question.get_by_label("frame").check()
    question.get_by_label("offers").uncheck()
    window.photograph("elicitation")
    question.get_by_role("button", name="Send").click()
    content = {"name": "Asha", "copies": 2, "paper": "m", "extras": ["frame"], "news": []}
    expect_json(result, {"action": "accept", "content": content})


def test_a_link_from_a_server_opens_unchanged_and_only_when_asked(window):
    context = window.page.context
    context.route("https://studio.test/**", lambda route: route.fulfill(body="paid"))
    result = run(window.run_tool("pay"))
    question = window.webview("studio asks")
    expect(question.locator(":focus")).to_have_count(0)
    window.photograph("link")
    question.get_by_role("button", name="Open in Browser").click()
    with context.expect_page() as opened:
        window.dialog.get_by_role("button", name="Open").click()
    expect(opened.value).to_have_url("https://studio.test/pay?next=a%26b%2B")
    opened.value.close()
    expect(result.locator("pre")).to_have_text("accept")
    context.unroute_all()


def test_a_servers_text_stays_text_beside_audio_and_links(window):
    window.expand("studio, ready")
    with window.showing_tooltips():
        window.row("sampler").get_by_text("sampler").hover()
        tooltip = window.page.locator(".workbench-hover")
        expect(tooltip).to_contain_text("[click](command:")
        expect(tooltip.locator("a, img")).to_have_count(0)
    window.command("Run Tool")
    expect(window.option("sampler")).to_contain_text("(bug)")
    expect(window.picker.locator(".codicon-bug")).to_have_count(0)
    window.choose("sampler")
    runner = window.webview("sampler")
    result = run(runner)
    expect(result.locator("pre")).to_contain_text("<img src=x onerror=alert(1)> [click](command:")
    expect(runner.locator("img, a")).to_have_count(0)
    expect(result.locator("audio")).to_have_js_property("duration", 1)
    policy = runner.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    window.photograph("media")
    for role, address in (("link", "https://gallery.test/a_(b)"), ("button", "https://gallery.test/all?a=1%262")):
        result.get_by_role(role, name=address, exact=True).click()
        expect(window.dialog).to_contain_text(address)
        window.dialog.get_by_role("button", name="Cancel").click()
    result.get_by_role("button", name="studio://guide").click()
    expect(window.editor).to_contain_text("# Studio guide")


def test_an_error_and_a_very_large_result(window):
    runner = window.run_tool("export")
    runner.get_by_label("megabytes").fill("0")
    expect(run(runner)).to_contain_text("The tool reported an error")
    runner.get_by_label("megabytes").fill("10")
    result = run(runner)
    # Until this shows, the buttons are still those of the first result.
    see_more = result.get_by_role("button", name="see 9,980,000 more characters")
    expect(see_more).to_be_visible()
    result.get_by_role("button", name="Save this part").click()
    target = window.server.project / "export.txt"
    expect(window.picker.get_by_role("textbox")).to_have_value(str(target))
    window.await_listing("..")
    window.picker.get_by_role("button", name="OK").click()
    eventually(lambda: target.exists() and target.stat().st_size == 10_000_000)
    see_more.click()
    eventually(lambda: (window.api("document") or {}).get("length") == 10_000_000)


def test_resources_are_read_only_and_prompts_are_filled_in(window):
    window.command("Open Resource")
    window.type("Open Resource", "studio://palettes")
    expect(window.option("guide")).to_have_count(0)
    window.choose("palette")
    window.choose("winter")
    expect(window.editor).to_contain_text("the winter palette")
    window.page.keyboard.type("x")
    expect(window.page.locator(".monaco-editor-overlaymessage")).to_contain_text("read-only")

    window.command("View Prompt")
    window.choose("critique")
    prompt = window.webview("critique")
    prompt.get_by_role("button", name="autumn").click()
    expect(prompt.get_by_label("subject")).to_have_value("autumn")
    expect(prompt.get_by_label("subject")).to_be_focused()
    prompt.get_by_label("subject").fill("one\ntwo\nthree")
    prompt.get_by_role("button", name="Get Prompt").click()
    expect(prompt.locator("pre")).to_have_js_property("textContent", "Please critique one\ntwo\nthree.")
    window.photograph("prompt")
