"""Gives a failure the JSON-RPC error that means the same in the client's protocol version."""

from saarthi_mcp.connections.failure import CodedError
from saarthi_mcp.connections.sessions.visits import required_links
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.asking import from_server
from saarthi_mcp.gateway.routing import RESOURCE_NOT_FOUND
from saarthi_mcp.messages import spec
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.wire import Json, well_formed

# These find fault with Saarthi's message to the server. A client would take them to be about its own.
_OF_THE_HOP = (
    spec.PARSE_ERROR,
    spec.INVALID_REQUEST,
    spec.HEADER_MISMATCH,
    spec.MISSING_REQUIRED_CLIENT_CAPABILITY,
    spec.UNSUPPORTED_PROTOCOL_VERSION,
)
_RETIRED_IN_2026 = {RESOURCE_NOT_FOUND: spec.INVALID_PARAMS, spec.URL_ELICITATION_REQUIRED: spec.INTERNAL_ERROR}


def links_to_visit(error: SaarthiError) -> list[Json]:
    """Those that a server wants visited before it takes the request, each saying whose it is."""
    if not (isinstance(error, CodedError) and error.code == spec.URL_ELICITATION_REQUIRED):
        return []
    return [from_server(error.server, {**each, "mode": "url"}) for each in required_links(error.data)]


def for_client(error: SaarthiError, version: str) -> RpcError:
    message = well_formed(error.message)
    if not isinstance(error, CodedError) or error.code in _OF_THE_HOP:
        is_clients_fault = error.kind in ("invalidArguments", "unknownServer")
        return RpcError(spec.INVALID_PARAMS if is_clients_fault else spec.INTERNAL_ERROR, message)
    code = _RETIRED_IN_2026.get(error.code, error.code) if version in spec.MODERN_PROTOCOL_VERSIONS else error.code
    links = links_to_visit(error)
    return RpcError(code, message, well_formed({**error.data, "elicitations": links} if links else error.data))
