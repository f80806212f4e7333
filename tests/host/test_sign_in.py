"""OAuth against an authorization server on loopback."""

import shlex
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest

from tests.servers.http_mock import HttpMock
from tests.servers.oauth_server import OAuthServer
from tests.support.world import SAARTHI, posix_only, refused


def browse(url, follow=True):
    return httpx2.get(url, follow_redirects=follow, trust_env=False, timeout=60)


def begin_login(editor, name="a", **params):
    earlier = sum(each["method"] == "window/showDocument" for each in editor.inbox)
    _, reply = editor.begin("saarthi/login", {"server": name, **params})
    request = editor.received("window/showDocument", earlier + 1)
    editor.respond(request, {"success": True})
    return request["params"]["uri"], reply


def login(editor, name="a", **params):
    link, reply = begin_login(editor, name, **params)
    assert "Signed in" in browse(link).text
    return reply.result(30)


@pytest.fixture
def server(world):
    made = world.enter_context(OAuthServer())
    world.configure(a={"url": made.url})
    return made


def test_one_sign_in_on_request_serves_every_front_end(world, server):
    editor = world.editor()
    editor.server("a", "needsSignIn")
    editor.problem(world.global_file, "needs-sign-in")
    with refused("unavailable", "saarthi-mcp login a"):
        editor.call("a", "echo")
    assert "window/showDocument" not in [each["method"] for each in editor.inbox]
    assert server.clients == {}
    assert login(editor) == {"scopes": ["read"], "warnings": []}
    assert editor.value("a", "echo") == {}
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert not any(token.encode() in world.stored_bytes() for token in (*server.access, *server.refreshes))
    with refused("serverError", r"bad token \*\*\*"):
        editor.call("a", "fail", {"message": f"bad token {next(iter(server.access))}"})
    world.cli("logout", "a")
    editor.server("a", "needsSignIn")


def test_a_sign_in_can_be_ended_after_its_entry_is_gone(world, server):
    entry = {"url": f"{server.url}?tenant=hush-hush", "oauth": {"connection": "work"}}
    world.configure(a=entry)
    editor = world.editor()
    login(editor)
    editor.rpc("removeServer", server="a")
    assert b"hush-hush" not in world.stored_bytes()
    with refused("invalidArguments", f'Saved: {server.url} .connection "work"'):
        editor.rpc("logout", url=server.url)
    assert len(server.refreshes) == 1
    world.cli("logout", server.url, "--connection", "work")
    assert editor.rpc("listSignIns") == {"signIns": []}
    assert server.refreshes == {}


def test_check_sign_in(world, server):
    open_server = world.enter_context(HttpMock())
    world.configure(a={"url": server.url, "tools": {"where": {"scopes": ["admin"]}}})
    editor = world.editor()
    check = editor.rpc("checkSignIn", server="a")
    assert check["needed"] is True
    assert check["issuer"] == server.issuer
    assert [(each["way"], each["available"], each["recommended"]) for each in check["identities"]] == [
        ("clientMetadata", False, False),
        ("registration", True, True),
        ("ownClient", True, False),
    ]
    assert all(part in check["identities"][2]["detail"] for part in (check["redirectUri"], f"{server.issuer}/apps"))
    assert [(each["scope"], each["askedByServer"]) for each in check["scopes"]] == [("read", True), ("admin", False)]
    assert "Automatic registration (recommended)" in world.cli("login", "--check", server.url).stdout
    assert editor.rpc("checkSignIn", url=open_server.url)["needed"] is False
    assert server.clients == {}
    assert '"read"' in login(editor, scopes=["extra"])["warnings"][0]
    with refused("unavailable", "needs more scopes: admin"):
        editor.call("a", "where")


@posix_only
def test_the_cli_opens_the_browser_and_prints_the_link(world, server):
    visit = "import sys, httpx2; httpx2.get(sys.argv[1], follow_redirects=True, timeout=60)"
    world.env["BROWSER"] = f"{shlex.join([sys.executable, '-c', visit])} %s"
    editor = world.editor()
    editor.server("a", "needsSignIn")
    assert f"{server.issuer}/authorize?" in world.cli("login", "a").stdout
    editor.server("a")


