"""Runs an agent against a stand-in model on loopback. It is a program so that both can share a network namespace.

Usage: stand_in_model.py SCRIPT TURNS COMMAND...

SCRIPT is a JSON file with the calls to make, each as the end of a tool's name and its arguments. TURNS gets the
tools and results that the model was shown in each turn. In the command and the environment, @MODEL@ stands for the
model's address. In a call's arguments, @URI@ stands for the address that the result before it gave.
"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model_apis import APIS

script_file, turns_file, *command = sys.argv[1:]
script = json.loads(Path(script_file).read_text())
turns = []


def next_call(tools, results):
    """Like a real model, it calls only a tool that it is offered in this turn."""
    if len(results) >= len(script):
        return None, None
    ending, arguments = script[len(results)]
    uris = re.findall(r'uri "([^"]+)"', results[-1]) if results else []
    filled = json.dumps(arguments).replace("@URI@", uris[-1] if uris else "no address was given")
    return next((name for name in tools if name.endswith(ending)), None), json.loads(filled)


class Model(BaseHTTPRequestHandler):
    """It is the agent's proxy too, and as it has no CONNECT, nothing gets past it."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api:
            self._take_turn(api, json.loads(body))
        elif path.endswith("/count_tokens"):
            self._send("application/json", json.dumps({"input_tokens": len(body) // 4}))
        else:
            self.send_error(404)

    def _take_turn(self, api, request):
        tools, results = api.tools(request), api.results(request)
        # A request without tools is a side job, such as a title for the session.
        if request.get("tools"):
            turns.append({"tools": tools, "results": results})
        self._send("text/event-stream", api.stream(f"call_{len(results)}", *next_call(tools, results)))

    def _send(self, content_type, text):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())


with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    env = {name: value.replace("@MODEL@", address) for name, value in os.environ.items()}
    status = subprocess.call([word.replace("@MODEL@", address) for word in command], env=env)
    server.shutdown()
Path(turns_file).write_text(json.dumps(turns))
sys.exit(status)
