"""The one error that front ends show to people."""

from typing import Any, Literal

ErrorKind = Literal[
    "unknownServer",
    "unknownTool",
    "invalidArguments",
    "denied",
    "unavailable",
    "timeout",
    "tooLarge",
    "serverError",
    "conflict",
    "invalidConfig",
]


class SaarthiError(Exception):
    """A refusal or failure whose message names the cause and the next step."""

    def __init__(self, kind: ErrorKind, message: str) -> None:
        super().__init__(message)
        self.kind: ErrorKind = kind
        self.message = message
        # For the error's `data` in JSON-RPC, beside its kind.
        self.details: dict[str, Any] = {}
