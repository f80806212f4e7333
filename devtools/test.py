"""Runs every check. Given arguments, it runs only pytest, with them."""

import sys

from devtools.environment import EXTENSION, PYTHON, VENV, npm, prepare_node, program, run


def main(arguments: list[str]) -> None:
    if not arguments:
        prepare_node(EXTENSION)
        run(PYTHON, "-m", "ruff", "check")
        run(PYTHON, "-m", "ruff", "format", "--check")
        run(PYTHON, "-m", "pyright")
        run(program(VENV, "lint-imports"), "--no-cache")
        run(PYTHON, "-m", "devtools.generate", "--check")
        npm("run", "lint")
        npm("run", "typecheck")
        npm("run", "--if-present", "test")
        # The editor's tests come last and alone, as VS Code needs both cores of a small machine.
        run(PYTHON, "-m", "pytest", "-q", "-ra", "--numprocesses=2", "--ignore=tests/editor")
    run(PYTHON, "-m", "pytest", "-q", "-ra", *(arguments or ["tests/editor"]))


if __name__ == "__main__":
    main(sys.argv[1:])
