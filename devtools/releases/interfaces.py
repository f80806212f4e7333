"""Prints, as JSON, every interface of a checkout but its Python names. Its package must be the one that is imported."""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from mcp import Client
from mcp.client.stdio import StdioServerParameters
from pydantic import TypeAdapter

# The released path, which every release has.
from saarthi_mcp.config.schema import config_schema  # pyright: ignore[reportMissingImports]

from devtools.environment import ROOT
from devtools.lsp_client import LspClient
from devtools.releases.command_line import commands_and_flags
from devtools.releases.shapes import Interface, flatten
from saarthi_mcp import __version__
from saarthi_mcp.cli.arguments import parse_arguments
from saarthi_mcp.errors import ErrorKind
from saarthi_mcp.limits import AGENT_RESULT_CHARACTERS
from saarthi_mcp.protocol.methods import METHODS, OUTGOING, InitializationOptions

_MOCK_SERVER = ROOT / "tests/servers/stdio_mock.py"


def protocol() -> Interface:
    types = {"initializationOptions takes": InitializationOptions, "error gives kind": ErrorKind}
    for name, method in METHODS.items():
        types |= {f"{name} takes": method.params, f"{name} gives": method.result}
    for name, message in OUTGOING.items():
        types[f"{name} gives"] = message.params
        if message.result:
            types[f"{name} takes"] = message.result
    interface: Interface = {}
    for name, kind in types.items():
        interface |= flatten(name, TypeAdapter(kind).json_schema())
    return interface


def command_line() -> Interface:
    """The parser is private, so it is caught as it starts to parse."""
    catching = patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=SystemExit)
    with catching as parse, suppress(SystemExit):
        parse_arguments([])
    return commands_and_flags("saarthi-mcp", parse.call_args.args[0])


def language_server(home: Path) -> Interface:
    with LspClient([sys.executable, "-m", "saarthi_mcp", "serve"], _environment(home), home) as client:
        capabilities = client.initialize([])["capabilities"]
    features = {f"capability {name}": {} for name, offered in capabilities.items() if offered}
    return features | {f"command {name}": {} for name in capabilities["executeCommandProvider"]["commands"]}


async def gateway(home: Path) -> Interface:
    mock = {"command": sys.executable, "args": [str(_MOCK_SERVER)]}
    config = {"settings": {"mode": "full"}, "mcpServers": {"mock": mock}}
    (home / "mcp_settings.json").write_text(json.dumps(config), encoding="utf-8")

    def client(*flags: str) -> Client:
        arguments = ["-m", "saarthi_mcp", "gateway", *flags]
        launch = StdioServerParameters(command=sys.executable, args=arguments, env=_environment(home), cwd=home)
        return Client(launch, cache=None)

    async with client() as listing, client("--search") as searching:
        # The tool that reads a long result is listed only once there is one.
        await listing.call_tool("mock_big", {"size": 2 * AGENT_RESULT_CHARACTERS})
        tools = [*(await listing.list_tools()).tools, *(await searching.list_tools()).tools]
    interface: Interface = {}
    for tool in tools:
        if not tool.name.startswith("mock_"):
            interface |= flatten(tool.name, tool.input_schema)
    return interface


def editor(checkout: Path) -> Interface:
    offered = json.loads((checkout / "client-vscode/package.json").read_text(encoding="utf-8"))["contributes"]
    interface: Interface = {f"command {each['command']}": {} for each in offered["commands"]}
    for name, schema in offered["configuration"]["properties"].items():
        interface |= flatten(f"setting {name}", schema)
    return interface


def _environment(home: Path) -> dict[str, str]:
    return os.environ | {"SAARTHI_HOME": str(home)}


def main(checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        interfaces = {
            "protocol": protocol(),
            "language-server": language_server(Path(home)),
            "command-line": command_line(),
            "config": flatten("file", config_schema()),
            "gateway": asyncio.run(gateway(Path(home))),
            "editor": editor(checkout),
        }
    print(json.dumps({"version": __version__, "interfaces": interfaces}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
