"""What the backend does for an editor built on VS Code."""

from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.protocol.initialization import EditorInfo, adopt_editor
from tests.support.world import SAARTHI, mock, refused

WORKSPACE = "file:///projects/atelier"
PROFILES = [{"location": "-5a"}, {"location": "builtin/agents"}, {"location": "7b", "useDefaultFlags": {"mcp": True}}]


def described(world, scheme="vscode", chat="vscode"):
    storage = world.root / "User/globalStorage/saarthi.saarthi-mcp"
    return {"uriScheme": scheme, "storage": str(storage), "workspace": WORKSPACE, "chat": chat}


def adopted(editor):
    host = Host(Workspace(), Caller())
    adopt_editor(host, EditorInfo.model_validate(editor))
    return host.workspace


@pytest.mark.parametrize(
    ("scheme", "chat", "served", "has_folder"),
    [
        ("vscode-insiders", "vscode", "vscode", True),
        ("vscodium", None, None, True),
        ("cursor", "cursor", "cursor", False),
        ("kiro", "vscode", None, False),
    ],
)
def test_only_an_editor_whose_chat_takes_the_gateway_counts_as_served(world, scheme, chat, served, has_folder):
    workspace = adopted(described(world, scheme, chat))
    assert workspace.served_agent == served
    assert workspace.editor_folder == (world.root / "User" if has_folder else None)


@pytest.mark.parametrize(
    ("in_use", "profiles", "folder"),
    [
        ("-5a", PROFILES, "User/profiles/-5a"),
        ("agents", PROFILES, "User/profiles/builtin/agents"),
        ("7b", PROFILES, "User"),
        ("__default__profile__", PROFILES, "User"),
        ("-5a", "another shape", "User"),
    ],
)
def test_the_editors_folder_is_that_of_the_workspaces_profile(world, in_use, profiles, folder):
    noted = {"userDataProfiles": profiles, "profileAssociations": {"workspaces": {WORKSPACE: in_use}}}
    world.write(world.root / "User/globalStorage/storage.json", noted)
    assert adopted(described(world)).editor_folder == world.root / folder


@pytest.mark.anyio
async def test_cursor_is_let_in_by_the_token_in_the_address_and_named_in_the_history(world):
    world.configure({"mode": "full"}, a=mock())
    editor = world.editor(editor=described(world, "cursor", "cursor"))
    endpoint = editor.rpc("startGateway")
    async with Client(streamable_http_client("{url}?token={token}".format(**endpoint)), mode="legacy") as client:
        await client.call_tool("a_echo", {})
    assert editor.rpc("history")["calls"][0]["agent"] == "cursor"


def test_another_token_in_the_address_is_refused(world):
    url = world.editor().rpc("startGateway")["url"]
    for token in ("guess", "", "%ff"):
        assert httpx2.post(f"{url}?token={token}", json={}, trust_env=False, timeout=60).status_code == 401


def program_folder(world, *, on_path):
    folder = world.home / ".local/bin"
    world.env["PATH"] = str(folder if on_path else world.root)
    return folder / SAARTHI.name


def test_the_command_is_put_on_the_path_only_when_asked_and_only_once(world):
    file, editor = program_folder(world, on_path=True), world.editor()
    assert editor.rpc("putOnPath")["state"] == "absent"
    assert not file.parent.exists()
    assert "is now on the PATH" in editor.rpc("putOnPath", write=True)["message"]
    assert "already" in editor.rpc("putOnPath", write=True)["message"]
    world.cli("--version", program=file)


def test_a_folder_that_is_not_on_the_path_is_said_to_be_so(world):
    file, editor = program_folder(world, on_path=False), world.editor()
    placed = editor.rpc("putOnPath", write=True)
    assert (placed["state"], Path(placed["file"])) == ("offPath", file)
    assert "not on this editor's PATH. Add" in placed["message"]
    assert editor.rpc("putOnPath") == placed


def test_another_programs_file_is_left_alone(world):
    file = program_folder(world, on_path=False)
    world.write(file, "mine")
    with refused("conflict", "is another file"):
        world.editor().rpc("putOnPath", write=True)
    assert file.read_text() == "mine"


def test_a_folder_that_cannot_be_made_is_named(world):
    program_folder(world, on_path=False)
    world.write(world.home / ".local", "a file")
    with refused("unavailable", "could not be made"):
        world.editor().rpc("putOnPath", write=True)
