"""A profile that has only some tools of a server."""

import json

import pytest

from saarthi_mcp.config.documents.files import Location, read_config
from saarthi_mcp.jsonc.tree import apply_edits
from tests.support.world import mock, refused

ACTIVE = {"mode": "auto", "profile": "p"}


def usable(editor):
    return {name: tool["permission"] for name, tool in editor.tools("a").items() if tool["permission"] != "deny"}


def saved(world, name="p"):
    return json.loads(world.global_file.read_text())["profiles"][name]


def test_a_tool_added_later_stays_out_of_lists_search_and_calls(world):
    rules = {"onlyTools": ["echo", "define", "big", "where"], "echo": "allow", "big": "deny", "typed": "allow"}
    world.configure(ACTIVE, {"p": {"a": rules}}, a=mock(alwaysAllow=["where", "late"]))
    editor = world.editor()
    editor.call("a", "define", {"name": "late", "description": "Arrives late."})
    editor.until(lambda: "late" in editor.tools())
    assert usable(editor) == {"echo": "allow", "define": "ask", "where": "allow"}
    assert {each["name"] for each in editor.rpc("agentContext")["tools"]} == {f"mcp__a__{n}" for n in usable(editor)}
    assert editor.rpc("searchTools", query="arrives late") == {"tools": []}
    with refused("denied", "onlyTools"):
        editor.call("a", "late")
    assert editor.problem(world.global_file, "conflicting-rules")["message"].startswith('"typed" stays refused')


def test_a_projects_entry_gets_the_limit_but_no_allow(world):
    world.configure(ACTIVE, {"p": {"a": {"onlyTools": ["echo"], "echo": "allow"}}})
    world.configure_project(a=mock())
    assert usable(world.editor(trustProject=True)) == {"echo": "ask"}


def test_a_slip_lets_nothing_in_and_lifts_no_restriction(world):
    rules = {"onlyTools": ["ehco", "t*", "where", "typed"], "wehre": "ask", "tpyed": "deny"}
    world.configure({**ACTIVE, "mode": "full"}, {"p": {"a": rules}}, a=mock())
    editor = world.editor()
    assert usable(editor) == {"where": "ask"}
    editor.problem(world.global_file, "unknown-tool")
    found = editor.diagnostics[world.global_file.as_uri()]
    assert [each["message"].split('"')[3] for each in found if each["code"] == "unknown-tool"] == [
        "ehco",
        "wehre",
        "tpyed",
    ]


@pytest.mark.parametrize(
    ("profile", "code", "fixed"),
    [
        ({"a": ["echo"]}, "wrong-type", True),
        ({"a": {"only": ["echo"]}}, "unknown-key", True),
        ({"a": {"enabledTools": ["echo"]}}, "unknown-key", True),
        ({"a": {"onlyTools": "echo"}}, "wrong-type", True),
        ({"a": {"onlyTools": None}}, "wrong-type", False),
        ({"a": {"onlyTools": [["echo"]]}}, "wrong-type", False),
        ({"a": True, "onlyTools": ["echo"]}, "wrong-type", False),
        ({"a": {"*": "deny", "echo": "ask"}}, "no-wildcards", False),
    ],
)
def test_a_limit_in_other_words_exposes_nothing(tmp_path, profile, code, fixed):
    text = json.dumps({"profiles": {"p": profile}})
    file = read_config(Location(tmp_path / "mcp_settings.json"), text)
    assert file.profiles == {}
    (found,) = file.problems
    assert found.code == code
    if fixed:
        mended = read_config(file.location, apply_edits(text, found.fixes[0].edits))
        assert mended.profiles == {"p": {"a": {"onlyTools": ["echo"]}}}


def test_an_empty_list_has_no_tool_and_a_word_is_a_tools_rule(world):
    world.configure(ACTIVE, {"p": {"a": {"onlyTools": []}}, "q": {"a": {"onlyTools": "deny"}}}, a=mock())
    editor = world.editor()
    assert usable(editor) == {}
    with refused("conflict", "would replace"):
        editor.rpc("setProfileRule", name="p", server="a", tool="onlyTools")
    editor.rpc("updateSettings", set={"profile": "q"})
    assert usable(editor).keys() == editor.tools().keys()


def test_a_program_that_knows_no_lists_cannot_lose_one(world):
    written = {"a": {"onlyTools": ["echo", "big"], "echo": "allow"}, "b": True}
    world.configure(ACTIVE, {"p": written}, a=mock())
    editor = world.editor()
    listed = editor.rpc("listProfiles")
    assert listed["profiles"] == {"p": {"a": {"echo": "allow", "*": "deny"}, "b": True}}
    editor.rpc("saveProfile", name="p", servers=listed["profiles"]["p"])
    assert saved(world) == written
    with refused("invalidConfig", "onlyTools"):
        editor.rpc("saveProfile", name="copy", servers=listed["profiles"]["p"])
    editor.rpc("saveProfile", name="copy", servers=listed["profiles"]["p"], onlyTools=listed["onlyTools"]["p"])
    assert saved(world, "copy") == written
    editor.rpc("saveProfile", name="p", servers={"a": True})
    assert saved(world) == {"a": {"onlyTools": ["echo", "big"]}}
    editor.rpc("saveProfile", name="p", servers={"a": True}, onlyTools={"a": None})
    assert saved(world) == {"a": True}


def test_the_checklist_saves_what_it_shows(world):
    written = {"a": {"t0": "allow", "t1": "deny", "t2": "allow"}, "away": {"onlyTools": ["x"]}}
    world.configure(ACTIVE, {"p": written}, a=mock(options={"many": 4}), b=mock(disabled=True))
    editor = world.editor()
    editor.server("a")

    def save(later=None, **tools):
        servers = {
            each["name"]: {
                "tools": {tool["name"]: tool["included"] for tool in each["tools"]},
                "laterTools": each["laterTools"],
            }
            for each in editor.rpc("describeProfile", name="p")["servers"]
        }
        servers["a"]["tools"] |= tools
        servers["a"] |= {} if later is None else {"laterTools": later}
        editor.rpc("setProfileTools", name="p", servers=servers)
        return saved(world)

    assert save() == written
    assert save(later=False, t2=False) == {**written, "a": {"onlyTools": ["t0", "t3"], "t0": "allow", "t1": "deny"}}
    assert (
        editor.rpc("describeProfile", name="p")["servers"][0]["rules"]
        == 'only t0 and t3; "deny" for t1; "allow" for t0'
    )
    assert save(later=True, t1=True)["a"] == {"t0": "allow", "t2": "deny"}


def test_the_key_and_its_tools_are_completed(world):
    world.configure(a=mock())
    editor = world.editor()
    editor.server("a")
    for inside, wanted in {'"|"': "onlyTools", '"onlyTools": ["|"]': "echo"}.items():
        before, _, after = f'{{"profiles": {{"p": {{"a": {{{inside}}}}}}}}}'.partition("|")
        editor.open(world.global_file, before + after)
        place = {"textDocument": {"uri": world.global_file.as_uri()}, "position": {"line": 0, "character": len(before)}}
        found = editor.request("textDocument/completion", place)
        assert wanted in [each["label"] for each in found["items"]]
