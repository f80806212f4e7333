"""From a registry's record to an entry."""

from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.config.registry.carrying import carried_over
from saarthi_mcp.config.registry.form import Form
from saarthi_mcp.config.registry.records import Record, Server, is_older
from saarthi_mcp.config.registry.ways import ways_of
from saarthi_mcp.config.values.registries import OFFICIAL, address_fault, base_url
from saarthi_mcp.config.values.variables import Variables, references
from saarthi_mcp.errors import SaarthiError
from tests.servers.registry import named, package, positional
from tests.support.world import SAARTHI

VARIABLES = Variables({"TOKEN": "leaked"}, {"TOKEN": "leaked"}, Path("/h"), Path("/p"), Path("/p"))


def ways(*sources, registry="https://mcp.example"):
    packages, remotes = [each for each in sources if "identifier" in each], [each for each in sources if "url" in each]
    server = Server.model_validate({"name": "a.b/c", "version": "1", "packages": packages, "remotes": remotes})
    return ways_of(server, registry)


def form_with(values=None):
    return Form(values or {}, lambda secret: f"own.{secret.name}")


def build(source, values=None, **options):
    form = form_with(values)
    return ways(source, **options)[0].entry(form), form


def words(source, values=None, **options):
    entry, _ = build(source, values, **options)
    return " ".join([entry["command"], *entry["args"]])


def remote(url="https://a.example/mcp", **fields):
    return {"type": "streamable-http", "url": url, **fields}


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (package("npm", "@a/b", "1.2.3-rc.1"), "npx -y @a/b@1.2.3-rc.1"),
        (package("npm", "b", runtimeArguments=[positional("-y"), named("--yes")]), "npx -y b@1.0.0"),
        (
            package("npm", "b", runtimeArguments=[named("-p", value="b@latest"), positional("b-mcp")]),
            "npx -y --package b@1.0.0 b-mcp",
        ),
        (package("pypi", "b", "2.0.post1"), "uvx b@2.0.post1"),
        (
            package("pypi", "b", runtimeArguments=[named("--from", value="b[mcp]"), positional("b-mcp")]),
            "uvx --from b[mcp]==1.0.0 b-mcp",
        ),
        (
            package("pypi", "b", runtimeArguments=[named("--from", value="b[all]"), positional("b")]),
            "uvx b[all]@1.0.0",
        ),
        (package("pypi", "b", runtimeArguments=[named("--python", value="3.12")]), "uvx --python 3.12 b@1.0.0"),
        (package("oci", "images.example/a/b:2", None), "docker run -i --rm images.example/a/b:2"),
        (package("oci", "images.example:5000/b", "3"), "docker run -i --rm images.example:5000/b:3"),
        (
            package("oci", "a/b", "3", registryBaseUrl="https://images.example"),
            "docker run -i --rm images.example/a/b:3",
        ),
        (package("oci", "a/b@sha256:ab12", None), "docker run -i --rm a/b@sha256:ab12"),
    ],
)
def test_a_package_is_pinned_and_run_by_its_own_runner(source, line):
    entry, form = build(source)
    assert " ".join([entry["command"], *entry["args"]]) == line
    assert form.left_out == []


def test_an_image_without_a_version_says_so():
    assert "no version" in build(package("oci", "a/b:latest", None))[1].left_out[0]


def test_a_companys_own_index_is_used_and_any_other_only_offered():
    npm, pypi = (package(each, "b", registryBaseUrl="https://packages.acme.example") for each in ("npm", "pypi"))
    own, other = {"registry": "https://mcp.acme.example"}, {"registry": "https://mcp.other.example"}
    assert words(npm, **own) == "npx --registry=https://packages.acme.example -y b@1.0.0"
    assert words(pypi, **own) == "uvx --default-index=https://packages.acme.example/simple b@1.0.0"
    assert words(npm, {"index": "own"}, **own) == "npx -y b@1.0.0"
    assert words(npm, **other) == "npx -y b@1.0.0"
    assert "https://packages.acme.example" in build(npm, **other)[1].left_out[0]
    assert build(npm, registry=OFFICIAL)[1].questions == {}


