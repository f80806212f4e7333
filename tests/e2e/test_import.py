"""Other products' files are found, previewed and converted."""

import json
import os
import sys

import pytest

from tests.support.world import mock

URL = "https://mcp.example/v1"
X = {"command": "x"}
CODE = ".config/Code/User"

FORMATS = {
    "project/.roo/mcp.json": ({"mcpServers": {"s": {**X, "alwaysAllow": ["t"]}}}, {**X, "alwaysAllow": ["t"]}),
    "project/.kilocode/mcp.json": ({"mcpServers": {"s": {**X, "excludeTools": ["t"]}}}, {**X, "disabledTools": ["t"]}),
    f"home/{CODE}/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json": ({"mcpServers": {"s": X}}, X),
    "home/.cline/data/settings/cline_mcp_settings.json": (
        {
            "mcpServers": {
                "s": {
                    "transport": {"type": "streamableHttp", "url": URL},
                    "autoApprove": ["t"],
                    "oauth": {"clientId": "state"},
                }
            }
        },
        {"type": "streamable-http", "url": URL, "alwaysAllow": ["t"]},
    ),
    "project/.vscode/mcp.json": (
        {
            "inputs": [{"id": "api-key"}],
            "sandbox": {
                "filesystem": {"allowWrite": ["${workspaceFolder}"], "denyRead": ["~/.ssh"]},
                "network": {"allowedDomains": ["*.example.com"]},
            },
            "servers": {
                "s": {
                    **X,
                    "env": {"K": "${input:api-key}"},
                    "envFile": ".env",
                    "dev": {"watch": "src/**/*.ts"},
                    "sandboxEnabled": True,
                }
            },
        },
        {
            **X,
            "env": {"K": "${secret:api-key}"},
            "envFile": ".env",
            "watchPaths": ["src"],
            "sandbox": {"write": ["${workspaceFolder}"], "network": ["*.example.com"]},
        },
    ),
    "home/.config/Claude/claude_desktop_config.json": ({"mcpServers": {"s": X}, "theme": "dark"}, X),
    "project/.mcp.json": (
        {
            "mcpServers": {
                "s": {"type": "http", "url": URL, "timeout": 3000, "oauth": {"scopes": "a b"}, "headersHelper": "h"},
                "w": {"type": "ws", "url": "wss://h.example"},
            }
        },
        {"type": "streamable-http", "url": URL, "timeout": 3, "oauth": {"scopes": ["a", "b"]}},
    ),
    "home/.cursor/mcp.json": (
        {"mcpServers": {"s": {"url": URL, "auth": {"CLIENT_ID": "i", "CLIENT_SECRET": "${env:S}", "scopes": ["a"]}}}},
        {"url": URL, "oauth": {"clientId": "i", "clientSecret": "${env:S}", "scopes": ["a"]}},
    ),
    "home/.codeium/windsurf/mcp_config.json": ({"mcpServers": {"s": {"serverUrl": URL}}}, {"url": URL}),
    "home/.config/zed/settings.json": (
        {
            "context_servers": {
                "s": {"command": {"path": "x", "args": ["y"]}, "enabled": False},
                "extension": {"settings": {}},
            }
        },
        {**X, "args": ["y"], "disabled": True},
    ),
    "project/.bharatcode.json": (
        {"mcp": {"servers": {"s": {"type": "http", "url": URL, "permission": "ask"}}}},
        {"type": "streamable-http", "url": URL, "permission": "ask"},
    ),
    "home/.config/raggie/mcp_servers.json": (
        {"s": {**X, "url": URL, "trust": True}},
        {"url": URL, "permission": "allow"},
    ),
    "home/.aider-desk/mcp-servers.json": (
        {"mcpServers": {"s": {**X, "cwd": "${taskDir}"}}},
        {**X, "cwd": "${taskDir}"},
    ),
}


