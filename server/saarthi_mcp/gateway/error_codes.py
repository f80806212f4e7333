"""Gives a failure the JSON-RPC error that means the same in the client's protocol version."""

import mcp_types as types
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from saarthi_mcp.connections.failure import CodedError
from saarthi_mcp.connections.sdk.visits import required_links
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.gateway.asking import from_server
from saarthi_mcp.gateway.routing import RESOURCE_NOT_FOUND
from saarthi_mcp.wire import Json, well_formed

# These find fault with Saarthi's message to the server. A client would take them to be about its own.
_OF_THE_HOP = (
    types.PARSE_ERROR,
    types.INVALID_REQUEST,
    types.HEADER_MISMATCH,
    types.MISSING_REQUIRED_CLIENT_CAPABILITY,
    types.UNSUPPORTED_PROTOCOL_VERSION,
)
_RETIRED_IN_2026 = {RESOURCE_NOT_FOUND: types.INVALID_PARAMS, types.URL_ELICITATION_REQUIRED: types.INTERNAL_ERROR}


def links_to_visit(error: SaarthiError) -> list[Json]:
    """Those that a server wants visited before it takes the request, each saying whose it is."""
    if not (isinstance(error, CodedError) and error.code == types.URL_ELICITATION_REQUIRED):
        return []
    return [from_server(error.server, {**each, "mode": "url"}) for each in required_links(error.data)]


def for_client(error: SaarthiError, version: str) -> MCPError:
    message = well_formed(error.message)
    if not isinstance(error, CodedError) or error.code in _OF_THE_HOP:
        is_clients_fault = error.kind in ("invalidArguments", "unknownServer")
        return MCPError(types.INVALID_PARAMS if is_clients_fault else types.INTERNAL_ERROR, message)
    code = _RETIRED_IN_2026.get(error.code, error.code) if version in MODERN_PROTOCOL_VERSIONS else error.code
    links = links_to_visit(error)
    return MCPError(code, message, well_formed({**error.data, "elicitations": links} if links else error.data))
