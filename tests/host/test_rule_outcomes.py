"""After a change to a rule, the result says what decides, and its steps lead to what the user wanted."""

import json

import pytest

from tests.support.world import mock

AUTO = {"mode": "auto"}
IN_PROFILE = {"mode": "auto", "profile": "p"}


def take_step(editor, outcome):
    (step,) = outcome["steps"]
    return editor.request(step["method"], step["params"])["outcome"]


def with_permission(editor, permission):
    return {name for name, tool in editor.tools("a").items() if tool["permission"] == permission}


def ready_editor(world):
    editor = world.editor()
    editor.server("a")
    return editor


def test_unticking_what_the_profile_allows_says_so(world):
    world.configure(IN_PROFILE, {"p": {"a": {"echo": "allow"}}, "q": {"a": {"echo": "allow"}}}, a=mock())
    editor = ready_editor(world)
    outcome = editor.rpc("updateTool", server="a", tool="echo", alwaysAllow=False)["outcome"]
    assert outcome["outranked"]
    assert outcome["text"].startswith('echo still runs unasked, because the profile "p" says "allow".')
    assert 'uses the profile "q"' in outcome["text"]
    assert not take_step(editor, outcome)["outranked"]
    assert editor.tools()["echo"]["permission"] == "ask"


def test_an_allow_that_only_the_mode_holds_back_still_outranks_an_untick(world):
    world.configure({"profile": "p"}, {"p": {"a": {"echo": "allow"}}}, a=mock())
    editor = ready_editor(world)
    outcome = editor.rpc("updateTool", server="a", tool="echo", alwaysAllow=False)["outcome"]
    assert "only until auto-approval is on" in outcome["text"]
    take_step(editor, outcome)
    assert editor.tools()["echo"]["alwaysAllow"] is False


@pytest.mark.parametrize(
    ("mode", "in_profile", "fields", "causes"),
    [
        ("auto", {"a": True}, {}, []),
        ("ask", {"a": {"echo": "ask"}}, {}, ['says "ask"', "auto-approval is off"]),
        ("read-only", {"a": {"echo": "deny"}}, {}, ['says "deny"', "readOnlyHint"]),
        ("auto", {}, {"permission": "deny"}, ["does not include this server", "the server's"]),
        ("auto", {"a": {"onlyTools": ["big"]}}, {"enabledTools": ["big"]}, ["enabledTools", "onlyTools"]),
        (
            "auto",
            {"a": True},
            {"disabledTools": ["echo"], "tools": {"echo": {"permission": "deny"}}},
            ["disabledTools", "its own"],
        ),
    ],
)
def test_the_steps_lead_from_a_tick_to_a_tool_that_runs(world, mode, in_profile, fields, causes):
    world.configure({"mode": mode, "profile": "p"}, {"p": in_profile}, a=mock(**fields))
    editor = ready_editor(world)
    outcome = editor.rpc("updateTool", server="a", tool="echo", alwaysAllow=True)["outcome"]
    for cause in causes:
        assert cause in outcome["text"]
        assert editor.tools()["echo"]["permission"] != "allow"
        outcome = take_step(editor, outcome)
    assert "unasked" in outcome["text"]
    assert with_permission(editor, "allow") == {"echo"}


def test_a_misspelt_deny_leads_to_the_entry(world):
    world.configure(AUTO, a=mock(disabledTools=["ehco"]))
    outcome = ready_editor(world).rpc("updateTool", server="a", tool="echo", set={"permission": "ask"})["outcome"]
    assert '"ehco" is taken to mean it' in outcome["text"]
    assert [step["review"] for step in outcome["steps"]] == ["entry"]


def test_setting_a_server_to_ask_names_the_tools_that_still_run(world):
    tools = {"typed": {"permission": "allow", "arguments": {"count": 1}}, "work": {"permission": "deny"}}
    world.configure(IN_PROFILE, {"p": {"a": {"where": "allow"}}}, a=mock(autoApprove=["echo", "big"], tools=tools))
    editor = ready_editor(world)
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True, "remember": "forever"}
    editor.call("a", "roots", origin="agent")
    outcome = editor.rpc("updateServer", server="a", set={"permission": "ask"})["outcome"]
    assert outcome["outranked"]
    assert all(name in outcome["text"] for name in ("big and echo run unasked", "typed", "where", "roots"))
    assert not take_step(editor, outcome)["outranked"]
    assert with_permission(editor, "allow") == set()
    assert with_permission(editor, "deny") == {"work"}
    assert editor.tools()["typed"]["config"] == {"arguments": {"count": 1}}


def test_allowing_a_server_names_what_holds_its_tools_back(world):
    world.configure(a=mock(options={"many": 3}, disabledTools=["t0"]))
    editor = ready_editor(world)
    take_step(editor, editor.rpc("updateServer", server="a", set={"permission": "allow"})["outcome"])
    assert with_permission(editor, "allow") == {"t1", "t2"}
    outcome = editor.rpc("updateServer", server="a", set={"permission": "allow"})["outcome"]
    assert outcome["text"].startswith('t0 is refused, because "disabledTools" lists it. t1 and t2 run unasked')
    assert not editor.rpc("updateServer", server="a", set={"permission": "deny"})["outcome"]["outranked"]


def test_a_server_that_does_not_run_says_that_first(world):
    world.configure_project(a=mock(disabled=True, alwaysAllow=["*"]))
    editor = world.editor()
    for fields in ({"disabled": None}, {"permission": "allow"}):
        outcome = editor.rpc("updateServer", server="a", set=fields)["outcome"]
        assert outcome["text"].startswith("a does not run.")
        assert [step["review"] for step in outcome["steps"]] == ["trust"]


def test_the_switch_never_ends_read_only_or_narrows_full_by_turning_on(world):
    world.configure(a=mock())
    editor = ready_editor(world)

    def switch(mode, on):
        editor.rpc("updateSettings", set={"mode": mode})
        outcome = editor.rpc("setAutoApproval", on=on)["outcome"]
        return json.loads(world.global_file.read_text())["settings"]["mode"], outcome

    modes = ["ask", "auto", "full", "read-only"]
    assert [switch(mode, True)[0] for mode in modes] == ["auto", "auto", "full", "read-only"]
    assert [switch(mode, False)[0] for mode in modes] == ["ask", "ask", "ask", "read-only"]
    assert take_step(editor, switch("read-only", False)[1])["text"].startswith("Read-only mode has ended.")


def test_switching_profiles_says_what_is_left(world):
    world.configure(AUTO, {"p": {"a": {"onlyTools": ["echo", "big"], "echo": "allow"}}}, a=mock())
    editor = ready_editor(world)
    rule = editor.rpc("setProfileRule", name="p", server="a", tool="big", permission="ask")["outcome"]
    assert "not the active one" in rule["text"]
    text = editor.rpc("updateSettings", set={"profile": "p"})["outcome"]["text"]
    assert "It has only 2 tools of a. Tools: 1 unasked, 1 asked about," in text
    assert "every tool is refused" in editor.rpc("updateSettings", set={"profile": "gone"})["outcome"]["text"]