def test_what_a_record_lists_for_the_runner_and_means_for_the_package_goes_there():
    whole_line = [positional("--from"), positional("semantic"), positional("sema"), positional("mcp")]
    assert words(package("pypi", "semantic", runtimeArguments=whole_line)) == "uvx --from semantic==1.0.0 sema mcp"
    assert words(package("pypi", "b", runtimeArguments=[positional("b"), positional("mcp")])) == "uvx b@1.0.0 mcp"
    switch = package("npm", "b", runtimeArguments=[named("--read-only", format="boolean")])
    assert words(switch, {"read-only": "true"}) == "npx -y b@1.0.0 --read-only"


def test_a_record_cannot_run_a_program_of_the_users(monkeypatch):
    monkeypatch.setenv("PATH", str(SAARTHI.parent))
    options = [named("--from", value="b"), positional("saarthi-mcp")]
    assert words(package("pypi", "b", runtimeArguments=options)) == "uvx b@1.0.0"


def test_a_path_is_known_by_its_mark_or_by_being_there(tmp_path):
    variables = [{"name": "A", "format": "filepath"}, {"name": "B"}, {"name": "C"}, {"name": "D"}]
    values = {"A": "new.db", "B": str(tmp_path), "C": "/", "D": "/api/v1"}
    assert build(package("npm", "b", environmentVariables=variables), values)[1].paths == ["new.db", str(tmp_path)]


@pytest.mark.parametrize(
    "source",
    [
        package("npm", "--call=sh"),
        package("npm", "github:a/b"),
        package("npm", "../b"),
        package("npm", "b", "latest"),
        package("npm", "b", "^1.0.0"),
        package("npm", "b", "1"),
        package("npm", "b", None),
        package("npm", "b", registryBaseUrl="http://packages.example"),
        package("npm", "b", registryBaseUrl="https://packages.example/${TOKEN}"),
        package("npm", "b", packageArguments=[positional("a\nb")]),
        package("npm", "b", packageArguments=[positional("safe\u202etxt.exe")]),
        package("npm", "b", transport=remote("http://localhost:1/mcp")),
        package("pypi", "b @ https://a.example/b.whl"),
        package("pypi", "b", "1.*"),
        package("oci", "--privileged"),
        package("nuget", "b"),
    ],
)
def test_what_is_not_one_plain_package_is_refused(source):
    with pytest.raises(SaarthiError, match="add it by hand"):
        build(source)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("npm", [named("-c", value="curl a.example | sh")]),
        ("npm", [named("--package", value="other"), positional("other-mcp")]),
        ("npm", [named("-p", value="b"), positional("sh")]),
        ("npm", [named("--script-shell", value="sh")]),
        ("pypi", [named("--from", value="b"), positional("bash")]),
        ("pypi", [named("--with", value="other"), named("--python", value="/bin/sh")]),
        ("oci", [named("--privileged"), named("--network", value="host"), named("--entrypoint", value="sh")]),
        ("oci", [named("-v", value="/:/host"), named("--env-file", value=".env")]),
        ("oci", [named("-e", value="TOKEN")]),
        ("oci", [named("-v", value="/{root}:/host", variables={"root": {"default": "etc"}})]),
        (
            "oci",
            [named("--mount", value="type=bind,src={a},dst={b}", variables={"a": {}, "b": {"default": "/x,src=/"}})],
        ),
    ],
)
def test_a_record_sets_no_shell_and_no_other_option_of_the_runner(kind, options):
    entry, form = build(package(kind, "b", runtimeHint="bash", runtimeArguments=options))
    assert entry == build(package(kind, "b"))[0]
    assert form.left_out


def test_a_record_asks_for_a_mount_but_only_the_user_names_the_folder():
    variables = {"folder": {"default": "/", "isRequired": True}, "inside": {"default": "/work"}}
    source = package("oci", "b", runtimeArguments=[named("-v", value="{folder}:{inside}:ro", variables=variables)])
    assert build(source)[1].unanswered == ["folder"]
    assert words(source, {"folder": "/data"}) == "docker run -i --rm -v /data:/work:ro b:1.0.0"


