"""What people paste, and the entries that it means."""

import random
import shlex
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saarthi_mcp.config.pasting.reading import complete, read_pasted
from saarthi_mcp.config.pasting.secret_moving import with_references
from saarthi_mcp.config.pasting.shell import read_script, read_variables
from saarthi_mcp.config.values.samples import samples_in
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.jsonc.comments import with_comments
from saarthi_mcp.jsonc.edits import Editor
from saarthi_mcp.jsonc.parser import parse
from saarthi_mcp.jsonc.tree import apply_edits

URL = "https://mcp.acme.dev/mcp"
HTTP = {"type": "streamable-http", "url": URL}


def run(*args, **fields):
    return {"command": "x", **({"args": list(args)} if args else {}), **fields}


def only_server(text):
    draft = read_pasted(text)
    complete(draft, None, {}, {})
    (server,) = draft.servers
    return server


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("A=1 B='two words' x a", run("a", env={"A": "1", "B": "two words"})),
        ("env A=1 x A=2", run("A=2", env={"A": "1"})),
        ('export A="b c"\ncd ~/app && x', run(env={"A": "b c"}, cwd="~/app")),
        ('$env:A = "b c"; x', run(env={"A": "b c"})),
        ('set "A=b c"\r\nset B=d\r\nx', run(env={"A": "b c", "B": "d"})),
        (r"x My\ Docs it\'s C:\dir\ '' a#b", run("My Docs", "it's", "C:\\dir\\", "", "a#b")),
        (r'x "C:\My Docs\new\" \\nas\share dist\a.js', run("C:\\My Docs\\new\\", r"\\nas\share", r"dist\a.js")),
        (r"x C:\Users\O'Brien\a --dir=D:\ .\b", run(r"C:\Users\O'Brien\a", "--dir=D:\\", r".\b")),
        (r'"C:\Program Files\x.exe" a', {"command": r"C:\Program Files\x.exe", "args": ["a"]}),
        (r'& "C:\Program Files\x.exe" a', {"command": r"C:\Program Files\x.exe", "args": ["a"]}),
        ("$ x a \\\n  b\\\n  c \\  \r\n d", run("a", "b", "c", "d")),
        ("x a \\ b", run("a", "b")),
        ("x C:\\a ^\r\n  b `\n  c", run("C:\\a", "b", "c")),
        ("x $KEY '$KEY' \"$HOME/a\" \\$KEY", run("${env:KEY}", "$KEY", "${userHome}/a", "$KEY")),
        (r"x $(pwd) %APPDATA%\a $env:B", run("${projectDir}", "${env:APPDATA}\\a", "${env:B}")),
        ("x ${projectDir} ${secret:A} '&&' <your key>", run("${projectDir}", "${secret:A}", "&&", "<your key>")),
        ("x 'two\nlines' https://a.b/?c=1&d=%C3%A9", run("two\nlines", "https://a.b/?c=1&d=%C3%A9")),
        ("Run this:\n```sh\nx a # and no more\n```\nThen restart.", run("a")),
        ("`x a`", run("a")),
        ('```json title="mcp.json" {2}\n{"command": "x"}\n```', run()),
        ('Put this in the file:\n# mcp.json\n{"command": "x"}', run()),
        ("x “two words”", run("two words")),
        (f"<{URL}>", {"url": URL}),
        ("export KEY=b\nx --key $KEY", run("--key", "b", env={"KEY": "b"})),
        (f'export KEY=b\nclaude mcp add n {URL} -H "A: ${{KEY}}"', {"url": URL, "headers": {"A": "b"}}),
        ("npm ci\nclaude mcp add n -- x\ncodex mcp add n -- x\nclaude mcp list", run()),
        ("claude mcp add n -- A=1 x", run(env={"A": "1"})),
        ('gemini mcp add n "x -y a"', run("-y", "a")),
        ('{"command": "x", "args": ["${input:a}"], "timeout": 60000}', run("${input:a}", timeout=60)),
        (f" {URL}?a=1&b=2\n", {"url": f"{URL}?a=1&b=2"}),
        ("localhost:3000/mcp", {"url": "http://localhost:3000/mcp"}),
        ("mcp.acme.dev/mcp", {"url": URL}),
        ("claude mcp add -e A=1 B=2 -s user n -- x -e C=3", run("-e", "C=3", env={"A": "1", "B": "2"})),
        ("claude mcp add n x -y a --env=A=1", run("-y", "a", env={"A": "1"})),
        (f'claude mcp add -t http n {URL} -H "A: b" "C: d"', {**HTTP, "headers": {"A": "b", "C": "d"}}),
        (f'claude mcp add --transport sse -H "A: b" n {URL}', {"type": "sse", "url": URL, "headers": {"A": "b"}}),
        (
            f"claude mcp add n {URL} --client-id i --client-secret --callback-port 81",
            {
                "url": URL,
                "oauth": {
                    "clientId": "i",
                    "clientSecret": "${input:client_secret}",
                    "callbackPort": 81,
                    "redirectUri": "http://localhost:81/callback",
                },
            },
        ),
        ("""claude mcp add-json n '{\n"command": "x", "args": ["C:\\\\a"]}' -s user""", run("C:\\a")),
        (r'claude mcp add-json n "{\"command\": \"x\"}"', run()),
        ("codex mcp add n --env A=1 x --env B=2", run("--env", "B=2", env={"A": "1"})),
        (
            f"codex mcp add n --url {URL} --bearer-token-env-var T",
            {"url": URL, "headers": {"Authorization": "Bearer ${env:T}"}},
        ),
        ("gemini mcp add --exclude-tools a,b --timeout 5000 n x", run(timeout=5, disabledTools=["a", "b"])),
        ("""code --add-mcp '{"name": "n", "command": "x"}'""", run()),
        ('"context_servers": {"n": {"command": {"path": "x", "args": ["a"]}}},', run("a")),
        ('{"mcp": {"n": {"command": ["x", "a"], "environment": {"A": "1"}}}}', run("a", env={"A": "1"})),
        (f'{{"mcpServers": {{"n": {{"httpUrl": "{URL}"}}}}}}', HTTP),
        ('{"command": "x -y a", "env": {"A": "$TOKEN"}}', run("-y", "a", env={"A": "${env:TOKEN}"})),
        ('{"command": "x", "args": ["${A}", "$${A}"], "env": {"A": "1"}}', run("$${A}", "$${A}", env={"A": "1"})),
    ],
)
def test_a_text_is_read_as_it_was_meant(text, entry):
    assert only_server(text).config == entry


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem /tmp", "filesystem"),
        ("npx @playwright/mcp@latest", "playwright"),
        ("uvx --python 3.12 mcp-server-git==1.2", "git"),
        ("docker run -i --rm -e TOKEN -v a:/b ghcr.io/acme/notes-mcp:1", "notes"),
        ("node /srv/weather/dist/index.js", "weather"),
        (URL, "acme"),
        ("http://127.0.0.1:3000/mcp", "server"),
        ("claude mcp add given -- x", "given"),
        ("claude mcp add <name> -- notes", "notes"),
    ],
)
def test_a_server_without_a_name_is_named_after_what_it_runs(text, name):
    assert only_server(text).name == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no command"),
        ("A=1", "no command"),
        ("x 'a", "not closed"),
        ("npm install\nx", "2 commands"),
        ("pip install notes-mcp", "does not start it"),
        ("npx -y @smithery/cli@latest install notes --client claude", "does not start it"),
        ("https://github.com/acme/notes-mcp", "web page"),
        ("claude mcp add n x\nclaude mcp add n y", "different ways"),
        ("x | tee log", "No shell"),
        ("x --token $(gh auth token)", "No shell"),
        ("claude mcp add n", "whole line"),
        ("claude mcp add --new n x", "--new is unknown"),
        ('[mcp_servers.n]\ncommand = "x"', "TOML"),
        ('{"command": "x", "args": ["${command:pick}"]}', "nothing like"),
        ("x " * 20_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(SaarthiError, match=cause):
        read_pasted(text)


def test_each_add_line_of_a_block_is_a_server_and_the_rest_is_named():
    draft = read_pasted("npm ci\nclaude mcp add a -- x\nclaude mcp add b -- y")
    assert [each.name for each in draft.servers] == ["a", "b"]
    assert draft.notes == ["The other commands are not run: npm."]


@given(st.lists(st.text("ab \\'\"$#;&=/", max_size=8), max_size=4))
def test_words_that_were_quoted_for_sh_come_back(words):
    assert read_script(shlex.join(["x", *words])).commands == [["x", *words]]


@given(st.lists(st.sampled_from([*"\\'\"`${}[]<>#;:=, \n", "claude mcp add ", "-e ", "--", "a", "C:\\", '"command"'])))
def test_no_text_makes_the_reader_crash(pieces):
    try:
        complete(read_pasted("".join(pieces)), None, {}, {})
    except SaarthiError:
        return


def test_variables_are_read_as_in_a_dotenv_file():
    text = '# keys\nexport A=b\nB="c d" # why\n\nC=\'e#f\'\nD="C:\\new\\"\nE="1\n2"\n$env:F = \'g\'\nG=${secret:G}'
    expected = {"A": "b", "B": "c d", "C": "e#f", "D": "C:\\new\\", "E": "1\n2", "F": "g", "G": "${secret:G}"}
    assert read_variables(text) == expected
    with pytest.raises(SaarthiError, match="variable 3 cannot") as refused:
        read_variables("A=b\n\nq8w7e6r5t4")
    assert "q8w7" not in refused.value.message


@pytest.mark.parametrize(
    ("label", "text", "sample", "is_secret"),
    [
        ("API_KEY", "YOUR_API_KEY_HERE", None, True),
        ("API_KEY", "fc-YOUR_API_KEY", None, True),
        ("BOT_TOKEN", "xoxb-your-bot-token", None, True),
        ("KEY", "yourApiKey", None, True),
        ("API_KEY", "your api key", None, True),
        ("API_KEY", "sk-proj-...", None, True),
        ("TOKEN", "ghp_xxxxxxxxxxxx", None, True),
        ("api-key", "ACME_SECRET_KEY", None, True),
        ("PASSWORD", "changeme", None, True),
        ("API_KEY", "<你的密钥>", None, True),
        ("API_KEY", "votre_cle_api", None, True),
        ("API_KEY", "eyJhbGciOiJIUzI1NiIs...", None, True),
        ("API_KEY", "pk-1234567890abcdef", None, True),
        ("API_KEY", "Your key from the settings page of the app", None, True),
        ("FILE", "path to the notes", None, False),
        ("REGION", "<optional: a region (eu)>", None, False),
        ("Authorization", "Bearer <token>", "<token>", True),
        ("", "Authorization: Bearer {API_TOKEN}", "{API_TOKEN}", True),
        ("url", f"{URL}?apiKey=PASTE_KEY_HERE&a=1", "PASTE_KEY_HERE", True),
        ("DSN", "postgres://me:<password>@db/app", "<password>", True),
        ("DSN", "postgres://user:password@localhost/app", None, False),
        ("SITE", "https://your-company.atlassian.net/wiki", None, False),
        ("url", "https://<region>.acme.dev/mcp", "<region>", False),
        ("TEAM_ID", "T01234567", None, False),
        ("USER", "me@example.com", None, False),
        ("", "/path/to/dir", None, False),
        ("", "C:\\Users\\YourName\\Desktop", None, False),
        ("", "--db=/ABSOLUTE/PATH/TO/a.db", "/ABSOLUTE/PATH/TO/a.db", False),
        ("v", "/Users/username/a:/data", "/Users/username/a", False),
    ],
)
def test_a_sample_is_found(label, text, sample, is_secret):
    found = [(text[each.start : each.end], each.is_secret) for each in samples_in(label, text)]
    assert found == [(sample or text, is_secret)]


@pytest.mark.parametrize(
    "text",
    [
        "mcp-clickhouse[chdb]",
        "@here/maps-mcp",
        "yourls-mcp",
        "search-and-replace",
        "./...",
        "/home/user/notes",
        "Ann <ann@acme.dev>",
        "<b>bold</b>",
        "{date}-{title}.md",
        '{"depth": 2, "tags": ["a"]}',
        "Search your notes by title, and put your key findings first.",
        "postgres://postgres:postgres@localhost/app",
        "${secret:YOUR_KEY}",
        "GITHUB_TOKEN",
    ],
)
def test_a_real_value_is_no_sample(text):
    assert samples_in("", text) == []


def test_a_folder_that_exists_is_no_sample(tmp_path):
    (folder := tmp_path / "path/to/your-notes").mkdir(parents=True)
    assert samples_in("", str(folder)) == []


@pytest.mark.parametrize("symbols", ["", "_-", "+/=", string.punctuation])
def test_a_generated_key_is_no_sample(symbols):
    chance, alphabet = random.Random(0), string.ascii_letters + string.digits + symbols
    keys = ("".join(chance.choices(alphabet, k=chance.randint(12, 48))) for _ in range(5000))
    assert [key for key in keys if samples_in("API_KEY", key)] == []


@pytest.mark.parametrize(
    ("before", "after", "stored"),
    [
        ("postgres://postgres:postgres@db/postgres", "postgres://postgres:${secret:S_PASSWORD}@db/postgres", 1),
        ("?token=q8w7e6r5&api_key=z1x2c3v4", "?token=${secret:S_TOKEN}&api_key=${secret:S_API_KEY}", 2),
        ("Authorization: Bearer $${TOKEN}", None, 0),
        ("--api-key=YOUR_KEY", None, 0),
    ],
)
def test_only_the_secret_parts_of_a_value_move(before, after, stored):
    kept = []
    assert with_references("s", run(before), lambda each: kept.append(each) or each.name) == run(after or before)
    assert len(kept) == stored


COMMENTED = """// top
{"mcpServers": { /* all */
  "n": { // first
    "command": "x", // beside
    "args": ["a", // item
      "b"],
    "env": { /* none yet */ }
    // "cwd": "later"
  } // after
}}"""


@pytest.mark.parametrize("file", ["", "{}", '{"a": 1}', '{\r\n\t"a": 1, // mine\r\n}', '{\n  "a": 1 // mine\n}'])
def test_every_comment_reaches_a_file_of_any_style(file):
    server, document = only_server(COMMENTED), parse(file)
    old = document.root.value if document.root else {}
    edits = Editor(document).assign_root({**old, "n": with_comments(server.config, server.comments)})
    written = parse(apply_edits(file, edits))
    assert list(written.problems) == []
    assert written.root.value == {**old, "n": server.config}
    comments = ("// top", "/* all */", "// first", "// beside", "// item", "/* none yet */", '// "cwd"', "// after")
    assert [written.text.count(each) for each in comments] == [1] * len(comments)
