import json
import sys

import pytest

from saarthi_mcp import __version__
from tests.support.world import mock, posix_only


def test_version_and_wrong_usage(world):
    assert world.cli("--version").stdout == f"saarthi-mcp {__version__}\n"
    for words in (
        ["nonsense"],
        ["add", "a"],
        ["call", "a", "t", "bare"],
        ["call", "a", "t", "--args", "[]"],
        ["list", "--project", "gone"],
    ):
        assert "error" in world.cli(*words, status=2).stderr


@pytest.mark.parametrize("command", ["list", "check", "--help"])
def test_quick_commands_start_nothing_and_import_neither_sdk(world, command):
    marker = world.root / "started"
    world.configure(a=mock(options={"marker": str(marker)}))
    imported = world.cli("-X", "importtime", "-m", "saarthi_mcp", command, program=sys.executable).stderr
    assert not {"mcp", "pygls", "lsprotocol"} & {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert not marker.exists()


def test_the_project_is_the_nearest_folder_upward_and_needs_trust(world):
    world.configure_project(a=mock())
    (deep := world.project / "src/deep").mkdir(parents=True)
    assert world.cli_json("list", cwd=deep)["servers"][0]["state"] == "untrusted"
    assert "saarthi-mcp trust a" in world.cli("call", "a", "echo", status=1).stderr
    assert world.cli("call", "a", "echo", "--trust").stdout == "{}\n"
    assert "stdio_mock.py" in world.cli("trust", "--project", world.project, "a", cwd=world.root).stdout
    assert "echo" in [each["name"] for each in world.cli_json("tools")["tools"]]
    world.cli("trust", "a", "--revoke")
    assert "untrusted" in world.cli("tools", status=1).stderr


def test_a_file_that_does_not_parse_is_not_taken_for_an_empty_one(world):
    assert "No servers are configured" in world.cli("list").stdout
    world.write(world.global_file, '{"mcpServers": {"a": {"command": sh}}}')
    fault = f"{world.global_file}, line 1: Text needs double quotes.\n"
    listed = world.cli("list", status=1)
    assert listed.stdout.strip() == ""
    assert listed.stderr == f"error: {fault}"
    assert world.cli("call", "a", "echo", status=1).stderr == f'error: There is no server "a". {fault}'


def test_call_converts_by_the_schema_and_starts_only_its_server(world):
    marker = world.root / "started"
    world.configure(a=mock(), b=mock(options={"marker": str(marker)}))
    pairs = ["count=3", "label=007", "on=True", "--args", '{"extra": 1}', 'tags=["x"]', "note=12"]
    expected = {"extra": 1, "count": 3, "label": "007", "on": True, "tags": ["x"], "note": "12"}
    assert json.loads(world.cli("call", "a", "typed", *pairs).stdout) == expected
    assert "$.count: 'many' is not of type 'integer'" in world.cli("call", "a", "typed", "count=many", status=1).stderr
    assert not marker.exists()


def test_a_tool_error_exits_1_and_cannot_control_the_terminal(world):
    world.configure(a=mock())
    result = {"isError": True, "content": [{"type": "text", "text": "\x1b[2Jno"}]}
    arguments = ["call", "a", "raw", "--args", json.dumps({"json": json.dumps(result)})]
    assert world.cli(*arguments, status=1).stdout == "\\x1b[2Jno\n"
    assert world.cli_json(*arguments, status=1) == result


def test_add_and_remove(world):
    world.cli(
        "add", "local", "--scope", "project", "--env", "A=b=c", "--permission", "allow", "--", "npx", "-y", "--json"
    )
    world.cli("add", "web", "--url", "https://mcp.example/v1", "--header", "X-Team: blue")
    local = {"command": "npx", "args": ["-y", "--json"], "env": {"A": "b=c"}, "permission": "allow"}
    assert json.loads(world.project_file.read_text()) == {"mcpServers": {"local": local}}
    assert json.loads(world.global_file.read_text())["mcpServers"]["web"]["headers"] == {"X-Team": "blue"}
    assert [each["trust"] for each in world.cli_json("list")["servers"]] == ["trusted", "trusted"]
    world.cli("remove", "local")
    assert [each["name"] for each in world.cli_json("list")["servers"]] == ["web"]


def test_check_prints_excerpts_without_secrets(world):
    world.write(world.project_file, '{"mcpServers": {"a": {\n  "env": {"API_KEY": "q8w7e6r5t4"}, "comand": "x"\n}}}')
    output = world.cli("check", status=1).stdout
    assert f'{world.project_file}:2:37: error[unknown-key]: Unknown key "comand". Did you mean "command"?\n' in output
    assert (
        '    2 |   "env": {"API_KEY": "***"}, "comand": "x"\n      |                              ^^^^^^^^\n' in output
    )
    assert [each["code"] for each in world.cli_json("check", world.project_file, status=1)["problems"]] == [
        "plaintext-secret",
        "unknown-key",
    ]
    world.write(world.project_file, '{"mcpServers": {"a": {"env": {"API_KEY": "q8w7e6r5t4"}')
    assert "q8w7e6r5t4" not in world.cli("check", status=1).stdout


def test_check_contacts_servers_only_with_connect(world):
    world.configure(a=mock(options={"exit_code": 2}), b=mock(alwaysAllow=["nothing"]))
    assert "No problems found" in world.cli("check").stdout
    assert {"start-failed", "unknown-tool"} <= {
        each["code"] for each in world.cli_json("check", "--connect", status=1)["problems"]
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"mcpServers": {"caf\xe9": {}}}'.encode("cp1252"), "Save the file with the UTF-8 encoding"),
        (b" " * (4 * 1024 * 1024 + 1), "limit of 4 MB"),
    ],
    ids=["encoding", "size"],
)
def test_an_unreadable_file_names_the_cause(world, content, cause):
    world.write(world.global_file, content)
    assert cause in world.cli("list", status=1).stderr
    assert cause in world.cli("check", status=1).stdout
    assert cause in world.cli("add", "a", "--", "x", status=1).stderr
    assert world.global_file.read_bytes() == content


def test_test_names_the_step_and_advises_on_tools(world):
    vague = {"name": "run", "description": "Runs.", "inputSchema": {"type": "object", "properties": {"x": {}}}}
    world.configure(
        good=mock(options={"tools": [vague]}),
        unset=mock("${NOT_SET}"),
        gone={"command": "gone"},
        dies=mock(options={"exit_code": 2}),
    )
    for name, step in {"unset": "variables", "gone": "command", "dies": "handshake"}.items():
        steps = world.cli_json("test", name, status=1)["steps"]
        assert [each["step"] for each in steps if each["status"] == "failed"] == [step]
    output = world.cli("test", "good").stdout
    assert "protocol 2025-11-25 over stdio" in output
    assert all(
        f"run: {advice}" in output
        for advice in ("its description is vague", "parameters without a description: x", "its name is ambiguous")
    )


@posix_only
def test_without_saarthi_home_files_go_to_the_platforms_folders(world):
    del world.env["SAARTHI_HOME"]
    world.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    world.cli("add", "a", "--", "x")
    assert "owner-only file" in world.cli("secret", "set", "KEY", stdin="value\n").stdout
    assert [path.parent.name for path in world.home.rglob("mcp_settings.json")] == ["saarthi"]
    assert next(world.home.rglob("key.json")).stat().st_mode & 0o077 == 0
