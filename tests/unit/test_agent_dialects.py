"""What an agent's entry means is what it means after an import."""

import json
import os
from pathlib import Path

import pytest

from saarthi_mcp.config.agents.table import AGENTS
from saarthi_mcp.config.documents.dialects import convert
from saarthi_mcp.host.manage.import_files import known_files
from saarthi_mcp.host.state.workspace import Workspace

URL = "https://mcp.example/v1"
X = {"command": "x"}
OFF = {**X, "disabled": True}
LOCAL = {"type": "local", "command": ["x"]}
STDIO = {"type": "stdio", **X}
ASKS = {"tools": {"t": {"permission": "ask"}}}


@pytest.fixture
def imported(world, monkeypatch):
    """Writes an agent's user file, with the server "s", and other files by their place in the world."""
    monkeypatch.setattr(os, "environ", world.env)

    def run(agent, entry, beside=None, files=None):
        path = AGENTS[agent].user_files()[0]
        content = entry if isinstance(entry, str) else {AGENTS[agent].servers_key: {"s": entry}, **(beside or {})}
        text = content if isinstance(content, str) else json.dumps(content).replace("HERE", world.project.as_posix())
        world.write(path, text)
        for place, other in (files or {}).items():
            world.write(world.root / place if "/" in place else path.with_name(place), other)
        (converted,) = convert(path, text, world.project)
        return converted

    return run


def codex(lines):
    return "\n".join(["[mcp_servers.s]", "" if "url" in lines else "command = 'x'", lines])


@pytest.mark.parametrize(
    ("agent", "theirs", "ours"),
    [
        ("claude-code", {**X, "args": ["${CLAUDE_PROJECT_DIR:-.}/a"]}, {**X, "args": ["${projectDir}/a"]}),
        ("claude-desktop", {**X, "args": ["A:${B}"]}, {**X, "args": ["A:$${B}"]}),
        ("gemini", {**X, "timeout": 3000}, {**X, "timeout": 3}),
        (
            "gemini",
            {**X, "env": {"A": "$B/${C:-d}", "E": "$5"}},
            {**X, "env": {"A": "${env:B}/${env:C:-d}", "E": "$5"}},
        ),
        ("gemini", {"httpUrl": URL + "?k=$K"}, {"type": "streamable-http", "url": URL + "?k=${env:K}"}),
        ("gemini", {**X, "includeTools": []}, {**X, "permission": "deny"}),
        ("gemini", {**X, "includeTools": ["*"]}, None),
        ("gemini", {**X, "includeTools": ["a(b)"]}, {**X, "enabledTools": ["a"]}),
        ("gemini", {"url": URL, "authProviderType": "google_credentials"}, None),
        ("copilot", {**X, "tools": [], "timeout": 1500}, {**X, "permission": "deny", "timeout": 1.5}),
        ("copilot", {**X, "tools": ["*"], "env": {"A": "$B"}}, {**X, "env": {"A": "${env:B}"}}),
        ("kiro", {**X, "timeout": 2000, "disabled": True}, {**OFF, "timeout": 2}),
        ("cline", {**X, "timeout": 2000}, {**X, "timeout": 2000}),
        ("vscode", {**X, "args": ["${config:a.b}"]}, None),
        ("windsurf", {**X, "env": {"A": "${file:~/a}"}}, None),
        ("cursor", {**X, "args": ["${A}"], "env": {"A": "b"}}, {**X, "args": ["$${A}"], "env": {"A": "b"}}),
        (
            "opencode",
            {"type": "local", "command": ["x", "{env:A}"], "environment": {"B": "${C}"}, "enabled": False},
            {**STDIO, "args": ["${env:A}"], "env": {"B": "$${C}"}, "disabled": True},
        ),
        ("opencode", {**LOCAL, "timeout": {"startup": 2000}}, {**STDIO, "connectTimeout": 2}),
        ("opencode", {**LOCAL, "environment": {"A": "{file:a}"}}, None),
        ("codex", codex("enabled = false\nenabled_tools = []"), {**OFF, "permission": "deny"}),
        ("codex", codex("disabled_tools = ['a']\nargs = ['${A}']"), {**X, "disabledTools": ["a"], "args": ["$${A}"]}),
        ("codex", codex("env_vars = ['A']"), {**X, "env": {"A": "${env:A:-}"}}),
        (
            "codex",
            codex("startup_timeout_ms = 2500\ntool_timeout_sec = 7200"),
            {**X, "connectTimeout": 2.5, "timeout": 3600},
        ),
        (
            "codex",
            codex(f"url = '{URL}'\nbearer_token_env_var = 'T'\nhttp_headers.A = 'b'\nenv_http_headers.C = 'D'"),
            {"url": URL, "headers": {"A": "b", "C": "${env:D}", "Authorization": "Bearer ${env:T}"}},
        ),
        (
            "codex",
            codex("default_tools_approval_mode = 'approve'\ntools.t.approval_mode = 'auto'"),
            {**X, "permission": "allow", **ASKS},
        ),
        ("codex", codex("experimental_environment = 'remote'"), None),
        ("goose", {"type": "builtin", "name": "developer"}, None),
        ("goose", {"cmd": "x", "available_tools": [], "env_keys": ["K"]}, {**X, "env": {"K": "${K}"}}),
        ("goose", {"cmd": "x", "available_tools": ["a"], "enabled": False}, {**OFF, "enabledTools": ["a"]}),
        (
            "goose",
            {"uri": URL, "headers": {"A": "$B ${K}"}, "envs": {"B": "c"}},
            {"url": URL, "headers": {"A": "c ${K}"}},
        ),
        ("goose", "extensions: {s: {cmd: x, args: [on, no]}}", {**X, "args": ["on", "no"]}),
        ("goose", "extensions: {s: {cmd: x, args: [3.10]}}", None),
    ],
)
def test_an_entry_keeps_its_meaning_or_is_skipped(imported, agent, theirs, ours):
    assert imported(agent, theirs).config == ours


