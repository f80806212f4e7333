"""Reaches the broker, and starts it if need be."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.local.base_environment import base_environment
from saarthi_mcp.connections.local.broker_socket import BrokerSocket
from saarthi_mcp.connections.loop_local import loop_local
from saarthi_mcp.wire import Json

_GREETING_SECONDS = 5
_START_SECONDS = 20
_STOP_SECONDS = 10
_PAUSE_SECONDS = 0.05
_one_start_at_a_time = loop_local(asyncio.Lock)


async def reach(address_file: Path) -> BrokerSocket | None:
    """None if no broker answers there."""
    loop = asyncio.get_running_loop()
    try:
        address = json.loads(address_file.read_bytes())
        broker, greeted = BrokerSocket(address["brokerToken"]), loop.create_future()
        broker.on_greeting = lambda: greeted.set_result(None)
        if "port" in address:
            await loop.create_connection(lambda: broker, "127.0.0.1", address["port"])
        else:
            await loop.create_unix_connection(lambda: broker, address["path"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
    try:
        broker.send({"token": address["userToken"]})
        await asyncio.wait([greeted, broker.closed], timeout=_GREETING_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        if not greeted.done():
            broker.close()
    return broker if greeted.done() else None


async def reach_or_start(address_file: Path) -> BrokerSocket:
    """Of the brokers that start at the same time one stays, and one that is leaving has to go first."""
    deadline = asyncio.get_running_loop().time() + _START_SECONDS
    async with _one_start_at_a_time():
        while (broker := await reach(address_file)) is None:
            if asyncio.get_running_loop().time() > deadline:
                message = f"The broker of shared servers does not answer. End the process that {address_file} names."
                raise Failure("command", message)
            if not await asyncio.to_thread(_start, address_file):
                await asyncio.sleep(_PAUSE_SECONDS)
    return broker


async def stop_servers(
    address_file: Path, ids: Collection[str], why: str, *, restart: bool = False
) -> list[str] | None:
    """Gives those that were running, once their processes have gone. None if the broker does not answer.

    `why` ends the sentence "The shared server …".
    """
    if (broker := await reach(address_file)) is None:
        return None
    answer: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
    broker.on_message = answer.set_result
    try:
        broker.send({"stop": list(ids), "why": why, "restart": restart})
        await asyncio.wait([answer, broker.closed], timeout=_STOP_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        broker.close()
    return answer.result()["stopped"] if answer.done() else None


def _start(address_file: Path) -> bool:
    """False if another broker is in its place."""
    try:
        process = _spawn_detached([sys.executable, "-P", "-m", "saarthi_mcp.broker", str(address_file)])
    except OSError as error:
        raise _cannot_start(str(error)) from error
    assert process.stdout
    said = "it printed nothing"
    with process.stdout:
        for line in process.stdout:
            if (said := line.decode(errors="replace").strip()) in ("listening", "taken"):
                break
    if sys.platform != "win32":
        process.wait()
    if said not in ("listening", "taken"):
        raise _cannot_start(said)
    return said == "listening"


def _spawn_detached(command: list[str]) -> "subprocess.Popen[Any]":
    # It gets neither this front end's secrets, nor the tag by which a reaper would end it.
    python = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_LIBRARY_PATH"))}
    options: dict[str, Any] = {
        "env": base_environment() | python,
        "cwd": Path(sys.executable).anchor,
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
    }
    if sys.platform != "win32":
        return subprocess.Popen(command, start_new_session=True, **options)
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # A job may forbid its members to leave. The broker then ends with that job.
    with suppress(PermissionError):
        return subprocess.Popen(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
    return subprocess.Popen(command, creationflags=flags, **options)


def _cannot_start(cause: str) -> Failure:
    advice = 'Mend that, or remove "shared" from the entry.'
    return Failure("command", f"The broker of shared servers could not be started: {cause.rstrip('.')}. {advice}")
