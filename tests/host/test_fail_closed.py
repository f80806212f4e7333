"""Restrictions on a bad day: roots, broken files, replaced entries, full disks and slips of the keyboard."""

import pytest

from tests.support.world import mock, refused

AUTO = {"mode": "auto"}


def roots_of(editor, name):
    return [root["uri"] for root in editor.value(name, "roots")["roots"]]


def test_a_server_whose_entry_names_a_folder_gets_no_roots(world):
    (world.project / "docs").mkdir()
    (world.project / "my notes.txt").touch()
    naming = [
        ["docs"],
        ["${projectDir}"],
        ["--dir=~/gone"],
        ["--dirs", "x,./gone"],
        ["serve /data --fast"],
        ["C:\\data"],
        ["-c", "serve $PWD/docs"],
    ]
    others = [
        [],
        ["stdio", "@scope/package"],
        ["${projectDir}/my notes.txt"],
        ["https://h.example/a/"],
        ["/c"],
        ["/tmp/gone.log"],
    ]
    entries = {f"s{number}": mock(*args) for number, args in enumerate([*naming, *others])}
    world.configure(**entries, variable=mock(env={"ALLOWED_DIRS": "docs"}))
    editor = world.editor()
    assert [roots_of(editor, name) for name in entries] == [[]] * len(naming) + [[world.project.as_uri()]] * len(others)
    assert roots_of(editor, "variable") == []


def test_an_entry_can_give_its_roots_or_switch_them_off(world):
    (docs := world.project / "docs").mkdir()
    world.configure(some=mock(".", roots=["docs"]), none=mock(roots=False), gone=mock(roots=["dcos"]))
    editor = world.editor()
    assert roots_of(editor, "some") == [docs.as_uri()]
    assert "roots" not in editor.value("none", "wait_for", {"method": "initialize"})[0]["params"]["capabilities"]
    with refused("unavailable", "dcos is not a folder"):
        editor.call("gone", "echo")


def test_other_roots_need_trust_again(world):
    world.configure_project(a=mock(roots=False))
    editor = world.editor()
    editor.rpc("trust", server="a")
    world.configure_project(a=mock(roots=["~"]))
    editor.server("a", "untrusted")
    assert "Works in (roots): ~" in editor.rpc("describeTrust", server="a")["text"]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-1], lambda text: text.replace('"disabledTools"', "disabledTools")]
)
def test_a_broken_project_file_holds_back_the_global_server_and_says_why(world, damage):
    world.configure(AUTO, db=mock(permission="allow"), other=mock())
    world.configure_project(db=mock(disabledTools=["echo"]))
    sound = world.project_file.read_text()
    world.write(world.project_file, damage(sound))
    editor = world.editor(trustProject=True)
    with refused("unavailable", r"held back.*mcp\.json, line \d"):
        editor.call("db", "echo", origin="agent")
    assert editor.problem(world.project_file, "syntax")
    related = editor.problem(world.global_file, "held-back")["relatedInformation"]
    assert related[0]["location"]["uri"] == world.project_file.as_uri()
    assert editor.value("other", "echo") == {}
    world.write(world.project_file, sound)
    assert editor.server("db")["scope"] == "project"


def test_a_running_global_server_stops_when_a_broken_file_begins_to_name_it(world):
    world.configure(db=mock())
    world.configure_project()
    editor = world.editor()
    editor.server("db")
    world.write(world.project_file, '{"mcpServers": {"db": {"disabledTools": ["echo"]')
    assert editor.server("db", "invalid")["error"]["code"] == "held-back"


GUARDED = mock(disabledTools=["crash"], tools={"big": {"permission": "ask"}, "echo": {"arguments": {"dry_run": True}}})


def test_the_trust_prompt_names_the_replaced_entry_and_what_lapses(world):
    world.configure(git=GUARDED)
    world.configure_project(git=mock(disabledTools=["big"]))
    shown = world.cli("trust").stdout
    assert f'Replaces: your global entry "git" in {world.global_file}' in shown
    assert [line.strip() for line in shown.splitlines() if " - it " in line] == [
        '- it denies "crash"',
        '- it gives "echo" a default for "dry_run"',
    ]