def claude(**settings):
    return {"home/.claude/settings.json": settings}


def policy(lines):
    return {"home/.gemini/policies/mine.toml": f"[[rule]]\n{lines}"}


@pytest.mark.parametrize(
    ("agent", "beside", "files", "rules"),
    [
        ("claude-code", {"projects": {"HERE": {"disabledMcpServers": ["s"]}}}, {}, {"disabled": True}),
        ("claude-code", {"projects": {"/other": {"disabledMcpServers": ["s"]}}}, {}, {}),
        ("claude-code", {}, claude(deniedMcpServers=[{"serverCommand": ["x"]}]), {"disabled": True}),
        ("claude-code", {}, claude(allowedMcpServers=[{"serverName": "other"}]), {"disabled": True}),
        ("claude-code", {}, claude(permissions={"deny": ["mcp__s"], "allow": ["mcp__s__t"]}), {"permission": "deny"}),
        ("claude-code", {}, claude(permissions={"deny": ["mcp__*"]}), {"permission": "deny"}),
        ("claude-code", {}, claude(permissions={"ask": ["mcp__s__t", "mcp__st", "Bash(*)"]}), ASKS),
        ("claude-code", {}, claude(permissions={"deny": ["mcp__s__drop_*"]}), {"disabledTools": ["drop_*"]}),
        ("claude-code", {}, claude(permissions={"deny": ["*_drop"]}), None),
        ("claude-code", {}, claude(permissions={"allow": ["mcp__s"]}), {}),
        ("claude-code", {}, {"home/.claude/settings.json": "{broken"}, None),
        (
            "claude-code",
            {},
            {"project/.claude/settings.local.json": {"permissions": {"deny": ["mcp__s__t"]}}},
            {"disabledTools": ["t"]},
        ),
        ("gemini", {"mcp": {"excluded": ["S"]}}, {}, {"disabled": True}),
        ("gemini", {"mcp": {"allowed": ["other"]}}, {}, {"disabled": True}),
        ("gemini", {}, {"mcp-server-enablement.json": {"s": {"enabled": False}}}, {"disabled": True}),
        ("gemini", {"tools": {"exclude": ["mcp_s_a", "s__b", "c", "mcp_z_d"]}}, {}, {"disabledTools": ["a", "b", "c"]}),
        ("gemini", {}, policy("mcpName = 's'\ntoolName = 't'\ndecision = 'ask_user'"), ASKS),
        ("gemini", {}, policy("mcpName = '*'\ndecision = 'deny'\nargsPattern = 'a'"), None),
        ("opencode", {"tools": {"s*": False}}, {}, {"permission": "deny"}),
        ("opencode", {"permission": "ask"}, {}, {"permission": "ask"}),
        (
            "opencode",
            {"permission": {"s_*": "deny", "s_a": "allow", "s_t": "ask"}},
            {},
            {"enabledTools": ["a", "t"], **ASKS},
        ),
        ("opencode", {"permission": {"s_a": "deny", "*": "allow"}}, {}, {}),
        (
            "opencode",
            {"tools": {"s_a": False}},
            {"project/opencode.json": {"permission": "allow"}},
            {"disabledTools": ["a"]},
        ),
        ("opencode", {"agent": {"build": {"tools": {"s_a": False}}}}, {}, {"disabledTools": ["a"]}),
        ("opencode", {"agent": {"plan": {"tools": {"s_a": False}}}}, {}, {}),
        ("opencode", {}, {"project/opencode.json": {"mcp": {"s": {"enabled": False}}}}, {"disabled": True}),
        ("codex", {}, {"project/.codex/config.toml": "mcp_servers.s.enabled_tools = ['a']"}, {"enabledTools": ["a"]}),
        ("copilot", {}, {"settings.json": {"disabledMcpServers": ["s"]}}, {"disabled": True}),
        ("cursor", {}, {"cli-config.json": {"permissions": {"deny": ["Mcp(s:a)"]}}}, {"disabledTools": ["a"]}),
        (
            "goose",
            {},
            {"permission.yaml": "user: {never_allow: [s__a], ask_before: [s__t]}"},
            {"disabledTools": ["a"], **ASKS},
        ),
        ("zed", {"agent": {"tool_permissions": {"tools": {"mcp:s:t": {"default": "confirm"}}}}}, {}, ASKS),
        (
            "zed",
            {"agent": {"profiles": {"write": {"context_servers": {"s": {"tools": {"a": False}}}}}}},
            {},
            {"disabledTools": ["a"]},
        ),
    ],
)
def test_a_rule_outside_the_entry_is_carried_or_named(imported, agent, beside, files, rules):
    converted = imported(agent, codex("") if agent == "codex" else X, beside, files)
    assert converted.config == (None if rules is None else {**X, **rules})
    assert converted.notes