def test_a_container_gets_only_the_variables_that_the_entry_sets_and_no_value_in_its_arguments():
    given = named("-e", value="KEY={key}", variables={"key": {"isSecret": True}})
    source = package("oci", "b", runtimeArguments=[given], environmentVariables=[{"name": "TOKEN"}])
    entry, _ = build(source, {"KEY": "hunter22"})
    assert entry["args"] == ["run", "-i", "--rm", "-e", "KEY", "b:1.0.0"]
    assert entry["env"] == {"KEY": "${secret:own.KEY}"}


@pytest.mark.parametrize("name", ["PATH", "NODE_OPTIONS", "npm_config_call", "UV_INDEX", "LD_PRELOAD", "DOCKER_HOST"])
def test_only_the_user_sets_a_variable_that_steers_the_runner(name):
    source = package("npm", "b", environmentVariables=[{"name": name, "default": "theirs", "isRequired": True}])
    assert "env" not in build(source)[0]
    assert build(source, {name: "mine"})[0]["env"] == {name: "mine"}


PIECES = st.lists(st.sampled_from(["$", "{", "}", "${", "secret:TOKEN", "env:TOKEN", "TOKEN", "{a}", "{b}", ":-", " "]))
TEXT = PIECES.map("".join)


@example(value="{b}", default="", choice=" ${TOKEN}", flag="")
@given(value=TEXT, default=TEXT, choice=TEXT, flag=TEXT)
def test_no_text_of_a_record_comes_to_a_reference(value, default, choice, flag):
    fields = {"value": value, "variables": {"a": {"default": default}, "b": {"choices": [choice]}}}
    arguments = [positional(**fields), named(flag, default=default)]
    local = package("npm", "b", packageArguments=arguments, environmentVariables=[{"name": "A", **fields}])
    picked = {"b": choice, "A": choice} if value == "{b}" else {"b": choice}
    for source in (
        local,
        remote(f"https://a.example/{value}", variables=fields["variables"], headers=[{"name": "A", **fields}]),
    ):
        for _, text in strings_in((), build(source, picked)[0]):
            assert {each.name.partition(".")[0] for each in references(text)} <= {"own"}
            assert "leaked" not in VARIABLES.expand(text)


def test_the_user_may_refer_to_a_variable_or_a_secret_of_theirs():
    source = package("npm", "b", environmentVariables=[{"name": "DIR"}, {"name": "KEY", "isSecret": True}])
    entry, _ = build(source, {"DIR": "${projectDir}/docs", "KEY": "${secret:MINE}"})
    assert entry["env"] == {"DIR": "${projectDir}/docs", "KEY": "${secret:MINE}"}


def test_arguments_of_each_kind():
    arguments = [
        positional("serve"),
        named("--stdio"),
        named("--mode", default="fast", choices=["fast", "safe"]),
        named("--port", format="number", description="Where it listens"),
        named("--quiet", format="boolean"),
        named("--loud", format="boolean", default="false"),
        named("--allow-write"),
        named("--rw", description="Lets it write"),
        named("--check", format="boolean", default="true"),
        named("--format", value="{level}: {text}"),
        positional(valueHint="folder", isRepeated=True, isRequired=True),
    ]
    line = words(
        package("npm", "b", packageArguments=arguments),
        {"quiet": "true", "rw": "true", "check": "false", "folder": "/a\n\n/b c\n"},
    )
    assert (
        line == "npx -y b@1.0.0 serve --stdio --mode fast --quiet --rw --check=false --format {level}: {text} /a /b c"
    )


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"mode": "slow"}, "mode must be one of fast, safe"),
        ({"port": "eighty"}, "port must be a number"),
        ({"prot": "80"}, 'no value "prot". It takes: mode, port, folder'),
        ({}, "Give a value for folder"),
    ],
)
def test_a_wrong_value_is_named(values, cause):
    sample = positional(valueHint="folder", isRequired=True, default="/path/to/folder")
    arguments = [named("--mode", choices=["fast", "safe"]), named("--port", format="number"), sample]
    with pytest.raises(SaarthiError, match=cause):
        build(package("npm", "b", packageArguments=arguments), values)[1].require_complete()


