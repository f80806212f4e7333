"""Runs the tests for Windows: natively there, and under Wine on Linux. Given arguments, pytest gets only those."""

import sys

from devtools.environment import PYTHON, run

# To add a case, put it in tests/windows, or name an ordinary test here that has something to prove on Windows.
TESTS = ("tests/windows",)


def main(arguments: list[str]) -> None:
    pytest = ("-m", "pytest", "-q", "-ra", *(arguments or ("--numprocesses=2", *TESTS)))
    if sys.platform == "win32":
        run(PYTHON, *pytest)
        return
    from devtools.wine import windows_machine

    with windows_machine() as wine:
        wine.python(*pytest)


if __name__ == "__main__":
    main(sys.argv[1:])
