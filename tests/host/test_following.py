"""Resources that follow their updates."""

import pytest

from tests.support.talking import NEWER, OLDER, notes_server
from tests.support.third_party import node_script
from tests.support.world import mock

both_generations = pytest.mark.parametrize("version", [OLDER, NEWER])
NOTE = {"server": "a", "uri": "mock://note"}


def follow(editor, **named):
    number, _ = editor.begin("saarthi/followResource", named or NOTE)
    update(editor, 1)
    return number


def update(editor, count):
    news = editor.received("saarthi/didUpdateResource", count)["params"]
    return news.get("error") or news["result"]["contents"][0]["text"]


@both_generations
def test_updates_come_through_a_restart_and_stay_out_of_the_history(world, version):
    world.configure(a=notes_server(version))
    editor = world.editor()
    follow(editor)
    editor.call("a", "write", {"text": "second"})
    assert update(editor, 2) == "second"
    editor.rpc("restartServer", server="a")
    assert update(editor, 3) == "first"
    editor.call("a", "write", {"text": "third"})
    assert update(editor, 4) == "third"
    assert {each["tool"] for each in editor.rpc("history")["calls"]} == {"write"}


def test_a_read_that_fails_is_told_and_the_last_follower_unsubscribes(world):
    world.configure(a=notes_server(OLDER))
    editor = world.editor()
    first, (second, _) = follow(editor), editor.begin("saarthi/followResource", NOTE)
    update(editor, 2)
    editor.notify("$/cancelRequest", {"id": first})
    assert editor.value("a", "write") == ["mock://note"]
    assert "The note is gone" in update(editor, 3)
    editor.notify("$/cancelRequest", {"id": second})
    assert len(editor.value("a", "wait_for", {"method": "resources/unsubscribe"})) == 1
    assert len(editor.value("a", "wait_for", {"method": "resources/subscribe"})) == 1


@both_generations
def test_one_user_of_a_shared_server_does_not_end_anothers_subscription(world, version):
    world.configure(a=notes_server(version, shared=True))
    staying, leaving = world.editor(), world.editor()
    follow(staying)
    leaving.notify("$/cancelRequest", {"id": follow(leaving)})
    leaving.call("a", "write", {"text": "second"})
    assert update(staying, 2) == "second"


def test_a_server_without_subscriptions_answers_at_once(world):
    world.configure(a=mock())
    assert world.editor().rpc("followResource", **NOTE) == {}


def test_what_keeps_updates_away_is_told_and_they_come_once_it_is_mended(world):
    world.configure(a=notes_server(OLDER, shared=True, permission="deny"))
    editor = world.editor()
    follow(editor)
    assert "is denied" in update(editor, 1)
    world.configure(a=notes_server(OLDER, shared=True))
    assert update(editor, 2) == "first"
    world.cli("stop")
    assert "was stopped" in update(editor, 3)
    editor.call("a", "write", {"text": "second"})
    editor.until(lambda: any("second" in str(each["params"].get("result")) for each in list(editor.inbox)))


def test_the_everything_servers_updates_come(world):
    world.configure(a={"command": "node", "args": [node_script("server-everything")]})
    editor = world.editor()
    follow(editor, server="a", uri="demo://resource/dynamic/text/{resourceId}", variables={"resourceId": "1"})
    editor.call("a", "toggle-subscriber-updates")
    assert update(editor, 2).startswith("Resource 1")
