"""Enterprise-managed authorization, against an identity provider on loopback."""

import json

import pytest

from tests.host.test_sign_in import begin_login, browse, free_port, login
from tests.servers.assertion_servers import (
    TOKEN_EXCHANGE,
    AssertionServer,
    IdentityProvider,
    everything_sent_to,
    signed,
)
from tests.support.world import refused


@pytest.fixture
def provider(world):
    port = free_port()
    made = world.enter_context(IdentityProvider(f"http://127.0.0.1:{port}/callback"))
    made.callback_port = port
    world.env |= {"AT_PROVIDER": "p7Kq2mX9vLw4", "AT_SERVER": "s3Hd8nB5tRz1"}
    return made


def allowed_server(world, provider):
    made = world.enter_context(AssertionServer())
    provider.policy[made.issuer] = ["read", "admin"]
    return made


@pytest.fixture
def server(world, provider):
    made = allowed_server(world, provider)
    world.configure(a=entry(made, provider))
    return made


def entry(server, provider, at_provider=None, **oauth):
    named = {"issuer": provider.issuer, "clientId": "saarthi", "clientSecret": "${env:AT_PROVIDER}"}
    client = {"issuer": server.issuer, "clientId": "at-server", "clientSecret": "${env:AT_SERVER}"}
    sign_in = {"identityProvider": named | (at_provider or {}), "callbackPort": provider.callback_port}
    return {"url": server.url, "oauth": client | sign_in | oauth}


def test_one_sign_in_serves_every_server_and_front_end(world, provider, server):
    other = allowed_server(world, provider)
    world.configure(a=entry(server, provider), b=entry(other, provider))
    editor = world.editor()
    assert provider.issuer in editor.server("a", "needsSignIn")["error"]["message"]
    editor.server("b", "needsSignIn")
    assert login(editor) == {"scopes": ["openid", "offline_access"], "warnings": []}
    assert editor.value("a", "echo") == {}
    assert editor.value("b", "echo") == {}
    assert world.cli("call", "b", "echo").stdout == "{}\n"
    assert len(provider.authorizations) == 1
    assert "resource" not in provider.authorizations[0]
    assert {(each["audience"], each["resource"]) for each in provider.exchanges} == {
        (server.issuer, server.url),
        (other.issuer, other.url),
    }
    assert [(each["url"], each["servers"]) for each in editor.rpc("listSignIns")["signIns"]] == [
        (provider.issuer, ["a", "b"])
    ]
    assert "every server that uses it" in world.cli("logout", "a").stdout
    editor.server("b", "needsSignIn")
    assert provider.refreshes == {}


def test_each_party_gets_only_what_is_meant_for_it(world, provider, server):
    world.configure(a=entry(server, provider) | {"headers": {"X-Door": "front-door-key"}})
    editor = world.editor()
    login(editor)
    editor.value("a", "echo")
    of_provider = [*provider.id_tokens, *provider.refreshes, *provider.access]
    assert not any(each in everything_sent_to(server) for each in of_provider)
    assert not any(each in everything_sent_to(provider) for each in ("front-door-key", *server.access))
    assert not any(each.encode() in world.stored_bytes() for each in (*of_provider, *server.access))
    for token in (provider.id_tokens[0], *provider.refreshes, server.assertions[-1], [*server.access][-1]):
        with refused("serverError", r"bad \*\*\* token"):
            editor.call("a", "fail", {"message": f"bad {token} token"})


def test_a_server_cannot_choose_the_audience(world, provider, server):
    other = allowed_server(world, provider)
    listing = {"resource": server.url, "authorization_servers": [other.issuer]}
    server._resource_metadata = lambda request: request.reply(200, listing)
    editor = world.editor()
    login(editor)
    editor.server("a")
    assert {each["audience"] for each in provider.exchanges} == {server.issuer}
    assert other.requests == []


def test_a_server_cannot_pass_for_another_resource(world, provider, server):
    other = allowed_server(world, provider)
    listing = {"resource": other.url, "authorization_servers": [server.issuer]}
    server._resource_metadata = lambda request: request.reply(200, listing)
    assert "for a different resource" in login(world.editor())["warnings"][0]
    assert provider.exchanges == []