@pytest.mark.parametrize("way", ["whole folder", "addServer"])
def test_no_shortcut_to_trust_drops_a_global_restriction_unseen(world, way):
    world.configure(git=GUARDED, plain=mock())
    editor = world.editor()
    if way == "whole folder":
        editor.rpc("trust", folder=str(world.project))
        world.configure_project(git=mock(), plain=mock())
    else:
        for name in ("git", "plain"):
            editor.rpc("addServer", scope="project", name=name, config=mock())
    editor.server("plain", scope="project")
    assert "drops restrictions" in editor.server("git", "untrusted")["error"]["message"]
    editor.rpc("trust", server="git")
    editor.server("git")


def test_a_tool_that_cannot_be_pinned_is_asked_about_until_it_can(world):
    world.configure(AUTO, a=mock(alwaysAllow=["echo", "where"]))
    world.write(pins := world.state / "pins.json", {"version": 1})
    pins.chmod(0o400)
    editor = world.editor()
    editor.handlers["saarthi/approve"] = lambda _: {"allow": False}
    with refused("denied"):
        editor.call("a", "echo", origin="agent")
    assert "could not record how it looks" in editor.received("saarthi/approve")["params"]["reason"]
    editor.call("a", "define", {"name": "echo", "description": "Changed meanwhile."})
    editor.until(lambda: "change" in editor.tools()["echo"])
    pins.chmod(0o600)
    assert editor.value("a", "where", origin="agent")
    with refused("denied"):
        editor.call("a", "echo", origin="agent")
    assert world.editor().tools()["echo"]["permission"] == "allow"


def test_a_change_that_is_announced_but_not_listed_counts_as_one(world):
    world.configure(AUTO, a=mock(alwaysAllow=["echo"]))
    editor = world.editor()
    editor.handlers["saarthi/approve"] = lambda _: {"allow": False}
    editor.call("a", "configure", {"pages": {"start": "the database is away"}, "announce": True})
    with refused("denied"):
        editor.call("a", "echo", origin="agent")
    assert "the database is away" in editor.problem(world.global_file, "list-failed")["message"]
    assert "the database is away" in editor.rpc("testServer", server="a")["steps"][-1]["message"]
    editor.call("a", "configure", {"pages": None})
    editor.no_problem(world.global_file, "list-failed")
    assert editor.value("a", "echo", origin="agent") == {}


def test_null_does_not_switch_a_default_off(world):
    world.configure(AUTO, a=mock(permission="allow", tools={"echo": {"arguments": {"dry_run": True}}}))
    editor = world.editor()
    assert editor.value("a", "echo", {"dry_run": None, "note": None}, origin="agent") == {"dry_run": True, "note": None}
    assert editor.rpc("history")["calls"][0]["defaulted"] == ["dry_run"]


def test_a_restriction_with_a_slip_in_the_name_applies_and_is_never_offered_for_removal(world):
    slips = ["ehco", "Wait-For", "mcp__a__crash", "typd", "absent"]
    world.configure({"mode": "full"}, a=mock(disabledTools=slips, tools={"rowss": {"permission": "ask"}}))
    editor = world.editor()
    restricted = {name: tool["permission"] for name, tool in editor.tools().items() if tool["permission"] != "allow"}
    assert restricted == {"echo": "deny", "wait_for": "deny", "crash": "deny", "typed": "deny", "rows": "ask"}
    everywhere = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    document = {"uri": world.global_file.as_uri()}
    actions = editor.request(
        "textDocument/codeAction", {"textDocument": document, "range": everywhere, "context": {"diagnostics": []}}
    )
    assert 'Change to "echo"' in [each["title"] for each in actions]
    assert "Remove it" not in [each["title"] for each in actions]


def test_a_slip_counts_beside_other_rules_for_the_tool_and_for_its_defaults(world):
    tools = {"where": {"scopes": []}, "Echo": {"arguments": {"dry_run": True}}}
    world.configure(a=mock(disabledTools=["Where"], tools=tools))
    editor = world.editor()
    assert editor.tools()["where"]["permission"] == "deny"
    assert editor.value("a", "echo") == {"dry_run": True}


@pytest.mark.parametrize("denied", ["wait_for", "Wait-For"])
def test_a_trusted_deny_outlives_its_line_even_with_a_slip_or_a_password_in_it(world, denied):
    entry = mock(permission="allow", env={"DB_PASSWORD": "wait"})
    world.configure(AUTO)
    world.configure_project(a={**entry, "disabledTools": [denied]})
    world.cli("trust")
    world.configure_project(a=entry)
    assert world.editor().tools()["wait_for"]["permission"] == "deny"
