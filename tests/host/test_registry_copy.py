"""Copying a registry, and searching the copy."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.servers.registry import LONG_AGO, Registry, package, query_of
from tests.support.world import mock, refused

SERVERS = {
    "io.github.ann/pg-mcp": "Query PostgreSQL databases",
    "io.github.bob/sky": "Weather forecasts and alerts",
    "io.github.github/github-mcp-server": "Issues, pull requests and repositories",
    "com.stripe/mcp": "Payments and invoices",
    "io.github.cat/stripe-notes": "Notes about a zebra's pattern",
}


@pytest.fixture
def registry(world):
    registry = world.enter_context(Registry(page_size=2))
    for name, description in SERVERS.items():
        registry.publish(name, description=description, at=LONG_AGO, packages=[package("npm", "a")])
    world.configure(settings=registry.settings)
    return registry


def found(editor, query=""):
    return [each["name"] for each in editor.rpc("searchRegistry", query=query)["servers"]]


def refresh(editor):
    return editor.rpc("refreshRegistry", force=True)["copies"][0]


def age_copy(world, days):
    with closing(sqlite3.connect(world.state / "registries-1/servers.sqlite3")) as database, database:
        state = json.loads(database.execute("SELECT state FROM progress").fetchone()[0])
        state |= {key: state[key] - days * 86400 for key in ("copied_at", "whole_at")}
        database.execute("UPDATE progress SET state = ?", [json.dumps(state)])


def test_nothing_is_fetched_until_the_user_asks(world, registry):
    origin = {"name": "com.stripe/mcp", "version": "0.1.0", "registry": registry.origin}
    world.configure(settings=registry.settings, cloned=mock(fromRegistry=origin))
    editor = world.editor()
    editor.server("cloned")
    editor.rpc("checkUpdates", ifDue=True)
    assert found(editor, "weather") == []
    assert registry.requests == []
    assert not (world.state / "registries-1").exists()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("forecast", ["io.github.bob/sky"]),
        ("postgres database", ["io.github.ann/pg-mcp"]),
        ("an mcp server for the weath", ["io.github.bob/sky"]),
        ("github", ["io.github.github/github-mcp-server"]),
        ('"payments" OR NEAR(* -:', ["com.stripe/mcp"]),
        ("the", []),
        ("\ud800", []),
    ],
)
def test_the_copy_is_searched_by_what_a_server_does(world, registry, query, names):
    editor = world.editor()
    assert refresh(editor)["count"] == len(SERVERS)
    assert found(editor, query) == names


def test_the_publishers_own_server_comes_before_its_clones(world, registry):
    for owner in ("dan", "github-clones", "eve"):
        registry.publish(f"io.github.{owner}/github", description="GitHub", title="GitHub")
    editor = world.editor()
    refresh(editor)
    assert found(editor, "github")[0] == "io.github.github/github-mcp-server"


def test_a_registry_that_stalls_does_not_keep_the_copy_from_serving(world, registry):
    editor, go_on = world.editor(), threading.Event()
    refresh(editor)
    world.callback(go_on.set)
    registry.before = lambda request: go_on.wait(120)
    assert "took more than 0.1 s" in editor.rpc("refreshRegistry", force=True, seconds=0.1)["copies"][0]["fault"]
    assert "from the local copy" in editor.rpc("registryServer", name="com.stripe/mcp")["cautions"][0]
    registry.before = lambda request: False
    with refused("unknownServer", 'Did you mean "com.stripe/mcp"'):
        editor.rpc("registryServer", name="com.Stripe/mcp")


def test_an_exact_name_comes_first_and_a_deprecated_server_later(world, registry):
    editor = world.editor()
    registry.publish("io.github.ann/sky", description=SERVERS["io.github.bob/sky"])
    registry.mark("io.github.ann/sky", "1.0.0", "deprecated")
    refresh(editor)
    assert [each["deprecated"] for each in editor.rpc("searchRegistry", query="weather")["servers"]] == [False, True]
    assert found(editor, "io.github.ann/sky")[0] == "io.github.ann/sky"


def test_an_empty_page_a_429_and_malformed_records_do_not_stop_the_copy(world, registry):
    registry.malformed = [None, {"server": {"name": "no slash", "version": "1"}}, {"server": {"name": "a.b/c"}}]
    troubles = iter(["fine", "429", "empty"])

    def make_trouble(request):
        trouble, cursor = next(troubles, "fine"), query_of(request).get("cursor")
        if trouble == "empty":
            return request.reply(200, {"servers": [], "metadata": {"nextCursor": f"{cursor}+"}})
        return trouble == "429" and request.reply(429, retry_after=1)

    registry.before = make_trouble
    copy = refresh(world.editor())
    assert copy["summary"] == f"5 servers from {registry.origin}, as of just now. Left out 3 malformed records."
    assert "fault" not in copy


def test_later_refreshes_fetch_only_changes(world, registry):
    editor = world.editor()
    registry.publish("io.github.ann/pg-mcp", "2.0.0", at=LONG_AGO)
    refresh(editor)
    registry.requests.clear()
    editor.rpc("refreshRegistry")
    assert registry.requests == []
    registry.publish("io.github.bob/sky", "2.0.0", "Tides")
    registry.mark("com.stripe/mcp", "1.0.0", "deleted")
    registry.mark("io.github.ann/pg-mcp", "2.0.0", "deleted")
    assert refresh(editor)["count"] == 4
    assert all("updated_since" in each for each in registry.list_queries())
    assert found(editor, "tides") == ["io.github.bob/sky"]
    assert found(editor, "weather payments") == []
    assert found(editor, "postgres") == ["io.github.ann/pg-mcp"]


def test_a_server_that_vanished_without_a_word_goes_at_the_monthly_whole_copy(world, registry):
    editor = world.editor()
    refresh(editor)
    del registry.records["com.stripe/mcp"]
    assert refresh(editor)["count"] == 5
    age_copy(world, days=31)
    assert refresh(editor)["count"] == 4


@pytest.mark.parametrize("cursor_lasts", [True, False])
def test_a_copy_that_was_cut_off_goes_on_from_there(world, registry, cursor_lasts):
    editor = world.editor()
    registry.before = lambda request: "cursor" in query_of(request) and request.reply(429, retry_after=600)
    copy = refresh(editor)
    assert copy["summary"] == f"2 servers from {registry.origin} so far. The copy is not complete."
    assert "429 Too Many Requests. Try again in 600 s" in copy["fault"]
    registry.requests.clear()
    registry.before = lambda request: not cursor_lasts and len(registry.requests) == 1 and request.reply(400)
    assert refresh(editor)["count"] == 5
    assert len(registry.requests) == (2 if cursor_lasts else 4)


def test_offline_the_last_copy_serves_and_says_its_age(world, registry):
    world.cli("search")
    age_copy(world, days=3)
    registry.before = lambda request: request.cut()
    done = world.cli("search", "weather")
    assert done.stdout.startswith("io.github.bob/sky  1.0.0  npm\n    Weather forecasts and alerts\n")
    assert "as of 3 days ago." in done.stderr
    assert "from the local copy" in world.cli("add", "--from", "io.github.bob/sky", "--dry-run").stderr
    registry.requests.clear()
    assert world.cli_json("search", "weather", "--offline")["servers"][0]["publisher"] == "github.com/bob"
    assert registry.requests == []


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda request: request.reply(200, "<html>", "text/html"), "does not answer as an MCP registry does"),
        (lambda request: request.reply(200, {"items": []}), "does not answer as an MCP registry does"),
        (lambda request: request.reply(200, {"servers": [], "metadata": {"nextCursor": "a"}}), "never ends"),
        (lambda request: request.reply(200, " " * 17_000_000), "more than 16 MB"),
        (lambda request: request.reply(401), "cannot sign in to a registry"),
        (lambda request: request.reply(404), 'Check "registries"'),
        (lambda request: request.reply(302, location="/elsewhere"), "does not follow"),
    ],
)
def test_what_is_no_registry_is_explained(world, registry, answer, cause):
    registry.before = answer
    assert cause in world.cli("search", "weather", status=1).stderr


def test_two_windows_share_one_copy(world, registry):
    first, second, arrived, go_on = world.editor(), world.editor(), threading.Event(), threading.Event()
    registry.before = lambda request: arrived.set() or not go_on.wait(60)
    _, copying = first.begin("saarthi/refreshRegistry", {})
    assert arrived.wait(60)
    _, waiting = second.begin("saarthi/refreshRegistry", {"workDoneToken": "t"})
    second.received("$/progress", 2)
    assert found(first) == []
    go_on.set()
    assert copying.result(60)["copies"][0]["count"] == 5
    assert waiting.result(60)["copies"][0]["count"] == 5
    assert len(registry.requests) == 3


def test_a_damaged_copy_is_fetched_anew(world, registry):
    world.cli("search")
    (world.state / "registries-1/servers.sqlite3").write_bytes(b"not a database" * 100)
    assert "io.github.bob/sky" in world.cli("search", "weather").stdout


def test_the_first_registry_wins_a_name_and_is_not_passed_over_while_it_is_away(world, registry):
    own = world.enter_context(Registry())
    own.publish("io.github.bob/sky", "0.9.0", "The weather, as we approved it")
    world.configure(settings={"registries": [own.origin, registry.origin]})
    editor = world.editor()
    own.before = lambda request: request.cut()
    with refused("unavailable"):
        editor.rpc("registryServer", name="io.github.bob/sky")
    own.before = lambda request: False
    refresh(editor)
    assert [each["version"] for each in editor.rpc("searchRegistry", query="weather")["servers"]] == ["0.9.0"]
    assert editor.rpc("registryServer", name="com.stripe/mcp")["registry"] == registry.origin


def test_a_project_cannot_choose_the_registry(world, registry):
    theirs = world.enter_context(Registry())
    origin = {"name": "a.b/c", "version": "1", "registry": theirs.origin}
    world.write(world.project_file, {"settings": theirs.settings, "mcpServers": {"a": mock(fromRegistry=origin)}})
    assert "global-only" in world.cli("check", status=None).stdout
    world.cli("search")
    assert 'add it to "registries"' in world.cli("update", status=1).stdout
    assert theirs.requests == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"settings": {"registries": []}}', "Browsing is off"),
        ('{"settings": {"registries": ["ftp://127.0.0.1"]}}', "must start with https://"),
        ('{"settings": {"registries": "http://127.0.0.1:9"}}', "must be a list"),
        ('{"settings": {"registry": ["http://127.0.0.1:9"]}}', 'Did you mean "registries"'),
        ('{"settings": {"registries": ["http://127.0.0.1:9"', "Mend the settings first"),
    ],
)
def test_settings_in_doubt_do_not_fall_back_on_the_official_registry(world, text, cause):
    world.write(world.global_file, text)
    assert cause in world.cli("search", "--offline", status=1).stderr


def test_a_wrong_address_is_marked_on_its_line_and_stops_no_server(world):
    world.configure(settings={"registries": ["registry.example"]}, fine=mock())
    editor = world.editor()
    assert editor.problem(world.global_file, "invalid-url")["range"]["start"]["line"] == 3
    editor.server("fine")
