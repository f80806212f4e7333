import shlex
import sys

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("editor")


def test_a_backend_that_keeps_dying_is_given_up_until_the_user_tries_again(window):
    ready, given_up = window.row("studio, ready"), window.row("Try Again")
    # Kills by earlier tests count too, so the number is not fixed.
    while not given_up.is_visible():
        window.server.only_process("saarthi_mcp serve").kill()
        expect(ready).to_have_count(0)
        expect(ready.or_(given_up)).to_be_visible()
    expect(window.sidebar).to_contain_text("The backend keeps stopping")
    window.row("Try Again").click()
    expect(window.row("studio, ready")).to_be_visible()


def test_the_last_state_is_drawn_before_python_is_up(window):
    """The "Python" here waits for a file, which the test makes when it has seen the sidebar."""
    gate, python = window.server.root / "gate", window.server.root / "slow-python"
    python.write_text(f'#!/bin/sh\nuntil [ -e {gate} ]; do sleep 0.1; done\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o700)
    try:
        window.server.configure({"saarthi.python": str(window.server.root / "missing")})
        expect(window.sidebar).to_contain_text('Check that the setting "saarthi.python"')
        window.photograph("bad-python")
        window.server.configure({"saarthi.python": str(python)})
        window.reload()
        expect(window.row("studio, was ready")).to_be_visible()
        expect(window.sidebar).to_contain_text("This is the last known state")
        window.photograph("last-state")
        gate.touch()
        expect(window.row("studio, ready")).to_be_visible()
    finally:
        window.server.configure({})
