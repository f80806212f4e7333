"""Files that another program has open. Windows then refuses to replace them, and sometimes to read them."""

import json
from contextlib import ExitStack

from tests.support.windows import held_open
from tests.support.world import PARKED, mock, refused

IN_USE = "Another program has it open"


def names_in(path):
    return list(json.loads(path.read_text())["mcpServers"])


def begin_adding(editor, name):
    return editor.begin("saarthi/addServer", {"scope": "global", "name": name, "config": PARKED})[1]


def wait_for_new_copy(path, reply):
    """Saarthi has written the new content beside the file, and is trying to rename it."""
    while not (reply.done() or any(path.parent.glob(f".{path.name}.*.tmp"))):
        pass


def test_an_edit_gets_past_a_program_that_has_the_config_open_or_says_why_not(world):
    world.configure(a=PARKED)
    editor, config = world.editor(), world.global_file
    world.write(config, config.read_text().replace("\n", "\r\n"))

    with held_open(config, allowing="reading"):
        reply = begin_adding(editor, "briefly")
        wait_for_new_copy(config, reply)
    assert reply.result(60) == {"added": ["briefly"]}

    with held_open(config, allowing="reading and writing"):
        assert begin_adding(editor, "throughout").result(60) == {"added": ["throughout"]}
        editor.rpc("removeServer", server="a")
    assert names_in(config) == ["briefly", "throughout"]
    assert b"\n" not in config.read_bytes().replace(b"\r\n", b"")

    before = config.read_bytes()
    for allowing in ("reading", "nothing"):
        with held_open(config, allowing=allowing), refused("conflict", IN_USE):
            begin_adding(editor, "never").result(60)
        assert config.read_bytes() == before
    assert not list(config.parent.glob("*.tmp"))


def test_what_the_other_program_saves_meanwhile_is_kept(world):
    world.configure(a=PARKED)
    editor, config = world.editor(), world.global_file
    with held_open(config, allowing="reading and writing") as save:
        reply = begin_adding(editor, "ours")
        wait_for_new_copy(config, reply)
        save(json.dumps({"mcpServers": {"a": PARKED, "theirs": PARKED}}, indent=2).encode())
        # Still held: a save and a close that both fall between Saarthi's last look and its rename cannot be seen.
        with refused("conflict", "Its change was kept"):
            reply.result(60)
    assert names_in(config) == ["a", "theirs"]


def test_state_files_that_are_held_are_not_called_damaged_and_count_again_once_free(world):
    world.configure_project(a=mock(env={"K": "${secret:KEY}"}))
    first = world.editor()
    first.rpc("setSecret", name="KEY", value="the first value")
    first.rpc("trust", server="a")
    with held_open(world.state / "secrets.json", allowing="reading and writing"), refused("conflict", IN_USE):
        first.rpc("setSecret", name="KEY", value="never stored")

    with ExitStack() as holds:
        for name in ("grants.json", "key.json"):
            holds.enter_context(held_open(world.state / name, allowing="nothing"))
        second = world.editor()
        (fault,) = second.rpc("listServers")["faults"]
        assert IN_USE in fault["message"]
        with refused("unavailable", IN_USE):
            second.rpc("setSecret", name="KEY", value="never stored")
    second.server("a")
    assert second.value("a", "where", {"env": ["K"]})["env"] == {"K": "the first value"}


def test_a_held_history_gets_advice_that_loses_nothing(world):
    world.write(history := world.state / "history/calls-1.sqlite3", "")
    editor = world.editor()
    with held_open(history, allowing="nothing"), refused("unavailable", "Close any other program"):
        editor.rpc("history")
    assert editor.rpc("history")["calls"] == []
