"""Runs every check. Given arguments, it runs only pytest, with them."""

import subprocess
import sys

from devtools.environment import EXTENSION, PYTHON, ROOT, VENV, npm, prepare_node, program, run

PYTEST = (PYTHON, "-m", "pytest", "-q", "-ra")


def check_source() -> None:
    prepare_node(EXTENSION)
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "pyright")
    run(program(VENV, "lint-imports"), "--no-cache")
    run(PYTHON, "-m", "devtools.generate", "--check")
    npm("run", "lint")
    npm("run", "typecheck")


def run_editor_tests() -> None:
    """VS Code's own pickers and menus sometimes lose a scripted key, so only these tests get a second try."""
    if subprocess.run([*PYTEST, "tests/editor"], cwd=ROOT, check=False).returncode:
        print("Running the failed editor tests once more, in a new window.", flush=True)
        run(*PYTEST, "--last-failed", "tests/editor")


def main(arguments: list[str]) -> None:
    if arguments:
        run(*PYTEST, *arguments)
        return
    check_source()
    npm("run", "test")
    run(*PYTEST, "--numprocesses=2", "--ignore=tests/editor")
    # Last and alone, as VS Code needs both cores of a small machine.
    run_editor_tests()


if __name__ == "__main__":
    main(sys.argv[1:])
