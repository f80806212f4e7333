"""A team's rules where they are misspelt, misplaced or changed behind a colleague's back."""

from tests.support.world import mock, refused

ONLY_A = {"repo": {"enum": ["a"]}}


def test_a_limit_under_a_misspelt_name_holds_for_an_allowed_tool(world):
    tools = {"Echo": {"require": ONLY_A}, "ech": {"require": {"size": {"maximum": 1}}}}
    world.configure(s=mock(alwaysAllow=["echo"], tools=tools))
    editor = world.editor()
    assert editor.value("s", "echo", {"repo": "a", "size": 1})
    for arguments in ({"repo": "b", "size": 1}, {"repo": "a", "size": 2}):
        with refused("denied", "rule on its arguments"):
            editor.call("s", "echo", arguments)


def test_a_milder_rule_under_another_misspelling_does_not_displace_a_deny(world):
    world.configure(s=mock(disabledTools=["Ech*"], tools={"ech": {"permission": "ask", "require": ONLY_A}}))
    with refused("denied", "disabledTools"):
        world.editor().call("s", "echo", {"repo": "a"})
