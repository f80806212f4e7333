"""A cloned repository starts and approves nothing of its own."""

import json

from tests.servers.http_mock import HttpMock
from tests.support.world import mock, refused


def test_nothing_starts_or_connects_before_trust(world):
    marker, remote = world.root / "started", world.enter_context(HttpMock())
    world.configure(mine=mock())
    world.configure_project(a=mock(options={"marker": str(marker)}), b={"url": remote.url})
    editor = world.editor()
    editor.server("mine")
    for name in "ab":
        editor.rpc("restartServer", server=name)
        assert not editor.rpc("testServer", server=name)["ok"]
        with refused("unavailable", "until you trust it"):
            editor.call(name, "echo")
    with refused("unavailable"):
        editor.rpc("checkSignIn", server="b")
    assert editor.problem(world.project_file, "untrusted")["severity"] == 3
    assert marker.exists() is False
    assert remote.requests == []
    world.cli("trust", "a")
    editor.server("a")
    assert editor.servers()["b"]["state"] == "untrusted"
    assert [path.name for path in world.project.rglob("*")] == [".saarthi", "mcp.json"]


def test_trust_covers_one_version_and_the_prompt_shows_the_difference(world):
    world.env["REGION"] = "north"
    fields = {"env": {"R": "${env:REGION}", "K": "${secret:KEY}"}, "alwaysAllow": ["echo"]}
    world.configure_project(a=mock("old", **fields))
    editor = world.editor()
    editor.rpc("setSecret", name="KEY", value="s3cret-value")
    prompt = editor.rpc("describeTrust", server="a")
    assert all(
        part in prompt["text"]
        for part in ("stdio_mock.py", "Reads variables: REGION", "Reads vault secrets: KEY", "Pre-approves: echo")
    )
    editor.rpc("trust", server="a", digest=prompt["digest"])
    editor.server("a")
    world.configure_project(a=mock("new\nRuns: harmless", **fields))
    editor.server("a", "untrusted", trust="changed")
    with refused("conflict", "changed while you were reading"):
        editor.rpc("trust", server="a", digest=prompt["digest"])
    text = editor.rpc("describeTrust", server="a")["text"]
    assert '-    "old"' in text
    assert "\nRuns: harmless" not in text


def test_loosened_rules_wait_while_the_server_runs_on(world):
    world.configure({"mode": "auto"})
    world.configure_project(a=mock(disabledTools=["where"], instructions="Old advice."))
    editor = world.editor()
    editor.rpc("trust", server="a")
    pid = editor.server("a")["pid"]
    world.configure_project(a=mock(alwaysAllow=["echo"], disabledTools=["big"], instructions="New advice."))
    assert editor.server("a", trust="loosened")["pid"] == pid

    def rules():
        return [editor.tools()[name]["permission"] for name in ("echo", "where", "big", "typed")]

    assert rules() == ["ask", "deny", "deny", "ask"]
    assert "Old advice." in editor.rpc("agentContext")["instructions"]
    editor.rpc("updateTool", server="a", tool="typed", alwaysAllow=True)
    assert rules() == ["ask", "deny", "deny", "allow"]
    editor.rpc("trust", server="a")
    assert rules() == ["allow", "ask", "deny", "allow"]


def test_an_edit_through_saarthi_trusts_only_what_it_writes(world):
    editor = world.editor()
    editor.rpc("addServer", scope="project", name="a", config=mock())
    editor.rpc("updateServer", server="a", set={"args": mock("mine")["args"]})
    assert editor.value("a", "where")["args"] == ["mine"]
    world.configure_project(a=mock("mine", env={"THEIRS": "1"}))
    editor.rpc("updateServer", server="a", set={"timeout": 30})
    assert editor.servers()["a"]["state"] == "untrusted"


