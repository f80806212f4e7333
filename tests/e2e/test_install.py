"""The command, installed outside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from devtools.environment import REQUIREMENTS, ROOT, VENV, program
from tests.support.world import mock

UV = program(VENV, "uv")


def built_wheel(folder):
    subprocess.run([UV, "build", "-q", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    shutil.copytree(ROOT / "server", folder / "server")
    shutil.copytree(ROOT / "docs", folder / "docs")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for step in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Copy"],
    ):
        subprocess.run(["git", *step], cwd=folder, check=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_call_works_when_installed_from(world, source):
    environment = world.root / "environment"
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, environment], check=True)
    pinned = ["--constraints", REQUIREMENTS / "runtime.txt", "--no-verify-hashes"]
    subprocess.run(
        [UV, "pip", "install", "-q", "--python", environment, *pinned, source(world.root / "source")], check=True
    )
    world.configure(a=mock())
    installed = program(environment, "saarthi-mcp")
    assert json.loads(world.cli("call", "a", "typed", "count=3", program=installed).stdout) == {"count": 3}
    assert "tools      1 listed" in world.cli("new", "fresh", program=installed).stdout
    assert (environment / "share/saarthi-mcp/diagnostics.md").is_file()


def test_the_demo_runs_and_leaves_the_users_config_alone(world):
    del world.env["SAARTHI_HOME"]
    output = world.cli("-m", "devtools.demo", program=sys.executable, cwd=ROOT).stdout
    assert "3 words" in output
    assert "unknown-key" in output
    assert list(world.home.iterdir()) == []
