"""The checks for everyday work: all of the linters, and the tests that give the most for their time."""

from devtools.environment import run
from devtools.test import PYTEST, check_source

_TESTS = (
    "tests/unit",
    "tests/released/test_interfaces.py",
    "tests/host/test_calls.py",
    "tests/host/test_writing.py",
)

if __name__ == "__main__":
    check_source()
    run(*PYTEST, "--numprocesses=2", *_TESTS)
