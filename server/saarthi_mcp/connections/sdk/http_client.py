"""The one HTTP client factory, for MCP and for sign-in: certificates and proxies."""

import re
import socket
import ssl
import urllib.request
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2
import truststore

from saarthi_mcp import __version__
from saarthi_mcp.config.values.urls import is_loopback
from saarthi_mcp.connections.failure import Failure

USER_AGENT = f"saarthi-mcp/{__version__}"
NEEDS_DPOP = "needs_dpop"
_SCHEME = r'(?P<quoted>"(?:[^"\\]|\\.)*+"?)|(?:^|,)\s*+{}(?![^\s,])(?!\s*=)'
_DPOP_SCHEME, _BEARER_SCHEME = (re.compile(_SCHEME.format(each), re.IGNORECASE) for each in ("dpop", "bearer"))
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
# A stream whose other end vanished, as while a laptop slept, would otherwise stay open and silent for ever.
_PROBE_TIMES = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10}


class RoutingTransport(httpx2.AsyncBaseTransport):
    """Chooses the proxy per request, so that loopback goes direct and a bad proxy variable harms only its users."""

    def __init__(self, ca_file: Path | None) -> None:
        self._ca_file = ca_file
        self._routes: dict[tuple[str | None, Path | None], httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        route = proxy, ca_file = proxy_for(request.url), self._ca_file if request.url.scheme == "https" else None
        if route not in self._routes:
            trusted = certificates(ca_file)
            limits = httpx2.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=4)
            self._routes[route] = httpx2.AsyncHTTPTransport(
                verify=trusted, proxy=proxy, limits=limits, socket_options=_keep_alive_options()
            )
        response = await self._routes[route].handle_async_request(request)
        if challenges := response.headers.get("www-authenticate"):
            _restate_dpop_challenge(response, challenges)
        return response

    async def aclose(self) -> None:
        for transport in self._routes.values():
            await transport.aclose()


def _restate_dpop_challenge(response: httpx2.Response, challenges: str) -> None:
    """The SDK reads scopes and errors only under the scheme Bearer. A parameter keeps the fact that DPoP is needed."""
    takes_bearer = any(not found["quoted"] for found in _BEARER_SCHEME.finditer(challenges))
    stand_in = f", Bearer {NEEDS_DPOP}={'no' if takes_bearer else 'yes'},"
    restated = _DPOP_SCHEME.sub(lambda found: found["quoted"] or stand_in, challenges)
    if restated != challenges:
        response.headers["www-authenticate"] = restated


def client_options(ca_file: Path | None) -> dict[str, Any]:
    return {"transport": RoutingTransport(ca_file), "trust_env": False}


def proxy_for(url: httpx2.URL) -> str | None:
    if is_loopback(url.host) or url.host == "0.0.0.0":
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxy = proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"
    if (scheme := urlsplit(proxy).scheme) not in _PROXY_SCHEMES:
        message = (
            f"The proxy variable uses {scheme}://. Use http://, https:// or socks5://, or list the host in NO_PROXY."
        )
        raise Failure("address", message)
    return proxy


@cache
def _keep_alive_options() -> list[tuple[int, int, int]]:
    """Only those that this system takes. One that it refuses, as Wine does, would fail every connection."""
    options = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
    with socket.socket() as trial:
        for name, seconds in _PROBE_TIMES.items():
            with suppress(AttributeError, OSError):
                option = (socket.IPPROTO_TCP, getattr(socket, name), seconds)
                trial.setsockopt(*option)
                options.append(option)
    return options


def certificates(ca_file: Path | None) -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError as error:
        raise Failure("tls", f'{ca_file} is not a readable PEM file. Correct "caFile" in the settings.') from error
    return context
