"""The only way out of a sandbox whose network is limited to some hosts. It runs outside, beside the server.

It is an HTTP proxy. For programs that use none, each host without a wildcard also gets an address inside.
It runs as a script, with nothing but the standard library.
"""

import base64
import ipaddress
import json
import os
import socket
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

REFUSAL = "The sandbox refused a connection to "
KEPT_OUT = "The sandbox keeps out "
_WEB_PORTS = (80, 443)
_CONNECT_SECONDS = 30
_CHUNK = 64 * 1024
# These never leave the sandbox. They look public, since careful servers refuse a name that leads to any other kind.
_FIRST_STAND_IN = ipaddress.ip_address("11.255.0.1")
_SET_ADDRESS, _SET_NETMASK = 0x8916, 0x891C


class Host(NamedTuple):
    name: str
    port: int | None

    @classmethod
    def of(cls, text: str) -> "Host":
        parts = urlsplit(f"//{text}")
        return cls((parts.hostname or "").removesuffix("."), parts.port)

    def covers(self, other: "Host") -> bool:
        is_named = other.name.endswith(self.name[1:]) if self.name.startswith("*.") else other.name == self.name
        return is_named and self.port in (None, other.port)

    def __str__(self) -> str:
        return f"[{self.name}]:{self.port}" if ":" in self.name else f"{self.name}:{self.port}"


def main() -> None:
    written, bubblewrap = json.loads(sys.argv[1])
    allowed = list(map(Host.of, written))
    addresses = addresses_inside(allowed)
    doors = {Host(each.name, port) for each in allowed for port in ([each.port] if each.port else _WEB_PORTS)}
    doors = [each for each in doors if each.name in addresses]
    own_end, inner_end = socket.socketpair()
    if os.fork() == 0:
        inner_end.close()
        # The end of the server's output has to be seen.
        for descriptor in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        _serve(own_end, allowed, {door: addresses[door.name] for door in doors})
        return
    names = os.memfd_create("hosts", 0)
    own_names = dict.fromkeys(["localhost", socket.gethostname()], "127.0.0.1")
    lines = [f"{address} {name}\n" for name, address in (own_names | addresses).items()]
    os.pwrite(names, "".join(lines).encode(), 0)
    inner_end.set_inheritable(True)
    words = [*bubblewrap, "--ro-bind-data", str(names), os.path.realpath("/etc/hosts"), "--", *sys.argv[2:]]
    # A proxy's address may hold a password.
    environment = {name: value for name, value in os.environ.items() if name.startswith("SAARTHI_")}
    os.execve(words[0], words, environment | {"SAARTHI_GATE": f"{inner_end.fileno()} {len(doors) + 1}"})


def addresses_inside(allowed: list[Host]) -> dict[str, str]:
    addresses = {}
    for number, name in enumerate(dict.fromkeys(each.name for each in allowed)):
        if name == "localhost":
            addresses[name] = "127.0.0.1"
        elif not (name.startswith("*") or ":" in name):
            addresses[name] = name if _is_address(name) else str(_FIRST_STAND_IN + number)
    return addresses


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def _serve(inside: socket.socket, allowed: list[Host], doors: dict[Host, str]) -> None:
    def listen(address: str, port: int, handle: Callable[[socket.socket], object]) -> int:
        if not (descriptors := socket.recv_fds(inside, 1, 1)[1]):
            os._exit(0)
        listener = socket.socket(fileno=descriptors[0])
        # "localhost" and "127.0.0.1" may both be listed.
        with suppress(OSError):
            _add_address(listener, address)
            listener.bind((address, port))
            listener.listen()
            threading.Thread(target=_accept, args=(listener, handle)).start()
        return listener.getsockname()[1]

    for host, address in doors.items():
        listen(address, host.port or 0, partial(_pass_on, host))
    port = listen("127.0.0.1", 0, partial(_Proxy, allowed))
    inside.sendall(f"http://127.0.0.1:{port}".encode())
    threading.Event().wait()


def _add_address(listener: socket.socket, address: str) -> None:
    """To the socket's network. The user who made that network may do so from outside."""
    # Windows imports this module too, and has no fcntl.
    import fcntl

    if not ipaddress.ip_address(address).is_loopback:
        label = f"lo:{socket.inet_aton(address).hex()}".encode()
        for request, value in ((_SET_ADDRESS, address), (_SET_NETMASK, "255.255.255.255")):
            fcntl.ioctl(listener, request, struct.pack("16sH2x4s16x", label, socket.AF_INET, socket.inet_aton(value)))


