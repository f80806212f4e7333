"""Drives the real language server on the example project, with a throwaway home for Saarthi."""

import json
import os
import sys
import tempfile
from typing import Any

from devtools.environment import ROOT
from devtools.lsp_client import LspClient

PROJECT = ROOT / "examples/project"
CONFIG = PROJECT / ".saarthi/mcp.json"


def show(client: LspClient) -> None:
    def ask(method: str, **params: Any) -> Any:
        print(f"\n> {method} {json.dumps(params)}", flush=True)
        return client.request(method, params)

    def approve(request: Any) -> Any:
        print(f"  Saarthi asks whether an agent may call {request['tool']}. The demo says yes.")
        return {"allow": True}

    client.handlers["saarthi/approve"] = approve
    client.initialize([PROJECT])
    for server in ask("saarthi/listServers")["servers"]:
        print(f"  {server['name']}: {server['state']}")
    ask("saarthi/trust", server="words")
    for tool in ask("saarthi/listTools", wait=True)["tools"]:
        print(f"  {tool['qualifiedName']}: {tool['definition']['description']}")
    result = ask("saarthi/callTool", server="words", tool="count_words", arguments={"text": "one config everywhere"})
    print(f"  {result['content'][0]['text']}")

    print(f"\nDiagnostics for {CONFIG.relative_to(ROOT)}")
    errors = client.until(
        lambda: [each for each in client.diagnostics.get(CONFIG.as_uri(), ()) if each["severity"] == 1]
    )
    for error in errors:
        start, end = error["range"]["start"], error["range"]["end"]
        print(f"  {start['line'] + 1:3} | {CONFIG.read_text(encoding='utf-8').splitlines()[start['line']]}")
        carets = " " * start["character"] + "^" * (end["character"] - start["character"])
        print(f"      | {carets} {error['code']}: {error['message']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "saarthi_mcp", "serve"]
        with LspClient(command, {**os.environ, "SAARTHI_HOME": home}) as started:
            show(started)
