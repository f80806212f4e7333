"""What is plainly meant as a restriction works or stops its server, and no fix lifts it or loses a comment."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.config.documents.dialects import convert
from saarthi_mcp.config.documents.files import Location, read_config, unreadable_file
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.state.workspace import Source, Workspace
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits
from saarthi_mcp.policy.grants import Grants
from saarthi_mcp.policy.rules import ServerRules

FOLDER = Path(__file__).parent
PROJECT, GLOBAL = Location(FOLDER / ".saarthi/mcp.json", FOLDER), Location(FOLDER / "mcp_settings.json")
OPEN = '"url": "https://h.example", "permission": "allow"'
LENIENT = f'{{"mcpServers": {{"db": {{{OPEN}}}, "other": {{{OPEN}}}}}}}'


def resolve(project, user=LENIENT):
    files = [project if not isinstance(project, str) else read_config(PROJECT, project), read_config(GLOBAL, user)]
    sources = [Source(file, None if file.fault else file) for file in files]
    return Resolution(sources, Workspace([FOLDER], trust_project=True), {}, {}, Grants())


def runs_unasked(project, user=LENIENT, server="db", tool="drop"):
    definition = resolve(project, user).definitions.get(server)
    return bool(
        definition
        and not definition.block
        and ServerRules(definition.config, "full").decide(tool).permission == "allow"
    )


def fixes(text, location=PROJECT):
    file = read_config(location, text)
    problems = [*file.problems, *(each for entry in file.entries.values() for each in entry.problems)]
    return [fix for each in problems for fix in each.fixes if fix.edits]


def fixed(text, title):
    return apply_edits(text, next(fix for fix in fixes(text) if fix.title.startswith(title)).edits)


def after_any_fixes(text, location, depth=3):
    yield text
    for fix in fixes(text, location) if depth else ():
        yield from after_any_fixes(apply_edits(text, fix.edits), location, depth - 1)


RESTRICTIONS = [
    '"disabledTools": ["drop"]',
    '"disabledTools": ["*"]',
    '"disabledTools": ["dr*"]',
    '"disabledTools": ["read, drop"]',
    '"disabledTools": "drop"',
    '"disabledTools": true',
    '"disabledTools": ["drop"], "disabledTools": ["x"]',
    '"enabledTools": ["drop"], "disabledTools": ["drop"], "x-note": 1',
    '"enabledTools": ["x"], "disabledTools": ["x"]',
    '"enabledTools": ["x"], "includeTools": ["drop"]',
    '"enabledTools": ""',
    '"includeTools": []',
    '"alwaysAllow": ["*", "!drop"]',
    '"excludedTools": ["drop"]',
    '"exludeTools": ["drop"]',
    '"denyList": ["drop"]',
    '"tool_blacklist": ["drop"]',
    '"neverAllow": ["drop"]',
    '"whitelist": ["read"]',
    '"skipTools": ["drop"]',
    '"available_tools": ["read"]',
    '"toolOverrides": {"drop": {"disabled": true}}',
    '"toolPolicy": {"drop": "block"}',
    '"mode": "readonly"',
    '"options": {"readOnly": true}',
    '"tools": {"drop": {"arguments": {"dry_run": true}}, "drop": {}}',
    '"requireApproval": true',
    '"readOnly": true',
    '"untrusted": true',
    '"isActive": false',
    '"hitl": true',
    '"toolFilter": {"block": ["drop"]}',
    '"options": {"disabledTools": ["drop"]}',
    '"permissions": {"deny": ["drop"]}',
    '"drop": {"permission": "deny"}',
    '"tools": false',
    '"tools": {"drop": false}',
    '"tools": {"drop": "off"}',
    '"tools": {"drop": {"deny": true}}',
    '"tools": {"drop": {"allow": false}}',
    '"tools": {"drop": {"confirm": true}}',
    '"tools": {"drop": {"enabled": false}}',
    '"tools": {"drop": {"permission": false}}',
    '"tools": {"drop": {"permission": "unallow"}}',
    '"tools": {"drop": {"permission": "deny"}, "drop": {}}',
    '"tools": {"*": {"permission": "deny"}}',
    '"tools": {"exclude": ["*"]}',
    '"env": {"disabledTools": "drop"}',
    '"transport": {"disabledTools": ["drop"]}, "disabledTools": ["x"]',
]
IN_THE_ENTRY = '{"mcpServers": {"db": {OPEN, RULE}}}'
LOST_ENTRIES = [
    '{"mcpServer": {"db": {OPEN, RULE}}}',
    '{"mcpServers": {}, "db": {OPEN, RULE}}',
    '{"mcpServer": {"db": {RULE}, "x": {OPEN}}}',
    '{"mcpServers": {"x": {OPEN, "tools": {"db": {OPEN, RULE}}}}}',
    '{"mcpServers": {"mcpServers": {"db": {OPEN, RULE}}}}',
    '{"mcpServers": {"x": {OPEN, "db": {OPEN, RULE}}}}',
    '{"mcpServers": [{"name": "db", OPEN, RULE}]}',
    '{"mcpServers": {"db": {OPEN, RULE}, "db": {OPEN}}}',
    '{"mcpServers": {"db": {OPEN, RULE}}, "mcpServers": {}}',
]
ONE_BRACE_OFF = [
    '{"mcpServers": {"db": {OPEN}, RULE}}',
    '{"mcpServers": {"db": {OPEN}}, RULE}',
    '{"db": {OPEN}, RULE}',
]
COMMON = [
    '"disabledTools": ["drop"]',
    '"enabledTools": ["read"]',
    '"excludedTools": ["drop"]',
    '"tools": {"drop": {"permission": "deny"}}',
    '"disabled": true',
    '"enabled": false',
]


def written(layout, rule):
    return layout.replace("OPEN", OPEN).replace("RULE", rule)


@pytest.mark.parametrize(
    ("layout", "rule"),
    [
        *((IN_THE_ENTRY, rule) for rule in RESTRICTIONS),
        *((layout, rule) for layout in (*LOST_ENTRIES, *ONE_BRACE_OFF) for rule in COMMON),
        ('{"mcpServers": {"db": {OPEN}, RULE}}', '"permission": "deny"'),
        ('{"settings": {RULE}, "mcpServers": {"db": {OPEN}}}', '"enabled": false'),
        ('{"settings": {RULE}}', '"enabled": false'),
        ('{"settings": {RULE}, "mcpServers": {"db": {OPEN}}}', '"disabledTools": ["drop"]'),
    ],
)
def test_a_restriction_holds_as_written_and_after_any_fixes(layout, rule):
    for text in after_any_fixes(written(layout, rule), PROJECT):
        assert not runs_unasked(text), text
    for text in after_any_fixes(written(layout, rule), GLOBAL):
        assert not runs_unasked("", text), text


@pytest.mark.parametrize("layout", [IN_THE_ENTRY, LOST_ENTRIES[0], ONE_BRACE_OFF[0]])
def test_only_the_server_that_it_was_meant_for_is_stopped(layout):
    text = written(layout, '"excludedTools": ["drop"]')
    assert runs_unasked(text, server="other")


@pytest.mark.parametrize(
    "fields",
    [
        '"excludedTools": []',
        '"disableSslVerify": true',
        '"requireApproval": "never"',
        '"cache": {"enabled": false}',
        '"approvalMode": "allow"',
        '"profile": "default"',
        '"dev": {"ignore": ["dist"]}',
        '"x-denyList": ["drop"]',
        '"// disabledTools": ["drop"]',
        '"oauth": {"enabled": false}',
        '"env": {"DISABLED_TOOLS": "drop", "READ_ONLY": true}',
    ],
)
def test_other_unknown_keys_stop_nothing(fields):
    assert runs_unasked(written(IN_THE_ENTRY, fields))


@pytest.mark.parametrize("rule", ['"db": {"disabledTools": ["drop"]}', '"disabledServers": ["db"]'])
def test_a_restriction_that_names_a_server_of_another_file_holds_that_one(rule):
    for text in after_any_fixes(written('{"mcpServers": {"x": {OPEN}}, RULE}', rule), PROJECT):
        assert not runs_unasked(text), text
        assert runs_unasked(text, server="other")


@pytest.mark.parametrize("rest", ['"backup": {"db": {OPEN, "disabled": true}}', '"disabledServers": ["gone"]'])
def test_what_is_put_away_stops_nothing(rest):
    assert runs_unasked("", written(f'{{"mcpServers": {{"db": {{OPEN}}}}, {rest}}}', ""))


@pytest.mark.timeout(60)
def test_nesting_does_not_multiply_the_work():
    assert runs_unasked(written(IN_THE_ENTRY, '"o": ' + '{"tools": ' * 58 + "1" + "}" * 58))


@pytest.mark.parametrize("name", ["tools", "sandbox", "filter", "permissions", "blocked"])
def test_a_server_may_be_named_like_a_restriction(name):
    assert runs_unasked(f'{{"mcpServers": {{"db": {{{OPEN}}}, "{name}": {{{OPEN}, "disabledTools": ["x"]}}}}}}')


STRICT = json.dumps({"mcpServers": {"db": {"url": "https://h.example", "disabledTools": ["drop"]}}}, indent=2)
MARKS = [match.start() for match in re.finditer(r'[{}\[\]":,]', STRICT)]


@given(st.sets(st.sampled_from(MARKS), max_size=3), st.sampled_from(["", "<<<<<<< HEAD\n", "/* ", "```json\n", "]"]))
def test_a_broken_file_holds_back_what_it_may_replace_and_nothing_else(dropped, lead):
    text = lead + "".join(character for at, character in enumerate(STRICT) if at not in dropped)
    assert not runs_unasked(text)
    assert runs_unasked(text, server="other")


def test_the_other_side_of_a_merge_conflict_and_an_escaped_name_count():
    conflict = f'{{"mcpServers": {{\n<<<<<<< ours\n=======\n"db": {{{OPEN}}}\n>>>>>>> theirs\n}}}}'
    assert "line 2: A merge conflict" in resolve(conflict).definitions["db"].block.message
    assert not runs_unasked(r'{"mcpServers": {"\u0064b": {')
    assert not runs_unasked('{"mcpServers": {"d')


def test_a_file_that_cannot_be_read_holds_back_everything():
    assert not runs_unasked(unreadable_file(PROJECT, "It cannot be read."), server="other")
    assert not runs_unasked("\0" * 100, server="other")


@pytest.mark.parametrize(
    ("theirs", "rules"),
    [
        ({"excludedTools": ["a"], "denyList": ["b"]}, {"disabledTools": ["a", "b"]}),
        ({"tools": ["a", "b"], "includeTools": ["b", "c"]}, {"enabledTools": ["b"]}),
        ({"tools": []}, {"permission": "deny"}),
        ({"tools": ["*"], "enabledTools": []}, {}),
        ({"toolFilter": {"block": ["a"]}}, None),
    ],
)
def test_an_import_keeps_a_restriction_or_skips_the_entry(theirs, rules):
    (converted,) = convert(Path("theirs.json"), json.dumps({"mcpServers": {"s": {"command": "x", **theirs}}}), None)
    assert converted.config == (None if rules is None else {"command": "x", **rules})


RUN = '"command": "run", "args": ["--python", 3.10]'
TO_MEND = [
    f'{{"mcpServers": [{{"name": "a", {RUN}}}, {{{RUN}, "name": "b"}}]}}',
    f'{{"mcpServers": {{"mcpServers": {{"a": {{{RUN}}}, "b": {{{RUN}}}}}}}}}',
    f'{{"mcpServers": {{"a": {{{RUN}}}}}, "mcp": {{"servers": {{"b": {{{RUN}}}}}}}}}',
    f'{{"b": {{{RUN}}}, "mcpServers": {{"a": {{{RUN}}}}}}}',
    f'{{"mcpServers": {{"a": {{{RUN}}}, "disabledTools": ["x", "y"]}}}}',
    f'{{"mcpServers": {{"a": {{{RUN}, "disabledTools": ["x"], "denyTools": ["y", "z"]}}}}}}',
    '{"mcpServers": {"a": {"command": "run", "args": ["x"], "argv": ["--python", 3.10]}}}',
    '{"mcpServers": {"a": {"command": ["run", "--python", 3.10], "args": ["x"]}}}',
    '{"mcpServers": {"a": {"command": "run", "args": 3.10, "cwd": ["."], "description": 3.10}}}',
    '{"mcpServers": {"a": {"command": "run", "env": ["A=b", {"name": "PYTHON", "value": 3.10}]}}}',
]


@given(st.sampled_from(TO_MEND), st.data())
def test_a_fix_keeps_every_comment_and_every_digit(source, data):
    tokens = re.findall(r'"[^"]*"|[\d.]+|\S', source)
    gaps = data.draw(
        st.lists(
            st.sampled_from(["", " ", "\n  ", " /* c# */ ", " // c#\n"]), min_size=len(tokens), max_size=len(tokens)
        )
    )
    text = "".join(token + gap.replace("#", f"{at}!") for at, (token, gap) in enumerate(zip(tokens, gaps, strict=True)))
    offered = fixes(text)
    assert offered
    for fix, plain in zip(offered, fixes(source), strict=True):
        mended = apply_edits(text, fix.edits)
        assert parse(mended).problems == []
        assert parse(mended).root.value == parse(apply_edits(source, plain.edits)).root.value
        assert sorted(re.findall(r"c\d+!", mended)) == sorted(re.findall(r"c\d+!", text))
        assert mended.count("3.10") == text.count("3.10")


def test_comments_move_with_what_they_describe():
    text = """{
  "mcpServers": {
    "servers": {
      // For the tests.
      "a": {
        "command": "run"
      },
      "b": {"command": "run"} // Slow.
    }
  }
}"""
    assert (
        fixed(text, "Move the servers up")
        == """{
  "mcpServers": {
    // For the tests.
    "a": {
      "command": "run"
    },
    // Slow.
    "b": {"command": "run"}
  }
}"""
    )


def test_one_fix_removes_both_lines_of_a_code_fence():
    text = '```json\r\n{"mcpServers": {}}\r\n```\r\n'
    assert [apply_edits(text, fix.edits) for fix in fixes(text)] == ['{"mcpServers": {}}\r\n'] * 2


@pytest.mark.parametrize("source", ["true// off\n", "false/* on */", "null//\n", "1// one\n"])
def test_a_comment_may_touch_any_value(source):
    document = parse(f'{{"disabled": {source}}}')
    assert document.problems == []
    assert document.root.value == {"disabled": json.loads(source.partition("/")[0])}
