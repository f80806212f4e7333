import pytest
from playwright.sync_api import expect

from tests.editor.code_server import eventually, write_json
from tests.editor.studio import STUDIO
from tests.editor.window import click_at_once

pytestmark = pytest.mark.xdist_group("editor")

MISSPELT = """{
  // Comments and trailing commas are fine.
  "mcpServers": {
    "docs": {
      "comand": "docs-server",
      "disabled": true,
    },
  },
}
"""


def apply_fix(window, token, title):
    """Uses the light bulb. A moved cursor makes VS Code look for fixes, which cancels a look that a key asked for."""
    window.editor.get_by_text(token).click()
    bulb = window.editor.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").locator("visible=true")
    first_fix = window.page.locator(".action-widget .focused")

    def offers_the_fix():
        bulb.click()
        if title in first_fix.inner_text():
            return True
        # For a moment the bulb still holds the fixes of the cursor's last place.
        window.page.keyboard.press("Escape")
        window.editor.get_by_text(token).click()
        return False

    eventually(offers_the_fix)
    window.page.keyboard.press("Enter")


def test_from_a_project_file_to_a_result_and_a_squiggle(window):
    write_json(window.server.global_file, {})
    write_json(window.server.project_file, {"mcpServers": {"local": {**STUDIO, "alwaysAllow": ["echo"]}}})
    expect(window.row("local, not trusted")).to_be_visible()
    window.command("Trust Server")
    window.choose("local")
    review = window.webview("Trust local?")
    expect(review.locator("pre")).to_contain_text("Pre-approves: echo")
    expect(review.locator(":focus")).to_have_text("Not Now")
    window.photograph("trust")
    review.get_by_role("button", name="Trust This Server").click()
    window.expand("local, ready")
    expect(window.row("draw_chart, ask")).to_contain_text("tokens")

    runner = window.run_tool("publish")
    runner.get_by_label("title").fill("the plan")
    runner.get_by_role("button", name="Run").click()
    expect(runner.get_by_label("Result").locator("pre")).to_have_text("published the plan")

    window.command("Edit Project MCP")
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("ready")
    window.page.keyboard.press("Control+End")
    window.page.keyboard.type(" oops")
    expect(window.editor.locator(".squiggly-error")).to_be_visible()
    assert window.api("document")["language"] == "saarthi-config"
    eventually(lambda: [each for each in window.api("problems") if "auto-approve" not in each] == ["saarthi: syntax"])

    window.command("Manage Trust")
    window.tick("local")
    expect(window.row("local, not trusted")).to_be_visible()


def test_a_quick_fix_mends_the_global_file_and_only_saarthi_reports(window):
    write_json(window.server.global_file, MISSPELT)
    expect(window.row("docs,")).to_be_visible()
    window.command("Edit Global MCP")
    expect(window.editor.locator(".squiggly-error").first).to_be_visible()
    eventually(lambda: window.api("document")["language"] == "saarthi-config")
    eventually(lambda: {each.split(":")[0] for each in window.api("problems")} == {"saarthi"})
    apply_fix(window, '"comand"', 'Change to "command"')
    expect(window.editor.locator(".squiggly-error")).to_have_count(0)
    window.page.keyboard.press("Control+s")
    eventually(lambda: window.server.global_file.read_text() == MISSPELT.replace("comand", "command"))


def test_quick_fixes_put_secrets_in_the_vault(window):
    env = {"API_TOKEN": "p8Wd2nXq5Lc7Vb3Hs6Zf", "ACCOUNT": "${secret:ACCOUNT}"}
    write_json(window.server.project_file, {"mcpServers": {"keyed": {"env": env, **STUDIO}}})
    expect(window.row("keyed,")).to_be_visible()
    window.command("Edit Project MCP")
    expect(window.editor.locator(".squiggly-warning").first).to_be_visible()
    apply_fix(window, env["API_TOKEN"], "Move to the vault")
    expect(window.editor).not_to_contain_text(env["API_TOKEN"])
    window.page.keyboard.press("Control+s")
    expect(window.tab("mcp.json").and_(window.page.locator(".dirty"))).to_have_count(0)
    expect(window.editor.locator(".squiggly-error")).to_be_visible()
    apply_fix(window, "secret:ACCOUNT", "Set secret ACCOUNT")
    window.answer("Secret ACCOUNT", "account-number-1")
    expect(window.editor.locator(".squiggly-error")).to_have_count(0)


def test_lenses_use_the_editors_own_pages_or_the_backend(window):
    write_json(window.server.project_file, {"mcpServers": {"lensed": STUDIO}})
    expect(window.row("lensed, not trusted")).to_be_visible()
    window.command("Edit Project MCP")
    window.click_lens("Trust")
    window.webview("Trust lensed?").get_by_role("button", name="Trust This Server").click()
    expect(window.row("lensed, ready")).to_be_visible()
    # The lenses of an earlier state stay on the screen after VS Code has dropped their commands.
    expect(window.editor.locator(".codelens-decoration")).to_contain_text("ready")
    window.click_lens("Disable")
    expect(window.row("lensed, disabled")).to_be_visible()


def test_a_diagnostic_links_to_the_manual(window):
    write_json(window.server.global_file, {"mcpServers": {"slow": {**STUDIO, "timeout": 60000}}})
    expect(window.row("slow, invalid")).to_be_visible()
    window.api("command", "workbench.actions.view.problems")
    click_at_once(window.page.locator(".markers-panel a", has_text="timeout-range"))
    expect(window.tab("Preview diagnostics.md")).to_be_visible()
