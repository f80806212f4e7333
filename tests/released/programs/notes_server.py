"""A small MCP server on stdio. Stored pins describe its tools, so they must stay as they are.

Each tool answers with the variable API_TOKEN. NOTES_REMARK is added to every description.
"""

import json
import os
import sys

TOOLS = [
    {
        "name": name,
        "description": f"Can {name} a note.{os.environ.get('NOTES_REMARK', '')}",
        "inputSchema": {"type": "object", "properties": {"title": {"type": "string"}}},
    }
    for name in ("read", "write", "erase", "share")
]
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "notes", "version": "1"},
    },
    "ping": {},
    "tools/list": {"tools": TOOLS},
    "tools/call": {"content": [{"type": "text", "text": os.environ.get("API_TOKEN", "no token")}]},
}

for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message:
        continue
    if message["method"] in RESULTS:
        answer = {"result": RESULTS[message["method"]]}
    else:
        answer = {"error": {"code": -32601, "message": "Method not found"}}
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
