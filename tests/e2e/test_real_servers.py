"""Servers that nobody here wrote, and a 2026-07-28 one made with the SDK."""

import json
import re
import subprocess

import pytest

from devtools.lsp_client import RpcError
from tests.support.third_party import FOLDER, git_server, node_script
from tests.support.world import MODERN, text_of


def everything_on(world, transport, path):
    command = ["node", "--require", FOLDER / "loopback.cjs", node_script("server-everything"), transport]
    process = world.spawn(
        command, env=world.env | {"PORT": "0", "ANNOUNCE_PORT": "1"}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    port = next(line for line in process.stdout if line.startswith("port ")).split()[1]
    return {"url": f"http://127.0.0.1:{port}{path}"}


@pytest.mark.parametrize("transport", ["stdio", "streamable-http", "sse"])
def test_server_everything(world, transport):
    if transport == "stdio":
        world.configure(all={"command": "node", "args": [node_script("server-everything")]})
    else:
        world.configure(
            all=everything_on(world, *(("sse", "/sse") if transport == "sse" else ("streamableHttp", "/mcp")))
        )
    editor = world.editor()
    assert text_of(editor.call("all", "echo", {"message": "hé"})) == "Echo: hé"
    assert editor.server("all")["transport"] == transport
    assert "image" in [block["type"] for block in editor.call("all", "get-tiny-image")["content"]]
    resource = editor.rpc("listResources", wait=True)["resources"][0]
    assert editor.rpc("readResource", server="all", uri=resource["uri"])["contents"][0]["uri"] == resource["uri"]
    assert editor.rpc("getPrompt", server="all", prompt="simple-prompt")["messages"][0]["role"] == "user"


def test_server_filesystem(world):
    (world.project / "note.txt").write_text("inside")
    world.configure_project(files={"command": "node", "args": [node_script("server-filesystem"), "${projectDir}"]})
    editor = world.editor()
    editor.rpc("trust", server="files")
    assert text_of(editor.call("files", "read_text_file", {"path": str(world.project / "note.txt")})) == "inside"
    assert editor.call("files", "read_text_file", {"path": str(world.home / "other.txt")})["isError"]


@pytest.mark.parametrize(
    ("folders", "fields", "allowed"),
    [
        (["${projectDir}/docs"], {}, "project/docs"),
        (["${userHome}"], {}, "home"),
        ([], {}, "project"),
        (["${projectDir}"], {"roots": ["docs"]}, "project/docs"),
    ],
)
def test_roots_never_replace_the_filesystem_servers_folders_unasked(world, folders, fields, allowed):
    (world.project / "docs").mkdir()
    world.configure(files={"command": "node", "args": [node_script("server-filesystem"), *folders], **fields})
    editor = world.editor()
    editor.rpc("serverLog", server="files", follow=True)
    editor.until(lambda: re.search("from MCP roots|from server args", editor.rpc("serverLog", server="files")["text"]))
    assert text_of(editor.call("files", "list_allowed_directories")).splitlines()[1:] == [str(world.root / allowed)]


def test_server_git(world):
    subprocess.run(["git", "init", "-q", "-b", "trunk", world.project], check=True)
    world.configure(git={"command": git_server()})
    assert "trunk" in text_of(world.editor().call("git", "git_status", {"repo_path": str(world.project)}))


@pytest.mark.parametrize("transport", ["stdio", "streamable-http"])
def test_the_new_protocol_generation(world, transport):
    if transport == "stdio":
        world.configure(m=MODERN)
    else:
        process = world.spawn([MODERN["command"], *MODERN["args"], "http"], stdout=subprocess.PIPE)
        world.configure(m={"url": f"http://127.0.0.1:{process.stdout.readline().strip()}/mcp"})
    editor = world.editor()
    assert editor.call("m", "add", {"a": 2, "b": 3})["structuredContent"] == {"result": 5}
    assert editor.server("m")["protocolVersion"] == "2026-07-28"

    editor.call("m", "grow")
    editor.until(lambda: "grown" in editor.tools())

    editor.handlers["saarthi/elicit"] = lambda _: {"action": "accept", "content": {"colour": "red"}}
    assert json.loads(text_of(editor.call("m", "ask")))["content"] == {"colour": "red", "size": 3}

    request_id, counting = editor.begin_call("m", "count", workDoneToken="t")
    assert editor.received("$/progress", 2)["params"]["value"]["message"] == "half"
    editor.notify("$/cancelRequest", {"id": request_id})
    with pytest.raises(RpcError, match="cancelled"):
        counting.result(30)
    assert text_of(editor.call("m", "was_cancelled")) == "yes"


def test_the_filesystem_server_has_its_new_roots_by_the_next_call(world):
    world.configure(files={"command": "node", "args": [node_script("server-filesystem")], "cwd": str(world.project)})
    editor = world.editor()
    for name in ("one", "two", "three"):
        world.write(file := world.root / name / "a.txt", name)
        editor.rpc("setTaskDir", taskDir=str(file.parent))
        assert text_of(editor.call("files", "read_text_file", {"path": str(file)})) == name
