"""A test, a link or a sign-out reports only what happened."""

import threading

import psutil
import pytest

from tests.host.test_sign_in import begin_login, free_port, login
from tests.servers.http_mock import HttpMock
from tests.servers.oauth_server import OAuthServer
from tests.support.world import mock, refused


@pytest.fixture
def provider(world):
    made = world.enter_context(OAuthServer())
    world.configure(a={"url": made.url})
    return made


def hang(world, server, matches):
    released, answer = threading.Event(), server.intercept
    world.callback(released.set)
    server.intercept = lambda request: released.wait() if matches(request) else answer(request)


def failed_step(report):
    assert report["ok"] is False
    return next(each for each in report["steps"] if each["status"] == "failed")


def test_a_server_that_has_stopped_answering_fails_its_test(world):
    world.configure(a=mock(timeout=1))
    editor = world.editor()
    process = psutil.Process(editor.server("a")["pid"])
    process.suspend()
    assert "gave no answer in 1 s" in failed_step(editor.rpc("testServer", server="a"))["message"]
    process.resume()
    assert editor.rpc("testServer", server="a")["ok"] is True


def test_a_remote_server_that_hangs_fails_its_test_despite_its_known_tools(world):
    remote = world.enter_context(HttpMock())
    world.configure(a={"url": remote.url, "timeout": 1, "connectTimeout": 2})
    editor = world.editor()
    editor.server("a")
    hang(world, remote, lambda _: True)
    assert failed_step(editor.rpc("testServer", server="a"))["step"] == "handshake"
    assert failed_step(world.cli_json("test", "a", status=1))["step"] == "handshake"


def test_a_test_that_finds_the_sign_in_ended_leads_to_a_new_one(world, provider):
    editor = world.editor()
    login(editor)
    editor.server("a")
    provider.access.clear()
    provider.refreshes.clear()
    assert editor.rpc("testServer", server="a")["state"] == "needsSignIn"
    assert editor.servers()["a"]["signIn"] == {"signedIn": False, "needed": True}
    login(editor)
    assert editor.rpc("testServer", server="a")["ok"] is True


def test_a_hidden_entry_is_not_reported_as_the_one_that_hides_it(world):
    world.configure(a={"command": "no-such-program"}, b=mock())
    world.configure_project(a=mock())
    editor = world.editor(trustProject=True)
    assert editor.server("a")["hides"]["uri"] == world.global_file.as_uri()
    assert editor.rpc("testServer", server="a", scope="project")["ok"] is True
    report = editor.rpc("testServer", server="a", scope="global")
    assert "was not tested" in failed_step(report)["message"]
    assert report["hidden"]["uri"] == world.global_file.as_uri()
    with refused("unknownServer", 'no project entry "b"'):
        editor.rpc("testServer", server="b", scope="project")


def test_another_folders_entry_is_not_tested_in_place_of_the_one_meant(world):
    second = world.root / "second"
    world.configure_project(a=mock())
    world.write(second / ".saarthi/mcp.json", {"mcpServers": {"a": {"command": "no-such-program"}}})
    editor = world.editor([world.project, second], trustProject=True)
    assert editor.rpc("testServer", server="a", scope="project", folder=world.project.as_uri())["ok"] is True
    report = editor.rpc("testServer", server="a", scope="project", folder=second.as_uri())
    assert report["hidden"]["uri"].startswith(second.as_uri())


def test_another_addresses_sign_in_cannot_be_linked(world, provider):
    other = world.enter_context(OAuthServer())
    world.configure(
        a={"url": provider.url, "oauth": {"connection": "work"}},
        same={"url": provider.url},
        other={"url": other.url},
        tenant={"url": f"{provider.url}?tenant=2"},
    )
    editor, before = world.editor(), world.global_file.read_text()
    login(editor)
    for name in ("other", "tenant"):
        assert editor.rpc("listSignIns", server=name) == {"signIns": []}
        with refused("invalidArguments", "was not linked"):
            editor.rpc("linkSignIn", server=name, connection="work", url=provider.url)
    assert world.global_file.read_text() == before
    assert len(editor.rpc("listSignIns", server="same")["signIns"]) == 1
    assert editor.rpc("linkSignIn", server="same", connection="work", url=provider.url)["signedIn"] is True
    assert editor.rpc("linkSignIn", server="other", connection="work")["signedIn"] is False


def test_an_entry_with_credentials_of_its_own_is_not_said_to_use_a_sign_in(world, provider):
    unattended = {"grant": "client_credentials", "clientId": "robot", "clientSecret": "robot-secret"}
    world.configure(a={"url": provider.url}, robot={"url": provider.url, "oauth": unattended})
    editor = world.editor()
    login(editor)
    with refused("invalidArguments", "credentials in its entry"):
        editor.rpc("linkSignIn", server="robot", url=provider.url)
    assert editor.rpc("linkSignIn", server="robot")["signedIn"] is False


@pytest.mark.parametrize(
    ("fault", "words"), [("refuses", "503"), ("hangs", "did not answer within 5 s"), ("cannot", "offers no way")]
)
def test_a_sign_out_says_that_the_tokens_were_not_revoked(world, provider, fault, words):
    if fault == "cannot":
        provider.metadata["revocation_endpoint"] = None
    editor, answer = world.editor(), provider.intercept
    login(editor)
    if fault == "hangs":
        hang(world, provider, lambda request: request.route.endswith("/revoke"))
    else:
        provider.intercept = lambda request: (
            request.reply(503) if request.route.endswith("/revoke") else answer(request)
        )
    done = world.cli("logout", "a")
    assert done.stdout == "Signed out of a on this machine only.\n"
    assert words in done.stderr
    editor.server("a", "needsSignIn")
    assert editor.rpc("logout", server="a")["wasSignedIn"] is False


def test_a_cancelled_sign_out_leaves_no_sign_in_without_tokens(world, provider):
    editor, asked = world.editor(), threading.Event()
    login(editor)
    hang(world, provider, lambda request: request.route.endswith("/revoke") and not asked.set())
    request_id, _ = editor.begin("saarthi/logout", {"server": "a"})
    assert asked.wait(30)
    editor.notify("$/cancelRequest", {"id": request_id})
    editor.server("a", "needsSignIn")
    assert editor.rpc("listSignIns") == {"signIns": []}


def test_automatic_registration_after_a_wrong_own_client(world, provider):
    world.configure(a={"url": provider.url, "oauth": {"callbackPort": free_port()}})
    editor = world.editor()
    editor.rpc("setOauthClient", server="a", clientId="wrong", clientSecret="wrong-secret")
    begin_login(editor)
    editor.rpc("setOauthClient", server="a")
    login(editor)
    assert [each["client_id"] for each in provider.authorizations] == list(provider.clients)


def test_staying_signed_in_can_be_switched_off(world, provider):
    provider.metadata["scopes_supported"] = ["read", "offline_access"]
    editor = world.editor()
    check = editor.rpc("checkSignIn", server="a")
    assert check["clientSearch"]["query"].startswith("127.0.0.1 ")
    assert "expiresAt" in login(editor, without=[each["name"] for each in check["extras"]])
    assert [each["grant_types"] for each in provider.clients.values()] == [["authorization_code"]]
    assert editor.value("a", "echo") == {}
    provider.expire_access_tokens()
    with refused("unavailable", "Sign in again"):
        editor.call("a", "echo")
    assert "expiresAt" not in login(editor)
    assert [each["scope"] for each in provider.authorizations] == ["read", "read offline_access"]
