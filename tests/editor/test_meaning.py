"""The sidebar's row for search by meaning. test_bare_install.py installs it, and searches."""

import pytest
from playwright.sync_api import expect

from tests.editor.code_server import write_json
from tests.editor.studio import STUDIO

pytestmark = pytest.mark.xdist_group("editor")


def test_the_row_says_why_the_model_failed_and_turns_it_off(window):
    settings = {"searchByMeaning": True, "searchModel": "./gone"}
    write_json(window.server.global_file, {"settings": settings, "mcpServers": {"studio": STUDIO}})
    row = window.row("Search by Meaning")
    expect(row).to_contain_text("failed")
    row.get_by_text("Search by Meaning").click()
    expect(window.toast("gone is not a folder")).to_be_visible()
    window.photograph("meaning-failed")
    row.get_by_role("checkbox").click()
    expect(row).not_to_contain_text("failed")
    assert window.saved()["settings"] == {"searchModel": "./gone"}
