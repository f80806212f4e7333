"""The misbehaving server on stdio. Its first argument is a JSON object of options.

It takes the options of `Behaviour`, and these:

tools_file  a file with the value of `tools`, which a config could not hold
marker      a file that gets the pid of each start
greeting    a line to print on stdout first
stderr      a text to print on stderr first, ended by `stderr_end`
exit_code   exits with this code at once
delay       seconds to wait before it reads anything
silent      answers nothing
stubborn    ignores SIGTERM and the end of its input
child       starts a stubborn child that holds stdout, in its own process "group" or "detached" from that

@TOKEN@ in any of them stands for the variable API_TOKEN.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time

from behaviour import Behaviour

options = json.loads(sys.argv[1].replace("@TOKEN@", os.environ.get("API_TOKEN", ""))) if sys.argv[1:] else {}
writing = threading.Lock()


def send(line):
    with writing:
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()


if options.get("stubborn"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "tools_file" in options:
    with open(options["tools_file"]) as tools_file:
        options["tools"] = json.load(tools_file)
if "marker" in options:
    with open(options["marker"], "a") as marker:
        print(os.getpid(), file=marker)
if "stderr" in options:
    print(os.path.expandvars(options["stderr"]), end=options.get("stderr_end", "\n"), file=sys.stderr, flush=True)
if "exit_code" in options:
    sys.exit(options["exit_code"])
if "greeting" in options:
    send(options["greeting"])
if "child" in options:
    command = [sys.executable, __file__, '{"stubborn": true, "stderr": "up"}']
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    subprocess.Popen(command, **pipes, start_new_session=options["child"] == "detached").stderr.readline()
time.sleep(options.get("delay", 0))

behaviour = Behaviour(**options)
for received in sys.stdin.buffer:
    message = json.loads(received)
    if message.get("params", {}).get("name") in ("work", "wait_for", "elicit", "roots"):
        threading.Thread(target=behaviour.handle, args=(message, send), daemon=True).start()
    elif not options.get("silent"):
        behaviour.handle(message, send)
if options.get("stubborn"):
    threading.Event().wait()
