import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")


def test_adding_a_server_from_the_empty_state(window):
    write_json(window.server.global_file, {})
    expect(window.sidebar.get_by_role("button", name="Import Servers")).to_be_visible()
    window.sidebar.locator(".welcome-view").get_by_role("button", name="Add Server").click()
    form = window.webview("Add Server")
    form.get_by_label("Project: atelier").check()
    form.get_by_label("Name", exact=True).fill("added")
    form.get_by_label("Server").fill(shlex.join([STUDIO["command"], *STUDIO["args"]]))
    form.get_by_label("Environment").fill("no equals sign")
    form.get_by_role("button", name="Add and Test").click()
    expect(form.get_by_role("alert")).to_contain_text("NAME=value")
    form.get_by_label("Environment").fill('export API_TOKEN="k3Jq9xV2mZp7Lw4Rt8Yb"\nREGION=${secret:REGION}')
    expect(form.get_by_role("figure")).to_contain_text('"API_TOKEN": "${secret:API_TOKEN}"')
    form.get_by_role("button", name="Add and Test").click()
    window.answer("Secret REGION", "north-west")
    report = window.webview("added works: found 10 tools")
    window.photograph("test")
    assert "k3Jq9" not in window.server.project_file.read_text()
    report.get_by_role("button", name="Show Tools").click()
    expect(window.row("draw_chart")).to_be_visible()

    window.command("Manage Secrets")
    window.choose("REGION")
    window.choose("Remove")
    window.dialog.get_by_role("button", name="Remove").click()
    expect(window.row("added, needs a secret")).to_be_visible()


def test_a_preview_neither_moves_nor_disables_the_button(window):
    window.command("Add Server")
    form = window.webview("Add Server")
    button = form.get_by_role("button", name="Add and Test")
    form.get_by_label("Server").click()
    place = button.bounding_box()
    button.evaluate("""button => {
        window.changes = [];
        new MutationObserver(seen => changes.push(...seen.map(each => each.attributeName)))
            .observe(button, { attributes: true });
    }""")
    form.get_by_label("Server").fill("npx -y notes-server")
    expect(form.get_by_role("figure")).to_contain_text("notes-server")
    assert form.evaluate("changes") == []
    assert button.bounding_box() == place


def test_samples_get_fields_and_a_stored_secret_is_not_replaced_unasked(window):
    entry = {**STUDIO, "env": {"NOTES_KEY": "YOUR_API_KEY_HERE", "NOTES_DIR": "/path/to/notes"}}
    window.command("Add Server")
    form = window.webview("Add Server")
    form.get_by_label("Server").fill("// From its README\n" + json.dumps({"mcpServers": {"studio": entry}}, indent=2))
    expect(form.get_by_role("note")).to_contain_text('already has "studio"')
    form.get_by_label("Name", exact=True).fill("notes")
    form.get_by_label("NOTES_KEY").fill("k3Jq9xV2mZp7Lw4Rt8Yb")
    form.get_by_label("NOTES_DIR").fill("~/notes")
    expect(form.get_by_role("figure")).to_contain_text('"NOTES_DIR": "~/notes"')
    shown = form.get_by_role("figure").locator("pre").inner_text()
    window.photograph("add")
    form.get_by_role("button", name="Add and Test").click()
    window.webview("notes works")
    assert shown.replace("\n", "\n    ") in window.server.global_file.read_text()

    window.command("Set Secret")
    window.type("Set Secret", "two words")
    expect(window.picker.locator(".quick-input-message")).to_contain_text("only letters")
    window.answer("Set Secret", "NOTES_KEY")
    expect(window.dialog).to_contain_text("It is used by notes")
    window.dialog.get_by_role("button", name="Replace").click()
    window.answer("Secret NOTES_KEY", "another-long-value")
    expect(window.toast("Stored the secret NOTES_KEY")).to_be_visible()


