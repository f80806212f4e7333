"""The extension's installer, with real uv and pip. Each Node.js process stands for one window."""

import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from devtools.environment import EXTENSION, VENV, npm, prepare_node, program
from tests.editor.package_index import EXTRA_WHEEL, PackageIndex, write_bundle

BASE_PYTHON = Path(sys.executable).resolve()
# What Debian's venv prints without python3-venv.
NO_ENSUREPIP = "The virtual environment was not created successfully because ensurepip is not\navailable."


@pytest.fixture(scope="module")
def install_script(tmp_path_factory):
    script = tmp_path_factory.mktemp("script") / "install.cjs"
    prepare_node(EXTENSION)
    options = ("--bundle", "--platform=node", "--log-level=warning", f"--outfile={script}")
    npm("exec", "--no", "--", "esbuild", "test/install.ts", *options)
    return script


class Machine:
    """Has nothing on PATH until a test puts it there."""

    def __init__(self, root, script, index):
        self.script, self.index = script, index
        self.programs, self.storage = root / "bin", root / "storage"
        self.programs.mkdir()
        self.bundle = write_bundle(root / "bundled")
        self.index_url = index.url
        self.windows = []
        self.variables = {
            "PATH": str(self.programs),
            "HOME": str(root),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_RETRIES": "0",
            "UV_NO_CONFIG": "1",
            "UV_HTTP_RETRIES": "0",
            "UV_HTTP_TIMEOUT": "300",
            "UV_PYTHON_DOWNLOADS": "never",
            # uv finds a Python here, while the installer finds none with which to try pip.
            "UV_PYTHON_SEARCH_PATH": str(BASE_PYTHON.parent),
        }

    def add(self, installer):
        name, target = {"uv": ("uv", program(VENV, "uv")), "pip": ("python3.11", BASE_PYTHON)}[installer]
        (self.programs / name).symlink_to(target)

    def add_python_whose_venv_fails(self, output):
        python = self.programs / "python3"
        python.write_text(f'#!/bin/sh\n[ "$3" = venv ] || exec "{BASE_PYTHON}" "$@"\necho "{output}"\nexit 1\n')
        python.chmod(0o700)

    def open_window(self, *options):
        command = [shutil.which("node"), self.script, self.bundle, self.storage, *options]
        variables = self.variables | {"PIP_INDEX_URL": self.index_url, "UV_DEFAULT_INDEX": self.index_url}
        window = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
        self.windows.append(window)
        return window

    def open_window_until_it_downloads(self):
        self.index.hold_next_request()
        window = self.open_window()
        self.index.asked.wait()
        return window

    def install(self, *options):
        return last_line(self.open_window(*options))

    def upgrade(self):
        with (self.bundle / "runtime.txt").open("a") as requirements:
            requirements.write("# A later version\n")
        return self.install()

    def let_the_lock_expire(self):
        os.utime(self.storage / "install.lock", (0, 0))

    def environments(self):
        return list(self.storage.glob("python-*"))


@pytest.fixture
def machine(tmp_path, install_script):
    with PackageIndex() as index:
        machine = Machine(tmp_path, install_script, index)
        yield machine
        for window in machine.windows:
            window.kill()
            window.wait()


def last_line(window):
    return window.communicate()[0].splitlines()[-1]


def works(environment, modules="part, backend"):
    return subprocess.run([program(Path(environment), "python"), "-c", f"import {modules}"]).returncode == 0


def test_the_extra_is_installed_on_request_and_outlives_an_upgrade(machine):
    machine.add("uv")
    assert not works(machine.install(), "extra")
    with_extra = machine.install("--semantic")
    assert works(with_extra, "part, backend, extra")
    assert machine.install() == with_extra
    assert machine.install("--semantic") == with_extra
    upgraded = machine.upgrade()
    assert upgraded != with_extra
    assert works(upgraded, "part, backend, extra")


def test_a_failed_install_of_the_extra_changes_nothing(machine):
    machine.add("uv")
    environment = machine.install()
    machine.index.files.remove(EXTRA_WHEEL)
    assert "does not offer extra" in machine.install("--semantic")
    assert machine.environments() == [Path(environment)]
    assert machine.install() == environment
    assert works(environment)


def test_an_upgrade_goes_ahead_without_an_extra_that_cannot_be_had(machine):
    machine.add("uv")
    machine.variables["UV_NO_CACHE"] = "1"
    machine.install("--semantic")
    machine.index.files.remove(EXTRA_WHEEL)
    upgraded = machine.upgrade()
    assert works(upgraded)
    assert not works(upgraded, "extra")


