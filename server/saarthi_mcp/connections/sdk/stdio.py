"""The stdio transport. The SDK's gives no pid or exit code, misses an idle crash and leaves grandchildren."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import anyio
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

from saarthi_mcp import wire
from saarthi_mcp.config.values.commands import WINDOWS, find_command, search_path
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.connections.batch_files import batch_command, is_batch_file
from saarthi_mcp.connections.context import PARENT_CONFIG_VARIABLE, Context
from saarthi_mcp.connections.failure import TOO_DEEP, TOO_LARGE, Failure
from saarthi_mcp.connections.last_words import LastWords
from saarthi_mcp.connections.lines import LineSplitter
from saarthi_mcp.connections.log import LONGEST_LINE, ServerLog
from saarthi_mcp.connections.loop_local import loop_local
from saarthi_mcp.connections.process_tree import ProcessTree
from saarthi_mcp.connections.sdk.link import UNREADABLE, Link, Stream, own_error, reply_id, unreadable
from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.limits import MESSAGE_BYTES, MESSAGE_DEPTH

_LAST_OUTPUT_SECONDS = 0.2
_EXIT_SECONDS = 1.0
_LONGEST_LINE_SHOWN = 400
_STDIN, _STDOUT, _STDERR = 0, 1, 2
# The exit codes after SIGKILL and SIGTERM. Nothing that the server printed explains those.
_KILLED = (-9, -15)
_spawn_lock = loop_local(asyncio.Lock)


class _Child(asyncio.SubprocessProtocol):
    """A server's process. Its stdout becomes messages, and all else that it prints goes to the log."""

    def __init__(self, link: Link, log: ServerLog) -> None:
        self._link, self._log = link, log
        self._messages: asyncio.Queue[SessionMessage | None] = asyncio.Queue()
        self._stderr, self._noise = LastWords(), LastWords()
        self._pipes = {
            _STDOUT: LineSplitter(MESSAGE_BYTES, self._on_stdout, self._on_overlong_message),
            _STDERR: LineSplitter(4 * LONGEST_LINE, self._on_stderr, lambda _: self._on_stderr(b"(an overlong line)")),
        }
        self.exited = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.process = cast(asyncio.SubprocessTransport, transport)
        self.stdin = cast(asyncio.WriteTransport, self.process.get_pipe_transport(_STDIN))

    async def __anext__(self) -> SessionMessage:
        if (message := await self._messages.get()) is None:
            raise StopAsyncIteration
        return message

    async def send(self, item: SessionMessage) -> None:
        if not self.stdin.is_closing():
            message = item.message
            self.stdin.write(wire.encode({key: getattr(message, key) for key in _present_fields(message)}) + b"\n")

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if not self._link.ended.done():
            self._pipes[fd].feed(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        # A server that has closed its input can take no more calls, although it runs.
        if fd != _STDERR:
            asyncio.get_running_loop().call_later(_EXIT_SECONDS, self.finish)

    def process_exited(self) -> None:
        self.exited.set()
        # A grandchild may hold the pipes open for good, so their end is not waited for.
        asyncio.get_running_loop().call_later(_LAST_OUTPUT_SECONDS, self.finish)

    def connection_lost(self, exc: Exception | None) -> None:
        self.finish()

    def finish(self) -> None:
        if not self._link.ended.done():
            for pipe in self._pipes.values():
                pipe.flush()
            message = f"The server {self._fate()}.{self.last_words()}"
            cause = self._stderr.error_line() or self._noise.error_line()
            if cause and self.process.get_returncode() not in _KILLED:
                message = f"{cause}\n{message}"
            self._link.end(Failure("connection", message, transient=True))
        self._messages.put_nowait(None)

    def last_words(self) -> str:
        # A server that hangs at a prompt has not ended its line.
        self._pipes[_STDERR].flush()
        for pipe, words in (("stderr", self._stderr), ("stdout", self._noise)):
            if lines := words.tail():
                return f" Its last lines on {pipe}:\n" + "\n".join(lines)
        return " It printed nothing on stderr. Run its command in a terminal to see more."

    def _fate(self) -> str:
        code = self.process.get_returncode()
        if code is None:
            return "closed its input" if self.stdin.is_closing() else "closed its output"
        return f"exited with code {code}" if code >= 0 else f"was ended by signal {-code} ({signal.strsignal(-code)})"

    def _on_stderr(self, line: bytes | bytearray) -> None:
        if text := line.decode(errors="replace").rstrip():
            self._log.write("stderr", text)
            self._stderr.add(self._log.clean(text, _LONGEST_LINE_SHOWN))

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
        self._link.noisy = True
        noise = line[:first_brace] if ends_in_message else line[: 2 * LONGEST_LINE]
        text = noise.decode(errors="replace")
        self._log.write("stdout", text)
        self._noise.add(self._log.clean(text, _LONGEST_LINE_SHOWN))

    def _on_overlong_message(self, part: bytes | bytearray) -> None:
        self._refuse(part, "tooLarge", TOO_LARGE)

    def _deliver(self, line: bytearray, *, replies_only: bool = False) -> bool:
        try:
            content = wire.decode(line)
            messages = [_message(each) for each in (content if isinstance(content, list) else [content])]
        except (ValueError, RecursionError):
            return False
        if replies_only and any(isinstance(each.message, JSONRPCRequest) for each in messages):
            return False
        for message in messages:
            self._messages.put_nowait(message)
        return True

    def _refuse(self, data: bytes | bytearray, kind: ErrorKind, message: str) -> None:
        self._log.write("saarthi", message)
        if (request_id := reply_id(data)) is not None:
            self._messages.put_nowait(own_error(request_id, kind, message))


def _present_fields(message: Any) -> list[str]:
    return [key for key in vars(message) if key in message.model_fields_set]


def _message(content: Any) -> SessionMessage:
    match content:
        case {"method": _, "id": int() | str()}:
            return SessionMessage(JSONRPCRequest.model_validate(content))
        case {"method": _}:
            return SessionMessage(JSONRPCNotification.model_validate(content))
        case {"result": dict()}:
            return SessionMessage(JSONRPCResponse.model_validate(content))
        case {"jsonrpc": "2.0", "error": {"code": int(), "message": str()}}:
            return SessionMessage(JSONRPCError.model_validate({"id": None, **content}))
        case {"jsonrpc": "2.0", "id": int() | str() as request_id}:
            return own_error(request_id, "serverError", unreadable(content))
    raise ValueError("not a JSON-RPC message")


@asynccontextmanager
async def stdio_link(launch: StdioLaunch, context: Context) -> AsyncIterator[Link]:
    link = Link("stdio")
    child = _Child(link, context.log)
    tree = ProcessTree()
    try:
        # A spawn blocks the event loop for a moment. One at a time, other work gets a turn in between.
        async with _spawn_lock():
            with anyio.CancelScope(shield=True):
                await _spawn(launch, context, child, tree)
        link.pid = child.process.get_pid()
        tree.adopt(link.pid)
        link.incoming, link.outgoing = Stream(child, context.log), Stream(child, context.log)
        link.last_words = child.last_words
        yield link
    finally:
        with anyio.CancelScope(shield=True):
            if link.pid:
                child.stdin.close()
                await _exit_of(child)
            await tree.end()
            if link.pid:
                await _exit_of(child)
                child.process.close()


async def _exit_of(child: _Child) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(child.exited.wait(), _EXIT_SECONDS)


async def _spawn(launch: StdioLaunch, context: Context, child: _Child, tree: ProcessTree) -> None:
    path = search_path(os.environ, launch.env)
    program = find_command(launch.command, path, launch.cwd)
    if program is None:
        raise Failure("command", f'"{launch.command}" is not on PATH. Install it, or give its full path.')
    environment = dict(os.environ)
    for name, value in launch.env.items():
        # Windows ignores the case of a variable's name, and Python has Saarthi's own in upper case.
        environment[name.upper() if WINDOWS else name] = value
    environment |= {**tree.environment, PARENT_CONFIG_VARIABLE: str(context.global_file)}
    if os.path.isabs(launch.command):
        # A version manager's npx finds its own node only through PATH.
        environment["PATH"] = path + os.pathsep + os.path.dirname(program)
    command = [program, *launch.args]
    if WINDOWS and is_batch_file(program):
        command, variables = batch_command(program, launch.args)
        environment |= variables
    try:
        loop = asyncio.get_running_loop()
        await loop.subprocess_exec(lambda: child, *command, cwd=launch.cwd, env=environment, **tree.options)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        advice = "Check that it is a program for this system, and that the interpreter on its first line exists."
        raise Failure("command", f"{program} could not be started: {cause}. {advice}") from error
