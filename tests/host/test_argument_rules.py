"""Rules on arguments, patterns for tools, and the answer that holds inside a folder."""

import json

import pytest

from tests.support.world import mock, posix_only, refused

AUTO = {"mode": "auto"}
IN_DOCS = {"inside": ["${projectDir}/docs"]}


def limited(schema, argument="path", **rule):
    return mock(tools={"echo": {"require": {argument: schema}, **rule}})


def lets_through(editor, value, argument="path"):
    try:
        return editor.value("s", "echo", {argument: value}) is not None
    except Exception as error:
        assert error.kind == "denied", error.message  # noqa: PT017
        return False


@posix_only
def test_inside_means_the_folder_however_a_path_is_spelt(world):
    docs = world.project / "docs"
    (docs / "a/b").mkdir(parents=True)
    (docs / "out").symlink_to(world.home)
    (docs / "deep").symlink_to(docs / "a/b")
    (docs / "dangling").symlink_to(world.home / "new.txt")
    (world.home / "way-in").symlink_to(docs)
    world.configure(s=limited(IN_DOCS))
    editor = world.editor()
    inside = [docs, docs / "new/file.md", f"{docs}/a/../x", f"{docs}//x/", "~/way-in/x", world.home / "way-in/x"]
    outside = [
        *(f"{docs}2/x", f"{docs}/../x", world.project, docs / "out/x", docs / "dangling", "~", "~root/x"),
        *("docs/x", "./docs/x", "", f"file://{docs}/x", f"{docs}/x\0", f"{docs}/{'x' * 5000}"),
        # Inside for the system, and outside for a server that tidies the text first; and the other way round.
        *(f"{docs}/deep/../../x", f"{docs}/out/../x", f"{docs}/..\\x", f"{docs}/.. ", f"/proc/self/root{docs}/x"),
    ]
    assert [each for each in inside if not lets_through(editor, str(each))] == []
    assert [each for each in outside if lets_through(editor, str(each))] == []
    assert lets_through(editor, [str(docs / "a"), str(docs / "b")])
    for value in ([str(docs), str(world.home)], [], [[str(docs)]], 7, True, {"path": str(docs)}, None):
        assert not lets_through(editor, value), value
    assert editor.value("s", "echo", {"path": "~/way-in/x"}) == {"path": f"{world.home}/way-in/x"}


def test_a_denial_says_what_would_fit_and_comes_before_any_question(world):
    rule = {"enum": ["acme/site", "acme/docs"], "description": "Only the team's repositories"}
    world.configure(s=mock(tools={"echo": {"require": {"repo": rule, "path": IN_DOCS}}}))
    editor = world.editor()
    with refused("denied") as caught:
        editor.call("s", "echo", {"repo": "other/site"}, origin="agent")
    assert caught.value.message.split("\n")[1:3] == [
        '"repo" does not fit. It must be "acme/site" or "acme/docs" (Only the team\'s repositories).',
        f'"path" is missing. It must be an absolute path inside {world.project / "docs"}.',
    ]
    assert not [each for each in editor.inbox if each["method"] == "saarthi/approve"]
    assert editor.rpc("history")["calls"][0]["decision"] == "denied"
    with refused("denied", 'also given as "Repo"'):
        editor.call("s", "echo", {"repo": "acme/site", "Repo": "other/site", "path": str(world.project / "docs")})


def test_a_default_stands_in_and_is_held_to_the_rule(world):
    tools = {"echo": {"require": {"repo": {"const": "a"}}, "arguments": {"repo": "a"}}}
    world.configure(s=mock(tools=tools), wrong=mock(tools={"echo": {**tools["echo"], "arguments": {"repo": "b"}}}))
    editor = world.editor()
    assert editor.value("s", "echo") == {"repo": "a"}
    with refused("denied"):
        editor.call("wrong", "echo")


def test_a_doubt_denies_even_under_not(world):
    secret, other = str(world.project / "secret"), str(world.project / "other")
    require = {
        "path": {"not": {"inside": ["secret"]}},
        "branch": {"not": {"pattern": "^main$"}},
        "count": {"maximum": 10},
    }
    world.configure(s=mock(tools={"echo": {"require": require}}))
    editor, fitting = world.editor(), {"path": other, "branch": "dev", "count": 10}
    assert editor.value("s", "echo", fitting) == fitting
    wrong = [("path", each) for each in (secret, "secret/x", [other, secret], 1)]
    for name, value in (*wrong, ("branch", "main"), ("branch", ["main"]), ("count", 11), ("count", "11")):
        with refused("denied", f'"{name}"'):
            editor.call("s", "echo", fitting | {name: value})


def test_an_empty_variable_is_no_folder(world):
    world.configure(s=limited({"inside": ["${env:NOT_SET:-}"]}))
    assert not lets_through(world.editor(), str(world.project / "x"))


