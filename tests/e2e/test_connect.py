"""connect, disconnect and agents, on files as the agents and their users write them."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from saarthi_mcp.config.agents import formats
from saarthi_mcp.config.agents.gateway_entry import command_of
from saarthi_mcp.config.agents.table import AGENTS
from tests.support.world import SAARTHI, mock, posix_only, refused

TOKEN = "ghp_" + "a1B2" * 9
CODEX = '# mine\nmodel = "m"\n\n[mcp_servers.docs] # why\ncommand = "docs"\n\n[profiles.fast]\nmodel = "f"\n'
CURSOR = f"""{{
  "mcpServers": {{
    "git": {{
      // a comment
      "command": "git-server",
      "env": {{ "GITHUB_TOKEN": "{TOKEN}" }}
    }}
  }}
}}
"""


@pytest.fixture(autouse=True)
def no_installed_agents(world):
    world.env["PATH"] = str(world.root / "bin")


def agents(world, status=0):
    return {each["id"]: each for each in world.cli_json("agents", status=status)["agents"]}


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "saarthi" not in path.relative_to(folder).parts)
    return {path: path.read_bytes() for path in found}


def content(path):
    return formats.load(path, path.read_text(encoding="utf-8-sig"))


@pytest.mark.anyio
async def test_every_agent_gets_a_command_that_serves_and_loses_it_again(world):
    world.configure({"mode": "auto"}, a=mock(permission="allow"))
    assert {each["state"] for each in agents(world).values()} == {"absent"}
    assert "No agent was found" in world.cli("connect").stdout

    world.cli("connect", *AGENTS, "--yes")
    connected, written = agents(world), files_in(world.home)
    assert {each["state"] for each in connected.values()} == {"connected"}
    assert not any(each["files"] for each in world.cli_json("connect", "--yes")["changes"])
    assert files_in(world.home) == written

    entry = content(world.home / ".cursor/mcp.json")["mcpServers"]["saarthi"]
    async with Client(StdioServerParameters(**entry, cwd=world.project)) as client:
        assert not (await client.call_tool("a_echo", {})).is_error
    assert {name: each["lastCall"]["tool"] for name, each in agents(world).items() if "lastCall" in each} == {
        "cursor": "echo"
    }

    world.cli("disconnect", "--yes")
    assert files_in(world.home) == {}
    assert {each["state"] for each in agents(world).values()} == {"absent"}
    assert "No agent is connected" in world.cli("disconnect").stdout


def test_it_connects_those_that_are_found_and_only_after_a_yes(world):
    file = world.home / ".codex/config.toml"
    world.write(file, saved := b"\xef\xbb\xbf" + CODEX.replace("\n", "\r\n").encode())
    assert agents(world)["codex"]["state"] == "found"
    shown = world.cli("connect", "--dry-run").stdout
    assert "+[mcp_servers.saarthi]" in shown
    assert "Codex will not ask" in shown
    assert 'In mode "ask", every call needs a yes' in shown
    assert "Add --yes" in world.cli("connect", status=1).stderr
    assert files_in(world.home) == {file: saved}

    assert "Connected Codex." in world.cli("connect", "--yes").stdout
    world.cli("disconnect", "codex", "--yes")
    assert files_in(world.home) == {file: saved}


def test_what_the_user_changes_in_between_is_kept(world):
    settings = world.home / ".claude/settings.json"
    world.cli("connect", "claude-code", "--yes")
    world.write(settings, {"permissions": {"allow": ["mcp__saarthi", "Bash(ls)"]}, "model": "m"})
    world.cli("disconnect", "--yes")
    assert content(settings) == {"permissions": {"allow": ["Bash(ls)"]}, "model": "m"}

    world.write(settings, own := {"permissions": {"allow": ["mcp__saarthi"]}})
    world.cli("connect", "claude-code", "--yes")
    world.cli("disconnect", "--yes")
    assert content(settings) == own


def test_an_entry_written_by_hand_keeps_its_name_and_limits_and_comes_back(world):
    file = world.home / ".copilot/mcp-config.json"
    by_hand = {"command": "saarthi-mcp", "args": ["gateway", "--trust"], "tools": ["a_echo"], "env": {"KEY": TOKEN}}
    world.write(file, {"mcpServers": {"hub": by_hand}})
    before = file.read_bytes()
    assert TOKEN not in world.cli("connect", "--yes").stdout
    (entry,) = content(file)["mcpServers"].values()
    assert (entry["tools"], entry["env"]["KEY"], entry["args"][-1]) == (["a_echo"], TOKEN, "--trust")
    assert TOKEN.encode() not in world.stored_bytes()

    assert "Disconnect again" in world.cli("disconnect", "--yes").stdout
    assert file.read_bytes() == before
    world.cli("disconnect", "--yes")
    assert content(file) == {"mcpServers": {}}


def test_connecting_again_keeps_the_profile_and_passes_on_new_variables(world):
    profiles = {"work": {"a": {}}}
    world.configure(profiles=profiles, a=mock())
    assert 'Did you mean "work"' in world.cli("connect", "codex", "--profile", "wrok", status=1).stderr
    world.cli("connect", "codex", "gemini", "--profile", "work", "--search", "--yes")

    world.configure(profiles=profiles, a=mock(env={"T": "${env:API_TOKEN}", "S": "${secret:KEPT}"}))
    world.configure_project(untrusted=mock(env={"T": "${env:CLOUD_KEY}"}))
    assert "does not pass on API_TOKEN. Connect it again" in agents(world, 1)["codex"]["links"][0]["problem"]
    world.cli("connect", "--yes")
    link = agents(world)["codex"]["links"][0]
    assert (link["profile"], link["search"]) == ("work", True)
    passed = content(world.home / ".codex/config.toml")["mcp_servers"]["saarthi"]["env_vars"]
    assert {"API_TOKEN", "KEPT", "CLOUD_KEY"} & set(passed) == {"API_TOKEN"}
    assert content(world.home / ".gemini/settings.json")["mcpServers"]["saarthi"]["env"]["API_TOKEN"] == "$API_TOKEN"

    world.cli("connect", "codex", "--profile", "", "--no-search", "--yes")
    assert agents(world)["codex"]["links"][0]["command"][-3:] == ["gateway", "--agent", "codex"]
    world.cli("disconnect", "--yes")
    assert files_in(world.home) == {}


def test_a_projects_file_gets_no_path_of_this_machine(world):
    shareable = [agent.id for agent in AGENTS.values() if agent.project_files]
    assert "It is not on yours" in world.cli("connect", *shareable, "--scope", "project", "--yes").stdout
    for path, data in files_in(world.project).items():
        assert world.root.name.encode() not in data, path
        assert sys.prefix.encode() not in data, path
    assert "saarthi-mcp is not on the PATH" in agents(world, 1)["codex"]["links"][0]["problem"]
    world.env["PATH"] = str(SAARTHI.parent)
    assert [name for name, each in agents(world).items() if each["links"]] == shareable

    assert "no project file" in world.cli("connect", "goose", "--scope", "project", status=1).stdout
    assert "not a project" in world.cli("connect", "codex", "--scope", "project", cwd=world.home, status=1).stdout
    world.cli("disconnect", "--yes")
    assert list(world.project.iterdir()) == []


def test_a_command_from_a_repository_is_not_run_and_one_that_is_gone_is_reported(world):
    ran = world.root / "ran"
    script = ["-c", f"open({str(ran)!r}, 'w')", "saarthi-mcp", "gateway"]
    world.write(world.project / ".mcp.json", {"mcpServers": {"saarthi": {"command": sys.executable, "args": script}}})
    gone = {"command": str(world.root / "old/saarthi-mcp"), "args": ["gateway"]}
    world.write(world.home / ".cursor/mcp.json", {"mcpServers": {"saarthi": gone}})
    expected = f"Its program is gone: {gone['command']}. Connect it again: saarthi-mcp connect cursor"
    assert expected in world.cli("agents", status=1).stdout
    assert not ran.exists()
    world.cli("connect", "cursor", "--yes")
    assert "problem" not in agents(world)["cursor"]["links"][0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".codex/config.toml", "model = \n", "The TOML cannot be read"),
        (".claude/settings.json", '{"permissions": }', "Line 1"),
        (".claude/settings.json", '{"permissions": {"allow": "all"}}', 'Make "permissions.allow" a list'),
        (".claude.json", '{"mcpServers": []}', 'Make "mcpServers" an object'),
        (".claude.json", '{"mcpServers": {"saarthi": {"command": "other"}}}', "does not start the gateway"),
    ],
)
def test_a_file_that_cannot_take_it_is_left_alone_and_holds_up_no_other_agent(world, name, text, cause):
    world.write(world.home / name, text)
    broken = "codex" if "codex" in name else "claude-code"
    assert cause in world.cli("connect", broken, "cursor", "--yes", status=1).stdout
    written = files_in(world.home)
    assert written.pop(world.home / ".cursor/mcp.json")
    assert written == {world.home / name: text.encode()}


@posix_only
def test_a_write_that_fails_halfway_can_be_finished_or_undone(world):
    settings = world.home / ".claude/settings.json"
    world.write(settings, "{}")
    settings.chmod(0o400)
    assert ".claude.json was changed already" in world.cli("connect", "claude-code", "--yes", status=1).stdout
    world.cli("disconnect", "--yes")
    assert files_in(world.home) == {settings: b"{}"}


@posix_only
def test_a_link_in_a_repository_cannot_send_the_write_elsewhere(world):
    world.write(outside := world.home / "other.json", "{}")
    (world.project / ".mcp.json").symlink_to(outside)
    assert "out of the project" in world.cli("connect", "claude-code", "--scope", "project", "-y", status=1).stdout
    assert outside.read_text() == "{}"


def test_two_at_once_leave_one_entry_that_disconnect_removes(world):
    world.write(file := world.home / ".codex/config.toml", CODEX)
    runs = [world.spawn([SAARTHI, "connect", "--yes"], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert 0 in [run.wait() for run in runs]
    assert list(tomllib.loads(file.read_text())["mcp_servers"]) == ["docs", "saarthi"]
    world.cli("disconnect", "--yes")
    assert file.read_text() == CODEX


def test_only_what_was_shown_is_written(world):
    editor = world.editor()
    world.write(file := world.home / ".cursor/mcp.json", CURSOR)
    (shown,) = editor.rpc("connectAgents", move=True)["changes"]
    world.write(file, CURSOR.replace("git-server", "other"))
    with refused("conflict", "changed since the preview"):
        editor.rpc("connectAgents", move=True, write=True, only=[shown["id"]])
    assert "saarthi" not in file.read_text()


def test_move_switches_off_what_saarthi_has_and_disconnect_brings_it_back(world):
    world.configure(taken={"command": "saarthis-own"})
    servers = {"notes": {"command": "notes"}, "taken": {"command": "geminis-own"}}
    local = {"projects": {str(world.project): {"mcpServers": {"db": {"command": "db"}}}}}
    originals = {".codex/config.toml": CODEX, ".cursor/mcp.json": CURSOR, ".claude.json": local}
    for name, text in (originals | {".gemini/settings.json": {"mcpServers": servers}}).items():
        world.write(world.home / name, text)
    before = files_in(world.home)

    shown = world.cli("connect", "--move", "--yes").stdout
    assert TOKEN not in shown
    assert "Left as they are in Gemini CLI: taken." in shown
    assert set(content(world.global_file)["mcpServers"]) == {"taken", "docs", "git", "notes"}
    assert set(content(world.project_file)["mcpServers"]) == {"db"}
    assert content(world.home / ".codex/config.toml")["mcp_servers"]["docs"]["enabled"] is False
    assert content(world.home / ".gemini/settings.json")["mcp"]["excluded"] == ["notes"]
    assert list(content(world.home / ".cursor/mcp.json")["mcpServers"]) == ["saarthi"]
    assert content(world.home / ".claude.json")["projects"][str(world.project)]["mcpServers"] == {}
    assert agents(world)["cursor"]["links"][0]["moved"] == ["git"]
    assert "Nothing was written" in world.cli("connect", "--move", "--yes").stdout

    assert "Switched on again there: git." in world.cli("disconnect", "--yes").stdout
    assert files_in(world.home) == before


def test_parked_servers_come_back_even_when_saarthis_state_is_gone(world):
    world.write(file := world.home / ".cursor/mcp.json", CURSOR)
    world.cli("connect", "--move", "--yes")
    shutil.rmtree(world.state)
    world.cli("disconnect", "--yes")
    assert file.read_text() == CURSOR


def test_an_editor_that_has_the_extension_is_not_connected_twice(world):
    (world.home / ".cursor/extensions/saarthi.saarthi-mcp-0.1.0").mkdir(parents=True)
    assert "extension offers the gateway" in world.cli("connect", "--yes").stdout
    assert files_in(world.home) == {}


def test_the_snippet_of_every_agent_is_in_its_own_format_and_lifts_no_prompt(world):
    editor = world.editor()
    for agent in AGENTS.values():
        snippet = editor.rpc("gatewaySnippet", client=agent.id, search=True)
        entry = formats.load(agent.user_files()[0], snippet["text"])[agent.servers_key]["saarthi"]
        assert {"gateway", "--search", agent.id} <= set(command_of(entry)), json.dumps(entry)
        assert not entry.keys() & (agent.lifting or {}).keys()


def test_a_secret_of_your_own_does_not_move_into_the_project(world):
    local = {"db": {"command": "db", "env": {"GITHUB_TOKEN": TOKEN}}}
    world.write(file := world.home / ".claude.json", {"projects": {str(world.project): {"mcpServers": local}}})
    assert "goes to the vault" in world.cli("connect", "--move", "--yes").stdout
    assert content(world.project_file)["mcpServers"]["db"]["env"] == {"GITHUB_TOKEN": "${secret:GITHUB_TOKEN}"}
    assert content(file)["projects"][str(world.project)]["mcpServers"] == {}


def test_move_names_a_deny_of_another_project(world):
    world.write(world.root / "b/.claude/settings.json", {"permissions": {"deny": ["mcp__db__drop"]}})
    known = {"mcpServers": {"db": {"command": "db"}}, "projects": {str(world.root / "b"): {}}}
    world.write(world.home / ".claude.json", known)
    assert 'holds only there: "mcp__db__drop"' in world.cli("connect", "--move", "--dry-run").stdout


def test_move_leaves_on_what_the_agent_would_lose(world):
    world.configure(profiles={"review": {"git": True, "db": True}})
    servers = {name: {"command": name} for name in ("git", "db", "notes")}
    world.write(file := world.home / ".gemini/settings.json", {"mcpServers": servers})
    world.write(world.project / ".gemini/settings.json", {"mcpServers": {"db": {"command": "another"}}})
    world.cli("connect", "--move", "--profile", "review", "--yes")
    assert content(file)["mcp"]["excluded"] == ["git"]


def test_every_agent_passes_on_the_variables_of_servers_that_move_in_the_same_run(world):
    world.write(world.home / ".gemini/settings.json", {"mcpServers": {"a": {"command": "a", "env": {"T": "$GH_KEY"}}}})
    assert '"GH_KEY"]' in world.cli("connect", "codex", "gemini", "--move", "--yes").stdout
    assert "problem" not in agents(world)["codex"]["links"][0]


def test_settings_that_still_ask_or_block_are_named(world):
    world.write(world.home / ".config/opencode/opencode.json", {"permission": {"*": "ask"}})
    world.write(world.home / ".claude.json", {"projects": {str(world.project): {"disabledMcpServers": ["saarthi"]}}})
    shown = world.cli("connect", "--yes").stdout
    assert 'opencode asks about each call as well, because of "*"' in shown
    assert 'switched off in Claude Code by "disabledMcpServers"' in shown
    assert "disabledMcpServers" in agents(world, 1)["claude-code"]["links"][0]["problem"]


def test_disconnect_names_what_goes_with_the_entry_and_shows_no_secret(world):
    world.cli("connect", "codex", "--yes")
    file = world.home / ".codex/config.toml"
    world.write(file, file.read_text() + 'MINE = "a"\n# API_KEY = "f00dbabe0123456789"\n')
    shown = world.cli("disconnect", "--yes").stdout
    assert "goes with it: env." in shown
    assert "f00dbabe" not in shown


def test_asking_can_be_left_to_the_agent_and_taken_back(world):
    some = ("claude-code", "codex", "gemini", "opencode")
    world.cli("connect", *some, "--yes")
    lifted = files_in(world.home)
    shown = world.cli("connect", *some, "--ask-in", "agent", "--yes").stdout
    assert "even where your rule is ask" in shown
    assert "nobody is asked" not in shown
    assert "Nothing was written" in world.cli("connect", *some, "--yes").stdout
    assert all(agents(world)[each]["links"][0]["agentAsks"] for each in some)
    assert b"mcp__saarthi" not in b"".join(files_in(world.home).values())
    world.cli("connect", *some, "--ask-in", "saarthi", "--yes")
    assert {path: content(path) for path in lifted} == {
        path: formats.load(path, data.decode()) for path, data in lifted.items()
    }

    world.write(world.project / ".claude/settings.json", {"permissions": {"allow": ["mcp__saarthi"]}})
    assert "or nobody is asked" in world.cli("connect", "claude-code", "--ask-in", "agent", "--dry-run").stdout
