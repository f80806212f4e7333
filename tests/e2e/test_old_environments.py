"""The removal of old environments, with real virtual environments and real processes in them."""

import os
import secrets
import subprocess
import sys
import time
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from devtools.environment import program

DAY = 24 * 3600


@pytest.fixture
def make(tmp_path):
    def make_environment(days_old, marker="installed", version="0.1.0"):
        folder = tmp_path / f"python-{secrets.token_hex(6)}"
        venv.create(folder, symlinks=os.name != "nt")
        (next(folder.rglob("site-packages")) / f"saarthi_mcp-{version}.dist-info").mkdir()
        then = time.time() - days_old * DAY
        if marker:
            (folder / marker).touch()
            os.utime(folder / marker, (then, then))
        os.utime(folder, (then, then))
        return folder

    return make_environment


def start_cleanup(current):
    return subprocess.Popen([sys.executable, "-m", "saarthi_mcp.environments", current])


def clean_up(current):
    assert start_cleanup(current).wait() == 0


def is_kept(folder):
    return folder.is_dir() and folder.resolve().name == folder.name


def prefix_seen_from(folder):
    printed = subprocess.check_output([program(folder, "python"), "-c", "import sys; print(sys.prefix)"], text=True)
    return Path(printed.strip()).resolve()


@contextmanager
def running(python, **options):
    command = [python, "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        process.stdout.readline()
        yield
        process.communicate(b"\n")


@pytest.mark.parametrize("marker", ["installed", "ready"])
def test_an_old_environment_goes_and_a_path_into_it_runs_the_current_one(make, marker):
    old, current = make(2, marker), make(1)
    clean_up(current)
    assert prefix_seen_from(old) == current.resolve()
    assert list(current.parent.glob("*.old")) == []


def test_an_environment_stays_until_its_last_process_ends(make):
    old, current = make(2), make(1)
    with running(program(old, "python")):
        clean_up(current)
        assert is_kept(old)
    clean_up(current)
    assert not is_kept(old)


def test_a_process_from_an_activated_shell_counts(make):
    old, current = make(2), make(1)
    python = program(old, "python")
    with running(python.name, env=os.environ | {"PATH": str(python.parent)}):
        clean_up(current)
    assert is_kept(old)


def test_a_path_survives_many_updates_and_a_process_started_from_it_counts(make):
    oldest, old = make(3), make(2)
    clean_up(old)
    current = make(1)
    with running(program(oldest, "python")):
        clean_up(current)
    assert is_kept(old)
    clean_up(current)
    assert oldest.readlink().name == current.name


def test_two_versions_in_use_by_turns_both_keep_their_environment(make):
    newer, older_installed_again = make(2, version="0.10.0"), make(1, version="0.9.0")
    clean_up(older_installed_again)
    clean_up(newer)
    assert is_kept(newer)
    assert is_kept(older_installed_again)


def test_an_unfinished_install_goes_only_once_it_is_abandoned(make):
    abandoned, under_way, current = make(2, marker=None), make(0, marker=None), make(0)
    clean_up(current)
    assert not is_kept(abandoned)
    assert is_kept(under_way)


def test_a_removal_that_was_cut_off_is_finished(make):
    old, current = make(2), make(1)
    set_aside = old.rename(old.with_suffix(".old"))
    clean_up(current)
    assert not set_aside.exists()
    assert prefix_seen_from(old) == current.resolve()


def test_two_windows_clean_up_at_once_and_touch_nothing_else(make):
    old, current = make(2), make(1)
    other = make(3).rename(current.with_name("python-of-my-own"))
    cleanups = [start_cleanup(current), start_cleanup(current)]
    for cleanup in cleanups:
        assert cleanup.wait() == 0
    assert prefix_seen_from(old) == current.resolve()
    assert is_kept(other)
