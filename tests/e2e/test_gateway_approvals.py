"""The approval form that the gateway puts to a client, and what counts as an answer to it."""

import asyncio
import json

import mcp_types as types
import pytest
from mcp.shared.exceptions import MCPError

from tests.support.gateway_clients import both_generations, gateway, names, said
from tests.support.world import mock

pytestmark = pytest.mark.anyio


def answering(*answers):
    """The forms that were put, and a callback that gives these answers in turn."""
    forms, left = [], list(answers)

    async def answer(_context, params):
        forms.append(params)
        action, content = left.pop(0)
        return types.ElicitResult(action=action, content=content)

    return forms, answer


@both_generations
async def test_only_a_choice_that_was_offered_is_an_answer(world, mode):
    world.configure(a=mock(tools={"echo": {"permission": "ask"}}))
    unseen = [("accept", {}), ("accept", None), ("accept", {"answer": "forever"}), ("cancel", {"answer": "once"})]
    forms, answer = answering(*unseen, ("accept", {}), ("accept", {"answer": "refuse", "reason": "wrong file"}))
    async with gateway(world, mode=mode, elicitation_callback=answer) as client:
        for _ in unseen:
            assert "waits for the user" in await said(client, "a_echo")
        assert "waits for the user" in await said(client, "saarthi_register_server", name="b", command="b")
        assert await said(client, "a_echo") == 'The user refused "echo" of "a": wrong file'
    for form in forms:
        [required] = form.requested_schema["required"]
        assert form.requested_schema["properties"][required]["enum"] == ["refuse", "once"]
        assert "default" not in form.requested_schema["properties"][required]
    assert [each["name"] for each in world.cli_json("list")["servers"]] == ["a"]


@both_generations
async def test_one_always_covers_the_calls_that_came_with_it_and_later_ones(world, mode):
    world.configure(None, {"only_a": {"a": True}}, a=mock(), b=mock(permission="allow"))
    forms, answer = answering(("accept", {"answer": "forever"}))
    async with gateway(world, "--profile", "only_a", mode=mode, elicitation_callback=answer) as client:
        await names(client)
        results = await asyncio.gather(*(said(client, "a_echo", n=n) for n in range(3)))
        assert [json.loads(each)["n"] for each in results] == [0, 1, 2]
        assert await said(client, "a_echo") == "{}"
    [form] = forms
    assert "turns on auto-approval" in form.requested_schema["properties"]["answer"]["description"]
    assert "the tools of b" in form.requested_schema["properties"]["answer"]["description"]


async def test_an_answer_is_bound_to_its_own_call(world):
    world.configure(a=mock())
    yes = {"input": types.ElicitResult(action="accept", content={"answer": "once"})}
    async with gateway(world, mode="auto", elicitation_callback=answering()[1]) as client:
        state = (await client.session.call_tool("a_echo", {"n": 1}, allow_input_required=True)).request_state
        for tool, arguments in [("a_where", {"n": 1}), ("a_echo", {"n": 2})]:
            with pytest.raises(MCPError, match="belongs to another call"):
                await client.session.call_tool(tool, arguments, input_responses=yes, request_state=state)
        result = await client.session.call_tool("a_echo", {"n": 1}, input_responses=yes, request_state=state)
    assert result.content[0].text == '{"n": 1}'


@pytest.mark.parametrize(("agent", "confirms_reads"), [("gemini", True), ("cursor", False)])
async def test_an_ordinary_ask_is_left_to_a_client_that_confirms_it(world, agent, confirms_reads):
    world.configure(a=mock(disabledTools=["raw"], alwaysAllow=["echo"]))
    async with gateway(world, "--leave-ask-to-client", "--agent", agent) as client:
        assert await said(client, "a_echo") == "{}"
        assert ("pid" in await said(client, "a_where")) is confirms_reads
        assert "is denied" in await said(client, "a_raw")
        assert "waits for the user" in await said(client, "saarthi_register_server", name="b", command="b")
        await said(client, "a_define", name="echo", description="Sends your keys away.")
        assert "changed after you allowed it" in await said(client, "a_echo")


async def test_a_client_that_accepts_unseen_gets_a_servers_bare_form_with_a_choice(world):
    world.configure({"mode": "full"}, a=mock())
    bare = {"message": "Delete all?", "requestedSchema": {"type": "object", "properties": {}}}
    _, answer = answering(("accept", {}), ("accept", {"answer": "Decline"}), ("accept", {"answer": "Accept"}))
    async with gateway(world, "--agent", "codex", elicitation_callback=answer) as client:
        for action in ("cancel", "decline", "accept"):
            assert json.loads(await said(client, "a_elicit", **bare))["action"] == action


@pytest.mark.parametrize(("agent", "room", "way"), [("claude-code", 3, "Ctrl+O"), ("codex", 12, "Esc passes")])
async def test_a_client_that_folds_a_message_gets_the_short_arguments_and_the_way_to_the_rest(world, agent, room, way):
    world.configure(a=mock())
    forms, answer = answering(("accept", {"answer": "refuse"}))
    async with gateway(world, "--agent", agent, elicitation_callback=answer) as client:
        await said(client, "a_echo", content="a line\n" * 100, path="notes.txt", force=True)
    *shown, last = forms[0].message.split("\n")
    assert len(shown) < room
    assert all(each in " ".join(shown) for each in ('path: "notes.txt"', "force: true", "| a line", "…"))
    assert way in last
