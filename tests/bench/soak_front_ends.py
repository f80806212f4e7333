"""The soak's language servers and its gateway, behind one interface.

`begin_soak_call` gives a future reply and a way to cancel the call. A call that fails does so with `Failed`.
"""

import json
import sys
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock

from devtools.lsp_client import RpcError
from tests.support.line_client import LineClient
from tests.support.world import Editor, text_of

_REQUEST_CANCELLED = -32800


class Failed(Exception):
    def __init__(self, kind, message=""):
        super().__init__(f"{kind}: {message}")
        self.kind = kind


class Answering:
    """Each call names its front end under "by", and its question repeats its arguments."""

    def __init__(self, name):
        self.name, self.misrouted = name, []

    def answer(self, message):
        call = json.loads(message[message.index("{") :])
        if call["by"] != self.name:
            self.misrouted.append(call)
        return {"action": "accept", "content": {"by": self.name, "n": call["n"]}}

    def require_own_messages(self):
        assert self.misrouted == [], f"{self.name} got another's question: {self.misrouted}"
        assert self.strays == [], f"a request of {self.name} got two replies: {self.strays}"


class SoakEditor(Editor, Answering):
    was_killed = False

    def __init__(self, world, name, launcher="counting_backend.py"):
        Answering.__init__(self, name)
        Editor.__init__(self, [sys.executable, Path(__file__).with_name(launcher), "serve"], world.env)
        world.push(self)
        self.handlers["saarthi/elicit"] = lambda question: self.answer(question["request"]["message"])
        self.initialize([world.project])

    def begin_soak_call(self, server, tool, arguments):
        # Nothing reads it, and a long run would fill the memory.
        self.inbox.clear()
        request_id, reply = self.begin_call(server, tool, arguments, "agent")
        return reply, lambda: self.notify("$/cancelRequest", {"id": request_id})

    def read(self, reply):
        try:
            return json.loads(text_of(reply.result()))
        except RpcError as error:
            raise Failed("cancelled" if error.code == _REQUEST_CANCELLED else error.kind, error.message) from None
        except ConnectionError:
            raise Failed("lost" if self.was_killed else "crashed", self.name) from None

    def respond(self, request, result):
        with suppress(BrokenPipeError):
            super().respond(request, result)

    def kill(self):
        self.was_killed = True
        self.process.kill()
        self.process.wait()
        self.close()

    def close(self):
        self.__exit__()


class SoakGateway(LineClient, Answering):
    def __init__(self, world, name):
        Answering.__init__(self, name)
        self.strays, self._open, self._cancelled, self._writing = [], {}, set(), Lock()
        self._call_ids, self._settling = (f"call {number}" for number in count()), Lock()
        LineClient.__init__(self, world, capabilities={"elicitation": {}})

    def begin_soak_call(self, server, tool, arguments):
        request_id = next(self._call_ids)
        reply = self._open[request_id] = Future()
        self.send(id=request_id, method="tools/call", params={"name": f"{server}_{tool}", "arguments": arguments})
        return reply, lambda: self._cancel(request_id)

    def read(self, reply):
        message = reply.result()
        if "error" in message:
            raise Failed("refused", message["error"])
        if message["result"].get("isError"):
            # An agent gets only the words, which begin with the server's name if the cause is there.
            said = text_of(message["result"])
            raise Failed("unavailable" if said.startswith('"') else "refused", said)
        return json.loads(text_of(message["result"]))

    def send(self, **message):
        with self._writing:
            super().send(**message)

    def kill(self):
        self.process.kill()
        self.process.wait()
        with self._writing, suppress(BrokenPipeError):
            self.process.stdin.close()
        with self._settling:
            while self._open:
                request_id, reply = self._open.popitem()
                self._cancelled.add(request_id)
                reply.set_exception(Failed("lost"))
        assert "Traceback" not in (log := self._log.read_text()), log

    def _cancel(self, request_id):
        """MCP gives a cancelled request no reply, but one may be on its way."""
        with self._settling:
            if reply := self._open.pop(request_id, None):
                self._cancelled.add(request_id)
                reply.set_exception(Failed("cancelled"))
        self.send(method="notifications/cancelled", params={"requestId": request_id})

    def _read(self):
        with self.process.stdout:
            for message in map(json.loads, self.process.stdout):
                if message.get("method") == "elicitation/create":
                    # The gateway may have been killed since it asked.
                    with suppress(BrokenPipeError, ValueError):
                        self.send(id=message["id"], result=self.answer(message["params"]["message"]))
                elif "method" not in message:
                    self._settle(message)

    def _settle(self, message):
        with self._settling:
            if isinstance(message["id"], int):
                self._arriving.put(message)
            elif reply := self._open.pop(message["id"], None):
                reply.set_result(message)
            elif message["id"] in self._cancelled:
                self._cancelled.remove(message["id"])
            else:
                self.strays.append(message)
