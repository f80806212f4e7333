"""A finding about a config file, with the ways to mend it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from saarthi_mcp.jsonc.tree import Edit, Node

Severity = Literal["error", "warning", "information"]
Action = Literal[
    "trust", "restart", "signIn", "showLog", "setSecret", "moveToVault", "enableAutoApproval", "lock", "pinVersion"
]

_MOST_PROBLEMS = 100

SEVERITIES: dict[str, Severity] = {
    "syntax": "error",
    "wrong-type": "error",
    "wrong-value": "error",
    "missing-command": "error",
    "transport-mismatch": "error",
    "invalid-url": "error",
    "unset-variable": "error",
    "timeout-range": "error",
    "command-not-found": "error",
    "command-has-args": "error",
    "wrong-platform": "error",
    "path-not-found": "error",
    "start-failed": "error",
    "misplaced-rule": "error",
    "held-back": "error",
    "no-sandbox": "error",
    "incomplete-check": "error",
    "sandbox-refused": "warning",
    "not-locked": "warning",
    "search-model": "warning",
    "unknown-key": "warning",
    "backslash-path": "warning",
    "plaintext-secret": "warning",
    "duplicate-key": "warning",
    "command-and-url": "warning",
    "ignored-field": "warning",
    "insecure-url": "warning",
    "bad-variable": "warning",
    "placeholder-value": "warning",
    "shell-syntax": "warning",
    "misplaced-server": "warning",
    "conflicting-rules": "warning",
    "global-only": "warning",
    "absolute-path": "warning",
    "unknown-profile": "warning",
    "unknown-server": "warning",
    "no-wildcards": "warning",
    "docker-flags": "warning",
    "unknown-tool": "warning",
    "invalid-arguments": "warning",
    "invalid-tool": "warning",
    "list-failed": "warning",
    "stdout-noise": "warning",
    "runs-twice": "warning",
    "needs-sign-in": "warning",
    "self-reference": "warning",
    "withdrawn": "warning",
    "untrusted": "information",
    "shadowed": "information",
    "auto-approve-off": "information",
    "foreign-format": "information",
    "unpinned": "information",
    "newer-version": "information",
}


class Secret(NamedTuple):
    name: str
    value: str


@dataclass(frozen=True)
class Fix:
    """Edits to the text, or an action that only the host can take on `subject`."""

    title: str
    edits: Sequence[Edit] = ()
    action: Action | None = None
    subject: str = ""
    # Goes into the vault before the edits are applied, and never to the editor.
    secret: Secret | None = field(default=None, repr=False)


class Related(NamedTuple):
    path: Path
    start: int
    end: int
    message: str


@dataclass(frozen=True)
class Problem:
    code: str
    severity: Severity
    start: int
    end: int
    message: str
    fixes: Sequence[Fix] = ()
    related: Related | None = None
    # It marks a restriction that has no effect as written, so what it was meant for must not run.
    withholds: bool = False
    # The text is sound, and only the vault lacks something.
    awaits_secret: bool = False


def problem(
    code: str,
    at: Node,
    message: str,
    *fixes: Fix | None,
    severity: Severity | None = None,
    related: Related | None = None,
) -> Problem:
    offered = [fix for fix in fixes if fix]
    return Problem(code, severity or SEVERITIES[code], at.start, at.end, message, offered, related)


def lost_restriction(code: str, at: Node, message: str, *fixes: Fix | None) -> Problem:
    return replace(problem(code, at, message, *fixes, severity="error"), withholds=True)


def first_error(problems: Sequence[Problem]) -> Problem | None:
    return next((each for each in problems if each.severity == "error"), None)


def capped(problems: Iterable[Problem], at: Node) -> list[Problem]:
    """A fix can cost as much as its whole container, so thousands of them would take quadratic time."""
    found = list(islice(problems, _MOST_PROBLEMS + 1))
    if len(found) > _MOST_PROBLEMS:
        message = f"Checking stopped at {_MOST_PROBLEMS} problems here. Mend those first."
        found[-1] = lost_restriction("wrong-value", at, message)
    return found