def test_two_windows_share_one_install(machine):
    machine.add("uv")
    first = machine.open_window_until_it_downloads()
    second = machine.open_window()
    assert second.stdout.readline() == "Waiting for another window…\n"
    machine.index.release()
    environment = last_line(first)
    assert last_line(second) == environment
    assert works(environment)
    assert machine.environments() == [Path(environment)]


def test_an_install_that_was_cut_off_is_redone_while_its_installer_still_runs(machine):
    machine.add("uv")
    first = machine.open_window_until_it_downloads()
    first.kill()
    first.wait()
    (half_made,) = machine.environments()
    machine.let_the_lock_expire()
    environment = machine.install()
    assert Path(environment) != half_made
    assert works(environment)


def test_a_window_that_slept_through_its_lock_harms_no_other(machine):
    machine.add("uv")
    sleeper = machine.open_window_until_it_downloads()
    sleeper.send_signal(signal.SIGSTOP)
    machine.let_the_lock_expire()
    environment = machine.install()
    sleeper.send_signal(signal.SIGCONT)
    machine.index.release()
    assert works(last_line(sleeper))
    assert works(environment)


def test_a_reinstall_leaves_what_other_windows_run_whether_it_fails_or_works(machine):
    machine.add("uv")
    old = machine.install()
    machine.index.status = 403
    assert "could not be downloaded" in machine.install("--reinstall")
    assert machine.install() == old
    machine.index.status = 200
    new = machine.install("--reinstall")
    assert new != old
    assert machine.install() == new
    assert works(old)


def test_a_reinstall_counts_although_the_clock_was_set_back(machine):
    machine.add("uv")
    tomorrow = time.time() + 24 * 3600
    os.utime(Path(machine.install()) / "installed", (tomorrow, tomorrow))
    new = machine.install("--reinstall")
    assert machine.install() == new


def test_another_version_gets_its_own_environment(machine):
    machine.add("uv")
    old = machine.install()
    new = machine.upgrade()
    assert new != old
    assert works(new)


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_missing_wheel_is_named(machine, installer):
    machine.add(installer)
    machine.index.files = ["part-1.0.tar.gz", "part-1.0-cp311-cp311-win_arm64.whl"]
    message = machine.install()
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    assert f"part==1.0 has no prebuilt wheel for Python {version} on {platform.system()}" in message
    assert "network" not in message
    assert machine.environments() == []


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_an_index_without_the_release_is_not_taken_for_a_missing_wheel(machine, installer):
    machine.add(installer)
    machine.index.files = ["part-0.9.tar.gz", "part-1.0.1.tar.gz"]
    assert "index does not offer part==1.0" in machine.install()


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_an_index_that_cannot_be_reached_is_the_networks_fault(machine, installer):
    machine.add(installer)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        machine.index_url = f"http://127.0.0.1:{refusing.getsockname()[1]}/simple"
        assert "Check your network connection" in machine.install()


@pytest.mark.parametrize("installer", ["uv", "pip"])
@pytest.mark.parametrize("status", [401, 403])
def test_an_index_that_refuses_access_is_not_said_to_lack_the_package(machine, installer, status):
    machine.add(installer)
    machine.index.status = status
    assert "access to the package index" in machine.install()


def test_a_python_that_uv_cannot_download_is_named(machine):
    machine.add("uv")
    machine.index.status = 403
    machine.variables |= {
        "UV_PYTHON_SEARCH_PATH": str(machine.programs),
        "UV_PYTHON_DOWNLOADS": "automatic",
        "UV_PYTHON_INSTALL_MIRROR": machine.index.url,
    }
    assert "No Python 3.11 or newer was found, and uv could not download one" in machine.install()


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (NO_ENSUREPIP, "lacks venv or pip"),
        ("Error: [Errno 28] No space left on device", "The disk is full"),
        ("Error: [Errno 13] Permission denied", "Check that you may write to"),
        ("Something new in /home/JoePerman", "See the log for the cause"),
    ],
)
def test_a_failure_to_make_the_environment_is_explained(machine, output, expected):
    machine.add_python_whose_venv_fails(output)
    assert expected in machine.install()


def test_the_next_python_is_tried_when_one_lacks_venv(machine):
    machine.add_python_whose_venv_fails(NO_ENSUREPIP)
    machine.add("pip")
    assert works(machine.install())


def test_a_storage_folder_that_cannot_be_made_is_named(machine):
    machine.storage.touch()
    machine.storage /= "inside-a-file"
    assert f"Check that you may write to {machine.storage}" in machine.install()
