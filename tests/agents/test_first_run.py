"""Each real agent in a fresh home folder, after nothing but `connect`."""

import json
import sys

import pytest

from tests.agents.real_agents import AGENTS, connect_agent, run_agent
from tests.support.world import mock

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="gnome-keyring is for Linux")
SECRET, TOKEN = "correct-horse-battery", "a-token-from-the-shell"
# Each part fills a page in another way: by its characters, its lines or its bytes.
PARTS = {
    "characters": "".join(f"Line {number} of a long and wordy result.\n" for number in range(1000)),
    "lines": "".join(f"{number}\n" for number in range(2500)),
    "bytes": "".join(f"{number}番目の行は、日本語で長く書かれています。\n" for number in range(1000)),
}


@pytest.fixture
def desktop(world):
    """A login session with a keyring."""
    # Its D-Bus library is installed only on Linux.
    from tests.support.gnome_keyring import GnomeKeyring

    world.env["API_TOKEN"] = TOKEN
    GnomeKeyring(world).start()
    variables = {"FROM_VAULT": "${secret:KEY}", "FROM_SHELL": "${env:API_TOKEN}"}
    world.configure({"mode": "auto"}, slow=mock(options={"delay": 4}, env=variables, alwaysAllow=["where", "raw"]))
    assert "a key in the OS keyring" in world.cli("secret", "set", "KEY", stdin=SECRET).stdout
    return world


def two_pages_of(text):
    result = json.dumps({"content": [{"type": "text", "text": text}]})
    return [("slow_raw", {"json": result}), ("saarthi_read_result", {"uri": "@URI@"})]


def assert_whole(text, first_page, second_page):
    """An agent may put words of its own around a page."""
    cut = int(first_page.rpartition("[Cut at character ")[2].partition(" ")[0].replace(",", ""))
    has_first, has_second = text[:cut].strip() in first_page, text[cut:].strip() in second_page
    assert has_first, f"Page one has {len(first_page)} characters, for {cut}."
    assert has_second, f"Page two has {len(second_page)} characters, for {len(text) - cut}."


@pytest.mark.parametrize("agent_id", AGENTS)
def test_the_first_headless_run_after_connect(desktop, agent_id):
    agent = connect_agent(desktop, agent_id)
    assert not list(desktop.state.glob("catalogs-*/*"))

    calls = [("slow_where", {"env": ["FROM_VAULT", "FROM_SHELL"]})]
    calls += [call for text in PARTS.values() for call in two_pages_of(text)]
    run = run_agent(desktop, agent, agent.headless, calls)
    assert len(run.results) == len(calls), f"It offered {run.turns[-1]['tools']}.\n{run.output}"
    where, *pages = run.results
    assert json.dumps({"FROM_VAULT": SECRET, "FROM_SHELL": TOKEN}) in where
    for text, first, second in zip(PARTS.values(), pages[::2], pages[1::2], strict=True):
        assert_whole(text, first, second)

    [status] = [each for each in desktop.cli_json("agents")["agents"] if each["id"] == agent_id]
    assert status["state"] == "connected"
    assert (status["lastCall"]["tool"], status["lastCall"]["decision"]) == ("read_result", "allowed")

    desktop.cli("disconnect", agent_id, "--yes")
    listed = run_agent(desktop, agent, ("mcp", "list")).output
    assert "No MCP servers" in listed
