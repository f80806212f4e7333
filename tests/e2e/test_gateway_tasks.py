"""Tasks, subscriptions and results that break their schema, through the gateway."""

import json

import anyio
import httpx2
import pytest

from tests.support.gateway_clients import FULL, both_generations, gateway, names, over_http, said
from tests.support.line_client import LineClient
from tests.support.port_gateway import PortGateway
from tests.support.stdio_bridge import StdioBridge
from tests.support.talking import NEWER, OLDER, notes_server, task_server
from tests.support.third_party import node_script
from tests.support.world import mock, text_of

both_designs = pytest.mark.parametrize("version", [OLDER, NEWER])
TAKES_TASKS = {"elicitation": {"form": {}}, "extensions": {"io.modelcontextprotocol/tasks": {}}}
BLUE = {"action": "accept", "content": {"colour": "blue"}}


class ModernClient:
    """The SDK has no client for tasks."""

    def __init__(self, world, way):
        port = way == "port"
        self._endpoint = (
            PortGateway(world).endpoint()
            if port
            else {"url": StdioBridge(world, "--project", world.project).url, "token": "-"}
        )
        self._http = world.enter_context(httpx2.Client(trust_env=False, timeout=60))

    def send(self, method, capabilities=TAKES_TASKS, **params):
        meta = {
            "io.modelcontextprotocol/protocolVersion": NEWER,
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        }
        headers = {
            "authorization": f"Bearer {self._endpoint['token']}",
            "accept": "application/json, text/event-stream",
            "mcp-protocol-version": NEWER,
            "mcp-method": method,
            "mcp-name": params.get("name") or params.get("taskId", ""),
        }
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": meta}}
        body = self._http.post(self._endpoint["url"], json=message, headers=headers).text
        reply = json.loads(body.rpartition("data:")[2] if "data:" in body else body)
        return reply.get("result") or reply["error"]

    def poll_until(self, task, status):
        while (state := self.send("tasks/get", taskId=task["taskId"]))["status"] != status:
            assert state["status"] in ("working", "input_required"), state
        return state


@both_designs
@pytest.mark.parametrize("way", ["port", "stdio"])
def test_a_client_that_takes_tasks_gets_one_and_others_get_the_result(world, version, way):
    world.configure(FULL, a=task_server(version))
    client = ModernClient(world, way)
    assert "io.modelcontextprotocol/tasks" in client.send("server/discover")["capabilities"]["extensions"]
    assert text_of(client.send("tools/call", {}, name="a_job", arguments={})) == "done"
    assert client.send("tools/call", name="a_echo", arguments={})["resultType"] == "complete"

    task = client.send("tools/call", name="a_job", arguments={"asks": True})
    assert (task["resultType"], task["status"]) == ("task", "working")
    ((key, question),) = client.poll_until(task, "input_required")["inputRequests"].items()
    assert question["params"]["message"] == "[a] Which colour?"
    client.send("tasks/update", taskId=task["taskId"], inputResponses={key: BLUE})
    assert json.loads(text_of(client.poll_until(task, "completed")["result"])) == BLUE

    endless = client.send("tools/call", name="a_job", arguments={"end": "never"})
    client.send("tasks/cancel", taskId=endless["taskId"])
    client.poll_until(endless, "cancelled")
    cancels = json.loads(text_of(client.send("tools/call", name="a_wait_for", arguments={"method": "tasks/cancel"})))
    assert [each["params"]["taskId"] for each in cancels] == ["job-3"]
    assert client.send("tasks/get", taskId="made-up")["code"] == -32602
    assert client.send("tasks/get", {}, taskId=task["taskId"])["code"] == -32021


@pytest.mark.anyio
@both_generations
async def test_the_everything_servers_research_completes_with_progress(world, mode):
    world.configure(FULL, all={"command": "node", "args": [node_script("server-everything")]})
    steps = []

    async def note(progress, _total, _message):
        steps.append(progress)

    async with gateway(world, "--project", str(world.project), mode=mode) as client:
        assert "all_simulate-research-query" in await names(client)
        result = await client.call_tool("all_simulate-research-query", {"topic": "tides"}, progress_callback=note)
    assert result.content[0].text.startswith("# Research Report: tides")
    assert steps == sorted(set(steps)) != []


@both_designs
def test_an_older_client_subscribes_and_unsubscribes(world, version):
    world.configure(FULL, a=notes_server(version), b=mock(options={"template": "plain://{id}"}))
    client, address = LineClient(world), "saarthi://servers/a/mock://note"
    assert client.request("resources/subscribe", uri=address) == {}
    client.said("a_write", text="second")
    assert client.take(method="notifications/resources/updated")["params"] == {"uri": address}
    assert client.request("resources/unsubscribe", uri=address) == {}
    if version == OLDER:
        assert len(client.value("a_wait_for", method="resources/unsubscribe")) == 1
    refusal = client.take(id=client.begin("resources/subscribe", uri="plain://1"))["error"]
    assert "does not announce changes" in refusal["message"]
    client.close()


@pytest.mark.anyio
@both_designs
async def test_a_modern_client_hears_of_the_resources_that_can_be_followed(world, version):
    world.configure(FULL, a=notes_server(version))
    async with (
        over_http(PortGateway(world).endpoint(), "auto") as client,
        client.listen(resource_subscriptions=["mock://note", "saarthi://servers/nobody/x"]) as updates,
    ):
        assert updates.honored.resource_subscriptions == ["mock://note"]
        await said(client, "a_write", text="second")
        with anyio.fail_after(30):
            assert (await anext(aiter(updates))).uri == "mock://note"


def test_a_model_is_told_that_a_result_breaks_its_schema(world):
    raw = {"name": "raw", "inputSchema": {}, "outputSchema": {"type": "object", "required": ["total"]}}
    world.configure(FULL, a=mock(options={"many": 0, "tools": [raw]}))
    client = LineClient(world)
    result = client.result(client.begin_call("a_raw", json='{"content": [], "structuredContent": {"sum": 1}}'))
    assert not result.get("isError")
    data, warning = (each["text"] for each in result["content"])
    assert json.loads(data) == {"sum": 1}
    assert "'total' is a required property" in warning
