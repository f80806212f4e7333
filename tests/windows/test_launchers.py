"""Servers behind .cmd files, such as npx.cmd. Windows runs those through cmd.exe, which must change no argument."""

import shutil

import pytest

from tests.support.windows import UNDER_WINE, write_launcher
from tests.support.world import SERVERS, World, refused

ARGUMENTS = {
    "spaces": ["two words", "", " ", "a\tb"],
    "quotes": ['say "hi"', '{"a": "b & c"}', 'odd"quote', '"'],
    "operators": ["a&b", "a | b", "a^b", "a ^ b", "<in>", "(x)", "a,b;c=d", "https://h.example/?a=1&b=2"],
    "operators-after-a-quote": ['" & echo no & "', 'a"', "b&c"],
    "backslashes": ["C:\\my files\\", "C:\\plain\\", 'a\\"b', "\\\\host\\share"],
    "exclamation-marks": ["hi!", "!OS!"],
    "not-ascii": ["é", "日本 語"],
    "percent-signs": ["100%", "%OS%", "a %OS% b", "a%20b%20c"],
}
REFUSED = {"line-break": ["two\nlines"], "too-long": ["x" * 9000]}
wine_changes_percent_signs = pytest.mark.xfail(
    UNDER_WINE, reason="Wine's cmd.exe expands the text that it puts in for %* once more", strict=True
)


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    with World(tmp_path_factory.mktemp("launchers").resolve()) as world:
        launcher = write_launcher(world.root / "Program Files (x86)/R&D/launch.cmd")
        # npm puts a shell script for Git Bash beside each launcher.
        launcher.with_suffix("").write_text("#!/bin/sh\n")
        # Installers leave an empty item in PATHEXT, and quotes in PATH.
        world.env["PATHEXT"] += ";"
        servers = {name: {"command": str(launcher), "args": words} for name, words in (ARGUMENTS | REFUSED).items()}
        servers["on-path"] = {"command": "launch", "env": {"PATH": f'"{launcher.parent}";${{env:PATH}}'}}
        servers["relative"] = {"command": "./R&D/launch", "cwd": str(launcher.parent.parent)}
        world.configure(**{name: {**entry, "lazy": True} for name, entry in servers.items()})
        yield world.editor()


@pytest.mark.parametrize(
    "kind",
    [pytest.param(kind, marks=[wine_changes_percent_signs] if kind == "percent-signs" else []) for kind in ARGUMENTS],
)
def test_arguments_arrive_as_written(editor, kind):
    assert editor.value(kind, "where")["args"] == ARGUMENTS[kind]


@pytest.mark.parametrize("kind", REFUSED)
def test_arguments_that_cmd_cannot_carry_are_refused(editor, kind):
    with refused("unavailable", "Name the real program"):
        editor.call(kind, "where")


@pytest.mark.parametrize("server", ["on-path", "relative"])
def test_a_launcher_is_found_without_its_extension(editor, server):
    assert editor.value(server, "where")["args"] == []


def test_npms_own_launcher_starts_a_node_server(world):
    """With `npm run`, because Wine cannot run the launchers that npx writes for a package."""
    shutil.copy(SERVERS / "node_mock.cjs", world.project)
    world.write(world.project / "package.json", {"scripts": {"serve": "node node_mock.cjs"}})
    words = ["two words", "C:\\my files"]
    npm_arguments = ["run", "--silent", "--offline", "--no-update-notifier", "serve", "--", *words]
    world.configure(a={"command": "npm", "args": npm_arguments})
    assert world.editor().value("a", "arguments") == words
