"""The command that agents are given, from real installs of the wheel."""

import json
import secrets
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest

from devtools.environment import program
from devtools.lsp_client import LspClient
from tests.e2e.test_install import UV, built_wheel
from tests.e2e.test_old_environments import clean_up, is_kept, start_cleanup
from tests.support.world import SAARTHI, posix_only

pytestmark = posix_only

PRINT_COMMAND = "import json, saarthi_mcp.host.connecting.command as c; print(json.dumps(c.own_command()))"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return built_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def install(world, wheel):
    """Installs as the extension does, but borrows the dependencies. The storage has a space, as it has on macOS."""

    def make(name=None, version=None):
        folder = world.root / "Application Support" / (name or f"python-{secrets.token_hex(6)}")
        venv.create(folder, symlinks=True)
        subprocess.run([UV, "pip", "install", "-q", "--no-deps", "--python", folder, wheel], check=True)
        packages = next(folder.rglob("site-packages"))
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        if version:
            next(packages.glob("saarthi_mcp-*")).rename(packages / f"saarthi_mcp-{version}.dist-info")
        (folder / "installed").touch()
        return folder

    return make


def command_of(world, environment):
    return json.loads(world.cli("-c", PRINT_COMMAND, program=program(environment, "python")).stdout)


def environment_run_by(world, command):
    """Starts the language server, and asks the system what it runs."""
    with LspClient([*command, "serve"], world.env, world.root) as client:
        client.initialize([])
        return Path(psutil.Process(client.process.pid).cmdline()[0]).parent.parent


def test_a_command_from_the_first_start_runs_the_update_once_the_old_environment_is_gone(world, install):
    old = install()
    command = command_of(world, old)
    assert old.name not in command[0]
    assert environment_run_by(world, command) == old
    new = install()
    clean_up(new)
    old.unlink()
    assert environment_run_by(world, command) == new
    assert command_of(world, new) == command


def test_an_older_version_in_another_window_does_not_take_the_command_back(world, install):
    newer, older = install(version="9.0.0"), install()
    for cleanup in [start_cleanup(newer), start_cleanup(older)]:
        assert cleanup.wait() == 0
    clean_up(older)
    assert environment_run_by(world, command_of(world, older)) == newer
    shutil.rmtree(newer)
    assert environment_run_by(world, command_of(world, older)) == older


def test_a_running_command_keeps_its_environment_through_an_update(world, install):
    old = install()
    with LspClient([*command_of(world, old), "serve"], world.env, world.root) as client:
        client.initialize([])
        new = install()
        clean_up(new)
        assert is_kept(old)
    assert (old.parent / "current").resolve() == new


def test_where_no_link_can_be_made_the_command_names_the_environment(world, install):
    environment = install()
    (environment.parent / "current/in-the-way").mkdir(parents=True)
    clean_up(environment)
    assert command_of(world, environment) == [str(program(environment, "saarthi-mcp"))]


def test_another_install_gives_its_script_by_the_name_on_the_path_only_if_that_is_the_same(world, install):
    environment, on_path = install("pipx"), world.home / "saarthi-mcp"
    script = program(environment, "saarthi-mcp")
    world.env["PATH"] = str(world.home)
    on_path.symlink_to(SAARTHI)
    assert command_of(world, environment) == [str(script)]
    on_path.unlink()
    on_path.symlink_to(script)
    assert command_of(world, environment) == [str(on_path)]
    script.unlink()
    assert command_of(world, environment) == [str(program(environment, "python")), "-P", "-m", "saarthi_mcp"]


def test_the_command_on_the_path_outlives_an_update(world, install):
    old = install()
    world.env["PATH"] = str(world.home / ".local/bin")
    with LspClient([program(old, "saarthi-mcp"), "serve"], world.env, world.root) as client:
        client.initialize([])
        assert client.request("saarthi/putOnPath", {"write": True})["state"] == "onPath"
    new = install()
    clean_up(new)
    old.unlink()
    assert environment_run_by(world, ["saarthi-mcp"]) == new
