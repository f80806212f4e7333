"""Wires the front ends together. Each is imported only when it is used, which keeps start-up short."""

import asyncio
import gc
import sys
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from saarthi_mcp.host.host import Host
    from saarthi_mcp.protocol.table import Endpoint, GatewayOptions

# The exit status that shells use after Ctrl+C.
_INTERRUPTED = 130


def main() -> int:
    # What the imports build stays for good, so the garbage collector need not look at it, now or later.
    gc.disable()
    from saarthi_mcp.cli.arguments import parse_arguments

    options = parse_arguments(sys.argv[1:])
    if options.command == "completion":
        from saarthi_mcp.cli.completing import print_script

        print_script(options.shell)
        return 0
    if options.command == "serve":
        from saarthi_mcp.lsp.server import serve

        work = serve(_http_gateway)
    else:
        from saarthi_mcp.cli.run import run

        work = run(options, _stdio_gateway if options.port is None else partial(_port_gateway, options.port))
    gc.freeze()
    # Keystrokes and large messages build many objects at once. By default, it would run after every 700 of them.
    gc.set_threshold(20_000)
    gc.enable()
    try:
        return asyncio.run(work)
    except (KeyboardInterrupt, asyncio.CancelledError):
        return _INTERRUPTED
    finally:
        # Everything is closed by now. Python would still collect several times on its way out.
        gc.freeze()


async def _http_gateway(host: "Host", options: "GatewayOptions") -> "AbstractAsyncContextManager[Endpoint]":
    from saarthi_mcp.connections.loading import load_sdk

    await load_sdk("saarthi_mcp.gateway.http")
    from saarthi_mcp.gateway.http import serving_http

    return serving_http(host, options)


async def _port_gateway(port: int, host: "Host", options: "GatewayOptions") -> None:
    from saarthi_mcp.connections.loading import load_sdk

    await load_sdk("saarthi_mcp.gateway.http_port")
    from saarthi_mcp.gateway.http_port import serve_port

    await serve_port(host, options, port)


async def _stdio_gateway(host: "Host", options: "GatewayOptions") -> None:
    from saarthi_mcp.gateway.stdio import serve_stdio

    await serve_stdio(host, options)


if __name__ == "__main__":
    sys.exit(main())
