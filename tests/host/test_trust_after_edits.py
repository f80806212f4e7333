"""An edit through Saarthi must not pass for a review of the entry."""

import json

import pytest

from tests.support.world import mock


def switch_off_and_on(editor):
    for disabled in (True, None):
        editor.rpc("updateServer", server="a", set={"disabled": disabled})


def test_edits_leave_a_never_trusted_entry_new_and_unlisted(world):
    world.configure_project(a=mock())
    editor = world.editor()
    switch_off_and_on(editor)
    editor.rpc("updateServer", server="a", set={"timeout": 30, "permission": "ask"})
    editor.rpc("updateTool", server="a", tool="echo", alwaysAllow=True)
    assert editor.rpc("listTrust") == {"folders": []}
    assert editor.servers()["a"]["trust"] == "new"
    assert "since you trusted it" not in editor.rpc("describeTrust", server="a")["text"]


def test_in_a_trusted_folder_an_edit_accepts_no_dropped_restriction(world):
    world.configure(a=mock(disabledTools=["echo"]))
    world.configure_project(a=mock())
    editor = world.editor()
    editor.rpc("trust", folder=str(world.project))
    switch_off_and_on(editor)
    assert editor.servers()["a"]["state"] == "untrusted"


def test_what_an_earlier_release_stored_after_such_an_edit_is_no_trust(world):
    world.configure_project(a=mock())
    world.editor().rpc("trust", server="a")
    grants = json.loads((world.state / "grants.json").read_text())
    for folder in grants["folders"].values():
        folder["entries"]["a"] = {"timeout": 30}
    world.write(world.state / "grants.json", grants)
    editor = world.editor()
    assert editor.rpc("listTrust") == {"folders": []}
    assert editor.servers()["a"]["trust"] == "new"


@pytest.mark.parametrize(
    "allowing",
    [lambda *names: {"alwaysAllow": names}, lambda *names: {"tools": {n: {"permission": "allow"} for n in names}}],
)
def test_unticking_the_last_trusted_allow_accepts_none_that_waits(world, allowing):
    world.configure({"mode": "auto"})
    world.configure_project(a=mock(**allowing("echo")))
    editor = world.editor()
    editor.rpc("trust", server="a")
    world.configure_project(a=mock(**allowing("echo", "big")))
    editor.server("a", trust="loosened")
    editor.rpc("updateTool", server="a", tool="echo", alwaysAllow=False)
    assert [editor.tools()[name]["permission"] for name in ("echo", "big")] == ["ask", "ask"]
