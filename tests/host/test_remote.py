"""Recovery, explanations, proxies and certificates, against servers on loopback."""

import socket
import ssl

import pytest
import trustme

from tests.servers.http_mock import HttpMock
from tests.support.world import refused, text_of


@pytest.fixture
def remote(world):
    return world.enter_context(HttpMock())


def calls_received(remote):
    return [each["params"]["name"] for each in remote.behaviour.wait_for("tools/call")]


def failed_step(world, name="a"):
    return next(each for each in world.cli_json("test", name, status=1)["steps"] if each["status"] == "failed")


def test_a_url_without_a_type_tries_streamable_http_and_then_sse(world, remote):
    world.env["TOKEN"] = "t0ken"
    world.configure(new={"url": remote.url, "headers": {"X-Key": "${env:TOKEN}"}}, old={"url": remote.sse_url})
    editor = world.editor()
    assert editor.server("new")["transport"] == "streamable-http"
    assert editor.server("old")["transport"] == "sse"
    assert {each.headers["x-key"] for each in remote.requests if each.route == "/mcp"} == {"t0ken"}


def test_after_a_lost_session_each_refused_call_is_sent_once_more(world, remote):
    world.configure(a={"url": remote.url})
    editor = world.editor()
    editor.rpc("listResources", wait=True)
    remote.sessions.clear()
    replies = [editor.begin_call("a", "echo", {"n": number})[1] for number in range(5)]
    assert [text_of(reply.result(30)) for reply in replies] == [f'{{"n": {number}}}' for number in range(5)]
    assert calls_received(remote) == ["echo"] * 5
    assert len(remote.sessions) == 1


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
@pytest.mark.parametrize(
    ("fault", "kind", "cause"), [("cut", "unavailable", "may have run"), (500, "serverError", "500")]
)
def test_a_broken_request_fails_alone_and_is_never_repeated(world, remote, path, fault, kind, cause):
    remote.intercept = lambda request: (
        request.tool == "typed" and (request.cut() if fault == "cut" else request.reply(fault))
    )
    world.configure(a={"url": remote.origin + path})
    editor = world.editor()
    _, bystander = editor.begin_call("a", "wait_for", {"method": "tools/call", "count": 2})
    with refused(kind, cause):
        editor.call("a", "typed", {"count": 1})
    assert editor.value("a", "echo") == {}
    assert "content" in bystander.result(30)
    assert [each.tool for each in remote.requests].count("typed") == 1


@pytest.mark.parametrize("path", ["/mcp", "/sse"])
def test_a_message_that_is_never_acknowledged_holds_up_no_other(world, remote, path):
    remote.intercept = lambda request: b"notifications/cancelled" in request.body and (request.rfile.read() or True)
    world.configure(a={"url": remote.origin + path})
    editor = world.editor()
    request_id, _ = editor.begin_call("a", "hang", workDoneToken=1)
    editor.received("$/progress", 2)
    editor.notify("$/cancelRequest", {"id": request_id})
    editor.received("$/progress", 3)
    assert editor.value("a", "echo") == {}


def test_a_closed_event_stream_leads_to_a_new_handshake(world, remote):
    world.configure(a={"type": "sse", "url": remote.sse_url})
    editor = world.editor()
    for connections in range(1, 8):
        remote.behaviour.wait_for("tools/list", connections)
        assert editor.value("a", "echo") == {}
        remote.close_streams()


def test_a_server_that_restarts_is_reconnected(world):
    with HttpMock(plain_json=True) as first:
        world.configure(a={"url": first.url})
        editor = world.editor()
        assert editor.value("a", "echo") == {}
    second = world.enter_context(HttpMock(port=first.server_port, many=1))
    with refused("unknownTool"):
        editor.call("a", "echo")
    assert list(editor.tools()) == ["t0"]
    assert len(second.sessions) == 1


@pytest.mark.parametrize(
    ("reply", "fields", "step", "cause"),
    [
        ((401,), {}, "sign-in", "Sign in to use it. The server answered 401 Unauthorized"),
        (
            (401,),
            {"headers": {"Authorization": "Bearer ${env:HOME}"}},
            "sign-in",
            'rejected the "Authorization" header',
        ),
        ((403,), {}, "sign-in", "403 Forbidden. The server knows who you are"),
        ((404,), {}, "address", "404 Not Found. Nothing is served at this path"),
        ((500,), {}, "handshake", "500 Internal Server Error. The fault is on its side"),
        ((200, "<html>Welcome</html>", "text/html"), {}, "address", "returns an HTML page"),
    ],
)
def test_each_failure_reads_differently(world, remote, reply, fields, step, cause):
    remote.intercept = lambda request: request.reply(*reply)
    world.configure(a={"url": remote.url, **fields})
    found = failed_step(world)
    assert found["step"] == step, found
    assert cause in found["message"], found


def test_a_refused_connection_says_so(world):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        world.configure(a={"url": f"http://127.0.0.1:{unused.getsockname()[1]}/mcp"})
        found = failed_step(world)
    assert found["step"] == "address"
    assert "was refused" in found["message"]


def test_headers_follow_a_redirect_only_within_the_origin(world, remote):
    other = world.enter_context(HttpMock())
    targets = {"/away": other.url, "/moved": "/mcp"}
    remote.intercept = lambda request: request.route in targets and request.reply(307, location=targets[request.route])
    world.configure(**{path[1:]: {"url": remote.origin + path, "headers": {"X-Key": "k"}} for path in targets})
    assert world.cli_json("test", "moved")["ok"]
    assert f"redirects to {other.url}" in failed_step(world, "away")["message"]
    assert other.requests == []


def test_a_private_authority_is_trusted_through_ca_file_or_the_system(world):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(pem := str(world.root / "ca.pem"))
    entry = {"url": world.enter_context(HttpMock(tls)).url}
    world.configure(a=entry)
    found = failed_step(world)
    assert found["step"] == "tls"
    assert "certificate of 127.0.0.1 is not trusted" in found["message"]
    world.configure({"caFile": pem}, a=entry)
    assert world.cli_json("test", "a")["ok"]
    world.configure(a=entry)
    world.env["SSL_CERT_FILE"] = pem
    assert world.cli_json("test", "a")["ok"]


def test_other_hosts_go_through_the_proxy_and_loopback_goes_direct(world, remote):
    # A plain HTTP proxy gets the whole URL as its path, so the mock can stand for both proxy and server.
    proxy = world.enter_context(HttpMock())
    world.env["HTTP_PROXY"] = proxy.origin
    world.configure(far={"url": "http://mcp.invalid/mcp"}, near={"url": remote.url})
    editor = world.editor()
    assert editor.value("far", "echo") == editor.value("near", "echo") == {}
    assert {each.path for each in proxy.requests} == {"http://mcp.invalid/mcp"}


@pytest.mark.parametrize(
    ("scheme", "cause"), [("socks", "connection to the proxy 127.0.0.1"), ("socks4", "uses socks4://")]
)
def test_an_odd_proxy_scheme_harms_only_the_servers_that_need_it(world, remote, scheme, cause):
    unused = world.enter_context(socket.socket())
    unused.bind(("127.0.0.1", 0))
    world.env["ALL_PROXY"] = f"{scheme}://127.0.0.1:{unused.getsockname()[1]}"
    world.configure(a={"url": "http://mcp.invalid/mcp"}, near={"url": remote.url})
    assert world.cli_json("test", "near")["ok"]
    assert cause in failed_step(world)["message"]
