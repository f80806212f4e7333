"""An MCP server with one tool. Over a socket it gets that tool's definition, and passes on each call as it arrived."""

import json
import socket
import sys
import threading

test = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
tools = []


def send(**message):
    sys.stdout.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
    sys.stdout.flush()


def follow_the_test():
    for line in test.makefile("rb"):
        tools[:] = [json.loads(line)]
        send(method="notifications/tools/list_changed")


def answer(request, line):
    match request["method"]:
        case "initialize":
            info, version = {"name": "mirror", "version": "1"}, request["params"]["protocolVersion"]
            return {"protocolVersion": version, "serverInfo": info, "capabilities": {"tools": {"listChanged": True}}}
        case "tools/list":
            return {"tools": tools}
        case "tools/call":
            test.sendall(line)
            return {"content": [], "structuredContent": request["params"].get("arguments", {})}
        case "ping":
            return {}


threading.Thread(target=follow_the_test, daemon=True).start()
for line in sys.stdin.buffer:
    if "id" in (request := json.loads(line)):
        if (result := answer(request, line)) is None:
            send(id=request["id"], error={"code": -32601, "message": "Method not found"})
        else:
            send(id=request["id"], result=result)
