"""A server's process. The SDK's gives no pid or exit code, misses an idle crash and leaves grandchildren."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple, Protocol, cast

import anyio

from saarthi_mcp import wire
from saarthi_mcp.connections.failure import TOO_DEEP, TOO_LARGE, Failure
from saarthi_mcp.connections.lines import LineSplitter
from saarthi_mcp.connections.log import LONGEST_LINE
from saarthi_mcp.connections.loop_local import loop_local
from saarthi_mcp.connections.process_tree import ProcessTree
from saarthi_mcp.connections.replies import UNREADABLE, refusal, reply_id, unreadable
from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.limits import MESSAGE_BYTES, MESSAGE_DEPTH
from saarthi_mcp.messages.jsonrpc import is_id, is_message
from saarthi_mcp.wire import Json

_LAST_OUTPUT_SECONDS = 0.2
_EXIT_SECONDS = 1.0
_STDIN, _STDOUT, _STDERR = 0, 1, 2
# The exit codes after SIGKILL and SIGTERM.
_KILLED = (-9, -15)
_spawn_lock = loop_local(asyncio.Lock)


class Command(NamedTuple):
    # What to call the program if it does not start.
    program: str
    words: list[str]
    cwd: str
    environment: dict[str, str]


class Listener(Protocol):
    def on_message(self, message: Json) -> None: ...

    def on_line(self, source: str, text: str) -> None:
        """`source` is "stderr", "stdout" for what is no message, or "saarthi". The text is not masked yet."""

    def on_end(self, fate: str, *, killed: bool) -> None:
        """`fate` ends the sentence "The server …". Nothing that a killed server printed explains its end."""


class ServerProcess(asyncio.SubprocessProtocol):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._pipes = {
            _STDOUT: LineSplitter(MESSAGE_BYTES, self._on_stdout, self._on_overlong_message),
            _STDERR: LineSplitter(4 * LONGEST_LINE, self._on_stderr, lambda _: self._on_stderr(b"(an overlong line)")),
        }
        self.pid = 0
        self._exited = asyncio.Event()
        self._finished = False

    def send(self, message: Json) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(wire.encode(message) + b"\n")

    def flush_stderr(self) -> None:
        """A server that hangs at a prompt has not ended its line."""
        self._pipes[_STDERR].flush()

    @asynccontextmanager
    async def running(self, command: Command) -> AsyncIterator[None]:
        tree = ProcessTree()
        try:
            # A spawn blocks the event loop for a moment. One at a time, other work gets a turn in between.
            async with _spawn_lock():
                with anyio.CancelScope(shield=True):
                    await self._spawn(command, tree)
            tree.adopt(self.pid)
            yield
        finally:
            with anyio.CancelScope(shield=True):
                if self.pid:
                    self._stdin.close()
                    await self._exit()
                await tree.end()
                if self.pid:
                    await self._exit()
                    self._process.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._process.get_pipe_transport(_STDIN))
        self.pid = self._process.get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if not self._finished:
            self._pipes[fd].feed(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        # A server that has closed its input can take no more calls, although it runs.
        if fd != _STDERR:
            asyncio.get_running_loop().call_later(_EXIT_SECONDS, self._finish)

    def process_exited(self) -> None:
        self._exited.set()
        # A grandchild may hold the pipes open for good, so their end is not waited for.
        asyncio.get_running_loop().call_later(_LAST_OUTPUT_SECONDS, self._finish)

    def connection_lost(self, exc: Exception | None) -> None:
        self._finish()

    async def _spawn(self, command: Command, tree: ProcessTree) -> None:
        options = {"cwd": command.cwd, "env": command.environment | tree.environment, **tree.options}
        try:
            await asyncio.get_running_loop().subprocess_exec(lambda: self, *command.words, **options)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            advice = "Check that it is a program for this system, and that the interpreter on its first line exists."
            raise Failure("command", f"{command.program} could not be started: {cause}. {advice}") from error

    async def _exit(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._exited.wait(), _EXIT_SECONDS)

    def _finish(self) -> None:
        if not self._finished:
            self._finished = True
            for pipe in self._pipes.values():
                pipe.flush()
            self._listener.on_end(self._fate(), killed=self._process.get_returncode() in _KILLED)

    def _fate(self) -> str:
        code = self._process.get_returncode()
        if code is None:
            return "closed its input" if self._stdin.is_closing() else "closed its output"
        return f"exited with code {code}" if code >= 0 else f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def _on_stderr(self, line: bytes | bytearray) -> None:
        if text := line.decode(errors="replace").rstrip():
            self._listener.on_line("stderr", text)

    def _on_stdout(self, line: bytearray) -> None:
        has_object = b"{" in line
        if has_object and wire.nests_deeper(line, MESSAGE_DEPTH):
            self._refuse(line, "tooLarge", TOO_DEEP)
            return
        delivered = has_object and self._deliver(line)
        if not delivered and line.strip():
            self._on_noise(line)

    def _on_noise(self, line: bytearray) -> None:
        """Handles a line on stdout that is no message. A print without a line end runs into the message after it."""
        first_brace = line.find(b"{")
        message_start = max(line.find(b'{"'), first_brace)
        ends_in_message = first_brace > 0 and self._deliver(line[message_start:], replies_only=True)
        if line.startswith(b"{") and b'"jsonrpc"' in line:
            self._refuse(line, "serverError", UNREADABLE)
        noise = line[:first_brace] if ends_in_message else line[: 2 * LONGEST_LINE]
        self._listener.on_line("stdout", noise.decode(errors="replace"))

    def _on_overlong_message(self, part: bytes | bytearray) -> None:
        self._refuse(part, "tooLarge", TOO_LARGE)

    def _deliver(self, line: bytearray, *, replies_only: bool = False) -> bool:
        try:
            content = wire.decode(line)
            messages = [_message(each) for each in (content if isinstance(content, list) else [content])]
        except (ValueError, RecursionError):
            return False
        if replies_only and any("method" in each and is_id(each.get("id")) for each in messages):
            return False
        for message in messages:
            self._listener.on_message(message)
        return True

    def _refuse(self, data: bytes | bytearray, kind: ErrorKind, message: str) -> None:
        self._listener.on_line("saarthi", message)
        if (request_id := reply_id(data)) is not None:
            self._listener.on_message(refusal(request_id, kind, message))


def _message(content: Any) -> Json:
    if is_message(content):
        return content
    match content:
        case {"jsonrpc": "2.0", "id": int() | str() as request_id} if "method" not in content:
            return refusal(request_id, "serverError", unreadable(content))
    raise ValueError("not a JSON-RPC message")
