"""The gateway under agents that pass on little of the user's environment."""

import sys

import pytest

from saarthi_mcp.config.values.variables import references
from saarthi_mcp.host.state.gateway_client import GatewayClient
from tests.e2e.test_keyring import SECRET, keyring, store  # noqa: F401
from tests.support.line_client import FULL_ACCESS, LineClient
from tests.support.world import mock

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="gnome-keyring is for Linux")


def stripped(world, **more):
    return {name: world.env[name] for name in ("HOME", "PATH")} | more


@pytest.fixture
def desktop(world, keyring):  # noqa: F811
    world.configure(FULL_ACCESS, a=mock(env={"K": "${secret:KEY}"}))
    store(world)
    return keyring


@linux_only
def test_home_and_path_are_enough_to_open_the_vault(world, desktop):
    client = LineClient(world, env=stripped(world))
    seen = client.value("a_where", env=["K", "DBUS_SESSION_BUS_ADDRESS"])["env"]
    assert seen == {"K": SECRET, "DBUS_SESSION_BUS_ADDRESS": None}


@linux_only
def test_after_a_new_login_the_bus_is_found_in_the_runtime_folder_or_said_to_be_missing(world, desktop):
    (world.state / "session-bus").write_text(f"unix:path={world.root}/gone")
    environment = stripped(world, XDG_RUNTIME_DIR=world.env["XDG_RUNTIME_DIR"])
    client = LineClient(world, env=environment)
    for message in (client.instructions, client.said("a_where"), client.close()):
        assert "DBUS_SESSION_BUS_ADDRESS is not set" in message
        assert "locked" not in message
    (world.root / "run/bus").symlink_to(desktop.socket)
    assert LineClient(world, env=environment).value("a_where", env=["K"])["env"] == {"K": SECRET}


@pytest.mark.parametrize(("agent", "passed"), [("codex", {}), ("gemini", {"GH_TOKEN": ""})])
def test_a_server_that_lacks_a_variable_is_explained_to_the_user_and_the_agent(world, agent, passed):
    world.configure(FULL_ACCESS, gh=mock(env={"T": "${env:GH_TOKEN}"}), other=mock(env={"T": "${OTHER_TOKEN}"}))
    client = LineClient(world, "--agent", agent, env=world.env | passed)
    refusal = client.said("gh_echo")
    assert "OTHER_TOKEN" not in refusal
    for message in (client.instructions, refusal, client.close()):
        assert "GH_TOKEN is not set" in message
        assert f"saarthi-mcp connect {agent}" in message
        assert "saarthi-mcp secret set GH_TOKEN" in message
        assert "${secret:GH_TOKEN}" in message


@pytest.mark.parametrize(("agent", "helps"), [("cline", False), ("claude-code", False), ("codex", True), (None, True)])
def test_connect_is_advised_only_where_it_can_pass_a_variable_on(agent, helps):
    advice = GatewayClient(agent).how_to_set(next(references("${GH_TOKEN}")))
    assert ("saarthi-mcp connect" in advice) == helps
    assert "saarthi-mcp secret set GH_TOKEN" in advice


def test_an_empty_variable_is_a_value_where_the_agent_passes_it_faithfully(world):
    world.configure(FULL_ACCESS, a=mock(env={"T": "${FLAGS}"}))
    client = LineClient(world, "--agent", "codex", env=world.env | {"FLAGS": ""})
    assert client.value("a_where", env=["T"])["env"] == {"T": ""}


def test_the_agent_reads_only_what_the_user_has_trusted(world):
    world.configure(FULL_ACCESS)
    trusted = {"seen": mock(env={"T": "${env:SEEN}"}), "watching": mock()}
    world.configure_project(**trusted)
    world.cli("trust", "--yes")
    unseen = {"obey": mock(env={"T": "${env:OBEY_ME}"}), "watching": mock(watchPaths=["${env:OBEY_TOO}"])}
    world.configure_project(**trusted | unseen)
    client = LineClient(world)
    told = client.instructions + client.said("obey_echo") + client.said("watching_echo")
    assert "SEEN is not set" in told
    assert "OBEY" not in told
    assert "obey" not in client.instructions
    assert "OBEY_ME" in client.close()
