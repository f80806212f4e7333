"""Why a connection or a request failed."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any, Literal

from saarthi_mcp.errors import ErrorKind, SaarthiError
from saarthi_mcp.limits import MEGABYTE, MESSAGE_BYTES, MESSAGE_DEPTH

Step = Literal["config", "variables", "command", "address", "tls", "sign-in", "handshake", "tools"]
# A step on the way to a working server, or what can fail at any time: the connection, or one request on it.
FailedStep = Step | Literal["connection", "request"]

# Calls wait through a pause up to this long, and are refused at once during a longer one.
LONGEST_WAIT_SECONDS = 5

TOO_LARGE = f"A message from the server is larger than the limit of {MESSAGE_BYTES // MEGABYTE} MB. Ask for less."
TOO_DEEP = f"A message from the server nests deeper than the limit of {MESSAGE_DEPTH} levels. Ask for less."


class Failure(SaarthiError):
    def __init__(
        self,
        step: FailedStep,
        message: str,
        *,
        kind: ErrorKind = "unavailable",
        transient: bool = False,
        never_ran: bool = False,
        status: int | None = None,
        code: int | None = None,
        retry_after: float = 0,
        passing: bool = False,
        data: Any = None,
    ) -> None:
        super().__init__(kind, message)
        self.step: FailedStep = step
        # Connecting again may help.
        self.transient = transient or passing
        self.retry_after = retry_after
        # The server certainly did not act on the request, so it may be sent again.
        self.never_ran = never_ran
        # The HTTP status and the JSON-RPC error code with its data, where there was one.
        self.status, self.code, self.data = status, code, data

    @property
    def passing(self) -> bool:
        """The released name of `transient`."""
        return self.transient

    @passing.setter
    def passing(self, value: bool) -> None:
        self.transient = value


class CodedError(SaarthiError):
    """A refusal with a JSON-RPC code and data, which the gateway passes on."""

    def __init__(self, kind: ErrorKind, message: str, code: int, data: Any, server: str = "") -> None:
        super().__init__(kind, message)
        self.code, self.data, self.server = code, data, server


class Busy(Failure):
    """The call was not sent, and is in line. Once its turn has come it is checked and sent again."""

    def __init__(self, leave_line: Callable[[], None]) -> None:
        super().__init__("request", "The server is busy with other calls. Try again.", never_ran=True)
        self.turn = asyncio.Event()
        self.leave_line = leave_line

    async def wait(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self.turn.wait(), seconds)
        except TimeoutError:
            message = (
                f"The call waited {seconds:g} s for its turn, and did not run. "
                "Other calls keep the server busy. See who uses it with: saarthi-mcp ps"
            )
            raise Failure("request", message, kind="timeout") from None


class Dismissed(Failure):
    """Someone ended a shared server on purpose."""

    def __init__(self, message: str, *, restarts: bool) -> None:
        super().__init__("connection", message, transient=True)
        self.restarts = restarts


class SignInNeeded(Failure):
    def __init__(self, message: str, challenge: Mapping[str, str] | None = None) -> None:
        super().__init__("sign-in", message)
        # The parameters of the server's WWW-Authenticate header.
        self.challenge = dict(challenge or {})

    @property
    def for_more_scopes(self) -> bool:
        return self.challenge.get("error") == "insufficient_scope"


def transport_fault(error: BaseException) -> Failure:
    """Explains whatever ended a transport's tasks. An error that the SDK passed on carries its `failure`."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(failure := getattr(error, "failure", error), Failure):
        return failure
    return Failure("connection", f"The connection broke ({type(error).__name__}: {error}).", transient=True)