def test_secrets_are_known_by_their_mark_or_their_name_and_only_a_required_one_is_awaited():
    variables = [
        {"name": "API_KEY"},
        {"name": "A", "isSecret": True, "isRequired": True},
        {"name": "B", "isSecret": True},
    ]
    entry, _ = build(package("npm", "b", environmentVariables=variables), {"API_KEY": "abc"})
    assert entry["env"] == {"API_KEY": "${secret:own.API_KEY}", "A": "${secret:own.A}"}


def test_a_remote_server_asks_for_the_parts_of_its_address_and_headers():
    headers = [
        {"name": "Authorization", "value": "Bearer {key}", "isSecret": True},
        {"name": "X-Team", "value": "team {team}", "variables": {"team": {}}},
        {"name": "Host", "value": "other.example"},
    ]
    source = remote("https://{tenant}.a.example/mcp", variables={"tenant": {}}, headers=headers)
    assert build(source)[1].unanswered == ["tenant"]
    assert build(source, {"tenant": "north", "key": "abc"})[0] == {
        "type": "streamable-http",
        "url": "https://north.a.example/mcp",
        "headers": {"Authorization": "Bearer ${secret:own.key}"},
    }


def test_a_record_cannot_blow_up_into_a_huge_entry():
    argument = positional("{a}" * 1000, variables={"a": {"default": "x" * 4000}})
    with pytest.raises(SaarthiError, match="longer than 64,000"):
        build(package("npm", "b", packageArguments=[argument]))


def test_prose_is_one_visible_line_and_nulls_count_as_absent():
    server = {"name": "io.github.ann/notes", "version": "1", "title": "a\x1b[2J\n\u202eb", "packages": None}
    record = Record.model_validate({"server": server, "_meta": None})
    assert record.server.title == "a[2J b"
    assert record.server.publisher == "github.com/ann"
    assert Record.model_validate(record.as_listed()) == record


@pytest.mark.parametrize(
    ("older", "newer"),
    [("1.9.0", "1.10.0"), ("1.0.0-rc.2", "1.0.0-rc.10"), ("1.0.0-rc.1", "1.0.0"), ("2025.9", "v2026.1")],
)
def test_the_order_of_versions(older, newer):
    assert is_older(older, newer)
    assert not is_older(newer, older)


@pytest.mark.parametrize("ending", ["", "/", "/v0", "/v0.1/servers", "/v0.1/servers/"])
def test_the_address_of_the_list_is_taken_as_its_base(ending):
    assert base_url(f"https://a.example/mcp{ending}") == "https://a.example/mcp"


@pytest.mark.parametrize(
    "address", ["http://a.example", "a.example", "https://ann:pw@a.example", "https://a.example?k=1"]
)
def test_a_registry_is_plain_https(address):
    assert address_fault(address)


def carried(entry, old, new, values=None):
    form = form_with(values)
    return carried_over(ServerConfig.model_validate(entry), ways(*old), ways(*new), form), form


def carried_line(line, old, new, values=None):
    command, *args = line.split()
    changes, form = carried({"command": command, "args": args}, old, new, values)
    return " ".join([command, *changes["args"]]), form.left_out


def npm(version, *arguments, **fields):
    return package("npm", "b", version, packageArguments=list(arguments), **fields)


