"""Which server owns a URI. One that several may own gets an address that names its server."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from saarthi_mcp.connections.apps import PAGE_SCHEME
from saarthi_mcp.connections.failure import CodedError
from saarthi_mcp.connections.loading import load_now
from saarthi_mcp.errors import SaarthiError

RESOURCE_NOT_FOUND = -32002
_OWN_SCHEME = "saarthi://"
_PREFIX = f"{_OWN_SCHEME}servers/"
# Clients draw a page only if its address has this scheme.
_PAGE_PREFIX = f"{PAGE_SCHEME}saarthi-servers/"
# That a server uses one of these says nothing about who else does.
_COMMON_SCHEMES = ("file", "http", "https", "ui")
_VARIABLES = re.compile(r"\{([+#./;?&]?)[^{}]*\}")
_MOST_NAMED = 10


@dataclass(frozen=True)
class Claims:
    """What one server is known to serve."""

    uris: Iterable[str] = ()
    templates: Iterable[str] = ()


class Router:
    def __init__(
        self, servers: Mapping[str, Claims], linked_by: Mapping[str, set[str]], *, some_are_missing: bool = False
    ) -> None:
        """`servers` has all that may serve resources. `linked_by` has those whose results named each URI."""
        self._servers, self._linked_by, self._some_are_missing = set(servers), linked_by, some_are_missing
        self._listed_by: dict[str, set[str]] = defaultdict(set)
        self._by_scheme: dict[str, set[str]] = defaultdict(set)
        self._templates = [(server, each) for server, claims in servers.items() for each in claims.templates]
        for server, uri in [*((name, uri) for name, each in servers.items() for uri in each.uris), *self._templates]:
            self._listed_by[_shape(uri)].add(server)
            if _scheme(uri) not in _COMMON_SCHEMES:
                self._by_scheme[_scheme(uri)].add(server)

    def route(self, address: str) -> tuple[str, str]:
        """The server of a URI or template, and what that server calls it."""
        if named := named_in(address):
            return named
        claimants = self._claimants(address)
        may_be_missing = self._some_are_missing and not claimants
        match sorted(claimants or self._servers):
            case [server] if not may_be_missing:
                return server, address
            case []:
                message = f"No server offers {address}. List the resources again."
                raise CodedError("invalidArguments", message, RESOURCE_NOT_FOUND, {"uri": address})
            case servers:
                choices = ", ".join(_naming(each, address) for each in servers[:_MOST_NAMED])
                who = "a server that is not available" if may_be_missing else "more than one server"
                raise SaarthiError("invalidArguments", f"{address} is ambiguous, as {who} may own it. Try: {choices}")

    def address(self, server: str, uri: str) -> str:
        """What a client has to ask for. A URI stays as it is where it can, since texts and pages repeat it."""
        reserved = uri.startswith((_OWN_SCHEME, _PAGE_PREFIX))
        return uri if not reserved and self._claimants(uri) == {server} else _naming(server, uri)

    def _claimants(self, uri: str) -> set[str]:
        declared = self._listed_by.get(_shape(uri)) or self._by_template(uri, must_fit=True)
        known = declared | self._linked_by.get(uri, set())
        # A server may also serve URIs that it has never named.
        return known or self._by_template(uri, must_fit=False) or self._by_scheme.get(_scheme(uri), set())

    def _by_template(self, uri: str, *, must_fit: bool) -> set[str]:
        """Those with the longest fixed start."""
        found = [
            (len(start), server)
            for server, template in self._templates
            if uri.startswith(start := template.partition("{")[0]) and (not must_fit or _may_match(template, uri))
        ]
        longest = max((length for length, _ in found), default=0)
        return {server for length, server in found if length == longest}


def _may_match(template: str, uri: str) -> bool:
    # Few URIs get this far, and only they need the SDK.
    return load_now("saarthi_mcp.connections.sdk.templates").may_match(template, uri)


def named_in(address: str) -> tuple[str, str] | None:
    """The server and its URI, if the address names a server."""
    for prefix in (_PREFIX, _PAGE_PREFIX):
        if address.startswith(prefix):
            server, _, uri = address.removeprefix(prefix).partition("/")
            return unquote(server), uri
    return None


def _naming(server: str, uri: str) -> str:
    return f"{_PAGE_PREFIX if uri.startswith(PAGE_SCHEME) else _PREFIX}{quote(server, safe='')}/{uri}"


def _shape(uri: str) -> str:
    """Templates that differ only in their variables' names stand for the same URIs."""
    return _VARIABLES.sub(r"{\1}", uri)


def _scheme(uri: str) -> str:
    return uri.partition(":")[0].lower()