def _accept(listener: socket.socket, handle: Callable[[socket.socket], object]) -> None:
    def serve(client: socket.socket) -> None:
        with client, suppress(OSError, HTTPException):
            handle(client)

    while True:
        threading.Thread(target=serve, args=(listener.accept()[0],)).start()


class _Proxy(BaseHTTPRequestHandler):
    # So that nothing past the request's head is read.
    rbufsize = 0

    def __init__(self, allowed: list[Host], client: socket.socket) -> None:
        self._allowed = allowed
        super().__init__(client, ("", 0), None)  # pyright: ignore[reportArgumentType]

    def handle(self) -> None:
        self.raw_requestline = self.rfile.readline(_CHUNK)
        if not (self.raw_requestline and self.parse_request()):
            return None
        try:
            is_tunnel = self.command == "CONNECT"
            host = Host.of(self.path if is_tunnel else urlsplit(self.path).netloc)
            host = Host(host.name, host.port or 80)
            if not any(each.covers(host) for each in self._allowed):
                _report(f"{REFUSAL}{host}")
                return self.send_error(403, explain=f"{REFUSAL}{host}")
            upstream = _connect(host)
        except (OSError, ValueError, HTTPException) as error:
            return self.send_error(502, explain=str(error))
        if is_tunnel:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            upstream.sendall(self._head())
        return _join(self.connection, upstream)

    def _head(self) -> bytes:
        """The client's next request may be for another host, so this connection ends with the answer."""
        target = urlsplit(self.path)._replace(scheme="", netloc="").geturl() or "/"
        dropped = ("proxy-", *(() if "Upgrade" in self.headers else ("connection",)))
        lines = [f"{name}: {value}" for name, value in self.headers.items() if not name.lower().startswith(dropped)]
        lines += [] if "Upgrade" in self.headers else ["Connection: close"]
        return "\r\n".join([f"{self.command} {target} {self.request_version}", *lines, "", ""]).encode("latin-1")

    def log_message(self, format: str, *args: Any) -> None:
        """Only refusals belong in the server's log."""


def _pass_on(host: Host, client: socket.socket) -> None:
    _join(client, _connect(host))


def _connect(host: Host) -> socket.socket:
    is_this_machine = host.name == "localhost" or _is_address(host.name)
    proxy = getproxies_environment().get("http" if host.port == 80 else "https")
    if proxy and host.name not in ("localhost", "127.0.0.1", "::1") and not proxy_bypass(host.name):
        return _through(proxy, host)
    fault = OSError(f"{host.name} has no address")
    for *_, place in socket.getaddrinfo(host.name, host.port, type=socket.SOCK_STREAM):
        address = ipaddress.ip_address(place[0])
        address = getattr(address, "ipv4_mapped", None) or address
        # Whoever owns a name can point it at this machine's own services.
        if not is_this_machine and (address.is_loopback or address.is_link_local or address.is_unspecified):
            _report(f"{KEPT_OUT}{host.name}, which leads to {address}. If you mean that, use the address itself.")
            continue
        try:
            return socket.create_connection((str(address), host.port or 0), _CONNECT_SECONDS)
        except OSError as error:
            fault = error
    raise fault


def _through(proxy: str, host: Host) -> socket.socket:
    """Always a tunnel, or the server could ask that proxy for other hosts."""
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    if parts.scheme != "http":
        raise OSError("the sandbox can pass connections only to an http:// proxy")
    account = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    connection = HTTPConnection(parts.hostname or "", parts.port, _CONNECT_SECONDS)
    connection.set_tunnel(host.name, host.port, {"Proxy-Authorization": f"Basic {account}"} if parts.username else {})
    connection.connect()
    return connection.sock


def _join(client: socket.socket, upstream: socket.socket) -> None:
    def pour(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(_CHUNK):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    with upstream:
        upstream.settimeout(None)
        outward = threading.Thread(target=pour, args=(client, upstream))
        outward.start()
        pour(upstream, client)
        outward.join()


def _report(line: str) -> None:
    os.write(2, f"{line}\n".encode())


if __name__ == "__main__":
    main()