def servers_in(path):
    return json.loads(path.read_text())["mcpServers"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's config folders")
@pytest.mark.parametrize("place", FORMATS)
def test_each_format_is_found_and_converted(world, place):
    source, expected = FORMATS[place]
    world.write(world.root / place, "// theirs\n" + json.dumps(source))
    assert world.cli_json("import")["added"] == ["s"]
    in_project = place.startswith("project")
    assert servers_in(world.project_file if in_project else world.global_file) == {"s": expected}
    assert world.cli_json("list")["servers"][0]["trust"] == ("new" if in_project else "trusted")


def test_an_agents_yaml_is_converted_when_named(world):
    lines = [
        "create_agent_network:",
        "  helper:",
        "    tools:",
        "      mcp_assigned:",
        "        - name: chat",
        "          hitl: true",
        f"          config: {{url: '{URL}', transport: sse, headers: {{X-Key: '${{KEY}}'}}, oauth_provider_id: work}}",
        "          assigned_tools: {post: {channel: general}, read: }",
    ]
    world.write(world.root / "agent.yaml", "\n".join(lines))
    world.cli("import", world.root / "agent.yaml")
    assert servers_in(world.global_file)["chat"] == {
        "type": "sse",
        "url": URL,
        "headers": {"X-Key": "${secret:KEY}"},
        "oauth": {"connection": "work"},
        "permission": "ask",
        "enabledTools": ["post", "read"],
        "tools": {"post": {"arguments": {"channel": "general"}}},
    }


def test_the_preview_says_what_is_lost_and_nothing_is_overwritten(world):
    world.configure(mine={"command": "kept"})
    theirs = {"mine": X, "new": {**X, "gallery": True, "env": {"API_KEY": "q8w7e6r5t4"}}}
    world.write(
        source := world.home / ".claude.json",
        {"mcpServers": theirs, "projects": {str(world.project): {"mcpServers": {"local": X}}}},
    )
    before = source.read_bytes()
    preview = world.cli("import", "--dry-run").stdout
    assert all(
        part in preview
        for part in ("mine: skipped", '"gallery" cannot be carried over', '"API_KEY": "***"', "local (project)")
    )
    assert list(servers_in(world.global_file)) == ["mine"]
    editor = world.editor()
    ids = {each["name"]: each["id"] for each in editor.rpc("importServers")["sources"][0]["entries"]}
    assert editor.rpc("importServers", write=True, only=[ids["new"], ids["mine"]])["added"] == ["new"]
    assert servers_in(world.global_file) == {
        "mine": {"command": "kept"},
        "new": {**X, "env": {"API_KEY": "${secret:API_KEY}"}},
    }
    assert source.read_bytes() == before
    assert world.project_file.exists() is False


def test_a_client_of_claude_code_keeps_the_address_that_it_is_registered_with(world):
    oauth = {"clientId": "mine", "callbackPort": 8080}
    world.write(world.home / ".claude.json", {"mcpServers": {"s": {"type": "http", "url": URL, "oauth": oauth}}})
    world.cli("import")
    assert servers_in(world.global_file)["s"]["oauth"] == {**oauth, "redirectUri": "http://localhost:8080/callback"}


def test_an_entry_is_present_only_where_saarthi_has_it_with_the_same_meaning(world):
    world.configure(same=X, looser=X)
    theirs = {"same": {**X, "type": "stdio", "env": {}}, "looser": {**X, "disabledTools": ["t"]}, "twice": X}
    world.write(world.home / ".claude.json", {"mcpServers": theirs})
    world.write(world.home / ".codex/config.toml", "[mcp_servers.twice]\ncommand = 'x'\n")
    claude, codex = (source["entries"] for source in world.cli_json("import")["sources"])
    assert [each.get("present") for each in (*claude, *codex)] == [True, None, None, True]
    assert 'differs in "disabledTools"' in claude[1]["skipped"]


def test_a_project_server_that_was_declined_in_claude_code_arrives_off(world):
    world.write(world.project / ".mcp.json", {"mcpServers": {"s": X}})
    world.write(world.home / ".claude.json", {"projects": {str(world.project): {"disabledMcpjsonServers": ["s"]}}})
    assert "disabledMcpjsonServers" in world.cli("import").stdout
    assert servers_in(world.project_file) == {"s": {**X, "disabled": True}}


def test_an_editors_variables_reach_the_server_filled_in(world):
    entry = mock(env={"PLACE": "${workspaceFolderBasename}${/}a"})
    world.write(world.home / ".vscode-server/data/User/profiles/work/mcp.json", {"servers": {"s": entry}})
    world.cli("import")
    assert world.editor().value("s", "where", {"env": ["PLACE"]})["env"] == {"PLACE": f"project{os.sep}a"}


def test_a_broken_file_is_reported_by_its_line_and_without_its_secrets(world):
    world.write(broken := world.root / "goose.yaml", "extensions:\n  API_KEY: q8w7e6r5t4 : x\n")
    report = world.cli("import", broken, status=1).stdout
    assert "line 2" in report
    assert "q8w7e6r5t4" not in report


def test_a_sandbox_that_withholds_part_of_the_project_is_not_imported(world):
    servers = {
        "servers": {"s": {**X, "sandboxEnabled": True}},
        "sandbox": {"filesystem": {"denyRead": ["~/site/.env"]}},
    }
    world.write(source := world.home / "site/.vscode/mcp.json", servers)
    assert (
        'withholds "~/site/.env"'
        in world.cli("import", source, "--dry-run", cwd=world.home / "site", status=None).stdout
    )
