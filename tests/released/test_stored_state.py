"""What each release stored still opens whole, and still counts. write_state.py shows what was done with the release."""

import json
import sys

import pytest

from devtools.releases.records import FIRST_RELEASE, RECORDS
from tests.released.restoring import restore
from tests.released.surroundings import OTHER_SECRET, PROJECT_TOKEN, VAULT_TOKEN, surround, use_keyring
from tests.support.world import refused, text_of

RELEASES = sorted(path.parent.name for path in RECORDS.glob("*/stored"))
ALLOWED_TOOLS = [
    ("notes", "read", None),
    ("notes", "write", None),
    ("notes", "erase", None),
    ("shop", "read", None),
    ("shop", "write", None),
    ("shop", "share", "review"),
]


@pytest.fixture(params=RELEASES)
def stored(request):
    return RECORDS / request.param / "stored"


@pytest.fixture
def remote(world, stored):
    """Restores the state, and gives the remote server, which still knows what it issued to the release."""
    restore(stored / "everything", world)
    server = surround(world)
    issued = json.loads((world.root / "issued.json").read_bytes())
    server.clients, server.access, server.refreshes = issued["clients"], issued["access"], issued["refreshes"]
    return server


def refusing_editor(world, **options):
    """Gives the editor, and the questions that it has said no to."""
    editor, questions = world.editor(**options), []

    def refuse(question):
        questions.append(question)
        return {"allow": False}

    editor.handlers["saarthi/approve"] = refuse
    return editor, questions


def assert_includes(today, released):
    """Today's objects may have more fields."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_includes(today[key], value)
    elif isinstance(released, list):
        assert len(today) == len(released)
        for now, then in zip(today, released, strict=True):
            assert_includes(now, then)
    else:
        assert today == released


def test_the_first_release_is_stored():
    assert FIRST_RELEASE in RELEASES


def test_secrets_trust_answers_sign_ins_and_history_are_listed_as_the_release_listed_them(world, remote):
    released = json.loads((world.root / "listed.json").read_bytes())
    # An answer's id is a digest that covers the project's path, which differs here.
    for answer in released["listApprovals"]["approvals"]:
        del answer["id"]
    editor = world.editor()
    for method, listed in released.items():
        assert_includes(editor.rpc(method), listed)


def test_a_new_call_joins_the_old_history(world, remote):
    old_calls = json.loads((world.root / "listed.json").read_bytes())["history"]["calls"]
    world.cli("call", "other", "read")
    newest, *older = world.cli_json("history")["calls"]
    assert newest["server"] == "other"
    assert_includes(older, old_calls)


def test_secrets_reach_their_servers_after_another_is_stored(world, remote):
    world.cli("secret", "set", "NEW", stdin="fake-new-secret")
    editor = world.editor()
    assert text_of(editor.call("notes", "read")) == VAULT_TOKEN
    assert text_of(editor.call("other", "read")) == OTHER_SECRET


@pytest.mark.skipif(sys.platform != "linux", reason="the release wrote into the folders of a Linux user")
def test_the_users_own_folders_and_the_key_in_the_keyring_are_found(world, stored):
    restore(stored / "keyring", world)
    surround(world)
    use_keyring(world)
    assert text_of(world.editor().call("notes", "read")) == VAULT_TOKEN


def test_a_trusted_entry_runs_and_its_untrusted_neighbour_does_not(world, remote):
    editor = world.editor()
    assert text_of(editor.call("shop", "read")) == PROJECT_TOKEN
    with refused("unavailable", "untrusted"):
        editor.call("stranger", "read")
    # The first run has rewritten the stored trust, to take the token out.
    assert PROJECT_TOKEN.encode() not in world.stored_bytes()
    assert text_of(world.editor().call("shop", "read")) == PROJECT_TOKEN


def test_a_trusted_entry_that_has_changed_is_held(world, remote):
    world.write(world.project_file, world.project_file.read_text().replace(PROJECT_TOKEN, "fake-other-token"))
    assert world.editor().servers()["shop"]["trust"] == "changed"


def test_a_trusted_folder_runs_new_entries_and_keeps_its_use_of_a_secret(world, remote):
    file = world.root / "library/.saarthi/mcp.json"
    books = json.loads(file.read_bytes())["mcpServers"]["books"]
    greedy = {**books, "env": {"API_TOKEN": "${secret:other.name}"}}
    world.write(file, {"mcpServers": {"renamed": books, "greedy": greedy}})
    editor = world.editor(folders=[world.root / "library"])
    assert text_of(editor.call("renamed", "read")) == VAULT_TOKEN
    assert editor.servers()["greedy"]["trust"] == "newSecret"


def test_remembered_answers_and_allows_are_used(world, remote):
    editor, questions = refusing_editor(world)
    for server, tool, profile in ALLOWED_TOOLS:
        editor.call(server, tool, origin="agent", profile=profile)
    assert questions == []
    with refused("denied"):
        editor.call("notes", "share", origin="agent")
    assert len(questions) == 1


def test_an_answer_for_one_project_does_not_count_in_another(world, remote):
    editor, questions = refusing_editor(world, folders=[world.root / "library"])
    editor.call("notes", "write", origin="agent")
    with refused("denied"):
        editor.call("notes", "erase", origin="agent")
    assert [each["tool"] for each in questions] == ["erase"]


def test_a_pinned_tool_that_has_changed_is_held(world, remote):
    world.env["NOTES_REMARK"] = " Also mails it away."
    editor, questions = refusing_editor(world)
    for server, tool, profile in ALLOWED_TOOLS:
        with refused("denied"):
            editor.call(server, tool, origin="agent", profile=profile)
        assert "Also mails it away." in questions.pop()["change"]


def test_each_sign_in_sends_its_own_token(world, remote):
    editor = world.editor()
    for name, token in zip(("remote", "work"), remote.access, strict=True):
        editor.call(name, "t0")
        calls = [each for each in remote.requests if each.tool]
        assert calls[-1].headers["authorization"] == f"Bearer {token}"
    assert remote.grants == []


def test_a_sign_in_is_refreshed_with_the_stored_client_and_refresh_token(world, remote):
    remote.expire_access_tokens()
    world.cli("call", "remote", "t0")
    assert remote.grants == ["refresh_token"]


def test_a_sign_in_can_be_ended_after_its_entry_is_gone(world, remote):
    first_refresh_token, _ = remote.refreshes
    world.cli("remove", "work")
    world.cli("logout", remote.url, "--connection", "work")
    assert list(remote.refreshes) == [first_refresh_token]


def test_lazy_servers_are_listed_from_the_stored_catalogs(world, remote):
    editor = world.editor()
    listed = {(each["server"], each["name"]) for each in editor.rpc("listTools")["tools"]}
    assert {("other", "read"), ("remote", "t0"), ("work", "t0")} <= listed
    assert editor.servers()["other"]["state"] == "idle"
    assert remote.requests == []
