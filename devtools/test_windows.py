"""Runs the tests for Windows: natively there, and under Wine on Linux. Given arguments, pytest gets only those."""

import sys

from devtools.environment import PYTHON, run

# To add a case, put it in tests/windows, or name an ordinary test here that has something to prove on Windows.
TESTS = (
    "tests/windows",
    "tests/e2e/test_connect.py::test_move_switches_off_what_saarthi_has_and_disconnect_brings_it_back",
    "tests/host/test_writing.py::test_two_windows_writing_at_once_lose_nothing",
    "tests/host/test_writing.py::test_unsaved_changes_in_the_editor_are_not_overwritten",
    "tests/host/test_processes.py::test_a_crash_fails_the_call_at_once_although_a_grandchild_holds_stdout",
    "tests/e2e/test_verify.py::test_every_outcome_reaches_the_terminal_and_junit_as_text",
    "tests/e2e/test_cli_for_authors.py::test_output_saves_every_part_and_writes_over_only_the_named_file",
    "tests/host/test_saved_checks.py::test_a_past_call_is_saved_without_its_defaults_and_never_with_a_secret",
    "tests/host/test_remote.py::test_a_url_without_a_type_tries_streamable_http_and_then_sse",
    "tests/host/test_sign_in.py::test_two_processes_refresh_a_single_use_token_once_also_after_a_restart",
)
# A file's tests stay in one worker, as they may share a language server.
# A test that hangs ends its worker, and would be run again in every new one.
_IN_PARALLEL = ("--numprocesses=2", "--dist=loadfile", "--max-worker-restart=0")
_MOST_MACHINES = 2


def main(arguments: list[str]) -> None:
    selection = arguments or (*_IN_PARALLEL, *TESTS)
    # pytest's cache would mix these failures with those of the ordinary run.
    pytest = ("-m", "pytest", "-q", "-ra", "-p", "no:cacheprovider", *selection)
    if sys.platform == "win32":
        run(PYTHON, *pytest)
        return None
    from devtools.wine import WineCrashed, windows_machine

    for _ in range(_MOST_MACHINES):
        try:
            with windows_machine() as wine:
                return wine.python(*pytest)
        except WineCrashed:
            print("\nWine's own server crashed, so the tests have no result.", flush=True)
    sys.exit("Wine crashed each time. Run the tests on Windows, or with another version of Wine.")


if __name__ == "__main__":
    main(sys.argv[1:])
