"""A server that runs its tool "job" as a task. Its argument is its protocol version, which decides the design.

A job's arguments say how it goes: `polls` (how many find it working), `interval` (milliseconds), `asks`, and `end`,
which is a status, "lost" or "never". With the `style` "reports" it sends progress, and with "meta" it answers as
FastMCP 2 does. Its resource mock://note changes with the tool "write".
"""

import itertools
import json
import sys
import threading

try:
    from tests.servers.behaviour import ANY_OBJECT, Behaviour, Refusal, text
except ImportError:
    from behaviour import ANY_OBJECT, Behaviour, Refusal, text

EXTENSION = "io.modelcontextprotocol/tasks"
FORM = {"message": "Which colour?", "requestedSchema": {"type": "object", "properties": {"colour": {"type": "string"}}}}
TIMES = {"createdAt": "2026-01-01T00:00:00Z", "lastUpdatedAt": "2026-01-01T00:00:00Z"}
FAULT = {"code": -32603, "message": "The disk is full."}


class Job:
    def __init__(self, polls=1, interval=10, asks=False, end="completed", style=None):
        self.polls, self.interval, self.asks, self.end = polls, interval, asks, end
        self.style, self.looks, self.answer, self.token = style, 0, None, None

    def status(self):
        if self.looks <= self.polls or self.end == "never":
            return "working"
        return "input_required" if self.asks and self.answer is None else self.end


class TaskServer(Behaviour):
    def __init__(self, version):
        super().__init__()
        self.is_modern, self.jobs, self._job_ids = version >= "2026", {}, itertools.count(1)
        self.tools["job"] = {"name": "job", "inputSchema": ANY_OBJECT, "execution": {"taskSupport": "required"}}
        self.note, self.subscribed = "first", set()

    def _answer(self, message, send):
        method, params = message["method"], message.get("params") or {}
        if method == "server/discover" and self.is_modern:
            return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}, "extensions": {EXTENSION: {}}}}
        if method == "initialize":
            more = {"tasks": {"requests": {"tools": {"call": {}}}}, "resources": {"subscribe": True}}
            introduction = super()._answer(message, send)
            return introduction | {"capabilities": introduction["capabilities"] | more}
        if method == "tools/call" and params["name"] == "job":
            return self._begin(params)
        if method.startswith("tasks/"):
            return getattr(self, f"_{method.removeprefix('tasks/')}")(params["taskId"], params, send)
        if method in ("resources/subscribe", "resources/unsubscribe"):
            (self.subscribed.add if method == "resources/subscribe" else self.subscribed.discard)(params["uri"])
            return {}
        if method == "resources/read" and self.note is None:
            raise Refusal(-32002, "The note is gone.")
        if method == "resources/read":
            return {"contents": [{"uri": params["uri"], "text": self.note}]}
        return super()._answer(message, send)

    def _begin(self, params):
        capabilities = params["_meta"].get("io.modelcontextprotocol/clientCapabilities", {})
        if EXTENSION not in capabilities.get("extensions", {}) if self.is_modern else "task" not in params:
            raise Refusal(-32021 if self.is_modern else -32601, "This tool needs a task.")
        job = self.jobs[name := f"job-{next(self._job_ids)}"] = Job(**params["arguments"])
        job.token = params["_meta"].get("progressToken")
        if job.style == "meta":
            return {"content": [], "isError": False, "_meta": {"modelcontextprotocol.io/task": self._state(name)}}
        return {"resultType": "task", **self._state(name)} if self.is_modern else {"task": self._state(name)}

    def _state(self, name):
        job, pace = self.jobs[name], "pollIntervalMs" if self.is_modern else "pollInterval"
        said = {"working": f"Step {min(job.looks, job.polls)}", "failed": FAULT["message"]}.get(job.status())
        return {"taskId": name, "status": job.status(), pace: job.interval, **TIMES} | (
            {"statusMessage": said} if said else {}
        )

    def _get(self, name, _params, send):
        job = self.jobs[name]
        job.looks += 1
        if job.style == "reports":
            self._notify({"send": send}, "progress", progressToken=job.token, progress=job.looks, total=10)
        if job.status() == "lost":
            raise Refusal(-32602, "No such task.")
        extra = {
            "input_required": {"inputRequests": {"colour": {"method": "elicitation/create", "params": FORM}}},
            "completed": {"result": text(job.answer or "done")},
            "failed": {"error": FAULT},
        }
        return self._state(name) | (extra.get(job.status(), {}) if self.is_modern else {})

    def _update(self, name, params, _send):
        self.jobs[name].answer = params["inputResponses"]["colour"]
        return {}

    def _result(self, name, _params, send):
        job = self.jobs[name]
        if job.status() == "input_required":
            question = FORM | {"_meta": {"io.modelcontextprotocol/related-task": {"taskId": name}}}
            job.answer = json.loads(self._ask({"send": send}, "elicitation/create", question)["content"][0]["text"])
        if job.status() != "completed":
            raise Refusal(-32603, f"Task {name} has no result stored")
        return text(job.answer or "done")

    def _cancel(self, name, _params, _send):
        self.jobs[name].end = "cancelled"
        return {} if self.is_modern else self._state(name)

    def tool_write(self, call, arguments):
        self.note = arguments.get("text")
        for uri in self.subscribed:
            self._notify(call, "resources/updated", uri=uri)
        return text(sorted(self.subscribed))


def main():
    server, writing = TaskServer(sys.argv[1]), threading.Lock()

    def send(line):
        with writing:
            print(line, flush=True)

    for received in sys.stdin:
        message = json.loads(received)
        waits = message.get("method") == "tasks/result" or message.get("params", {}).get("name") == "wait_for"
        if waits:
            threading.Thread(target=server.handle, args=(message, send), daemon=True).start()
        else:
            server.handle(message, send)


if __name__ == "__main__":
    main()