def test_a_rule_under_a_pattern_or_a_misspelt_name_holds(world):
    rule = {"require": {"n": {"const": 1}}}
    world.configure(s=mock(tools={"ec*": rule, "echo": {"permission": "allow"}}), slip=mock(tools={"ehco": rule}))
    editor = world.editor()
    for server in ("s", "slip"):
        assert editor.value(server, "echo", {"n": 1}) == {"n": 1}
        with refused("denied"):
            editor.call(server, "echo", {"n": True})
    assert editor.tools("s")["echo"]["limits"] == ['"n" must be 1.']


def test_a_looser_rule_waits_for_trust_and_a_stricter_one_does_not(world):
    def save(*repos):
        world.configure_project(s=limited({"enum": list(repos)}, "repo") if repos else mock())
        editor.rpc("restartServer", server="s")

    world.configure_project(s=limited({"enum": ["a", "b"]}, "repo"))
    editor = world.editor()
    assert 'Limits arguments: echo {"repo": {"enum": ["a", "b"]}}' in editor.rpc("describeTrust", server="s")["text"]
    editor.rpc("trust", server="s")
    save("a")
    assert editor.server("s")["trust"] == "trusted"
    assert not lets_through(editor, "b", "repo")
    for wider in (["a", "c"], []):
        save(*wider)
        assert editor.server("s")["trust"] == "loosened"
        assert not lets_through(editor, "c", "repo")
    editor.rpc("trust", server="s")
    assert lets_through(editor, "c", "repo")


def test_patterns_in_tool_lists(world):
    world.configure(
        AUTO,
        {"few": {"s": {"onlyTools": ["ec??"]}}},
        s=mock(alwaysAllow=["ec*", "w*"], disabledTools=["wait_*", "Cra.*"], tools={"wor?": {"permission": "ask"}}),
        only=mock(enabledTools=["e*"]),
    )
    editor = world.editor()
    rules = {name: each["permission"] for name, each in editor.tools("s").items()}
    expected = {"echo": "allow", "where": "allow", "work": "ask", "wait_for": "deny", "crash": "deny", "fail": "ask"}
    assert expected.items() <= rules.items()
    assert {name for name, each in editor.tools("only").items() if each["permission"] != "deny"} == {"echo", "elicit"}
    in_profile = editor.rpc("listTools", server="s", profile="few")["tools"]
    assert [each["name"] for each in in_profile if each["permission"] != "deny"] == ["echo"]
    editor.rpc("updateTool", server="s", tool="echo", alwaysAllow=False)
    assert editor.tools("s")["echo"]["permission"] == "ask"
    assert (
        editor.rpc("enableTool", server="s", tool="wait_for", wanted="ask")["outcome"]["steps"][0]["review"] == "entry"
    )


def test_the_editor_marks_a_rule_for_an_argument_that_the_tool_lacks(world):
    world.configure(s=mock(tools={"typed": {"require": {"cuont": {"maximum": 3}}}}, disabledTools=["zap_*"]))
    editor = world.editor()
    assert 'Did you mean "count"?' in editor.problem(world.global_file, "invalid-arguments")["message"]
    assert 'no tool like "zap_*"' in editor.problem(world.global_file, "unknown-tool")["message"]


class TestAnswerForAFolder:
    @pytest.fixture
    def asked(self, world):
        (world.project / "docs").mkdir()
        world.configure(s=mock())
        editor, questions = world.editor(), []

        def call(answer=None, **arguments):
            def approve(request):
                questions.append(request)
                return {"allow": True, "remember": answer, "enableAuto": True}

            editor.handlers["saarthi/approve"], before = approve, len(questions)
            editor.call(
                "s",
                "echo",
                {name: json.loads(json.dumps(each, default=str)) for name, each in arguments.items()},
                origin="agent",
            )
            return questions[before] if questions[before:] else None

        call.editor = editor
        return call

    def test_it_covers_that_folder_only(self, world, asked):
        docs = world.project / "docs"
        assert asked("folder", path=docs / "a.md", content="x")["folder"] == str(docs)
        assert not asked(path=docs / "sub/b.md", content="// a comment")
        assert asked(path=world.project / "docs2/a.md")
        assert asked(path="docs/a.md")
        assert asked(content=docs / "a.md")
        assert asked(path=docs / "a.md", copyTo=world.home / "a.md")
        assert asked(path=docs / "a.md", edits=[{"file": "a.md"}])
        # The first release reads this list, and knows of no folders.
        assert json.loads((world.state / "grants.json").read_text()).get("approvals", []) == []
        [kept] = world.cli_json("approvals")["approvals"]
        assert kept["inside"] == str(docs)
        asked.editor.rpc("revokeApproval", id=kept["id"])
        assert asked(path=docs / "a.md")

    def test_it_is_not_offered_for_the_home_folder_or_a_relative_path(self, world, asked):
        for path in (world.home / "a.md", world.root, "a.md"):
            assert "folder" not in asked("folder", path=path)
        assert asked.editor.rpc("listApprovals")["approvals"] == []
