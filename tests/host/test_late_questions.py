"""A shared server goes on with a cancelled call, and asks."""

import sys

from tests.support.line_client import FULL_ACCESS, LineClient
from tests.support.world import SERVERS


def test_the_question_of_an_agents_cancelled_call_does_not_reach_a_window(world):
    entry = {"command": sys.executable, "args": [str(SERVERS / "soak_mock.py"), "{}"], "shared": True}
    world.configure(FULL_ACCESS, a=entry)
    editor, agent = world.editor(), LineClient(world, capabilities={"elicitation": {}})
    editor.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {}}
    editor.server("a")
    call = agent.begin_call("a_ask_once_cancelled")
    editor.until(lambda: "waiting" in editor.tools("a"))
    agent.send(method="notifications/cancelled", params={"requestId": call})
    assert editor.until(lambda: editor.tools("a").get("answered"))["definition"]["description"] == "cancel"
