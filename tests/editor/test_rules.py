"""The sidebar's boxes and the messages after a change to a rule agree with what then happens."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")


def configure(window, in_profile, **fields):
    rules = {"settings": {"mode": "auto", "profile": "work"}, "profiles": {"work": {"studio": in_profile}}}
    write_json(window.server.global_file, {**rules, "mcpServers": {"studio": {**STUDIO, **fields}}})
    expect(window.row("Profile, work")).to_be_visible()
    window.expand("studio, ready")


def box(window, row):
    return window.row(row).get_by_role("checkbox")


def test_an_outranked_change_puts_its_box_back_and_offers_the_step(window):
    configure(window, {"echo": "allow"}, alwaysAllow=["publish", "render"])
    box(window, "echo, allow").click()
    outranked = window.toast('echo still runs unasked, because the profile "work" says "allow"')
    expect(outranked).to_be_visible()
    expect(box(window, "echo, allow")).to_be_checked()
    window.photograph("outranked")
    outranked.get_by_role("button", name='Set It to "ask" in the Profile').click()
    expect(box(window, "echo, ask")).not_to_be_checked()

    window.row("Mode, auto").click()
    window.choose("read-only")
    expect(window.row("publish, deny")).to_be_visible()
    expect(box(window, "publish, deny")).to_have_count(0)
    box(window, "Auto-approve").click()
    stays = window.toast("Auto-approval stays on")
    expect(stays).to_be_visible()
    expect(box(window, "Auto-approve")).to_be_checked()
    window.photograph("read-only")
    stays.get_by_role("button", name="End Read-Only Mode and Ask").click()
    expect(box(window, "Auto-approve")).not_to_be_checked()
    expect(box(window, "publish, ask")).to_be_checked()

    window.command("Set Server Permission")
    window.choose("studio")
    window.choose("Ask")
    exceptions = window.toast("publish and render run unasked once auto-approval is on")
    expect(exceptions).to_be_visible()
    window.photograph("exceptions")
    exceptions.get_by_role("button", name="Ask for All Tools").click()
    expect(box(window, "publish, ask")).not_to_be_checked()


def test_one_checklist_limits_a_profile_and_no_rule_is_lost_unasked(window):
    configure(window, {"pay": "deny"})
    window.command("Edit Profiles")
    for choice in ("work", "Choose Tools"):
        window.choose(choice)
    expect(window.option("pay").get_by_role("checkbox")).not_to_be_checked()
    for label in ("Tools added later", "publish"):
        window.option(label).get_by_role("checkbox").click()
        expect(window.option(label).get_by_role("checkbox")).not_to_be_checked()
    window.photograph("checklist")
    window.picker.get_by_role("button", name="OK").click()
    expect(window.toast("It has only 8 tools of studio")).to_be_visible()
    expect(window.row("publish, deny")).to_be_visible()
    saved = window.saved()["profiles"]
    assert "echo" in saved["work"]["studio"]["onlyTools"]

    window.choose("Choose Servers")
    window.option("studio").get_by_role("checkbox").click()
    window.picker.get_by_role("button", name="OK").click()
    expect(window.dialog).to_contain_text('"deny" for pay')
    window.photograph("discard")
    window.dialog.get_by_role("button", name="Keep").click()
    assert window.saved()["profiles"] == saved
