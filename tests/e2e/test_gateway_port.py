"""The gateway at a fixed address, and its lasting token."""

import asyncio
import json
import os
import signal
import socket
import stat
from contextlib import contextmanager

import httpx2
import mcp_types as types
import psutil
import pytest

from saarthi_mcp.gateway.http_sessions import IDLE_SESSIONS
from tests.support.gateway_clients import FULL, both_generations, names, over_http, said
from tests.support.line_client import hello
from tests.support.port_gateway import PortGateway, printed_token
from tests.support.world import MODERN, assert_gone, mock, posix_only

pytestmark = pytest.mark.anyio
ENVELOPE = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


class Plain:
    """A client that makes its own HTTP requests."""

    def __init__(self, world, url, token):
        headers = {"authorization": f"Bearer {token}", "accept": "application/json, text/event-stream"}
        self._url, self._http = url, world.enter_context(httpx2.Client(headers=headers, trust_env=False, timeout=60))

    def greet(self, **headers):
        return self._http.post(self._url, json=message("initialize", **hello()), headers=headers)

    def session(self):
        headers = {"mcp-session-id": self.greet().headers["mcp-session-id"]}
        self._http.post(self._url, json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
        return headers

    def ping(self, session):
        return self._http.post(self._url, json=message("ping"), headers=session).status_code

    @contextmanager
    def stream(self, headers, body=None):
        """Gives the messages in it."""
        with self._http.stream("POST" if body else "GET", self._url, json=body, headers=headers) as response:
            assert response.status_code == 200
            yield (json.loads(each[5:]) for each in response.iter_lines() if each.startswith("data:"))

    def modern_stream(self, method, **params):
        headers = {"mcp-protocol-version": "2026-07-28", "mcp-method": method}
        headers |= {"mcp-name": params["name"]} if "name" in params else {}
        return self.stream(headers, message(method, **params, _meta=ENVELOPE | {"progressToken": 1}))


@both_generations
async def test_serves_the_working_folders_project_without_asking_for_roots(world, mode):
    world.configure(FULL, a=mock("${projectDir}"))
    asked = []

    async def roots(context):
        asked.append(context)
        return types.ListRootsResult(roots=[types.Root(uri=world.project.as_uri())])

    gateway = PortGateway(world, cwd=world.home)
    async with over_http(gateway.endpoint(), mode, list_roots_callback=roots) as client:
        assert json.loads(await said(client, "a_where"))["args"] == [str(world.home)]
    assert asked == []


async def test_takes_the_other_flags_of_the_gateway(world):
    world.configure(FULL, {"one": {"a": True}}, a=mock("${projectDir}", "${taskDir}"), b=mock())
    flags = ["--profile", "one", "--project", world.project, "--task-dir", world.home]
    async with over_http(PortGateway(world, *flags, cwd=world.root).endpoint(), "auto") as client:
        assert "b_echo" not in await names(client)
        assert json.loads(await said(client, "a_where"))["args"] == [str(world.project), str(world.home)]


def test_only_the_token_gets_in(world):
    gateway = PortGateway(world)
    url, token = gateway.url, printed_token(world)
    client = Plain(world, url, token)
    assert client.greet().status_code == 200
    assert client.greet(authorization=f"bearer {token}").status_code == 200
    for wrong in ("", "Bearer", f"Bearer {token[:-1]}", f"Basic {token}", token):
        assert client.greet(authorization=wrong).status_code == 401
    assert client.greet(origin="https://example.com").status_code == 403
    bare = {"json": message("initialize", **hello()), "trust_env": False}
    assert httpx2.post(url, **bare).status_code == 401
    assert httpx2.post(f"{url}?token={token}", **bare).status_code == 200
    listening = [each for each in psutil.Process(gateway.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_stops_cleanly_and_comes_back_at_the_same_address(world, stop):
    world.configure(FULL, a=mock(options={"stubborn": True}))
    first = PortGateway(world)
    client = Plain(world, **first.endpoint())
    session = client.session()
    call = message("tools/call", name="a_hang", _meta={"progressToken": 1})
    with client.stream(session), client.stream(session, call) as running:
        assert next(running)["params"]["message"] == "hanging"
        started = psutil.Process(first.process.pid).children(recursive=True)
        first.process.send_signal(getattr(signal, stop))
        assert len(first.ended().splitlines()) == 1
    assert first.process.returncode == 130
    assert started
    assert_gone(started)
    assert PortGateway(world, port=first.port).url == first.url
    assert client.ping(session) == 404
    assert client.greet().status_code == 200


@posix_only
async def test_runs_with_no_stdin_at_all(world):
    world.configure(FULL, a=mock())
    gateway = PortGateway(world, before=["sh", "-c", 'exec "$@" <&-', "sh"])
    async with over_http(gateway.endpoint(), "auto") as client:
        assert await said(client, "a_echo") == "{}"


@posix_only
def test_outlives_its_terminal_under_nohup(world):
    gateway = PortGateway(world, before=["nohup"])
    assert gateway.url
    gateway.process.send_signal(signal.SIGHUP)
    assert Plain(world, **gateway.endpoint()).greet().status_code == 200


def test_gateways_that_start_at_once_share_a_token(world):
    gateways = [PortGateway(world) for _ in range(3)]
    token = printed_token(world)
    for each in gateways:
        assert Plain(world, each.url, token).greet().status_code == 200
        assert "changed" not in each.stop()


def test_a_rotated_token_is_refused_at_once(world):
    gateway = PortGateway(world)
    old = Plain(world, **gateway.endpoint())
    session = old.session()
    token = printed_token(world, "--rotate-token")
    assert old.greet().status_code == 401
    new = Plain(world, gateway.url, token)
    assert new.ping(session) == 404
    assert new.ping(new.session()) == 200
    assert printed_token(world) == token
    assert "The token has changed" in gateway.stop()


async def test_rotating_ends_the_streams_and_calls_of_the_old_token(world):
    # Two servers, as two clients take turns on an older one.
    world.configure(FULL, a=mock(), b=mock())
    gateway = PortGateway(world)
    old = Plain(world, **gateway.endpoint())
    session = old.session()
    with (
        old.stream(session) as events,
        old.stream(session, message("tools/call", name="a_hang", _meta={"progressToken": 1})) as call,
        old.modern_stream("subscriptions/listen", notifications={"toolsListChanged": True}) as listening,
        old.modern_stream("tools/call", name="b_hang") as modern_call,
    ):
        for each in (call, listening, modern_call):
            next(each)
        printed_token(world, "--rotate-token")
        for each in (events, call, listening, modern_call):
            assert [one for one in each if "result" in one] == []
    async with over_http(gateway.endpoint(), "auto") as client:
        for tool in ("a_wait_for", "b_wait_for"):
            assert len(json.loads(await said(client, tool, method="notifications/cancelled", count=1))) == 1


@pytest.mark.parametrize("damage", ["{", '{"version": 1, "token": ""}', '{"version": 1, "token": 7}'])
def test_a_damaged_token_file_is_explained_and_left_alone(world, damage):
    world.write(file := world.state / "gateway-token.json", damage)
    for flags in (["--port", 0], ["--print-token"], ["--rotate-token"]):
        done = world.cli("gateway", *flags, status=1)
        assert f"{file} is damaged or unreadable. Restore it, or delete it" in done.stderr
        assert done.stdout == ""
    assert file.read_text() == damage


def test_without_a_usable_token_all_requests_are_refused(world):
    gateway = PortGateway(world)
    client = Plain(world, **gateway.endpoint())
    world.write(file := world.state / "gateway-token.json", "{")
    assert client.greet().status_code == 503
    assert gateway.says("All requests are refused. .* is damaged")
    file.unlink()
    assert client.greet(authorization="Bearer").status_code == 503
    assert Plain(world, **gateway.endpoint()).greet().status_code == 200
    assert client.greet().status_code == 401


async def test_the_token_stays_secret(world):
    token = printed_token(world)
    world.env |= {"FOR_A_CLIENT": f"Bearer {token}", "OTHER": "kept"}
    world.configure(FULL, a=mock())
    gateway = PortGateway(world)
    async with over_http(gateway.endpoint(), "auto") as client:
        seen = json.loads(await said(client, "a_where", env=["FOR_A_CLIENT", "OTHER"]))["env"]
    assert seen == {"FOR_A_CLIENT": None, "OTHER": "kept"}
    rotated = printed_token(world, "--rotate-token")
    async with over_http(gateway.endpoint(), "auto") as client:
        await said(client, "a_echo", words=f"{token} {rotated}")
    output = gateway.stop()
    assert token not in output
    assert rotated not in output
    assert token.encode() not in world.stored_bytes()
    assert world.stored_bytes().count(rotated.encode()) == 1
    assert os.name == "nt" or stat.S_IMODE((world.state / "gateway-token.json").stat().st_mode) == 0o600


def test_a_port_in_use_is_explained_before_any_server_starts(world):
    world.configure(a=mock(options={"marker": str(marker := world.root / "started")}))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = world.cli("gateway", "--port", port, status=1).stderr
    assert f"Port {port} is in use" in error
    assert "give another --port" in error
    assert not marker.exists()


@pytest.mark.parametrize("port", ["65536", "-1", "80", "http", ""])
def test_a_port_out_of_range_is_explained(world, port):
    assert "give a number from 1024 to 65535" in world.cli("gateway", "--port", port, status=2).stderr


def test_reports_what_keeps_a_server_from_starting(world):
    world.configure(a=mock(env={"KEY": "${env:NOT_SET_ANYWHERE}"}))
    assert PortGateway(world).says("'a' is .*NOT_SET_ANYWHERE.*set it where the gateway starts")
    assert PortGateway(world, "--profile", "absent").says("There is no profile 'absent'")


def test_refuses_to_be_its_own_server(world):
    gateway = PortGateway(world)
    world.configure(FULL, me={"url": gateway.url, "headers": {"Authorization": f"Bearer {printed_token(world)}"}})
    client = Plain(world, **gateway.endpoint())
    done = world.cli("test", "me", status=1)
    assert "would call itself for ever" in done.stdout + done.stderr
    assert client.greet().status_code == 200


async def test_clients_at_once_get_their_own_questions(world):
    world.configure(a=MODERN)
    endpoint, clients = PortGateway(world).endpoint(), {"red": "legacy", "green": "legacy", "blue": "auto"}
    all_asked = asyncio.Barrier(len(clients))

    async def use(name, mode):
        async def answer(_context, form):
            if "answer" in form.requested_schema["properties"]:
                return types.ElicitResult(action="accept", content={"answer": "once"})
            await all_asked.wait()
            return types.ElicitResult(action="accept", content={"colour": name})

        who = types.Implementation(name=name, version="1")
        async with over_http(endpoint, mode, elicitation_callback=answer, client_info=who) as client:
            return json.loads(await said(client, "a_ask"))["content"]["colour"]

    assert await asyncio.gather(*(use(*each) for each in clients.items())) == list(clients)


async def test_the_history_names_each_client(world):
    world.configure(FULL, a=mock())
    endpoint = PortGateway(world).endpoint()
    for name, mode in {"codex-mcp-client": "legacy", "my script": "auto"}.items():
        async with over_http(endpoint, mode, client_info=types.Implementation(name=name, version="1")) as client:
            await said(client, "a_echo")
    assert {each.get("agent") for each in world.cli_json("history")["calls"]} == {"codex", "my script"}


def test_abandoned_sessions_make_way_and_those_in_use_stay(world):
    client = Plain(world, **PortGateway(world).endpoint())
    listening, used, abandoned = client.session(), client.session(), client.session()
    with client.stream(listening):
        assert client.ping(used) == 200
        for _ in range(IDLE_SESSIONS - 1):
            client.greet()
        assert client.ping(abandoned) == 404
        assert client.ping(used) == 200
        assert client.ping(listening) == 200