def test_a_key_typed_for_one_server_is_not_kept_for_the_next(window):
    window.command("Add Server")
    form = window.webview("Add Server")
    form.get_by_label("Server").fill("API_KEY=YOUR_KEY first-program")
    form.get_by_label("API_KEY").fill("k3Jq9xV2mZp7Lw4Rt8Yb")
    form.get_by_label("Server").fill("API_KEY=YOUR_KEY first-program --quiet")
    expect(form.get_by_role("figure")).to_contain_text("--quiet")
    expect(form.get_by_label("API_KEY")).not_to_have_value("")
    form.get_by_label("Server").fill("API_KEY=YOUR_KEY second-program")
    expect(form.get_by_label("API_KEY")).to_have_value("")


def test_pasted_json_that_fails_shows_the_step_and_the_cause(window):
    window.command("Add Server")
    form = window.webview("Add Server")
    form.get_by_label("Server").fill('// From a README\n"broken": {"command": "no-such-program"}')
    form.get_by_role("button", name="Add and Test").click()
    expect(window.webview("the command step failed").get_by_label("command: failed")).to_contain_text("no-such-program")
    expect(window.row("broken, failed")).to_be_visible()
    expect(window.status.locator("a")).to_have_attribute("aria-label", "Saarthi MCP: 1 ready, 1 needs attention")
    window.photograph("failed")

    window.command("Delete Server")
    window.choose("broken")
    expect(window.dialog.locator(":focus")).to_have_text("Keep")
    window.photograph("delete")
    window.dialog.get_by_role("button", name="Delete").click()
    expect(window.row("broken,")).to_have_count(0)


def test_a_typescript_server_in_a_chosen_folder(window):
    parent = window.server.home / "chosen"
    (parent / "neighbour").mkdir(parents=True)
    window.command("New Server")
    window.answer("New Server", "typed")
    for choice in ("TypeScript", "Project: atelier", "Another folder"):
        window.choose(choice)
    window.choose_path("Make the folder typed in", f"{parent}/", listed="neighbour")
    window.answer("Secrets", "")
    expect(window.tab("server.ts")).to_be_visible()
    expect(window.row("typed, ready")).to_be_visible()
    assert (parent / "typed/server.ts").is_file()


def test_import_shows_other_products_servers_and_reads_a_chosen_file(window):
    write_json(window.server.home / ".cursor/mcp.json", {"mcpServers": {"borrowed": {**STUDIO, "disabled": True}}})
    window.command("Import Servers")
    expect(window.option("borrowed")).to_contain_text("Cursor")
    window.photograph("import")
    window.tick("Choose another file")
    expect(window.row("borrowed, disabled")).to_be_visible()

    chosen = window.server.home / "passed-on.json"
    write_json(chosen, {"servers": {"passed-on": {**STUDIO, "disabled": True}}})
    window.choose_path("Import servers from", chosen, listed=chosen.name)
    expect(window.picker.locator(".quick-input-title")).to_have_text("Import Servers")
    window.picker.get_by_role("button", name="OK").click()
    expect(window.row("passed-on, disabled")).to_be_visible()


def test_a_new_server_is_written_and_connected(window):
    window.command("New Server")
    for name, fault in {"two words": "up to 64", "studio": 'already has "studio"'}.items():
        window.type("New Server", name)
        expect(window.picker.locator(".quick-input-message")).to_contain_text(fault)
    window.answer("New Server", "fresh")
    for choice in ("Python", "Project: atelier", "The default folder"):
        window.choose(choice)
    window.answer("Secrets", "FRESH_KEY")
    window.answer("Secret FRESH_KEY", "a-long-enough-value")
    expect(window.tab("server.py")).to_be_visible()
    window.expand("fresh, ready")
    expect(window.row("greet")).to_be_visible()


def test_a_global_entry_that_the_project_hides_is_not_said_to_work(window):
    write_json(window.server.project_file, {"mcpServers": {"twin": {**STUDIO, "disabled": True}}})
    expect(window.row("twin, disabled")).to_be_visible()
    window.command("Add Server")
    form = window.webview("Add Server")
    form.get_by_label("Global").check()
    form.get_by_label("Server").fill(json.dumps({"twin": STUDIO}))
    form.get_by_role("button", name="Add and Test").click()
    expect(window.webview("twin was not tested").get_by_role("button", name="Go to Hidden Entry")).to_be_visible()