def test_a_trusted_folder_cannot_add_a_server_to_the_sign_in_unasked(world, provider, server):
    editor = world.editor()
    login(editor)
    world.configure_project(plain={"url": server.url, "disabled": True})
    world.cli("trust", "--folder", "--yes")
    other = allowed_server(world, provider)
    world.configure_project(b=entry(other, provider))
    editor.server("b", "untrusted")
    assert other.requests == []
    prompt = editor.rpc("describeTrust", server="b")
    assert f"Acts as you: with your sign-in at {provider.issuer}" in prompt["text"]
    world.cli("trust", "b", "--yes")
    editor.server("b")


def test_another_client_at_the_provider_does_not_share_the_sign_in(world, provider, server):
    world.configure(a=entry(server, provider), b=entry(server, provider, {"clientId": "another"}))
    editor = world.editor()
    login(editor)
    assert [each["servers"] for each in editor.rpc("listSignIns")["signIns"]] == [["a"]]
    editor.server("b", "needsSignIn")


def test_a_refusal_by_policy_names_the_provider_and_the_next_step(world, provider, server):
    provider.policy.clear()
    editor = world.editor()
    [warning] = login(editor)["warnings"]
    assert f"Your identity provider, {provider.issuer}, refused access (invalid_grant)" in warning
    assert f"Ask your administrator to allow you this server, whose audience is {server.issuer}" in warning
    assert "Ask your administrator" in editor.server("a", "failed")["error"]["message"]
    assert server.assertions == []
    provider.policy[server.issuer] = ["read"]
    assert world.cli("call", "a", "echo").stdout == "{}\n"


@pytest.mark.parametrize(
    "answer",
    [{"issued_token_type": "urn:ietf:params:oauth:token-type:access_token"}, {"access_token": signed(aud="other")}],
    ids=["another kind", "another audience"],
)
def test_only_a_grant_for_the_server_is_passed_on(world, provider, server, answer):
    provider.answer = answer
    assert "so it was not passed on" in login(world.editor())["warnings"][0]
    assert server.assertions == []


def test_a_wrong_secret_is_traced_to_its_client(world, provider, server):
    world.env["AT_SERVER"] = "mistaken-secret"
    assert 'Check "oauth.clientId"' in login(world.editor())["warnings"][0]
    world.env["AT_PROVIDER"] = "mistaken-secret"
    assert 'in "oauth.identityProvider"' in world.cli("call", "a", "echo", status=1).stderr


def test_it_renews_without_the_user_until_the_provider_ends_the_sign_in(world, provider, server):
    editor = world.editor()
    login(editor)
    editor.value("a", "echo")
    provider.id_tokens.clear()
    server.expire_access_tokens()
    assert editor.value("a", "echo") == {}
    assert provider.grants[-3:] == ["refused", "refresh_token", TOKEN_EXCHANGE]
    provider.id_tokens.clear()
    provider.refreshes.clear()
    server.expire_access_tokens()
    with refused("unavailable", "saarthi-mcp login a"):
        editor.call("a", "echo")
    editor.server("a", "needsSignIn")


def test_the_refresh_token_stands_in_where_a_refresh_brings_no_id_token(world, provider, server):
    provider.renews_id_token = False
    editor = world.editor()
    login(editor)
    editor.value("a", "echo")
    provider.id_tokens.clear()
    server.expire_access_tokens()
    assert editor.value("a", "echo") == {}
    assert provider.exchanges[-1]["subject_token"] in provider.refreshes


def test_a_new_sign_in_changes_the_account_of_a_running_server(world, provider, server):
    editor = world.editor()
    login(editor)
    editor.value("a", "echo")
    earlier = set(server.access)
    provider.user = "bob"
    login(editor)
    editor.value("a", "echo")
    last_call = [each for each in server.requests if each.tool][-1]
    assert last_call.headers["authorization"].removeprefix("Bearer ") not in earlier
    assert server.accepted[-1]["sub"] == "bob"


def test_more_scopes_are_asked_of_the_provider_unless_the_entry_fixes_them(world, provider, server):
    world.configure(a=entry(server, provider), fixed=entry(server, provider, scopes=["read"]))
    editor = world.editor()
    login(editor)
    with refused("unavailable", 'needs more scopes: admin. Add them to "oauth.scopes"'):
        editor.call("fixed", "where")
    assert not editor.call("a", "where").get("isError")
    assert provider.exchanges[-1]["scope"] == "read admin"


