"""`saarthi/firstSteps`, which ticks the editor's walkthrough."""

from tests.support.world import mock, refused


def done(editor):
    return {step for step, is_done in editor.rpc("firstSteps").items() if is_done}


def test_a_step_is_done_only_by_a_success_of_the_users_own(world):
    world.configure(broken=mock(options={"exit_code": 1}))
    world.configure_project(cloned=mock(alwaysAllow=["echo"]))
    world.write(world.home / ".codex/config.toml", "")
    editor = world.editor()
    editor.server("broken", "failed")
    editor.rpc("connectAgents", agents=["codex"])
    assert done(editor) == set()

    world.configure(a=mock())
    editor.server("a")
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    editor.call("a", "echo", origin="agent")
    with refused("serverError"):
        editor.call("a", "fail", {"message": "no"})
    assert done(editor) == {"server"}

    editor.call("a", "echo")
    editor.rpc("connectAgents", agents=["codex"], write=True)
    editor.rpc("updateTool", server="a", tool="echo", set={"permission": "deny"})
    assert done(editor) == {"server", "tool", "agent", "rule"}
