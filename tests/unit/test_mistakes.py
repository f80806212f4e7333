"""Each mistake is found on its token, and its fix gives what was meant. Sound files raise no alarm."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtools.environment import ROOT
from saarthi_mcp.config.checks.fields import ENTRY_KEYS
from saarthi_mcp.config.documents.files import Location, read_config
from saarthi_mcp.config.problems import SEVERITIES
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.diagnostics import diagnose
from saarthi_mcp.host.state.workspace import Workspace
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits
from saarthi_mcp.storage.paths import Paths
from tests.support.world import posix_only

pytestmark = posix_only
ENV = '"command": "env"'
WEB = '"url": "https://mcp.example/v1"'
ISSUER, CLIENT, WORKLOAD = '"issuer": "https://login.acme.dev"', '"clientId": "c"', '"grant": "jwt_bearer"'
PROVIDER = '"identityProvider": {"issuer": "https://sso.acme.dev", "clientId": "p"}'


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    host = Host(Workspace([folder], trust_project=True), paths=Paths(folder / "global.json", folder / "state", False))
    host.reload()

    def problems(text, scope="project"):
        location = host.resolution.sources[0 if scope == "project" else 1].saved.location
        return [each for each in diagnose(host, read_config(location, text)) if each.severity != "information"]

    problems.folder = folder
    return problems


def rule(fields):
    return f'{ENV}, "tools": {{"t": {{{fields}}}}}'


def limit(schema):
    return rule(f'"require": {{"a": {schema}}}')


def sandbox(fields):
    return f'{ENV}, "sandbox": {{{fields}}}'


def oauth(*fields):
    return f'{WEB}, "oauth": {{{", ".join(fields)}}}'


def file_with(fields):
    return f'{{\n  "mcpServers": {{\n    "s": {{{fields}}}\n  }}\n}}\n'


def assert_found_and_mended(check, text, code, at, meant, scope="project"):
    found = next((each for each in check(text, scope) if each.code == code and text[each.start : each.end] == at), None)
    assert found, [(each.code, text[each.start : each.end]) for each in check(text, scope)]
    if meant is not None:
        mended = parse(apply_edits(text, found.fixes[0].edits))
        assert mended.root.value == parse(meant).root.value
        assert mended.problems == []


IN_AN_ENTRY = [
    (f'{ENV} "lazy": true', "syntax", '"lazy"', f'{ENV}, "lazy": true'),
    (f'{ENV},, "lazy": true', "syntax", ",", f'{ENV}, "lazy": true'),
    (f'{ENV}; "lazy": true', "syntax", ";", f'{ENV}, "lazy": true'),
    (f'{ENV}， "lazy": true', "syntax", "，", f'{ENV}, "lazy": true'),
    ('"command" "env"', "syntax", '"env"', ENV),
    ('"command" = "env"', "syntax", "=", ENV),
    ("'command': \"env\"", "syntax", "'command'", ENV),
    ('"command": “env”', "syntax", "“env”", ENV),
    ('"command": `env`', "syntax", "`env`", ENV),
    ('command: "env"', "syntax", "command", ENV),
    ('"url": https://mcp.example/v1', "syntax", "https://mcp.example/v1", WEB),
    ('"command": "env', "syntax", '"env', ENV),
    (f'{ENV}, "lazy": False', "syntax", "False", f'{ENV}, "lazy": false'),
    (f'{ENV}, "args": ["-i"', "syntax", "[", f'{ENV}, "args": ["-i"]'),
    (f"{ENV}, ...", "syntax", "...", ENV),
    (f"{ENV} # why\n", "syntax", "# why", ENV),
    (f"\xa0\xa0{ENV}", "syntax", "\xa0\xa0", ENV),
    (f"\u200b{ENV}", "syntax", "\u200b", ENV),
    (rf'{ENV}, "args": ["C:\Users\me"]', "backslash-path", r'"C:\Users\me"', rf'{ENV}, "args": ["C:\\Users\\me"]'),
    (rf'{ENV}, "args": ["C:\temp\bin"]', "backslash-path", r'"C:\temp\bin"', rf'{ENV}, "args": ["C:\\temp\\bin"]'),
    (rf'{ENV}, "args": ["C:\data\", "x"]', "backslash-path", r'"C:\data\"', rf'{ENV}, "args": ["C:\\data\\", "x"]'),
    (rf'{ENV}, "args": ["src\run.js"]', "backslash-path", r'"src\run.js"', rf'{ENV}, "args": ["src\\run.js"]'),
    ('"Command": "env"', "unknown-key", '"Command"', ENV),
    (f'{ENV}, "disabled_tools": ["x"]', "unknown-key", '"disabled_tools"', f'{ENV}, "disabledTools": ["x"]'),
    (f'{ENV}, "environment": {{}}', "unknown-key", '"environment"', f'{ENV}, "env": {{}}'),
    (f'"description": "🚀", {ENV}, "cdw": "."', "unknown-key", '"cdw"', f'"description": "🚀", {ENV}, "cwd": "."'),
    (f'{ENV}, "colour": "red"', "unknown-key", '"colour"', ENV),
    (
        f'{ENV}, "tools": {{"t": {{"permision": "deny"}}}}',
        "unknown-key",
        '"permision"',
        f'{ENV}, "tools": {{"t": {{"permission": "deny"}}}}',
    ),
    (f'{WEB}, "oauth": {{"client_id": "x"}}', "unknown-key", '"client_id"', f'{WEB}, "oauth": {{"clientId": "x"}}'),
    (f'{ENV}, "args": "-u \'a b\'"', "wrong-type", "\"-u 'a b'\"", f'{ENV}, "args": ["-u", "a b"]'),
    ('"command": ["env", "-i"]', "wrong-type", '["env", "-i"]', f'{ENV}, "args": ["-i"]'),
    (f'{ENV}, "enabled": "no"', "wrong-type", '"no"', f'{ENV}, "enabled": false'),
    (f'{ENV}, "timeout": "2m"', "wrong-type", '"2m"', f'{ENV}, "timeout": 120'),
    (f'{ENV}, "autoApprove": true', "wrong-type", "true", f'{ENV}, "autoApprove": ["*"]'),
    (f'{ENV}, "env": ["A=b=c"]', "wrong-type", '["A=b=c"]', f'{ENV}, "env": {{"A": "b=c"}}'),
    (
        f'{WEB}, "headers": ["X-Team: blue"]',
        "wrong-type",
        '["X-Team: blue"]',
        f'{WEB}, "headers": {{"X-Team": "blue"}}',
    ),
    (f'{ENV}, "permission": "disallow"', "wrong-value", '"disallow"', f'{ENV}, "permission": "deny"'),
    (f'{ENV}, "permission": "not allowed"', "wrong-value", '"not allowed"', f'{ENV}, "permission": "ask"'),
    (
        f'{ENV}, "disabledTools": ["b"], "denyTools": ["a"]',
        "unknown-key",
        '"denyTools"',
        f'{ENV}, "disabledTools": ["b", "a"]',
    ),
    (
        f'{ENV}, "tools": {{"t": {{"enabled": false}}}}',
        "unknown-key",
        '"enabled"',
        f'{ENV}, "tools": {{"t": {{"permission": "deny"}}}}',
    ),
    (f'{ENV}, "tools": {{"t": "deny"}}', "wrong-type", '"deny"', f'{ENV}, "tools": {{"t": {{"permission": "deny"}}}}'),
    (f'{ENV}, "args": ["--dir My Files"]', "shell-syntax", '"--dir My Files"', f'{ENV}, "args": ["--dir", "My Files"]'),
    (f'{ENV}, "args": ["run -i x"]', "shell-syntax", '"run -i x"', f'{ENV}, "args": ["run", "-i", "x"]'),
    (
        '"command": "docker", "args": ["run", "x"]',
        "docker-flags",
        '"run"',
        '"command": "docker", "args": ["run", "-i", "x"]',
    ),
    (
        '"command": "docker", "args": ["run", "-it"]',
        "docker-flags",
        '"-it"',
        '"command": "docker", "args": ["run", "-i"]',
    ),
    (f'{ENV}, "watchPaths": ["src/**/*.ts"]', "no-wildcards", '"src/**/*.ts"', f'{ENV}, "watchPaths": ["src"]'),
    (
        f'{ENV}, "disabledTools": ["^delete_.*"]',
        "no-wildcards",
        '"^delete_.*"',
        f'{ENV}, "disabledTools": ["delete_*"]',
    ),
    (f'{ENV}, "require": {{"a": {{}}}}', "misplaced-rule", '"require"', None),
    (rule('"requires": {"a": {}}'), "unknown-key", '"requires"', rule('"require": {"a": {}}')),
    (limit('"x"'), "wrong-type", '"x"', limit('{"const": "x"}')),
    (limit('{"insde": ["d"]}'), "unknown-key", '"insde"', limit('{"inside": ["d"]}')),
    (limit('{"not": {"inside": "d"}}'), "wrong-type", '"d"', limit('{"not": {"inside": ["d"]}}')),
    (limit('{"inside": ["d/**"]}'), "wrong-value", '"d/**"', limit('{"inside": ["d"]}')),
    (limit('{"format": "uri"}'), "unknown-key", '"format"', None),
    (limit('{"pattern": "^(?!main)"}'), "wrong-value", '"^(?!main)"', None),
    (limit('{"maximum": "10"}'), "wrong-value", '"10"', None),
    (f'{ENV}, "sandbox": "true"', "wrong-type", '"true"', f'{ENV}, "sandbox": true'),
    (f'{ENV}, "sandboxEnabled": true', "unknown-key", '"sandboxEnabled"', f'{ENV}, "sandbox": true'),
    (f'{WEB}, "sandbox": true', "ignored-field", '"sandbox"', WEB),
    (sandbox('"netwrk": false'), "unknown-key", '"netwrk"', sandbox('"network": false')),
    (sandbox('"network": "false"'), "wrong-type", '"false"', sandbox('"network": false')),
    (
        sandbox('"network": ["https://a.example/x"]'),
        "wrong-value",
        '"https://a.example/x"',
        sandbox('"network": ["a.example"]'),
    ),
    (sandbox('"write": [".saarthi/x"]'), "wrong-value", '".saarthi/x"', None),
    (sandbox('"env": ["A=b"]'), "wrong-value", '"A=b"', None),
    (rf'{ENV}, "watchPaths": ["\ud800"]', "wrong-value", r'"\ud800"', None),
    ('"url": "https://<your-host>/mcp"', "placeholder-value", '"https://<your-host>/mcp"', None),
    (f'{WEB}, "headers": {{"Authorization": "Bearer {{token}}"}}', "placeholder-value", '"Bearer {token}"', None),
    (rf'{ENV}, "args": ["{{\"apiKey\": \"q8w7e6r5\"}}"]', "plaintext-secret", r'"{\"apiKey\": \"q8w7e6r5\"}"', None),
    (f'{ENV}, "args": [null]', "wrong-type", "null", None),
    (f'{ENV}, "permission": "never"', "wrong-value", '"never"', f'{ENV}, "permission": "deny"'),
    (f'{WEB}, "type": "SSE"', "wrong-value", '"SSE"', f'{WEB}, "type": "sse"'),
    (f'{WEB}, "type": "https"', "wrong-value", '"https"', f'{WEB}, "type": "streamable-http"'),
    (f'{WEB}, "headers": {{"X-Team:": "a"}}', "wrong-value", '"X-Team:"', f'{WEB}, "headers": {{"X-Team": "a"}}'),
    (f'{WEB}, "headers": {{"X": "a\\nb"}}', "wrong-value", '"a\\nb"', None),
    (f'{ENV}, "connectTimeout": 5000', "timeout-range", "5000", f'{ENV}, "connectTimeout": 5'),
    (f'{ENV}, "timeout": 0.2', "timeout-range", "0.2", f'{ENV}, "timeout": 1'),
    ('"command": ""', "missing-command", '"s"', None),
    (f'"type": "sse", {ENV}', "transport-mismatch", '"sse"', f'"type": "stdio", {ENV}'),
    (f"{WEB}, {ENV}", "command-and-url", '"command"', WEB),
    (f'{WEB}, "env": {{"A": "b"}}', "ignored-field", '"env"', WEB),
    ('"command": "env -i", "args": ["x"]', "command-has-args", '"env -i"', f'{ENV}, "args": ["-i", "x"]'),
    ('"command": "not-installed --flag"', "command-not-found", '"not-installed --flag"', None),
    ('"command": "cmd.exe", "args": ["/C", "env"]', "wrong-platform", '"cmd.exe"', f'{ENV}, "args": []'),
    ('"command": "env.cmd"', "wrong-platform", '"env.cmd"', ENV),
    (f'{ENV}, "cwd": "gone"', "path-not-found", '"gone"', None),
    (f'{ENV}, "envFile": ".gone"', "path-not-found", '".gone"', None),
    ('"command": "sh", "args": ["gone.sh"]', "path-not-found", '"gone.sh"', None),
    ('"url": "localhost:3000/mcp"', "invalid-url", '"localhost:3000/mcp"', '"url": "http://localhost:3000/mcp"'),
    ('"url": "htps://mcp.example/v1"', "invalid-url", '"htps://mcp.example/v1"', WEB),
    ('"url": "https://mcp.example:port"', "invalid-url", '"https://mcp.example:port"', None),
    ('"url": "http://mcp.example/v1", "oauth": {}', "insecure-url", '"http://mcp.example/v1"', f'{WEB}, "oauth": {{}}'),
    (f'{ENV}, "args": ["a=${{NOT_SET}}"]', "unset-variable", "${NOT_SET}", None),
    (f'{ENV}, "cwd": "${{workspaceRoot}}"', "unset-variable", "${workspaceRoot}", f'{ENV}, "cwd": "${{projectDir}}"'),
    (f'{ENV}, "args": ["${{input:key}}"]', "unset-variable", "${input:key}", f'{ENV}, "args": ["${{secret:key}}"]'),
    (f'{ENV}, "args": ["${{ENV.PATH}}"]', "bad-variable", "${ENV.PATH}", f'{ENV}, "args": ["${{env:PATH}}"]'),
    (f'{ENV}, "args": ["$HOME/x"]', "bad-variable", '"$HOME/x"', f'{ENV}, "args": ["${{env:HOME}}/x"]'),
    (
        f'{ENV}, "env": {{"A": "%APPDATA%"}}',
        "bad-variable",
        '"%APPDATA%"',
        f'{ENV}, "env": {{"A": "${{env:APPDATA}}"}}',
    ),
    (f'{ENV}, "args": ["--port 80"]', "shell-syntax", '"--port 80"', f'{ENV}, "args": ["--port", "80"]'),
    (f'{ENV}, "args": ["a", "&&", "b"]', "shell-syntax", '"&&"', None),
    (
        f'{ENV}, "env": {{"DB_PASSWORD": "hunter2hunter"}}',
        "plaintext-secret",
        '"hunter2hunter"',
        f'{ENV}, "env": {{"DB_PASSWORD": "${{secret:DB_PASSWORD}}"}}',
    ),
    (
        f'{ENV}, "args": ["--api-key", "q8w7e6r5t4"]',
        "plaintext-secret",
        '"q8w7e6r5t4"',
        f'{ENV}, "args": ["--api-key", "${{secret:S_API_KEY}}"]',
    ),
    (
        f'{ENV}, "args": ["db://pw:pw@h/pw"]',
        "plaintext-secret",
        '"db://pw:pw@h/pw"',
        f'{ENV}, "args": ["db://pw:${{secret:S_PASSWORD}}@h/pw"]',
    ),
    (
        '"url": "https://h.example/?token=q8w7e6r5"',
        "plaintext-secret",
        '"https://h.example/?token=q8w7e6r5"',
        '"url": "https://h.example/?token=${secret:S_TOKEN}"',
    ),
    (f'{WEB}, "headers": {{"Authorization": "Bearer <token>"}}', "placeholder-value", '"Bearer <token>"', None),
    (f'{ENV}, "args": ["/path/to/files"]', "placeholder-value", '"/path/to/files"', None),
    (f'{ENV}, "lazy": true, "lazy": false', "duplicate-key", '"lazy"', f'{ENV}, "lazy": false'),
    (
        f'{ENV}, "alwaysAllow": ["x"], "enabledTools": ["y"]',
        "conflicting-rules",
        '"x"',
        f'{ENV}, "alwaysAllow": [], "enabledTools": ["y"]',
    ),
    (oauth(CLIENT, PROVIDER), "wrong-value", '"identityProvider"', None),
    (oauth(ISSUER, PROVIDER), "wrong-value", '"identityProvider"', None),
    (oauth(ISSUER, CLIENT, '"identityProvider": {}'), "wrong-value", '"identityProvider"', None),
    (oauth(ISSUER, CLIENT, '"identityProvider": "okta"'), "wrong-type", '"okta"', None),
    (oauth(ISSUER, CLIENT, PROVIDER, WORKLOAD, '"assertion": "a"'), "wrong-value", '"jwt_bearer"', None),
    (oauth(ISSUER, CLIENT, PROVIDER.replace("https", "http")), "invalid-url", '"http://sso.acme.dev"', None),
    (
        oauth(ISSUER, CLIENT, PROVIDER.replace("https://sso.acme.dev", "${NONE:-x}")),
        "invalid-url",
        '"${NONE:-x}"',
        None,
    ),
    (
        oauth(ISSUER, CLIENT, PROVIDER.replace("clientId", "clientID")),
        "unknown-key",
        '"clientID"',
        oauth(ISSUER, CLIENT, PROVIDER),
    ),
    (oauth(ISSUER, WORKLOAD), "wrong-value", '"jwt_bearer"', None),
    (oauth(WORKLOAD, '"assertion": "a"'), "wrong-value", '"jwt_bearer"', None),
    (oauth(ISSUER, '"assertion": "a"'), "wrong-value", '"assertion"', None),
    (oauth(ISSUER, WORKLOAD, '"assertion": "a", "assertionFile": "b"'), "wrong-value", '"assertionFile"', None),
    (oauth(ISSUER, WORKLOAD, '"assertionFile": "gone"'), "path-not-found", '"gone"', None),
]


@pytest.mark.parametrize(("fields", "code", "at", "meant"), IN_AN_ENTRY)
def test_a_mistake_in_an_entry(check, fields, code, at, meant):
    assert_found_and_mended(check, file_with(fields), code, at, meant and file_with(meant))


ONE = f'"s": {{{ENV}}}'
TWO = f'"t": {{{ENV}}}'
SOUND = f'{{"mcpServers": {{{ONE}}}}}'
BOTH = f'{{"mcpServers": {{{ONE}, {TWO}}}}}'


@pytest.mark.parametrize(
    ("text", "code", "at", "meant"),
    [
        (f'"mcpServers": {{{ONE}}}', "syntax", '"mcpServers"', SOUND),
        (f"```json\n{SOUND}", "syntax", "```json", SOUND),
        (f"Add this to your config:\n{SOUND}", "syntax", "Add this to your config:", SOUND),
        (SOUND + "}\n", "syntax", "}", SOUND),
        (SOUND[:-1], "syntax", "{", SOUND),
        (f'{{\n  "mcpServers": {{\n    "s": {{\n      {ENV},\n    {TWO}\n  }}\n}}', "syntax", "{", BOTH),
        (SOUND + SOUND, "syntax", "{", None),
        (f"/* open {SOUND}", "syntax", "/*", None),
        (f"{{\n<<<<<<< ours\n{ONE}\n=======\n{TWO}\n>>>>>>> theirs\n}}", "syntax", "<<<<<<< ours", None),
        ("[]", "wrong-type", "[", None),
        (f'{{"mcpServers": [{{"name": "s", {ENV}}}]}}', "wrong-type", f'[{{"name": "s", {ENV}}}]', SOUND),
        ('{"mcpServers": {"s": "env"}}', "wrong-type", '"env"', SOUND),
        (f'{{"mcp_servers": {{{ONE}}}}}', "unknown-key", '"mcp_servers"', SOUND),
        (f'{{"mcpServers": {{{ONE}}}, {TWO}}}', "misplaced-server", '"t"', BOTH),
        (f'{{"mcpServers": {{{ONE}}}, "servers": {{{TWO}}}}}', "misplaced-server", '"servers"', BOTH),
        (f'{{"mcpServers": {{{ONE}, "mcpServers": {{{TWO}}}}}}}', "misplaced-server", '"mcpServers"', BOTH),
        (f"{{{ENV}}}", "misplaced-server", '"command"', SOUND.replace('"s"', '"server"')),
        (f'{{"mcpServers": {{{ENV}}}}}', "misplaced-server", '"command"', SOUND.replace('"s"', '"server"')),
        (f'{{"profiles": {{}}, "mcpServers": {{{ONE}}}}}', "global-only", '"profiles"', SOUND),
    ],
)
def test_a_mistake_in_the_file_around_the_entries(check, text, code, at, meant):
    assert_found_and_mended(check, text, code, at, meant)


@pytest.mark.parametrize(
    ("text", "code", "at", "meant"),
    [
        ('{"settings": {"mode": "readonly"}}', "wrong-value", '"readonly"', '{"settings": {"mode": "read-only"}}'),
        ('{"mcpServers": {"settings": {"enabled": false}}}', "unknown-key", '"settings"', None),
        (
            f'{{"profiles": {{"p": {{"gti": true}}}}, "git": {{{ENV}}}}}',
            "unknown-server",
            '"gti"',
            f'{{"profiles": {{"p": {{"git": true}}}}, "git": {{{ENV}}}}}',
        ),
        ('{"settings": {"profile": "gone"}}', "unknown-profile", '"gone"', None),
        ('{"settings": {"caFile": "gone.pem"}}', "path-not-found", '"gone.pem"', None),
        (
            '{"profiles": {"p": {"s": {"t": "dney"}}}}',
            "wrong-value",
            '"dney"',
            '{"profiles": {"p": {"s": {"t": "deny"}}}}',
        ),
    ],
)
def test_a_mistake_in_the_global_file(check, text, code, at, meant):
    assert_found_and_mended(check, text, code, at, meant, "global")


def test_an_absolute_path_into_the_project_gets_the_variable(check):
    inside = json.dumps(f"--root={check.folder}/src")
    meant = file_with(f'{ENV}, "args": ["--root=${{projectDir}}/src"]')
    assert_found_and_mended(check, file_with(f'{ENV}, "args": [{inside}]'), "absolute-path", inside, meant)


def test_several_mistakes_show_at_once(check):
    text = file_with('command: \'env\' "agrs": [], "timeout": 90000')
    assert [each.code for each in check(text)] == ["syntax", "syntax", "syntax", "unknown-key", "timeout-range"]


def test_checking_stops_at_a_hundred_problems_in_an_entry(check):
    found = check(file_with(f'{ENV}, "args": {json.dumps(["-a b"] * 20_000)}'))
    assert len(found) == 101
    assert found[0].severity == "error"


def test_only_a_near_miss_of_a_key_is_an_error(check):
    found = check(file_with(f'{ENV}, "disabledTool": [], "comment": "", "owner": "me"'))
    assert [each.severity for each in found] == ["error", "warning"]


@pytest.mark.parametrize(
    "text",
    [
        " \n",
        "/* later */",
        f'{{"$schema": "x", "mcpServers": {{{ONE},}},}}'.replace("\n", "\r"),
        f'{{"inputs": [], "servers": {{{ONE}}}}}',
        f'{{"mcp": {{"servers": {{{ONE}}}}}}}',
        f"{{{ONE}}}",
        f'{{"mcpServers": {{"command": {{{ENV}}}, "url": {{{WEB}}}, "servers": {{{ENV}}}, "a/b": {{{ENV}}}}}}}',
        *map(
            file_with,
            [
                oauth(ISSUER, CLIENT, PROVIDER),
                f'"type": "local", {ENV}, "enabled": true, "trust": false, "hitl": true, "autoApprove": []',
                '"serverUrl": "https://mcp.example/v1", "transport": "streamable_http"',
                f'"transport": {{"type": "streamableHttp", {WEB}}}',
                f'{ENV}, "args": [8080, 1e+5, true, "two words", "a\\nb", "C:\\\\ok", "^a\\\\d$", "$5", "100%"]',
                f'{ENV}, "env": '
                f'{{"TOKEN_LIMIT": "100000", "KEY_FILE": "~/k", "AUTH_TYPE": "oauth2flow", "API_KEY": "${{PATH}}"}}',
                f'{ENV}, "env": '
                f'{{"PROJECT_KEY": "PLATFORM", "GOOGLE_CREDENTIALS": "key.json", "USE_AUTH": "disabled"}}',
                f'{ENV}, "args": ["-e", "GITHUB_TOKEN", "--auth", "browser", "git@host:repo", "ssh://git@host/r"]',
                f'{ENV}, "args": ["--no-auth", "server.js"], "env": {{"SSH_KEY": "id_ed25519"}}',
                '"command": "sh", "args": ["-c", "cd $HOME && run.sh | cat"]',
                '"url": "http://[::1]:9/mcp", "headers": {"Authorization": "Bearer ${env:PATH}"}',
                '"url": "${NOT_SET:-https://mcp.example/v1}"',
                '"command": "gone", "cwd": "${NOT_SET}", "enabled": false',
            ],
        ),
    ],
)
def test_a_sound_file_raises_no_alarm(check, text):
    assert check(text) == []


WORDS = st.sampled_from(
    [*ENTRY_KEYS, "mcpServers", "servers", "mcp", "settings", "profiles", "env", "${x", "a\0", "http://[", "", "deny"]
)
ANYTHING = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


@given(value=ANYTHING, wrapped=st.booleans(), scope=st.sampled_from(["global", "project"]))
def test_any_shape_is_diagnosed_and_every_fix_leaves_json(check, value, wrapped, scope):
    text = json.dumps({"mcpServers": {"s": value}} if wrapped else value, indent=1)
    for fix in (fix for each in check(text, scope) for fix in each.fixes):
        assert parse(apply_edits(text, fix.edits)).problems == []


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (" " * (4 * 1024 * 1024 + 1), "4 MB"),
        ("[" * 100_000, "64 levels"),
        (json.dumps({"mcpServers": {str(number): {} for number in range(1001)}}), "1,000"),
    ],
    ids=["size", "depth", "servers"],
)
def test_a_file_past_a_limit_is_refused_by_name(text, limit, tmp_path):
    file = read_config(Location(tmp_path / "mcp.json"), text)
    assert limit in file.fault.message
    assert len(file.problems) == 1
    assert file.entries == {}


def test_the_manual_has_a_section_for_each_code():
    manual = (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^### (.+)$", manual, re.MULTILINE)) == sorted(SEVERITIES)


def test_a_whole_number_may_be_written_with_a_point(check):
    assert check(file_with(f'{ENV}, "concurrency": 1.0')) == []
    assert check(file_with(f'{WEB}, "oauth": {{"callbackPort": 8080.0}}')) == []
    assert [each.code for each in check(file_with(f'{ENV}, "concurrency": 1.5'))] == ["wrong-type"]