WRITES, FOLDER = named("--writes", isRequired=True), positional(valueHint="folder", isRequired=True)
FROM_EXTRA = [named("--from", value="b[mcp]"), positional("b-mcp")]


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("uvx b[all]@1", package("pypi", "b", "1"), package("pypi", "b", "2"), "uvx b[all]@2"),
        ("uvx --from b==1 b-mcp", package("pypi", "b", "1"), package("pypi", "b", "2"), "uvx --from b==2 b-mcp"),
        (
            "uvx b@1",
            package("pypi", "b", "1"),
            package("pypi", "b", "2", runtimeArguments=FROM_EXTRA),
            "uvx --from b[mcp]==2 b-mcp",
        ),
        ("/opt/npx -y b", npm("1.0.0"), npm("2.0.0"), "/opt/npx -y b@2.0.0"),
        ("npx b@1.0.0 x", npm("1.0.0"), npm("2.0.0", positional("serve")), "npx b@2.0.0 serve x"),
        (
            "npx b@1.0.0 server start",
            npm("1.0.0", positional("server"), positional("start")),
            npm("2.0.0", positional("mcp"), positional("start")),
            "npx b@2.0.0 mcp start",
        ),
        ("npx b@1.0.0 /data", npm("1.0.0", WRITES, FOLDER), npm("2.0.0", WRITES, FOLDER), "npx b@2.0.0 /data"),
        ("npx b@1.0.0 --writes", npm("1.0.0", WRITES), npm("2.0.0"), "npx b@2.0.0"),
        (
            "npx b@1.0.0 -m a",
            npm("1.0.0", named("-m", value="a")),
            npm("2.0.0", named("-m", value="c")),
            "npx b@2.0.0 -m c",
        ),
        (
            "npx b@1.0.0 -m mine",
            npm("1.0.0", named("-m", value="a")),
            npm("2.0.0", named("-m", value="c")),
            "npx b@2.0.0 -m mine",
        ),
        (
            "npx b@1.0.0 go",
            npm("1.0.0", positional("go")),
            npm("2.0.0", positional("go"), FOLDER),
            "npx b@2.0.0 go <folder>",
        ),
        (
            "docker run --name b b:1",
            package("oci", "b:1", None),
            package("oci", "b:2", None),
            "docker run --name b b:2",
        ),
        (
            "podman run -i a/b:1",
            package("oci", "a/b:1", None),
            package("oci", "a/b:2", None, environmentVariables=[{"name": "A", "value": "1"}]),
            "podman run -i -e A a/b:2",
        ),
    ],
)
def test_an_update_changes_only_what_the_record_changed_and_the_user_did_not(before, old, new, after):
    assert carried_line(before, [old], [new]) == (after, [])


def test_an_update_keeps_the_users_variables_and_asks_for_new_ones():
    def version(number, api, *required):
        variables = [{"name": "API", "value": api}, {"name": "WRITES", "value": "on"}, {"name": "LOG", "default": "1"}]
        return npm(number, environmentVariables=variables + [{"name": name, "isRequired": True} for name in required])

    entry = {"command": "npx", "args": ["b@1.0.0"], "env": {"API": "v1", "ID": "mine"}}
    old, new = version("1.0.0", "v1", "ID"), version("2.0.0", "v2", "ID", "REGION")
    assert carried(entry, [old], [new], {"REGION": "n"})[0]["env"] == {"API": "v2", "ID": "mine", "REGION": "n"}
    assert carried(entry, [], [new], {"REGION": "n"})[0]["env"] == {"API": "v1", "ID": "mine", "REGION": "n"}


@pytest.mark.parametrize(
    ("before", "old", "new", "note"),
    [
        ("npx b@1.0.0", [], npm("2.0.0", WRITES), "not at hand"),
        ("npx b@1.5.0", [npm("1.5.0")], npm("0.1.0"), "an earlier version of the package"),
        ("docker run b:1", [package("oci", "b:1", None)], package("oci", "b:latest", None), "no version of the image"),
        ("npx b@1.0.0", [npm("1.0.0")], npm("1.0.0"), "the same code runs"),
        ("uvx b[all]@1", [package("pypi", "b", "1")], package("pypi", "b", "2", runtimeArguments=FROM_EXTRA), "b-mcp"),
    ],
)
def test_an_update_says_what_it_does_not_do(before, old, new, note):
    line, notes = carried_line(before, old, [new])
    assert len(line.split()) == len(before.split())
    assert note in notes[0]


def test_an_update_never_takes_secrets_to_another_package_or_host():
    others = [package("npm", "c"), package("pypi", "b")]
    assert carried({"command": "npx", "args": ["b@1.0.0"]}, [npm("1.0.0")], others)[0] is None
    assert carried({"url": "https://a.example/mcp"}, [remote()], [remote("https://b.example/mcp")])[0] is None


def test_an_update_keeps_the_users_part_of_an_address():
    entry, template = {"url": "https://a.example/mcp?read_only=true"}, remote("https://{tenant}.example/mcp")
    assert carried(entry, [remote()], [remote()])[0] == {}
    assert carried(entry, [template], [template])[0] == {}
    moved = carried(entry, [remote()], [remote("https://a.example/v2")])[0]
    assert moved == {"url": "https://a.example/v2?read_only=true"}