def test_a_scope_that_the_policy_withholds_fails_only_its_tool(world, provider, server):
    provider.policy[server.issuer] = ["read"]
    editor = world.editor()
    login(editor)
    with refused("unavailable", "did not grant the scopes"):
        editor.call("a", "where")
    assert editor.value("a", "echo") == {}


@pytest.mark.parametrize("claims", [{"nonce": "replayed"}, {"aud": "another"}, {"iss": "https://other.example"}])
def test_an_id_token_for_something_else_is_no_sign_in(world, provider, server, claims):
    provider.id_claims = claims
    editor = world.editor()
    link, reply = begin_login(editor)
    assert "Not signed in" in browse(link).text
    with refused("unavailable", "is not for this sign-in"):
        reply.result(30)
    assert editor.rpc("listSignIns") == {"signIns": []}


def test_the_sign_in_page_is_about_the_provider(world, provider, server):
    editor = world.editor()
    check = editor.rpc("checkSignIn", server="a")
    assert check["issuer"] == provider.issuer
    assert [each["way"] for each in check["identities"]] == ["ownClient"]
    editor.rpc("setOauthClient", server="a", clientId="newer")
    oauth = json.loads(world.global_file.read_text())["mcpServers"]["a"]["oauth"]
    assert oauth["identityProvider"] == {"issuer": provider.issuer, "clientId": "newer"}
    assert oauth["clientId"] == "at-server"


def test_a_pasted_entry_keeps_its_provider_and_moves_its_secret_to_the_vault(world, provider, server):
    pasted = entry(server, provider, {"clientSecret": world.env["AT_PROVIDER"]})
    world.cli("add", "--paste", json.dumps({"mcpServers": {"pasted": pasted}}))
    assert world.env["AT_PROVIDER"] not in world.global_file.read_text()
    assert login(world.editor(), "pasted")["warnings"] == []


def test_a_sign_in_that_is_not_kept_up_lasts_as_long_as_its_id_token(world, provider, server):
    provider.id_claims = {"exp": 4_000_000_000}
    assert login(world.editor(), without=["staySignedIn"])["expiresAt"] == 4_000_000_000
    assert provider.authorizations[0]["scope"] == "openid"


def test_a_metadata_document_can_be_the_client_at_the_server(world, provider, server):
    document = "https://apps.acme.dev/saarthi.json"
    server.clients[document] = {}
    world.configure(a=entry(server, provider, clientId=None, clientSecret=None, clientMetadataUrl=document))
    editor = world.editor()
    login(editor)
    assert editor.value("a", "echo") == {}


def test_a_server_may_go_by_its_origin(world, provider, server):
    listing = {"resource": server.origin, "authorization_servers": [server.issuer]}
    server._resource_metadata = lambda request: request.reply(200, listing)
    assert login(world.editor())["warnings"] == []
    assert provider.exchanges[0]["resource"] == server.origin


def test_a_saved_company_sign_in_can_be_ended_by_its_address(world, provider, server):
    editor = world.editor()
    login(editor)
    editor.server("a")
    world.cli("logout", provider.issuer)
    editor.server("a", "needsSignIn")


def test_an_id_token_from_a_variable_needs_no_browser(world, provider, server):
    world.env["GIVEN"] = provider.new_id_token()
    world.configure(a=entry(server, provider, {"idToken": "${env:GIVEN}"}))
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert provider.authorizations == []
    assert "credentials in its entry" in world.cli("login", "a", status=1).stderr


@pytest.mark.parametrize(
    ("claims", "cause"), [({"seconds": -5}, "has expired"), ({"iss": "https://other.example"}, "is not from")]
)
def test_an_unfit_id_token_is_not_sent(world, provider, server, claims, cause):
    world.env["GIVEN"] = provider.new_id_token(**claims)
    world.configure(a=entry(server, provider, {"idToken": "${env:GIVEN}"}))
    assert f'"oauth.identityProvider.idToken" {cause}' in world.cli("call", "a", "echo", status=1).stderr
    assert provider.requests == []
