"""Edits to other agents' JSON, TOML and YAML."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saarthi_mcp.config.agents.editing import AgentFile
from saarthi_mcp.config.text_files import TextFile
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.edits import with_value

SAMPLES = {
    "tables.toml": "# top\nmodel = \"x\"  # why\n\n[servers.a]\ncommand = 'a'\n\n# about b\n[other.b]\nn = 1_000\n",
    "apart.toml": '[servers.a]\ncommand = "a"\n\n[other]\nn = 1\n\n[servers.b]\nn = 2\n[servers.a.env]\nA = "1"\n',
    "dotted.toml": 'servers.a.command = "a"\nlater = 1\n\n[other]\nn = 1\n',
    "inline.toml": 'servers = { a = { command = "a" } } # all\n',
    "header.toml": '[servers]\na = { command = "a" }\n\n[other]\nday = 2026-01-02\n',
    "introduced.toml": '# about a\n[servers.a]\ncommand = "a"\n',
    "none.toml": 'model = "x"\n# the end\n',
    "tight.toml": '[servers.a]\ncommand = "a"\n[other]\nn = 1',
    "plain.yaml": "# top\nservers:\n  a:\n    cmd: 'a'  # why\n    args:\n    - x\n# about b\nb: yes\nc: null\n",
    "wide.yaml": "---\nservers:\n    a:\n        cmd: a\n        args:\n            - x\n\nother: {x: 1,   y: 0x10}\n",
    "anchors.yaml": "base: &base\n  timeout: 5\nservers:\n  a:\n    <<: *base\n    cmd: a\nnote: |\n  two\n  lines\n",
    "flow.yaml": "servers: {a: {cmd: a}}\nother: 1\n",
    "comments.yaml": "# nothing yet\n",
    "comments.json": '// top\n{\n\t"servers": {\n\t\t"a": {"command": "a"}, // why\n\t},\n\t"n": 1.10\n}\n',
    "line.json": '{"servers":{"a":{"command":"a"}},"n":12345678901234567890}',
}
WORDS = st.text(st.characters(codec="utf-8"), max_size=8) | st.sampled_from(["yes", "1.0", "# x", "a: b", "C:\\n"])
ENTRY = {"command": 'C:\\Zoë\'s "x"', "args": ["-P", "gateway"], "env": {"A": "1"}, "on": True, "timeout": 3}


def edited(name, text, path, value):
    file = AgentFile(Path(name), TextFile(text))
    file.value = with_value(file.value, path, value)
    if file.value.get("servers") == {}:
        del file.value["servers"]
    return file.text()


def value_of(name, text):
    return AgentFile(Path(name), TextFile(text)).value


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SAMPLES)
def test_adding_an_entry_and_removing_it_gives_the_same_text(name, ending):
    text = SAMPLES[name].replace("\n", ending)
    added = edited(name, text, ("servers", "new"), ENTRY)
    assert value_of(name, added) == with_value(value_of(name, text), ("servers", "new"), ENTRY)
    assert ending == "\n" or "\n" not in added.replace("\r\n", "")
    assert edited(name, added, ("servers", "new"), None) == text


@pytest.mark.parametrize("name", SAMPLES)
def test_adding_a_setting_and_removing_it_gives_the_same_text(name):
    added = edited(name, SAMPLES[name], ("limit",), 5)
    assert value_of(name, added)["limit"] == 5
    assert edited(name, added, ("limit",), None) == SAMPLES[name]


@pytest.mark.parametrize("name", [name for name in SAMPLES if "servers" in SAMPLES[name]])
def test_switching_a_server_off_and_on_gives_the_same_text(name):
    path = ("servers", "a", "enabled")
    off = edited(name, SAMPLES[name], path, False)
    assert value_of(name, off)["servers"]["a"]["enabled"] is False
    assert edited(name, off, path, None) == SAMPLES[name]


@settings(max_examples=60)
@given(st.sampled_from(["tables.toml", "plain.yaml", "comments.json"]), st.lists(WORDS, min_size=1, max_size=3))
def test_any_argument_is_written_as_it_is(name, words):
    added = edited(name, SAMPLES[name], ("servers", "new"), {"args": words})
    assert value_of(name, added)["servers"]["new"] == {"args": words}


@pytest.mark.parametrize(
    ("name", "rest"),
    [("none.toml", "\n# my own\n\n# profile\n[profiles.a]\nn = 1\n"), ("comments.yaml", "# my own\nlater: 1\n")],
)
def test_a_comment_that_the_user_put_below_the_entry_outlives_it(name, rest):
    added = edited(name, SAMPLES[name], ("servers", "new"), ENTRY)
    assert edited(name, added + rest, ("servers", "new"), None) == SAMPLES[name] + rest


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.toml", "a = \n"), ("a.yaml", "a: [\n"), ("a.yaml", "a: 1\na: 2\n"), ("a.json", '{"a" 1}'), ("a.json", "[]")],
)
def test_a_file_that_does_not_parse_is_refused(name, text):
    with pytest.raises(SaarthiError, match=f"{name} was left alone"):
        value_of(name, text)
