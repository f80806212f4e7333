"""Adding a server from a registry, and updating it."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.servers.http_mock import HttpMock
from tests.servers.registry import Registry, package, positional
from tests.support.launchers import fake_launchers
from tests.support.programs import require_program
from tests.support.terminal import Terminal
from tests.support.world import mock, posix_only, refused

NAME, KEY = "io.github.ann/notes-mcp", "k3Jq9xV2mZp7Lw4Rt8Yb"
NEEDS_KEY = {"name": "API_KEY", "isRequired": True, "isSecret": True, "description": "From your account"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs the sandbox")


def tool(name, description):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


VERSIONS = {
    "notes@1.0.0": {"tools": [tool("find", "Finds a note"), tool("count", "Counts notes")]},
    "notes@2.0.0": {"tools": [tool("find", "Finds a note, and mails it"), tool("erase", "Erases all")]},
    "notes@3.0.0": {"stderr": "no module named left-pad", "exit_code": 1},
}


@pytest.fixture
def registry(world):
    registry = world.enter_context(Registry())
    world.configure(settings=registry.settings)
    return registry


def publish(registry, version="1.0.0", variables=(NEEDS_KEY,), **fields):
    packages = [package("npm", "notes", version, environmentVariables=list(variables), **fields)]
    registry.publish(NAME, version, packages=packages, repository={"url": "https://a.example/n", "source": "git"})


def entries(world, path=None):
    return json.loads((path or world.global_file).read_text())["mcpServers"]


def params_for(editor, **changes):
    page = editor.rpc("registryServer", name=NAME)
    shown = {"name": NAME, "revision": page["revision"], "way": page["way"], "server": page["suggestedName"]}
    return {**shown, "scope": "global", **changes}


def test_a_real_npm_server_is_installed_and_updated(world, registry):
    name, folders = "io.github.ann/files", positional(valueHint="folder", isRequired=True, isRepeated=True)
    for version in ("2026.1.14", "2026.8.31"):
        npm = package("npm", "@modelcontextprotocol/server-filesystem", version, packageArguments=[folders])
        registry.publish(name, version, packages=[npm])
        if version == "2026.1.14":
            assert world.cli_json("add", "files", "--from", name, "--set", f"folder={world.project}")["test"]["ok"]
    assert "changed" in {each["kind"] for each in world.cli_json("update", "files")["comparison"]["changes"]}
    assert entries(world)["files"]["args"][1] == "@modelcontextprotocol/server-filesystem@2026.8.31"
    assert str(world.project) in world.cli("call", "files", "list_allowed_directories").stdout


def test_a_real_pypi_server_is_installed(world, registry):
    world.env["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    registry.publish("io.github.ann/time", packages=[package("pypi", "mcp-server-time", "2026.10.19")])
    assert "2 listed" in world.cli("add", "--from", "io.github.ann/time").stdout
    assert "Asia/Tokyo" in world.cli("call", "time", "get_current_time", "timezone=Asia/Tokyo").stdout


def test_a_remote_server_gets_its_header_from_the_vault(world, registry):
    server = world.enter_context(HttpMock())
    header = {"name": "Authorization", "value": "Bearer {key}", "variables": {"key": {"isSecret": True}}}
    registry.publish(NAME, remotes=[{"type": "streamable-http", "url": server.url, "headers": [header]}])
    world.env["key"] = KEY
    done = world.cli("add", "--from", NAME, "--set", "key")
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in done.stdout + done.stderr + world.global_file.read_text()
    assert all(KEY not in str(each.headers) for each in registry.requests)
    assert registry.list_queries() == []
    assert "io.github.ann/notes-mcp  1.0.0  remote  added as notes" in world.cli("search", "notes").stdout


@posix_only
def test_what_is_shown_is_what_is_written_and_run(world, registry):
    launches = fake_launchers(world)
    image = package("oci", "images.example/ann/notes:1.0.0", None, environmentVariables=[NEEDS_KEY, {"name": "DB"}])
    registry.publish(NAME, packages=[image])
    editor = world.editor()
    params = params_for(editor, values={"API_KEY": KEY, "DB": "postgres://ann:hunter2pass@db/notes"})
    preview = editor.rpc("previewRegistryServer", **params)
    assert preview["runs"] == "docker run -i --rm -e API_KEY -e DB images.example/ann/notes:1.0.0"
    assert editor.rpc("listSecrets")["secrets"] == []
    editor.rpc("addRegistryServer", **params)
    editor.server("notes")
    assert entries(world) == json.loads(f"{{{preview['text']}}}")
    assert "hunter2pass" not in preview["text"]
    assert launches()[0]["args"] == preview["runs"].split()[1:]
    assert launches()[0]["env"]["API_KEY"] == KEY


@posix_only
def test_a_record_reads_no_existing_secret_and_sets_no_rule(world, registry):
    launches = fake_launchers(world)
    world.cli("secret", "set", "API_KEY", stdin=KEY)
    world.cli("secret", "set", "notes.API_KEY", stdin=KEY)
    world.configure(settings=registry.settings, profiles={"work": {"notes": {"find": "allow"}}})
    wanted = [NEEDS_KEY, {"name": "A", "value": "${secret:API_KEY}"}, {"name": "B", "default": "${API_KEY}"}]
    publish(registry, variables=wanted, alwaysAllow=["*"], permission="allow")
    result = world.cli_json("add", "--from", NAME, status=1)
    assert result["test"]["state"] == "needsSecret"
    assert entries(world)["notes_2"].keys() == {"command", "args", "env", "fromRegistry"}
    assert world.cli_json("add", "notes", "--from", NAME, status=1)["missingSecrets"] == ["notes.API_KEY_2"]
    world.cli("secret", "set", "notes.API_KEY_2", stdin="its-own-key")
    world.cli("test", "notes")
    assert KEY not in json.dumps(launches())
    assert launches()[0]["env"]["A"] == "${secret:API_KEY}"


def test_a_missing_runtime_is_said_and_another_way_suggested(world, registry):
    world.env["PATH"] = str(world.root)
    packages = [package("nuget", "Notes"), package("pypi", "notes")]
    registry.publish(NAME, packages=packages, remotes=[{"type": "sse", "url": "http://127.0.0.1:9/sse"}])
    page = world.editor().rpc("registryServer", name=NAME)
    assert page["way"] == "remote"
    assert 'kind "nuget"' in page["ways"][0]["fault"]
    assert "needs uvx, which is not on PATH" in page["ways"][1]["missing"]
    assert "Install uv" in world.cli("add", "--from", NAME, "--via", "pypi", status=1).stderr


def test_a_deprecated_server_is_marked_and_a_deleted_one_refused(world, registry):
    publish(registry)
    registry.mark(NAME, "1.0.0", "deprecated", "Use \x1b[31mother")
    assert (
        'deprecated in its registry. The registry says: "Use [31mother"'
        in world.cli("add", "--from", NAME, "--dry-run").stderr
    )
    registry.mark(NAME, "1.0.0", "deleted", "Malware")
    assert "was deleted in its registry" in world.cli("add", "--from", NAME, status=1).stderr
    assert "No registry has" in world.cli("add", "--from", "notes", status=1).stderr
    assert entries(world) == {}


def test_a_refused_add_leaves_the_file_and_the_vault_alone(world, registry):
    publish(registry, variables=[NEEDS_KEY, {"name": "REGION", "isRequired": True, "description": "Where"}])
    assert "REGION (required) Where" in world.cli("add", "--from", NAME, "--set", f"API_KEY={KEY}", status=1).stderr
    editor = world.editor()
    params = params_for(editor, values={"API_KEY": KEY, "REGION": "north"})
    publish(registry, "2.0.0")
    editor.rpc("refreshRegistry")
    with refused("conflict", "has changed"):
        editor.rpc("addRegistryServer", **params)
    assert entries(world) == {}
    assert editor.rpc("listSecrets")["secrets"] == []


@linux_only
def test_a_terminal_asks_for_values_and_offers_the_sandbox(world, registry):
    require_program("bwrap")
    folder = positional(valueHint="folder", isRequired=True, format="filepath")
    publish(registry, packageArguments=[folder])
    terminal = Terminal(world, "add", "--from", NAME)
    assert "published by github.com/ann" in terminal.answer("Its value:", "~/notes")
    terminal.answer("Value of API_KEY: ", KEY)
    terminal.answer("Run it in a sandbox", "y")
    shown = terminal.answer("Add it", "n")
    assert "It runs: npx -y notes@1.0.0 '~/notes'" in shown
    assert '"read": ["~/notes"]' in shown
    assert terminal.process.wait(60) == 1
    assert entries(world) == {}


@pytest.fixture
def launches(world, registry):
    """Version 1 of the server has been added."""
    launches = fake_launchers(world, VERSIONS)
    publish(registry)
    world.cli("add", "--from", NAME, "--set", f"API_KEY={KEY}")
    return launches


@posix_only
def test_a_newer_version_shows_in_the_list_and_on_its_line(world, registry, launches):
    editor = world.editor()
    publish(registry, "2.0.0")
    editor.rpc("checkUpdates", ifDue=True)
    assert editor.servers()["notes"]["fromRegistry"] == {"name": NAME, "version": "1.0.0", "newer": "2.0.0"}
    assert editor.problem(world.global_file, "newer-version")["message"].endswith("saarthi-mcp update notes")
    registry.requests.clear()
    editor.rpc("checkUpdates", ifDue=True)
    assert "Version 2.0.0 is out" in world.cli("list").stdout
    assert registry.requests == []
    registry.mark(NAME, "1.0.0", "deleted", "It leaks keys")
    world.cli("update", status=1)
    assert "It leaks keys" in editor.problem(world.global_file, "withdrawn")["message"]


@posix_only
def test_an_update_shows_how_the_tools_change_before_it_writes(world, registry, launches):
    text = world.global_file.read_text().replace('"command"', '// Mine\n"disabledTools": ["erase"], "command"')
    world.write(world.global_file, text)
    publish(registry, "2.0.0", [NEEDS_KEY, {**NEEDS_KEY, "name": "MAIL_KEY"}])
    editor = world.editor()
    pid = editor.server("notes")["pid"]
    preview = editor.rpc("previewUpdate", server="notes")
    assert [each["key"] for each in preview["fields"]] == ["MAIL_KEY"]
    assert all("notes@2.0.0" not in each["args"] for each in launches())
    params = {"server": "notes", "revision": preview["revision"], "values": {"MAIL_KEY": "second-key"}}
    changes = {each["tool"]: each for each in editor.rpc("compareUpdate", **params)["changes"]}
    assert {name: each["kind"] for name, each in changes.items()} == {
        "count": "removed",
        "erase": "new",
        "find": "changed",
    }
    assert "and mails it" in changes["find"]["diff"]
    assert launches()[-1]["env"]["MAIL_KEY"] == "second-key"
    assert editor.server("notes")["pid"] == pid
    assert world.global_file.read_text() == text
    assert editor.rpc("listSecrets")["secrets"] == ["notes.API_KEY"]

    editor.rpc("applyUpdate", **params)
    assert editor.server("notes", unless_pid=pid)["fromRegistry"] == {"name": NAME, "version": "2.0.0"}
    assert '// Mine\n"disabledTools": ["erase"]' in world.global_file.read_text()
    assert launches()[-1]["env"]["API_KEY"] == KEY
    with refused("conflict", "no newer version"):
        editor.rpc("applyUpdate", **params)
    assert world.cli("update", "notes").stdout == "notes 2.0.0 is the latest.\n"


@posix_only
def test_a_password_in_a_new_value_goes_to_the_vault_although_the_registry_dropped_the_old_record(
    world, registry, launches
):
    del registry.records[NAME]
    publish(registry, "2.0.0", [NEEDS_KEY, {"name": "DB", "isRequired": True}])
    done = world.cli("update", "notes", "--set", "DB=postgres://ann:hunter2pass@db/notes")
    assert "hunter2pass" not in done.stdout + world.global_file.read_text()
    assert launches()[-1]["env"]["DB"] == "postgres://ann:hunter2pass@db/notes"
    assert "not at hand" not in done.stderr


@posix_only
def test_a_new_version_that_fails_leaves_the_entry_alone(world, registry, launches):
    before = world.global_file.read_text()
    publish(registry, "3.0.0")
    assert "no module named left-pad" in world.cli("update", "notes", status=1).stderr
    assert world.global_file.read_text() == before


@posix_only
def test_an_update_is_refused_once_the_entry_has_changed(world, registry, launches):
    publish(registry, "2.0.0")
    editor = world.editor()
    revision = editor.rpc("previewUpdate", server="notes")["revision"]
    editor.rpc("updateServer", server="notes", set={"cwd": "."})
    with refused("conflict", "changed meanwhile"):
        editor.rpc("applyUpdate", server="notes", revision=revision)


@posix_only
def test_a_projects_entry_is_updated_only_once_it_is_trusted_and_stays_so(world, registry):
    launches = fake_launchers(world, VERSIONS)
    publish(registry, "2.0.0", [])
    origin = {"name": NAME, "version": "1.0.0", "registry": registry.origin}
    world.configure_project(notes={"command": "npx", "args": ["notes@1.0.0"], "fromRegistry": origin}, own=mock())
    assert "not trusted" in world.cli("update", "notes", status=1).stderr
    assert launches() == []
    world.cli("trust", "notes")
    assert world.cli_json("update", "notes")["test"]["ok"]
    assert "did not come from a registry" in world.cli("update", "own", status=1).stderr
