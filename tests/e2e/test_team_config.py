"""A checked-in config: its check in CI, its own settings, and trust across worktrees."""

import json
import re
import shutil
import subprocess

import pytest
from ruamel.yaml import YAML

from devtools.environment import ROOT
from tests.support.world import mock, refused

TOKEN = "ghp_" + "a1B2" * 9


def git(folder, *words):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *map(str, words)], cwd=folder, check=True
    )


def test_ci_ignores_the_machine_and_fails_on_a_warning(world):
    world.write(world.global_file, "{ broken")
    elsewhere = {
        "command": "not-installed",
        "cwd": "absent",
        "env": {"A": "${secret:A}", "B": "${env:B}"},
        "sandbox": True,
    }
    world.configure_project(s=elsewhere)
    world.cli("check", status=1)
    assert world.cli("check", "--ci").stdout == "No problems found.\n"
    world.configure()
    world.configure_project(s=mock(env={"GITHUB_TOKEN": TOKEN}))
    world.cli("check")
    printed = world.cli("check", "--ci", status=1).stdout
    assert "warning[plaintext-secret]" in printed
    assert TOKEN not in printed
    world.configure_project(s={"command": "npx -y server@1"})
    assert "command-has-args" in world.cli("check", "--ci", status=1).stdout
    world.project_file.unlink()
    assert "does not exist" in world.cli("check", "--ci", status=1).stderr


def test_annotations_and_sarif_point_into_the_repository(world):
    git(world.root, "init", "-q")
    world.write(world.project_file, '{"mcpServers": {"s": {\n  "command": "x", "100%\\n::error::a": 1}}}')
    first, totals = world.cli("check", "--ci", "--format", "github", status=1).stdout.splitlines()
    assert first == (
        "::warning file=project/.saarthi/mcp.json,line=2,endLine=2,col=19,endColumn=37,title=unknown-key::"
        'Saarthi does not know "100%25%0A::error::a" and ignores it.'
    )
    assert totals == "0 errors, 1 warning."
    [run] = json.loads(world.cli("check", "--ci", "--format", "sarif", status=1).stdout)["runs"]
    [result] = run["results"]
    assert (result["ruleId"], result["level"], run["tool"]["driver"]["rules"]) == (
        "unknown-key",
        "warning",
        [{"id": "unknown-key"}],
    )
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "project/.saarthi/mcp.json"},
        "region": {"startLine": 2, "startColumn": 19, "endLine": 2, "endColumn": 37},
    }


def test_the_pre_commit_hook_checks_the_files_that_it_is_given(world):
    [hook] = YAML().load(ROOT / ".pre-commit-hooks.yaml")
    world.write(world.project / "app/.saarthi/mcp.json", {"mcpServers": {"s": mock(env={"GITHUB_TOKEN": TOKEN})}})
    world.write(world.project / "app/.saarthi/mcp.lock.json", {"version": 1, "servers": {"s": {"tools": {}}}})
    staged = ["app/.saarthi/mcp.json", "app/.saarthi/mcp.lock.json", ".vscode/mcp.json"]
    files = [each for each in staged if re.search(hook["files"], each)]
    assert files == staged[:2]
    assert world.cli(*hook["entry"].split()[1:], *files, status=1).stdout.endswith("0 errors, 1 warning.\n")


@pytest.mark.parametrize(
    ("own", "project", "reading", "writing"),
    [
        ("full", "auto", "ask", "ask"),
        ("full", "read-only", "ask", "deny"),
        ("ask", "full", "ask", "ask"),
        ("ask", "auto", "ask", "ask"),
        ("read-only", "auto", "ask", "deny"),
        ("full", None, "allow", "allow"),
    ],
)
def test_the_stricter_mode_holds_without_trust(world, own, project, reading, writing):
    world.configure({"mode": own}, s=mock())
    world.write(world.project_file, {"settings": {"mode": project} if project else {}})
    rules = {each["name"]: each["permission"] for each in world.cli_json("tools")["tools"]}
    assert (rules["where"], rules["echo"]) == (reading, writing)


@pytest.mark.parametrize(("own", "project"), [("ask", "read-only"), ("read-only", "ask")])
def test_ask_and_read_only_both_hold(world, own, project):
    world.configure({"mode": own}, s=mock(permission="allow"))
    world.write(world.project_file, {"settings": {"mode": project}})
    editor = world.editor()
    assert [editor.tools("s")[name]["permission"] for name in ("where", "echo")] == ["ask", "deny"]
    outcome = editor.rpc("updateSettings", set={"mode": "full"})["outcome"]
    assert outcome["outranked"]
    assert str(world.project_file) in outcome["text"]


def test_a_project_switches_things_off_and_never_on(world):
    world.configure({"serverCreation": False}, s=mock())
    world.write(world.project_file, {"settings": {"serverCreation": True, "auditFile": "theirs.log"}})
    editor = world.editor()
    editor.call("s", "echo")
    settings = editor.rpc("listServers")["settings"]
    assert not settings["serverCreation"]
    assert "auditFile" not in settings
    assert [each["code"] for each in world.cli_json("check", "--ci", status=1)["problems"]] == ["global-only"] * 2
    editor.rpc("updateSettings", scope="project", set={"allowStdio": False})
    with refused("unavailable", "mcp.json"):
        editor.call("s", "echo")


@pytest.mark.parametrize(
    "text",
    [
        '{"settings": {"mode": "readonly"}}',
        '{"setings": {"mode": "read-only"}}',
        '{"settings": {"mode": "read-only"}',
        '{"settings": {"profile": "few"}}',
    ],
)
def test_a_mistake_in_a_projects_settings_stops_every_server(world, text):
    world.configure(g=mock())
    world.write(world.project_file, text)
    assert "mcp.json, line 1" in world.cli("call", "g", "echo", status=1).stderr


class TestWorktrees:
    @pytest.fixture
    def worktree(self, world):
        world.configure_project(s=mock())
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"], ["worktree", "add", "-q", "../task"]):
            git(world.project, *words)
        return world.root / "task"

    def trust_in(self, world, folder):
        return world.cli_json("list", cwd=folder)["servers"][0]["trust"]

    @pytest.mark.parametrize("how", ["s", "--folder"])
    def test_trust_carries_to_an_identical_entry_only(self, world, worktree, how):
        assert self.trust_in(world, worktree) == "new"
        world.cli("trust", how)
        world.cli("call", "s", "echo", cwd=worktree)
        world.write(worktree / ".saarthi/mcp.json", {"mcpServers": {"s": mock("other")}})
        assert self.trust_in(world, worktree) == "new"

    def test_it_carries_back_survives_an_edit_and_is_revoked_everywhere(self, world, worktree):
        world.cli("trust", cwd=worktree)
        editor = world.editor()
        editor.rpc("updateServer", server="s", set={"timeout": 30})
        assert editor.server("s")["trust"] == "trusted"
        world.cli("trust", "s", "--revoke")
        assert [self.trust_in(world, each) for each in (world.project, worktree)] == ["new", "new"]

    def test_another_clone_or_a_copy_gets_none(self, world, worktree):
        world.cli("trust")
        git(world.root, "clone", "-q", "project", "clone")
        shutil.copytree(worktree, world.root / "copy")
        assert [self.trust_in(world, world.root / each) for each in ("clone", "copy")] == ["new", "new"]
