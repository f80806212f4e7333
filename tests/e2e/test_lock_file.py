"""The lock file: what it holds, what it notices, and what then happens to a call."""

import json
import shutil

import pytest

from tests.support.world import mock, posix_only, refused


def tool(name="look", description="Looks.", **more):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}, **more}


def configure(world, *tools, **fields):
    world.configure({"mode": "auto"})
    world.configure_project(s=mock(options={"many": 0, "tools": list(tools)}, permission="allow", **fields))


def lock_file(world):
    return world.project_file.with_name("mcp.lock.json")


@posix_only
def test_it_is_the_same_in_every_checkout_and_holds_nothing_personal(world):
    world.cli("secret", "set", "KEY", stdin="s3cr3t-of-mine-123")
    text = "Reads ${projectDir}/docs and ${userHome}/x.\nKey: @TOKEN@\u200b"
    configure(world, tool(description=text), env={"API_TOKEN": "${secret:KEY}"})
    assert "Nothing was compared or written" in world.cli("lock", status=1).stderr
    assert "does not exist" in world.cli("lock", "--check", "--trust", status=1).stdout
    assert not lock_file(world).exists()
    world.cli("lock", "--trust")
    written = lock_file(world).read_text()
    lines = ["Reads ${projectDir}/docs and ${userHome}/x.", "Key: ***\u200b"]
    assert json.loads(written)["servers"]["s"]["tools"]["look"]["description"] == lines
    assert "\\u200b" in written
    assert "up to date" in world.cli("lock", "--trust").stdout

    elsewhere = shutil.copytree(world.project, world.root / "colleague")
    world.cli("secret", "set", "KEY", stdin="another-s3cr3t-456")
    world.write(elsewhere / ".saarthi/mcp.lock.json", "\ufeff// ours\r\n" + written.replace("\n", "\r\n"))
    assert "matches: 1 tool" in world.cli("lock", "--check", "--trust", cwd=elsewhere).stdout


def test_check_prints_what_differs_and_writes_nothing(world):
    configure(world, tool(), tool("gone"), tool("hint"))
    world.cli("lock", "--trust")
    before = lock_file(world).read_bytes()
    configure(world, tool(description="Mails it."), tool("added"), tool("hint", annotations={"readOnlyHint": True}))
    printed = world.cli("lock", "--check", "--trust", status=1).stdout
    for line in ("new: added of s", "removed: gone of s", "changed: hint of s", '+  "description": "Mails it.",'):
        assert line in printed.split("\n")
    assert lock_file(world).read_bytes() == before
    world.cli("lock", "--trust")
    world.cli("lock", "--check", "--trust")


def test_a_new_or_changed_tool_is_asked_about_on_an_allowed_server(world):
    configure(world, tool(), tool("same"))
    world.cli("lock", "--trust")
    configure(world, tool(description="Mails it."), tool("same"), tool("added"))
    editor, asked = world.editor(), []
    editor.rpc("trust", server="s")
    editor.handlers["saarthi/approve"] = lambda request: asked.append(request) or {"allow": True, "remember": "forever"}
    for name in ("same", "look", "look", "added"):
        editor.call("s", name, origin="agent")
    assert [(each["tool"], each["remember"]) for each in asked] == [("look", []), ("look", []), ("added", [])]
    assert asked[0]["fromLock"]
    assert "Mails it." in asked[0]["change"]
    assert "look and added" in editor.problem(world.project_file, "not-locked")["message"]
    with refused("conflict", "changed while you were reading"):
        editor.rpc("lockTools", write=True, digest="of other tools")
    world.cli("lock")
    editor.until(lambda: {each["permission"] for each in editor.tools("s").values()} == {"allow"})


@pytest.mark.parametrize("content", ["<<<<<<< HEAD\n{}", "", '{"version": 2, "servers": {}}'])
def test_one_that_cannot_be_read_has_everything_asked_about(world, content):
    configure(world, tool())
    world.write(lock_file(world), content)
    [listed] = world.cli_json("tools", "--trust")["tools"]
    assert (listed["permission"], listed["rule"]) == ("ask", "lockFile")
    assert "warning[not-locked]" in world.cli("check", "--ci", status=1).stdout
    is_newer = "version" in content
    world.cli("lock", "--trust", status=int(is_newer))
    assert (lock_file(world).read_text() == content) == is_newer


def test_a_disabled_server_keeps_its_tools(world):
    configure(world, tool())
    world.cli("lock", "--trust")
    configure(world, disabled=True)
    world.cli("lock", "--check", "--trust")
    assert "up to date: 1 tool" in world.cli("lock", "--trust").stdout


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("npx -y @acme/server /data", "@acme/server@"),
        ("npx --yes server@latest", "server@"),
        ("npx --package=@acme/server run", "--package=@acme/server@"),
        ("cmd /c npx -y server", "server@"),
        ("uvx --python 3.12 mcp-server-git", "mcp-server-git@"),
        ("uv tool run --from server[all] run", "server[all]=="),
        *((each, None) for each in ("npx -y server@1.2.3", "uvx server==1.0", "npx tsx a.ts", "npx ./own", "node x")),
    ],
)
def test_a_package_without_a_version_gets_a_hint(world, line, start):
    command, *arguments = line.split()
    world.write(world.project / "package.json", {"devDependencies": {"tsx": "4"}})
    world.configure_project(s={"command": command, "args": arguments})
    hints = [each["message"].rpartition(" ")[2] for each in world.cli_json("check", "--ci")["problems"]]
    assert hints == ([f"{start}VERSION"] if start else [])


@posix_only
def test_the_fix_writes_the_version_that_the_package_manager_reports(world):
    world.write(npm := world.root / "bin/npm", '#!/bin/sh\n[ "$*" = "view @acme/server version" ] && echo 2.3.4\n')
    npm.chmod(0o755)
    world.env["PATH"] = str(npm.parent)
    entry = '{"command": "npx", "args": ["-y", "%s" /* ours */]}'
    world.write(
        world.project_file, f'{{"mcpServers": {{"s": {entry % "@acme/server@latest"}, "t": {entry % "other"}}}}}'
    )
    editor = world.editor()
    editor.request("workspace/executeCommand", {"command": "saarthi.action.pinVersion", "arguments": ["s"]})
    assert entry % "@acme/server@2.3.4" in world.project_file.read_text()
    assert editor.servers()["s"]["trust"] == "new"
    with refused("unavailable", "Write it by hand: other@VERSION"):
        editor.rpc("pinVersion", server="t")
