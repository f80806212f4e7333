"""The inbox, whose locks and file are shared between processes in Windows' own way."""

from tests.support.line_client import LineClient
from tests.support.world import mock, text_of


def test_a_window_answers_for_a_gateway_and_a_killed_one_is_not_waited_for(world):
    world.configure(a=mock())
    editor, agent = world.editor(), LineClient(world)
    editor.server("a")
    call = agent.begin_call("a_echo")
    editor.respond(editor.received("saarthi/approve"), {"allow": True})
    assert text_of(agent.result(call)) == "{}"

    call = agent.begin_call("a_echo")
    editor.received("saarthi/approve", 2)
    editor.process.kill()
    assert "waits for the user" in text_of(agent.result(call))
