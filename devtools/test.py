"""Runs every check. Given arguments, it runs only pytest, with them."""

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


def main(arguments: list[str]) -> None:
    # The tests start thousands of processes, and with PYTHONDONTWRITEBYTECODE each would compile the source again.
    run(PYTHON, "-m", "compileall", "-q", ROOT / "server")
    if arguments:
        run(*PYTEST, *arguments)
        return
    check_source()
    npm("run", "test")
    # Three workers keep two cores busy, as many tests wait for a timeout.
    run(*PYTEST, "--numprocesses=3", "--dist=worksteal", "--ignore=tests/agents", "--ignore=tests/editor")
    # Installed here, as the download could outlast a test's time limit.
    prepare_node(ROOT / "tests/agents")
    run(*PYTEST, "tests/agents")
    # Last and alone, as VS Code needs both cores of a small machine.
    run(*PYTEST, "tests/editor")


if __name__ == "__main__":
    main(sys.argv[1:])