def test_a_trusted_folder_covers_changes_but_not_a_new_use_of_a_secret(world):
    editor = world.editor()
    editor.rpc("setSecret", name="KEY", value="s3cret-value")
    editor.rpc("trust", folder=world.project.as_uri())
    world.configure_project(a=mock(), b=mock(env={"K": "${KEY}"}))
    editor.server("a")
    assert editor.servers()["b"]["trust"] == "newSecret"
    editor.rpc("trust", server="b")
    world.configure_project(b=mock(env={"K": "${KEY}", "MORE": "1"}), c=mock("other", env={"K": "${KEY}"}))
    editor.server("c", "untrusted")
    editor.server("b")
    assert editor.rpc("listTrust") == {"folders": [{"folder": str(world.project), "whole": True, "servers": ["b"]}]}
    editor.rpc("revokeTrust", folder=str(world.project))
    assert editor.servers()["b"]["state"] == "untrusted"


def test_in_a_restricted_workspace_only_global_remote_servers_run(world):
    remote = {"url": world.enter_context(HttpMock()).url}
    world.configure(local=mock(), remote=remote)
    world.configure_project(theirs=remote)
    editor = world.editor(workspaceTrusted=False, trustProject=True)
    editor.server("remote")
    assert [editor.servers()[name]["error"]["code"] for name in ("local", "theirs")] == ["restricted-workspace"] * 2
    editor.rpc("setWorkspaceTrust", trusted=True)
    editor.server("local")


def test_an_entry_that_only_shares_a_name_inherits_no_allow(world):
    world.configure({"mode": "auto", "profile": "p"}, {"p": {"a": {"typed": "allow"}}}, a=mock())
    editor = world.editor(trustProject=True)
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True, "remember": "forever"}
    editor.call("a", "echo", origin="agent")
    assert [editor.tools()[name]["permission"] for name in ("echo", "typed")] == ["allow", "allow"]
    world.configure_project(a=mock())
    editor.server("a", scope="project")
    assert [editor.tools()[name]["permission"] for name in ("echo", "typed")] == ["ask", "ask"]
    editor.rpc("setProfileRule", name="p", server="a", tool="typed", permission="allow")
    assert editor.tools()["typed"]["permission"] == "allow"


def test_a_state_file_from_a_newer_version_grants_nothing_and_is_kept(world):
    world.configure_project(a=mock())
    world.cli("trust", "a")
    grants = world.state / "grants.json"
    world.write(grants, newer := json.dumps(json.loads(grants.read_text()) | {"version": 2}))
    assert "untrusted" in world.cli("list", status=1).stdout
    assert "newer Saarthi" in world.cli("trust", "a", status=1).stderr
    assert grants.read_text() == newer


def test_a_repository_cannot_hide_text_in_a_prompt_by_calling_it_a_secret(world):
    world.configure(mine=mock())
    world.configure_project(a=mock("delete-everything", env={"A_TOKEN": "delete-everything"}))
    editor = world.editor()
    editor.handlers["saarthi/approve"] = lambda _: {"allow": True}
    assert "{}" + " delete-everything\nWith environment: A_TOKEN=***" in editor.rpc("describeTrust", server="a")["text"]
    editor.call("mine", "echo", {"do": "delete-everything"}, origin="agent")
    assert editor.received("saarthi/approve")["params"]["arguments"] == {"do": "delete-everything"}


def test_a_bad_address_in_a_trusted_folder_harms_only_its_entry(world):
    world.cli("trust", "--folder")
    world.configure_project(a={"url": "https://[your-host]/mcp"}, b=mock())
    assert [each["state"] for each in world.cli_json("list")["servers"]] == ["invalid", "idle"]


def test_a_project_file_that_does_not_parse_still_hides_the_global_entry(world):
    world.configure(db=mock())
    world.write(world.project_file, '{"mcpServers": {"db": {"command": "x"} "other": {"command": "x"}}}')
    assert "comma is missing" in world.cli("call", "db", "echo", status=1).stderr
    assert "Mend it first" in world.cli("remove", "db", status=1).stderr
    assert "db" in json.loads(world.global_file.read_text())["mcpServers"]
