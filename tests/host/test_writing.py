"""Edits that lose nothing."""

import codecs
import json
import stat
import sys

import pytest

from tests.support.world import PARKED, mock, posix_only, refused

ORIGINAL = """// my servers
{
\t"mcpServers": {
\t\t"a": {"command": "x", "disabled": true},
\t\t// about b: é
\t\t"b": {"command": "x", "enabled": false, "x-note": 1.50, "env": {"T": "${env:PATH}"}} /* end */
\t}
}
"""
EDITED = """// my servers
{
\t"mcpServers": {
\t\t// about b: é
\t\t"b": {"command": "x", "enabled": false, "x-note": 1.50, "env": {"T": "${env:PATH}"}, "timeout": 30}, /* end */
\t\t"c": {
\t\t\t"command": "x",
\t\t\t"disabled": true
\t\t}
\t}
}
"""


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r"),
    ],
)
def test_comments_placeholders_unknown_fields_encoding_and_line_ends_survive(world, mark, encoding, newline):
    world.write(world.global_file, mark + ORIGINAL.replace("\n", newline).encode(encoding))
    editor = world.editor()
    assert editor.rpc("addServer", scope="global", name="c", config=PARKED) == {"added": ["c"]}
    editor.rpc("removeServer", server="a")
    editor.rpc("updateServer", server="b", set={"timeout": 30, "lazy": None})
    assert world.global_file.read_bytes() == mark + EDITED.replace("\n", newline).encode(encoding)


@posix_only
def test_file_mode_and_symlink_survive_and_a_read_only_file_is_left_alone(world):
    target = world.root / "dotfiles/mcp.json"
    world.write(target, {"mcpServers": {"a": PARKED}})
    target.chmod(0o640)
    world.global_file.parent.mkdir()
    world.global_file.symlink_to(target)
    world.cli("add", "b", "--", "x")
    assert world.global_file.is_symlink() is True
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o444)
    assert "read-only" in world.cli("remove", "b", status=1).stderr
    assert list(json.loads(target.read_text())["mcpServers"]) == ["a", "b"]
    assert list(target.parent.iterdir()) == [target]


def test_two_windows_writing_at_once_lose_nothing(world):
    windows = [world.editor(), world.editor()]
    names = [f"s{number}" for number in range(40)]
    replies = [
        windows[number % 2].begin("saarthi/addServer", {"scope": "global", "name": name, "config": PARKED})[1]
        for number, name in enumerate(names)
    ]
    assert [reply.result(60)["added"] for reply in replies] == [[name] for name in names]
    assert sorted(json.loads(world.global_file.read_text())["mcpServers"]) == sorted(names)


@posix_only
def test_a_write_that_is_cut_short_leaves_the_old_file(world):
    world.configure(a={**PARKED, "description": "x" * 5000})
    before = world.global_file.read_bytes()
    script = (
        "import resource, signal, sys; from saarthi_mcp.__main__ import main; sys.dont_write_bytecode = True;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); main()"
    )
    world.cli("-c", script, "add", "b", "--", "x", program=sys.executable, status=-25)
    assert world.global_file.read_bytes() == before
    world.cli("add", "b", "--", "x")


def test_a_toggle_goes_to_the_file_that_defines_the_entry_in_its_own_spelling(world):
    world.write(world.project_file, {"servers": {"a": mock(enabled=True)}})
    editor = world.editor(trustProject=True)
    for disabled, state in ((True, "disabled"), (False, "ready")):
        editor.rpc("updateServer", server="a", set={"disabled": disabled})
        assert json.loads(world.project_file.read_text()) == {"servers": {"a": mock(enabled=not disabled)}}
        editor.server("a", state)
    assert not world.global_file.exists()


def test_pasted_json_is_taken_with_or_without_a_wrapper(world):
    editor, entry = world.editor(), json.dumps(PARKED)
    for name, text in {
        "a": f'```json\n{{"mcpServers": {{"a": {entry}}}}}\n```',
        "b": f'{{"servers": {{"b": {entry},}}}} // from a README',
        "c": f'{{"c": {entry}}}',
        "d": f'"d": {entry},',
    }.items():
        assert editor.rpc("addServer", scope="project", text=text) == {"added": [name]}
    assert editor.rpc("addServer", scope="project", name="e", text='{"command": "x", "args": [3.10]}') == {
        "added": ["e"]
    }
    assert "[3.10]" in world.project_file.read_text()
    assert list(editor.servers()) == list("abcde")


def test_a_bad_edit_writes_nothing(world):
    world.configure(a=PARKED)
    editor, before = world.editor(), world.global_file.read_bytes()
    with refused("conflict", 'already has "a"'):
        editor.rpc("addServer", scope="global", text=json.dumps({"new": PARKED, "a": PARKED}))
    with refused("invalidConfig", "Line 2 of the pasted JSON"):
        editor.rpc("addServer", scope="global", text='{\n"b": {command: 1}}')
    with refused("invalidConfig", "nothing to run"):
        editor.rpc("addServer", scope="global", name="b", config={})
    with refused("invalidConfig", "1 to 3600"):
        editor.rpc("updateServer", server="a", set={"timeout": 0})
    with refused("invalidConfig", 'Did you mean "auto"'):
        editor.rpc("updateSettings", set={"mode": "atuo"})
    assert world.global_file.read_bytes() == before


def test_unsaved_changes_in_the_editor_are_not_overwritten(world):
    world.configure(a=PARKED)
    editor = world.editor()
    editor.open(world.global_file)
    for timeout in (10, 20):
        editor.rpc("updateServer", server="a", set={"timeout": timeout})
    typed = "// typing\n" + world.global_file.read_text()
    editor.type(world.global_file, typed)
    with refused("conflict", "unsaved changes"):
        editor.rpc("updateSettings", set={"mode": "auto"})
    world.write(world.global_file, typed)
    editor.notify("textDocument/didSave", {"textDocument": {"uri": world.global_file.as_uri()}})
    editor.rpc("updateSettings", set={"mode": "auto"})
    assert world.global_file.read_text().startswith("// typing")


def test_a_typed_server_can_put_its_secrets_straight_into_the_vault(world):
    editor = world.editor()
    editor.rpc("setSecret", name="API_KEY", value="someone-elses")
    editor.rpc(
        "addServer",
        scope="global",
        name="a",
        commandLine='x --root "my files"',
        env=["API_KEY=q8w7e6r5t4"],
        useVault=True,
    )
    written = json.loads(world.global_file.read_text())["mcpServers"]["a"]
    assert written == {"command": "x", "args": ["--root", "my files"], "env": {"API_KEY": "${secret:API_KEY_2}"}}


def test_a_name_that_would_not_read_as_a_server_is_refused(world):
    world.write(world.global_file, {"a": PARKED})
    for name in ("settings", "transport"):
        assert "Nothing was written" in world.cli("add", name, "--", "x", status=1).stderr
    assert json.loads(world.global_file.read_text()) == {"a": PARKED}
