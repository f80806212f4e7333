"""The soak's shared server. Its calls run side by side, and go on when they are cancelled.

Its first argument is a JSON object with the options of `Behaviour`, and this one:

overlaps    a file that gets a line for each call that comes while another runs that was not cancelled
"""

import json
import sys
import threading
import time

from behaviour import Behaviour, text

options = json.loads(sys.argv[1])
lock, running = threading.Lock(), set()


class Asking(Behaviour):
    def tool_ask(self, call, arguments):
        self.tool_echo(call, arguments)
        # Time in which the call may be cancelled, and another front end's may come.
        time.sleep(0.002)
        form = {"type": "object", "properties": {"by": {"type": "string"}, "n": {"type": "integer"}}}
        asked = self._ask(call, "elicitation/create", {"message": json.dumps(arguments), "requestedSchema": form})
        return text({**arguments, "answer": json.loads(asked["content"][0]["text"])})

    def tool_ask_once_cancelled(self, call, arguments):
        """New tools tell how far it has come, as a call that looked would itself be a call to ask in."""
        self.tool_define(call, {"name": "waiting"})
        self.wait_for("notifications/cancelled")
        answer = json.loads(self.tool_ask(call, arguments)["content"][0]["text"])["answer"]
        return self.tool_define(call, {"name": "answered", "description": answer["action"]})


def send(line):
    message = json.loads(line)
    with lock:
        if "method" not in message:
            running.discard(message["id"])
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


def note(message):
    if message.get("method") == "notifications/cancelled":
        running.discard(message["params"]["requestId"])
    elif message.get("method") == "tools/call":
        if running:
            with open(options["overlaps"], "a") as overlaps:
                print(message["params"]["arguments"], file=overlaps)
        running.add(message["id"])


behaviour = Asking(**options)
for received in sys.stdin.buffer:
    message = json.loads(received)
    if "overlaps" in options:
        with lock:
            note(message)
    # A call that is answered before the next line is read could never overlap.
    if "overlaps" in options or message.get("params", {}).get("name", "").startswith("ask"):
        threading.Thread(target=behaviour.handle, args=(message, send), daemon=True).start()
    else:
        behaviour.handle(message, send)
