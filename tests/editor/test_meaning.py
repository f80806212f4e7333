"""The sidebar's row for search by meaning. test_bare_install.py installs it, and searches."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO
from tests.editor.window import click_at_once

pytestmark = pytest.mark.xdist_group("editor")


def test_the_row_says_why_the_model_failed_and_turns_it_off(window):
    settings = {"searchByMeaning": True, "searchModel": "./gone"}
    write_json(window.server.global_file, {"settings": settings, "mcpServers": {"studio": STUDIO}})
    row = window.row("Search by Meaning")
    expect(row).to_contain_text("failed")
    click_at_once(row.get_by_text("Search by Meaning"))
    expect(window.toast("gone is not a folder")).to_be_visible()
    window.photograph("meaning-failed")
    click_at_once(row.get_by_role("checkbox"))
    expect(row).not_to_contain_text("failed")
    assert window.saved()["settings"] == {"searchModel": "./gone"}
