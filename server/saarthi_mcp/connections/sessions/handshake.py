"""Finds out which protocol generation a server speaks."""

import asyncio
from dataclasses import dataclass

from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.lease import Handshake
from saarthi_mcp.connections.link import SendOptions
from saarthi_mcp.connections.sessions.session import CAPABILITIES, CLIENT_INFO, Session
from saarthi_mcp.messages.spec import (
    HANDSHAKE_PROTOCOL_VERSIONS,
    LATEST_HANDSHAKE_VERSION,
    LATEST_MODERN_VERSION,
    METHOD_NOT_FOUND,
    UNSUPPORTED_PROTOCOL_VERSION,
)
from saarthi_mcp.wire import Json

_PROBE_SECONDS = 2.0
_NOT_CANCELLABLE: SendOptions = {"cancel_on_abandon": False}


@dataclass
class Opening:
    """Lives across attempts: a server that died on the probe, or ignored it, gets `initialize` first next time."""

    old_first: bool = False


async def shake_hands(session: Session, opening: Opening) -> Json:
    """Returns the server's introduction: its capabilities and instructions. A shared server is asked only once."""
    if session.context.protocol:
        return await _insist_on(session, session.context.protocol)
    lease = session.link.lease
    if lease and lease.handshake:
        session.version, introduction, opening.old_first = lease.handshake
        return introduction
    introduction = await _find_version(session, opening)
    if lease:
        made = Handshake(session.version, introduction, opening.old_first)
        lease.note_handshake(made, questions_name_their_call=session.modern)
    return introduction


async def _insist_on(session: Session, version: str) -> Json:
    if version in HANDSHAKE_PROTOCOL_VERSIONS:
        introduction = await _initialize(session, version)
        if session.version == version:
            return introduction
        spoken = f"It answered with {session.version}"
    else:
        try:
            introduction = await session.send("server/discover", {}, _NOT_CANCELLABLE, version)
        except Failure as failure:
            if failure.code is None and failure.status not in (400, 404):
                raise
            spoken = failure.message.rstrip(".")
        else:
            versions = introduction.get("supportedVersions")
            if isinstance(versions, list) and version in versions:
                return _adopt(session, introduction)
            spoken = f"It offers {session.context.log.clean(str(versions), 200)}"
    raise Failure("handshake", f"The server does not speak protocol {version}. {spoken}. Ask for another version.")


async def _find_version(session: Session, opening: Opening) -> Json:
    if opening.old_first or session.link.transport == "sse":
        try:
            return await _initialize(session)
        except Failure as failure:
            if failure.code not in (UNSUPPORTED_PROTOCOL_VERSION, METHOD_NOT_FOUND):
                raise
            opening.old_first = False
            return _adopt(session, await _discover(session), failure)
    opening.old_first = session.link.transport == "stdio"
    probe = asyncio.create_task(_discover(session))
    try:
        await asyncio.wait([probe], timeout=_PROBE_SECONDS)
        if probe.done() and (introduction := probe.result()):
            return _adopt(session, introduction)
        # A slow start looks like a server that ignores the probe. Asking both ways serves either.
        try:
            return await _initialize(session)
        except Failure as failure:
            if failure.code is None:
                raise
            return _adopt(session, await probe, failure)
    finally:
        if session.version:
            opening.old_first = not probe.done()
        if not probe.cancel() and not probe.cancelled():
            probe.exception()


async def _discover(session: Session) -> Json | None:
    for _ in range(2):
        try:
            result = await session.send("server/discover", {}, _NOT_CANCELLABLE, LATEST_MODERN_VERSION)
        except Failure as failure:
            no_use = isinstance(failure, SignInNeeded) or failure.step == "tls" or session.link.ended.done()
            if no_use or failure.retry_after:
                raise
            if failure.code != UNSUPPORTED_PROTOCOL_VERSION:
                return None
        else:
            versions = result.get("supportedVersions")
            return result if isinstance(versions, list) and LATEST_MODERN_VERSION in versions else None
    return None


def _adopt(session: Session, introduction: Json | None, otherwise: Failure | None = None) -> Json:
    if introduction is None:
        assert otherwise
        raise otherwise
    session.version = LATEST_MODERN_VERSION
    return introduction


async def _initialize(session: Session, wanted: str = LATEST_HANDSHAKE_VERSION) -> Json:
    roots = {"roots": {"listChanged": True}} if session.context.offers_roots else {}
    capabilities = CAPABILITIES | roots
    params = {"protocolVersion": wanted, "capabilities": capabilities, "clientInfo": CLIENT_INFO}
    result = await session.send("initialize", params, _NOT_CANCELLABLE)
    version = result.get("protocolVersion")
    if version not in HANDSHAKE_PROTOCOL_VERSIONS:
        known = f"{HANDSHAKE_PROTOCOL_VERSIONS[0]} to {LATEST_MODERN_VERSION}"
        raise Failure("handshake", f"The server speaks protocol {version!s:.40}; Saarthi speaks {known}. Update one.")
    session.version = str(version)
    await session.notify("notifications/initialized")
    return result