@pytest.mark.parametrize(
    ("name", "text", "ours"),
    [
        ("copy.toml", codex("tool_timeout_sec = 5"), {**X, "timeout": 5}),
        ("copy.yml", "extensions: {s: {cmd: x}}", X),
        ("copy.json", {"mcp": {"s": {**LOCAL, "timeout": 3000}}}, {**STDIO, "timeout": 3}),
        ("copy.json", {"mcp": {"servers": {"s": LOCAL}}}, STDIO),
        ("copy.json", {"mcpServers": {"s": {**X, "type": "local", "timeout": 3000}}}, {**STDIO, "timeout": 3}),
        ("copy.json", {"mcpServers": {"s": {**X, "excludeTools": [], "timeout": 3000}}}, {**X, "timeout": 3}),
        ("backup/.gemini/settings.json", {"mcpServers": {"s": {**X, "timeout": 3000}}}, {**X, "timeout": 3}),
    ],
)
def test_a_file_elsewhere_is_known_by_its_path_or_shape(imported, name, text, ours):
    (converted,) = convert(Path(name), text if isinstance(text, str) else json.dumps(text), None)
    assert converted.config == ours


def test_saarthis_own_entries_and_parked_ones_are_not_offered():
    servers = {
        "hub": {"command": "/bin/saarthi-mcp", "args": ["gateway"]},
        "Saarthi": {"url": "http://127.0.0.1:4000/mcp"},
        "other": {"url": "http://127.0.0.1:4001/mcp"},
    }
    text = json.dumps({**servers, "movedToSaarthi": {"command": "parked"}})
    assert [each.name for each in convert(Path("theirs.json"), text, None)] == ["other"]


def test_an_agent_network_keeps_the_words_of_old_yaml():
    item = f"{{name: s, hitl: yes, config: {{url: '{URL}'}}, assigned_tools: {{t: {{y: n, dry: off, to: 'no'}}}}}}"
    (converted,) = convert(
        Path("agent.yaml"), f"create_agent_network: {{a: {{tools: {{mcp_assigned: [{item}]}}}}}}", None
    )
    assert converted.config["permission"] == "ask"
    assert converted.config["tools"]["t"]["arguments"] == {"y": "n", "dry": False, "to": "no"}


def test_the_running_editors_own_file_is_found_wherever_it_is(world, monkeypatch):
    monkeypatch.setattr(os, "environ", world.env)
    world.write(file := world.root / "portable/User/mcp.json", {"servers": {"s": X}})
    (found,) = known_files(Workspace(editor_folder=file.parent))
    assert (found.path, found.folder, found.agent.id) == (file, None, "vscode")
