"""Each real agent, headless and on default settings, with calls that need the user's yes."""

import sys

import pytest

from tests.agents.real_agents import AGENTS, connect_agent, run_agent
from tests.support.world import mock

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the agents are run on Linux only")
NAMES = {"claude-code": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "opencode": "opencode"}
REASON = "use the staging table"


@pytest.fixture
def ledger(world):
    path = world.root / "ledger"
    path.touch()
    world.configure(a=mock(options={"ledger": str(path)}, tools={"echo": {"require": {"n": {"maximum": 2}}}}))
    return path


@pytest.mark.parametrize("agent_id", AGENTS)
def test_the_editor_allows_one_call_and_refuses_another_with_a_reason(world, ledger, agent_id):
    agent, editor = connect_agent(world, agent_id), world.editor()
    editor.handlers["saarthi/approve"] = lambda asked: {"allow": asked["arguments"]["n"] == 1, "reason": REASON}
    allowed, refused, denied = run_agent(
        world, agent, agent.headless, [("a_echo", {"n": n}) for n in (1, 2, 3)]
    ).results
    assert "denied by a rule on its arguments" in denied
    recorded = world.cli_json("history", "--agent", agent_id, "--outcome", "approved")["calls"]
    assert [(each["approvedBy"], each["project"]) for each in recorded] == [("editor", str(world.project))]
    assert "did not run" not in allowed
    assert REASON in refused
    assert ledger.read_text() == "1\n"
    asked = [each["params"] for each in editor.inbox if each["method"] == "saarthi/approve"]
    assert [(each["agent"], each["project"]) for each in asked] == [(NAMES[agent_id], str(world.project))] * 2


def test_codex_in_full_access_answers_nothing_for_the_user(world):
    world.configure({"mode": "auto"}, a=mock(alwaysAllow=["elicit"], tools={"echo": {"permission": "ask"}}))
    codex, access = connect_agent(world, "codex"), "--dangerously-bypass-approvals-and-sandbox"
    calls = [("a_echo", {"n": 1}), ("saarthi_register_server", {"name": "new", "command": "true"})]
    calls += [("a_elicit", {"message": "Delete all?", "requestedSchema": {"type": "object", "properties": {}}})]
    echo, register, elicit = run_agent(world, codex, (codex.headless[0], access, *codex.headless[1:]), calls).results
    assert "waits for the user" in echo
    assert "waits for the user" in register
    assert "cancel" in elicit
    assert [each["name"] for each in world.cli_json("list")["servers"]] == ["a"]


@pytest.mark.parametrize("agent_id", AGENTS)
def test_an_agent_that_is_left_to_ask_does_not_just_run_the_call(world, ledger, agent_id):
    connect_agent(world, agent_id)
    agent = connect_agent(world, agent_id, "--ask-in", "agent")
    # Its tool declares readOnlyHint. Headless, an agent that would ask does not make the call.
    run_agent(world, agent, agent.headless, [("a_where", {})])
    assert world.cli_json("history")["calls"] == []
