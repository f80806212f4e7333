"""An MCP server that misbehaves on request. It uses no SDK, so it can send what no SDK would."""

import base64
import itertools
import json
import os
import queue
import sys
import threading
import time
from collections import deque
from functools import cache

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()
ANY_OBJECT = {"type": "object"}
TYPED = {
    "type": "object",
    "properties": {
        "count": {"type": "integer"},
        "label": {"type": "string"},
        "on": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    },
    "required": ["count"],
}


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


class Raw(str):
    """The JSON source of a result."""


@cache
def rows(count):
    table = [{"id": number, "name": f"row {number}", "ok": True} for number in range(count)]
    return Raw(json.dumps({"content": [], "structuredContent": {"rows": table}}))


class Refusal(Exception):
    pass


class Behaviour:
    """Options: version, tools (definitions that echo), many (a number of such), page, repeat_cursor, instructions,
    no_resources, ignore_discover, exit_on_discover, exit_after_list, ledger (a file that gets each echo's "n"),
    forgetful (keeps few messages), pages (tools/list's replies by cursor, "start" first; a text is an error), ttl,
    reads (resources/read's replies by URI; a list is an error's code, message and data).
    The tool "configure" changes them.
    """

    def __init__(self, **options):
        self.options = options
        self.received = deque(maxlen=100 if options.get("forgetful") else None)
        self._news = threading.Condition()
        self._questions = {}
        self._ids = itertools.count(1)
        names = [name.removeprefix("tool_") for name in dir(self) if name.startswith("tool_")]
        self.tools = {
            name: {"name": name, "description": f"The {name} tool.", "inputSchema": ANY_OBJECT} for name in names
        }
        self.tools["typed"] = {"name": "typed", "description": "Takes typed arguments.", "inputSchema": TYPED}
        self.tools["where"]["annotations"] = {"readOnlyHint": True}
        if "many" in options:
            schema = {"type": "object", "properties": {"path": {"type": "string", "description": "Which record."}}}
            self.tools = {
                f"t{n}": {"name": f"t{n}", "description": f"Reads record kind {n}.", "inputSchema": schema}
                for n in range(options["many"])
            }
        self.extra = options.get("tools", [])

    def wait_for(self, method, count=1):
        def matching():
            return [each for each in self.received if each.get("method") == method]

        with self._news:
            assert self._news.wait_for(lambda: len(matching()) >= count, 30), f"{method} never came"
            return matching()

    def handle(self, message, send):
        """`send` takes a line of JSON."""
        with self._news:
            self.received.append(message)
            self._news.notify_all()
        if "method" not in message:
            self._questions.pop(message["id"]).put(message)
        elif "id" in message:
            try:
                result = self._answer(message, send)
            except Refusal as refusal:
                error = {"code": refusal.args[0], "message": refusal.args[1]}
                error |= {"data": refusal.args[2]} if refusal.args[2:] else {}
                send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": error}))
                return
            if result is not None:
                source = result if isinstance(result, Raw) else json.dumps(result)
                send(f'{{"result":{source},"jsonrpc":"2.0","id":{json.dumps(message["id"])}}}')
            if message["method"] == "tools/list" and self.options.get("exit_after_list"):
                os._exit(3)

    def _answer(self, message, send):
        method, params = message["method"], message.get("params") or {}
        if method == "server/discover" and self.options.get("exit_on_discover"):
            os._exit(1)
        if method == "server/discover" and self.options.get("ignore_discover"):
            return None
        if method == "initialize":
            return {
                "protocolVersion": self.options.get("version", "2025-11-25"),
                "capabilities": {"tools": {"listChanged": True}, "resources": {}, "prompts": {}, "completions": {}},
                "serverInfo": {"name": "mock", "version": "1"},
                "instructions": self.options.get("instructions", "Use the mock with care."),
            }
        if method == "tools/list" and self.options.get("pages"):
            if isinstance(page := self.options["pages"][params.get("cursor", "start")], str):
                raise Refusal(-32603, page)
            return page
        if method == "tools/list":
            ttl = {"ttlMs": self.options["ttl"]} if "ttl" in self.options else {}
            return self._page(int(params.get("cursor", 0))) | ttl
        if method == "tools/call":
            call = {"send": send, "id": message["id"], "token": params.get("_meta", {}).get("progressToken")}
            tool = getattr(self, f"tool_{params['name']}", None)
            return tool(call, params["arguments"]) if tool else text(params["arguments"])
        if method == "resources/read" and (reply := self.options.get("reads", {}).get(params["uri"])):
            if isinstance(reply, list):
                raise Refusal(*reply)
            return reply
        if method == "resources/templates/list" and "template" in self.options:
            return {"resourceTemplates": [{"uriTemplate": self.options["template"], "name": "item"}]}
        if method in self._OTHERS and not self.options.get("no_resources"):
            return self._OTHERS[method](params)
        raise Refusal(-32601, "Method not found")

    _OTHERS = {  # noqa: RUF012
        "ping": lambda _: {},
        "resources/list": lambda _: {"resources": [{"uri": "mock://note", "name": "note", "x-extra": 1}]},
        "resources/templates/list": lambda _: {
            "resourceTemplates": [{"uriTemplate": "mock://items/{id}", "name": "item"}]
        },
        "resources/read": lambda params: {
            "contents": [{"uri": params["uri"], "text": f"{params['uri']} of {os.getpid()}"}]
        },
        "prompts/list": lambda _: {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]},
        "prompts/get": lambda params: {
            "messages": [{"role": "user", "content": {"type": "text", "text": f"Hi {params['arguments']['who']}"}}]
        },
        "completion/complete": lambda params: {"completion": {"values": [params["argument"]["value"] + "da"]}},
    }

    def _page(self, start):
        tools = [*self.tools.values(), *self.extra]
        end = start + self.options.get("page", len(tools))
        page = {"tools": tools[start:end]}
        if self.options.get("repeat_cursor"):
            page["nextCursor"] = "1"
        elif end < len(tools):
            page["nextCursor"] = str(end)
        return page

    def _notify(self, call, method, **params):
        call["send"](json.dumps({"jsonrpc": "2.0", "method": f"notifications/{method}", "params": params}))

    def _ask(self, call, method, params):
        question = f"q{next(self._ids)}"
        answers = self._questions[question] = queue.Queue()
        call["send"](json.dumps({"jsonrpc": "2.0", "id": question, "method": method, "params": params}))
        return text(answers.get().get("result"))

    def tool_rows(self, call, arguments):
        return rows(arguments["count"])

    def tool_echo(self, call, arguments):
        if "ledger" in self.options:
            with open(self.options["ledger"], "a") as ledger:
                ledger.write(f"{arguments['n']}\n")
        return text(arguments)

    def tool_where(self, call, arguments):
        return text(
            {
                "pid": os.getpid(),
                "cwd": os.getcwd(),
                "args": sys.argv[2:],
                "env": {name: os.environ.get(name) for name in arguments.get("env", [])},
            }
        )

    def tool_raw(self, call, arguments):
        return Raw(arguments["json"])

    def tool_fail(self, call, arguments):
        data = [arguments["data"]] if "data" in arguments else []
        raise Refusal(arguments.get("code", -32000), arguments.get("message") or os.environ["API_TOKEN"], *data)

    def tool_configure(self, call, arguments):
        self.options |= arguments
        self.extra = self.options.get("tools", [])
        if arguments.get("announce"):
            self._notify(call, "tools/list_changed")
        return text("configured")

    def tool_freeze(self, call, arguments):
        if arguments.get("close_input"):
            os.close(0)
        threading.Event().wait()

    def tool_big(self, call, arguments):
        return text("x" * arguments["size"])

    def tool_deep(self, call, arguments):
        return Raw(f'{{"content":[],"structuredContent":{{"a":{"[" * arguments["depth"]}{"]" * arguments["depth"]}}}}}')

    def tool_crash(self, call, arguments):
        print("fatal: asked to crash", file=sys.stderr, flush=True)
        os._exit(7)

    def tool_print(self, call, arguments):
        stream = getattr(sys, arguments["stream"]).buffer
        stream.write(arguments["text"].encode("latin-1") * arguments.get("times", 1))
        stream.flush()
        return text("printed")

    def tool_hang(self, call, arguments):
        self._notify(call, "progress", progressToken=call["token"], progress=0, message="hanging")

    def tool_work(self, call, arguments):
        for step in range(arguments["steps"]):
            self._notify(call, "progress", progressToken=call["token"], progress=step, total=arguments["steps"])
            time.sleep(arguments["pause"])
        return text("done")

    def tool_wait_for(self, call, arguments):
        self._notify(call, "progress", progressToken=call["token"], progress=0, message="waiting")
        return text(self.wait_for(arguments["method"], arguments.get("count", 1)))

    def tool_define(self, call, arguments):
        self.tools[arguments["name"]] = {"inputSchema": ANY_OBJECT, **arguments}
        self._notify(call, "tools/list_changed")
        return text("defined")

    def tool_elicit(self, call, arguments):
        return self._ask(call, "elicitation/create", arguments)

    def tool_roots(self, call, arguments):
        return self._ask(call, "roots/list", {})
