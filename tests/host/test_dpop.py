"""Tokens that are bound to a key."""

import pytest

from tests.host.test_sign_in import login
from tests.servers.dpop_server import DpopServer
from tests.support.world import refused


@pytest.fixture
def server(world):
    made = world.enter_context(DpopServer())
    world.configure(a={"url": f"{made.url}?tenant=1"})
    return made


def test_a_bound_sign_in_is_shared_and_refreshed_with_its_key(world, server):
    editor = world.editor()
    login(editor)
    assert editor.value("a", "echo") == {}
    server.expire_access_tokens()
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert editor.value("a", "echo") == {}
    assert server.grants == ["authorization_code", "refresh_token"]
    assert set(server.bound.values()) == {server.authorizations[0]["dpop_jkt"]}
    assert b"P-256" not in world.stored_bytes()


def test_a_new_nonce_costs_no_token_and_repeats_no_call(world, server):
    server.nonce = "first"
    editor = world.editor()
    login(editor)
    editor.value("a", "echo")
    server.nonce = "second"
    assert editor.value("a", "echo") == {}
    assert server.grants == ["authorization_code"]
    assert len(server.behaviour.wait_for("tools/call")) == 2


def test_scopes_are_read_from_a_dpop_challenge(world, server):
    editor = world.editor()
    assert login(editor)["scopes"] == ["read"]
    with refused("unavailable", "needs more scopes: admin"):
        editor.call("a", "where")
    login(editor)
    assert not editor.call("a", "where").get("isError")


def test_client_credentials_are_bound_too(world, server):
    server.clients["ci"] = {"client_secret": "ci-secret-1"}
    world.env["CI_SECRET"] = "ci-secret-1"
    oauth = {"grant": "client_credentials", "clientId": "ci", "clientSecret": "${env:CI_SECRET}"}
    world.configure(a={"url": server.url, "oauth": oauth})
    assert world.cli("call", "a", "echo").stdout == "{}\n"


@pytest.mark.parametrize(
    ("demands", "oauth", "is_bound"),
    [(False, {}, False), (False, {"dpop": True}, True), (True, {"dpop": False}, False)],
)
def test_the_server_decides_unless_the_entry_does(world, server, demands, oauth, is_bound):
    server.demands = demands
    world.configure(a={"url": server.url, "oauth": oauth})
    login(world.editor())
    assert bool(server.bound) == is_bound


def test_a_server_that_takes_bearer_tokens_too_keeps_getting_them(world, server):
    server.demands, guard = False, server.intercept

    def offer_both(request):
        if request.route == "/mcp" and "authorization" not in request.headers:
            return request.reply(401, www_authenticate='Bearer scope="read", DPoP algs="RS256"')
        return guard(request)

    server.intercept = offer_both
    login(editor := world.editor())
    assert editor.value("a", "echo") == {}
    assert not server.bound
