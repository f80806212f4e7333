"""A tool's page: reading it, and what it may ask for."""

import base64
import json
import sys

import pytest

from tests.support.apps import PAGE, PAGE_TYPE, app, page, tool
from tests.support.programs import require_program
from tests.support.world import SERVERS, mock, refused, text_of

FULL = {"mode": "full"}


class Drawn:
    """The page of the tool "show" of the server "s"."""

    def __init__(self, editor):
        self.editor = editor
        self.page = editor.rpc("readPage", server="s", tool="show")

    def rpc(self, name, **params):
        return self.editor.rpc(name, server="s", tool="show", owner=self.page["owner"], **params)

    def ask(self, method, **params):
        return self.rpc("answerPage", method=method, params=params)

    def call(self, name, **arguments):
        return json.loads(text_of(self.ask("tools/call", name=name, arguments=arguments)))


def test_a_page_comes_with_its_policy_and_what_the_user_must_know(world):
    ui = {"csp": {"connectDomains": ["https://api.example.com", "*"]}, "permissions": {"camera": {}}}
    world.configure(s=app(page(ui, text=None, blob=base64.b64encode("<p>é".encode()).decode())), plain=app())
    editor = world.editor()
    read = Drawn(editor).page
    assert read["html"] == "<p>é"
    assert "connect-src https://api.example.com;" in read["policy"]
    assert read["wishes"] == ["exchange data with https://api.example.com"]
    assert len(read["warnings"]) == 1
    left_out, permissions = read["notes"]
    assert left_out.endswith('["*"]')
    assert "the camera" in permissions
    plain = editor.rpc("readPage", server="plain", tool="show")
    assert (plain["html"], plain["warnings"], plain["notes"]) == (PAGE, [], [])
    assert {name for name, each in editor.tools("s").items() if "page" in each} == {"show", "hang"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the sandbox")
def test_the_page_of_a_server_without_network_needs_a_yes(world):
    require_program("bwrap")
    world.configure(s=app(sandbox={"network": False, "read": [str(SERVERS)]}))
    (warning,) = Drawn(world.editor()).page["warnings"]
    assert "sandbox limits its network" in warning


def test_a_page_that_cannot_be_drawn_names_its_cause(world):
    causes = {
        "No such page": [-32002, "No such page"],
        "has no content": {"contents": "none"},
        'its type is "text/html"': page(mimeType="text/html"),
        "it has no HTML": page(text=" "),
        "not UTF-8 text in base64": page(text=None, blob="/w=="),
    }
    more = [tool("web", resourceUri="https://example.com"), tool("configure")]
    world.configure(s=app(more_tools=more, tools={"hang": {"permission": "deny"}}))
    editor = world.editor()
    for cause, read in causes.items():
        editor.call("s", "configure", {"reads": {"ui://view": read}})
        with refused("serverError", cause):
            Drawn(editor)
    for name, kind, cause in [
        ("web", "serverError", "does not start with ui://"),
        ("save", "unknownTool", "with a page"),
        ("hang", "denied", "So is its page"),
    ]:
        with refused(kind, cause):
            editor.rpc("readPage", server="s", tool=name)


def test_a_pages_calls_are_under_the_rules_for_agents(world):
    rules = {"save": {"permission": "allow", "require": {"n": {"maximum": 5}}}, "hang": {"permission": "deny"}}
    world.configure({"mode": "auto"}, s=app(tools=rules), other=mock())
    editor = world.editor()
    drawn = Drawn(editor)
    assert drawn.call("save", n=1) == {"n": 1}
    (call,) = editor.rpc("history", limit=1)["calls"]
    assert (call["origin"], call["client"], call["approvedBy"]) == ("agent", "The page of show", "rule")
    for name, kind, cause in [
        ("save", "denied", "a rule on its arguments"),
        ("hang", "denied", "is denied"),
        ("think", "denied", "from its pages"),
        ("mcp__other__echo", "unknownTool", "has no tool"),
    ]:
        with refused(kind, cause):
            drawn.call(name, n=6)

    editor.handlers["saarthi/approve"] = lambda _: {"allow": False}
    with refused("denied", "The user refused"):
        drawn.call("show")
    question = editor.received("saarthi/approve")["params"]
    assert (question["agent"], question["fromPage"]) == ("The page of show", True)
    assert [each["name"] for each in drawn.ask("tools/list")["tools"]] == ["show", "save"]


def test_a_page_reads_its_own_server_and_asks_for_nothing_else(world):
    world.configure(FULL, s=app(), other=mock())
    editor = world.editor()
    drawn = Drawn(editor)
    (note,) = drawn.ask("resources/list")["resources"]
    (content,) = drawn.ask("resources/read", uri=note["uri"])["contents"]
    assert content["text"] == f"mock://note of {editor.server('s')['pid']}"
    assert [each["name"] for each in drawn.ask("resources/templates/list")["resourceTemplates"]] == ["item"]
    for method, params, kind in [
        ("prompts/get", {"name": "greet"}, "denied"),
        ("ui/message", {}, "unavailable"),
        ("tools/call", {"name": "save", "arguments": [1]}, "invalidArguments"),
        ("resources/read", {}, "invalidArguments"),
    ]:
        with refused(kind):
            drawn.ask(method, **params)


def test_a_page_outlasts_a_restart_but_not_its_entry(world):
    world.configure(FULL, s=app())
    editor = world.editor()
    drawn, pid = Drawn(editor), editor.server("s")["pid"]
    editor.rpc("restartServer", server="s")
    pid = editor.server("s", unless_pid=pid)["pid"]
    assert drawn.call("save") == {}
    world.configure(FULL, s=app(page(text="<p>Another")))
    editor.server("s", unless_pid=pid)
    with refused("conflict", "Run the tool again"):
        drawn.call("save")


def test_a_page_opens_only_web_links_and_saves_only_what_it_or_its_server_has(world):
    world.configure(s=app())
    drawn = Drawn(world.editor())
    assert "a link to example.com: " in drawn.rpc("checkPageLink", url="https://example.com/a?b=%20")["question"]
    for url in (
        *("command:workbench.action.quit", "file:///etc/passwd", "javascript:1", "https://", "https://[", " http://a"),
        *("https://good.example@bad.example", "https://bad.example\\.good.example", "https://a.example/\u202e"),
    ):
        with refused("denied", "only plain http and https"):
            drawn.rpc("checkPageLink", url=url)

    own = {"uri": "file:///a.csv", "text": "1,2"}
    contents = [{"type": "resource", "resource": own}, {"type": "resource_link", "uri": "ui://view"}]
    embedded, linked = drawn.rpc("readPageFiles", contents=contents)["files"]
    assert embedded == own
    assert linked["mimeType"] == PAGE_TYPE
    for contents in ([], [{"type": "resource", "resource": {"uri": "file:///a.csv"}}]):
        with refused("invalidArguments"):
            drawn.rpc("readPageFiles", contents=contents)


def test_a_server_is_told_when_a_calls_page_is_drawn(world):
    world.configure(s={"command": sys.executable, "args": [str(SERVERS / "app_server.py")]})
    editor = world.editor()
    assert editor.call("s", "seen", drawsApps=True)["structuredContent"]["draws"] is True
    assert editor.call("s", "seen")["structuredContent"]["draws"] is False