@posix_only
def test_the_address_can_be_pasted_where_the_browser_cannot_return(world, server):
    world.env["BROWSER"] = "true"
    process = world.spawn(
        [SAARTHI, "login", "a"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    link = next(line for line in process.stdout if line.startswith("http")).strip()
    output, errors = process.communicate(
        f"http://wrong\n{browse(link, follow=False).headers['location']}\n", timeout=60
    )
    assert process.returncode == 0
    assert output == "Signed in to a.\n"
    assert "not the address" in errors


def test_a_denied_or_abandoned_sign_in_can_be_retried_on_the_registered_port(world, server):
    editor = world.editor()
    _, abandoned = begin_login(editor)
    server.deny = True
    link, denied = begin_login(editor)
    with refused("unavailable", "newer sign-in"):
        abandoned.result(30)
    assert len(server.clients) == 1
    assert "Access was denied" in browse(link).text
    with refused("unavailable", "Access was denied"):
        denied.result(30)
    server.deny = False
    port = urlsplit(server.authorizations[0]["redirect_uri"]).port
    with socket.create_server(("127.0.0.1", port)):
        link, reply = begin_login(editor)
        editor.rpc("finishLogin", server="a", url=browse(link, follow=False).headers["location"])
    assert reply.result(30)["scopes"] == ["read"]


def test_two_processes_refresh_a_single_use_token_once_also_after_a_restart(world, server):
    windows = [world.editor(), world.editor()]
    login(windows[0])
    for window in windows:
        window.server("a")
    server.expire_access_tokens()
    for reply in [window.begin_call("a", "echo")[1] for window in windows * 3]:
        assert "content" in reply.result(30)
    server.expire_access_tokens()
    world.cli("call", "a", "echo")
    assert server.grants == ["authorization_code", "refresh_token", "refresh_token"]


def test_an_outage_keeps_the_sign_in_and_only_a_refusal_ends_it(world, server):
    editor = world.editor()
    login(editor)
    editor.rpc("listResources", wait=True)
    server.expire_access_tokens()
    server.token_outages = 1
    editor.rpc("restartServer", server="a")
    assert editor.value("a", "echo") == {}
    assert server.token_outages == 0
    assert len(server.authorizations) == 1
    server.expire_access_tokens()
    server.refreshes.clear()
    with refused("unavailable", "Sign in again"):
        editor.call("a", "echo")
    editor.server("a", "needsSignIn")
    login(editor)
    assert editor.value("a", "echo") == {}


def test_a_sign_in_without_a_refresh_token_shows_its_expiry(world, server):
    server.refresh = False
    editor = world.editor()
    expiry = login(editor)["expiresAt"]
    assert editor.server("a")["signIn"] == {"signedIn": True, "needed": False, "expiresAt": expiry}


def test_insufficient_scope_leads_to_a_sign_in_with_the_union(world, server):
    editor = world.editor()
    login(editor)
    with refused("unavailable", "needs more scopes: admin"):
        editor.call("a", "where")
    assert editor.value("a", "echo") == {}
    assert editor.servers()["a"]["signIn"]["needed"] is True
    assert login(editor)["scopes"] == ["read", "admin"]
    assert "pid" in editor.value("a", "where")
    assert editor.servers()["a"]["signIn"]["needed"] is False


def test_connections_keep_accounts_apart_and_tokens_with_their_server(world, server):
    other, work = world.enter_context(OAuthServer()), {"connection": "work"}
    world.configure(a={"url": server.url, "oauth": work}, b={"url": server.url}, c={"url": other.url, "oauth": work})
    editor = world.editor()
    login(editor)
    editor.server("a")
    editor.server("b", "needsSignIn")
    editor.rpc("linkSignIn", server="b", connection="work")
    editor.server("b")
    assert editor.rpc("listSignIns") == {
        "signIns": [{"url": server.url, "connection": "work", "scopes": ["read"], "servers": ["a", "b"]}]
    }
    editor.server("c", "needsSignIn")
    assert not any("authorization" in each.headers for each in other.requests)


def test_an_own_client(world, server):
    server.registration = False
    with socket.create_server(("127.0.0.1", 0)) as free:
        world.configure(a={"url": server.url, "oauth": {"callbackPort": free.getsockname()[1]}})
    editor = world.editor()
    redirect = editor.rpc("checkSignIn", server="a")["redirectUri"]
    with refused("unavailable", f"Register one there with the redirect address {redirect}"):
        editor.rpc("login", server="a")
    server.clients["mine"] = {"client_secret": "s3cret-value", "redirect_uris": [redirect]}
    editor.rpc("setOauthClient", server="a", clientId="mine", clientSecret="s3cret-value")
    login(editor)
    server.expire_access_tokens()
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert "s3cret-value" not in world.global_file.read_text()


def test_client_credentials_need_no_person(world, server):
    server.clients["ci"] = {"client_secret": "s3cret-value"}
    world.configure(
        a={
            "url": server.url,
            "oauth": {"grant": "client_credentials", "clientId": "ci", "clientSecret": "${env:CI_SECRET}"},
        }
    )
    world.env["CI_SECRET"] = "wrong-value"
    assert "invalid_client" in world.cli("call", "a", "echo", status=1).stderr
    world.env["CI_SECRET"] = "s3cret-value"
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert server.grants == ["client_credentials"]
    assert server.authorizations == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.mark.parametrize("own_client", [True, False])
def test_a_provider_that_takes_only_localhost(world, server, own_client):
    address = f"http://localhost:{free_port()}/oauth/done"
    server.clients["mine"] = {"redirect_uris": [address]}
    world.configure(
        a={"url": server.url, "oauth": {"redirectUri": address, **({"clientId": "mine"} if own_client else {})}}
    )
    editor = world.editor()
    assert editor.rpc("checkSignIn", server="a")["redirectUri"] == address
    login(editor)
    assert server.authorizations[0]["redirect_uri"] == address
    assert editor.value("a", "echo") == {}


@pytest.mark.parametrize(
    "address", ["https://h.example/cb", "http://localhost.example:80/cb", "http://localhost/cb", "${env:HOME}"]
)
def test_a_sign_in_returns_only_to_this_machine(world, server, address):
    world.configure(a={"url": server.url, "oauth": {"redirectUri": address}})
    assert '"redirectUri" must be http://localhost' in world.cli("login", "a", status=1).stderr


def test_a_front_door_gets_the_entrys_headers_and_no_other_origin_does(world, server):
    elsewhere, behind_door = world.enter_context(OAuthServer()), server.intercept
    server.intercept = lambda request: behind_door(request) if request.headers["x-door"] else request.reply(403)
    server.issuer, server.access = elsewhere.issuer, elsewhere.access
    assert "403 Forbidden" in world.cli("login", "a", status=1).stderr
    world.configure(a={"url": server.url, "headers": {"X-Door": "open-sesame"}})
    editor = world.editor()
    login(editor)
    assert editor.value("a", "echo") == {}
    assert {each.headers["x-door"] for each in elsewhere.requests} == {None}


@pytest.mark.parametrize("first", ["login", "logout"])
def test_a_damaged_token_store_is_named_and_blocks_nothing(world, server, first):
    editor = world.editor()
    login(editor)
    editor.server("a")
    # By rename: a running process that saw the file empty would make a sound database of it.
    world.write(world.state / "tokens-1/oauth.sqlite3", b"not a database" * 100)
    assert "file of saved sign-ins is damaged" in world.cli("call", "a", "echo", status=1).stderr
    if first == "logout":
        assert "could not be revoked" in world.cli("logout", "a").stderr
    login(editor)
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    assert len(list((world.state / "tokens-1").glob("damaged-*"))) == 1


def test_a_sign_in_survives_the_absence_of_the_key_and_can_be_ended_without_it(world, server):
    login(world.editor())
    key = (key_file := world.state / "key.json").read_text()
    key_file.unlink()
    assert "key is missing" in world.cli("call", "a", "echo", status=1).stderr
    assert "key is missing" in world.cli("secret", "set", "KEY", stdin="x", status=1).stderr
    world.write(key_file, key)
    assert world.cli("call", "a", "echo").stdout == "{}\n"
    key_file.unlink()
    assert "could not be revoked" in world.cli("logout", "a").stderr
    login(world.editor())
    assert world.cli("call", "a", "echo").stdout == "{}\n"
