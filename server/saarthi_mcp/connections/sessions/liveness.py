"""Ends a connection that looks ready but can no longer take calls, so that a new one is made."""

from collections.abc import Callable

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.sessions.session import FORGOTTEN, Session

_LEAST_PATIENCE_SECONDS = 3


async def why_silent(session: Session, seconds: float) -> Failure | None:
    try:
        await session.request("tools/list", {}, Call(seconds))
    except Failure as failure:
        if failure.kind == "timeout":
            session.doubted.set()
            message = f"The server is connected, but gave no answer in {seconds:g} s. Unless it is busy, restart it."
            return Failure("handshake", message + session.link.last_words(), kind="timeout")
        # The connection mends or reports the others by itself.
        if failure.code is None and not failure.never_ran and not isinstance(failure, SignInNeeded):
            return failure
    return None


async def check_when_doubted(session: Session, timeout: Callable[[], float]) -> None:
    """A busy server gets the entry's whole timeout, and any message from it counts as a sign of life."""
    while await session.doubted.wait():
        seconds, heard = max(timeout(), _LEAST_PATIENCE_SECONDS), session.channel.received
        try:
            # Some servers ignore a ping, but each has answered this before, if only with an error.
            await session.request("tools/list", {}, Call(seconds))
        except Failure as failure:
            silent = failure.kind == "timeout" and session.channel.received == heard
            if silent and not session.waits_for_a_person:
                message = f"The server stopped answering, and was silent for another {seconds:g} s."
                session.link.end_as_broken(message + session.link.last_words())
            elif failure.code is not None and FORGOTTEN.search(failure.message):
                session.link.end_as_broken(f"The server no longer knows this session. {failure.message}")
        session.doubted.clear()
