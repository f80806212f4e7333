"""Sets up the checkout's own environments. It uses only the standard library, as it runs before any exist."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
EXTENSION = ROOT / "client-vscode"
REQUIREMENTS = ROOT / "requirements"
# Large programs that all checkouts share. .ci/run keeps the editors there too.
DOWNLOADS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "saarthi-dev")


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


VENV = ROOT / ".venv"
PYTHON = program(VENV, "python")


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    if subprocess.run(command, cwd=cwd, check=False).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def once(stamp: Path, inputs: Sequence[Path], work: Callable[[], None]) -> None:
    """Does the work unless it has been done for the same inputs."""
    # An environment holds absolute paths, so a checkout that was moved needs the work again.
    content = bytes(ROOT) + b"".join(path.read_bytes() for path in inputs)
    state = hashlib.sha256(content).hexdigest()
    if not stamp.exists() or stamp.read_text() != state:
        work()
        stamp.write_text(state)


def prepare_python(*, development: bool, semantic: bool = True) -> None:
    def install(name: str) -> None:
        print(f"Installing the {name} dependencies into .venv ...", flush=True)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--require-hashes", "-r", REQUIREMENTS / f"{name}.txt")

    def install_project() -> None:
        run(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--editable", ROOT)

    if not program(VENV, "pip").exists():
        run(sys.executable, "-m", "venv", VENV)
    tools = ["semantic", "development"] if semantic else ["development"]
    for name in ["runtime", *tools] if development else ["runtime"]:
        once(VENV / f"{name}.stamp", [REQUIREMENTS / f"{name}.txt"], lambda name=name: install(name))
    once(VENV / "project.stamp", [ROOT / "pyproject.toml", ROOT / "docs/diagnostics.md"], install_project)


def prepare_side_environment(name: str) -> Path:
    """An environment for third-party programs, whose dependencies may clash with Saarthi's."""
    folder, requirements, uv = TOOLS / name, REQUIREMENTS / f"{name}.txt", program(VENV, "uv")

    def install() -> None:
        run(uv, "venv", "--quiet", "--clear", "--python", PYTHON, folder)
        options = ("--quiet", "--compile-bytecode", "--require-hashes", "--no-deps")
        run(uv, "pip", "install", *options, "--python", program(folder, "python"), "-r", requirements)

    once(folder / "installed.stamp", [requirements], install)
    return folder


def npm(*arguments: str | Path, cwd: Path = EXTENSION) -> None:
    found = shutil.which("npm")
    if found is None:
        sys.exit("This needs Node.js 20 or newer, with npm, on PATH.")
    run(found, *arguments, cwd=cwd)


def prepare_node(folder: Path) -> None:
    def install() -> None:
        npm("ci", "--no-audit", "--no-fund", "--loglevel=error", cwd=folder)

    once(folder / "node_modules/installed.stamp", [folder / "package-lock.json"], install)
