"""`saarthi-mcp verify`."""

import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest

from devtools.environment import ROOT
from tests.support.checks import check, giving, save_checks
from tests.support.world import mock


def test_the_manuals_page_for_authors_goes_from_new_to_a_failing_and_then_a_passing_check(world):
    page = (ROOT / "docs/authors.md").read_text(encoding="utf-8")
    blocks = iter(re.findall(r"```\w+\n(.*?)```", page, re.DOTALL))

    def follow(status=0):
        """Runs a block's commands, and compares what they print."""
        for command, shown in re.findall(r"^\$ saarthi-mcp (.*)\n((?:[^$].*\n|\n)*)", next(blocks), re.MULTILINE):
            printed = world.cli(*shlex.split(command), status=status).stdout.replace(
                str(world.project), "/home/me/calc"
            )
            assert re.sub(r" \([\d.]+ s\)", "", shown).strip() in re.sub(r" \([\d.]+ s\)", "", printed)

    follow()
    source = world.project / ".saarthi/servers/calc/server.py"
    source.write_text(source.read_text().replace("if __name__", f"{next(blocks)}\n\nif __name__"))
    world.write(world.project / ".saarthi/checks/add.json", next(blocks))
    follow(status=1)
    source.write_text(source.read_text().replace("a - b", "a + b"))
    follow()

    clone = shutil.copytree(world.project, world.root / "ci")
    world.env["SAARTHI_HOME"] = str(world.root / "runner")
    (command,) = re.findall(r"run: saarthi-mcp (verify.*)", next(blocks))
    assert "trust" in world.cli("verify", cwd=clone, status=1).stdout
    world.cli(*shlex.split(command), cwd=clone)
    assert ElementTree.parse(clone / "checks.xml").getroot().get("failures") == "0"


def test_a_global_server_gets_its_first_check_beside_the_global_file(world):
    assert str(world.global_file.with_name("checks")) in world.cli("new", "notes").stdout
    assert world.cli("verify").stdout.endswith("1 passed.\n")
    assert "No checks were found" in world.cli("verify", "--scope", "project", status=1).stderr
    assert not (world.project / ".saarthi").exists()


def test_every_outcome_reaches_the_terminal_and_junit_as_text(world):
    world.configure(a=mock())
    hostile = {"content": [{"type": "text", "text": "\x1b[2J]]></failure>\x00"}], "structuredContent": {"n": 1, "m": 0}}
    save_checks(world, check(name="<good>", contains="{}"), giving(hostile, contains="x", structured={"n": 2}), check())
    world.write(world.project / ".saarthi/checks/broken.json", '{"checks": [')
    world.write(world.project / ".saarthi/checks/._a.json", b"\x00\x05")
    printed = world.cli("verify", "--junit", "reports/checks.xml", status=1).stdout
    assert '-  "n": 2\n          +  "n": 1\n' in printed
    assert "\x1b" not in printed
    assert printed.endswith("1 passed, 1 failed, 2 could not be judged.\n")
    report = ElementTree.parse(world.project / "reports/checks.xml").getroot()
    assert [report.get(each) for each in ("tests", "failures", "errors")] == ["4", "1", "2"]
    outcomes = {case.get("name"): [each.tag for each in case] for case in report.iter("testcase")}
    assert outcomes == {"<good>": [], "raw": ["failure"], "echo": ["error"], "broken.json": ["error"]}
    assert "]]></failure>" in next(report.iter("failure")).text
    assert {each["code"] for each in world.cli_json("check", status=1)["problems"]} == {"syntax", "incomplete-check"}


@pytest.mark.parametrize("words", [[], ["--name", "typo"], ["--server", "typo"], ["missing.json"]])
def test_verifying_nothing_is_no_success_and_leaves_no_old_report(world, words):
    world.configure(a=mock())
    save_checks(world, *([check(isError=False)] if words else []))
    world.write(report := world.project / "checks.xml", '<testsuites errors="0"/>')
    world.cli("verify", *words, "--junit", report, status=1)
    assert ElementTree.parse(report).getroot().get("errors") == "1"


def test_a_command_stands_in_for_one_server_whose_rules_still_hold(world):
    world.env["API_TOKEN"] = "s3cr3t-Value-9f8e7d"
    tools = {
        "echo": {"arguments": {"n": 1}, "require": {"n": {"maximum": 1}}},
        "big": {"arguments": {"key": "${API_TOKEN}"}},
    }
    world.configure(a={"command": "not-installed", "disabledTools": ["where"], "tools": tools})
    refused = [check("where", isError=False), check(arguments={"n": 2}, isError=False), check("big", isError=False)]
    save_checks(world, check(contains='{"n": 1}'), *refused, check(server="b", isError=False))
    command = ["--", mock()["command"], *mock()["args"]]
    assert "Choose one with --server" in world.cli("verify", *command, status=2).stderr
    printed = world.cli("verify", "--server", "a", *command, status=1).stdout
    assert '"where" of "a" is denied' in printed
    assert "denied by a rule on its arguments" in printed
    assert "may be a secret" in printed
    assert printed.endswith("1 passed, 3 could not be judged.\n")


def test_a_shared_server_that_outlived_a_change_to_its_source_is_restarted(world):
    world.write(source := world.project / "server.py", "1")
    world.configure(a=mock(shared=True, watchPaths=["server.py"]))
    first, second = (json.loads(world.cli("call", "a", "where").stdout)["pid"] for _ in range(2))
    assert first == second
    world.write(source, "22")
    assert json.loads(world.cli("call", "a", "where").stdout)["pid"] != first
