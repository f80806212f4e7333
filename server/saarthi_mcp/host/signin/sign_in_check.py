"""Finds out how a server signs people in, before anything is registered or opened."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlencode, urlsplit

from saarthi_mcp.config.values.launch import RemoteLaunch, remote_launch
from saarthi_mcp.config.values.urls import url_fault
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import Extra, Identity, ScopeChoice, SignInCheck, WebSearch

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.authorizer import Discovery

SDK_MODULE = "saarthi_mcp.connections.sdk.login"
OFFLINE_SCOPE = "offline_access"
_SEARCH_PAGE = "https://duckduckgo.com/"
_STAY_SIGNED_IN: Extra = {
    "name": "staySignedIn",
    "label": "Stay signed in",
    "detail": "Asks for a refresh token and keeps it. Without one, you sign in again when the access expires.",
    "scopes": [OFFLINE_SCOPE],
}


@dataclass
class Survey:
    # None if the server lets anyone in.
    discovery: "Discovery | None"
    challenge: dict[str, str] | None
    scopes: list[ScopeChoice] = field(default_factory=list)


def runnable_remote(host: Host, name: str) -> RemoteLaunch:
    launch = host.connection(name).launch
    if not isinstance(launch, RemoteLaunch):
        raise SaarthiError("invalidArguments", f'"{name}" is a local server. Give it secrets through "env" instead.')
    return launch


def written_remote(host: Host, name: str) -> RemoteLaunch:
    """Worked out afresh, since a disabled entry has no launch."""
    definition = host.definition(name)
    if definition.config.transport == "stdio":
        raise SaarthiError("invalidArguments", f'"{name}" is not a valid remote entry, so it has no sign-in.')
    return remote_launch(definition.config, definition.variables, host.resolution.ca_file(host.resolution.settings))


async def survey(host: Host, launch: RemoteLaunch, definition: Definition | None) -> Survey:
    await load_sdk(SDK_MODULE)
    from saarthi_mcp.connections.sdk.authorizer import Authorizer

    if launch.uses_company_sign_in:
        return await _survey_provider(launch)
    connection = host.connections.get(definition.name) if definition else None
    refusal = connection.failure if connection and isinstance(connection.failure, SignInNeeded) else None
    found = Survey(*await Authorizer(launch).survey(refusal.challenge if refusal else None))
    if found.discovery:
        choices: dict[str, ScopeChoice] = {}
        for scope, source, asked in _scopes(host, launch, definition, found.discovery, found.challenge):
            choice = choices.setdefault(scope, {"scope": scope, "source": source, "askedByServer": False})
            # No tool fails for want of a refresh token.
            choice["askedByServer"] |= asked and scope != OFFLINE_SCOPE
        found.scopes = list(choices.values())
    return found


async def _survey_provider(launch: RemoteLaunch) -> Survey:
    from saarthi_mcp.connections.sdk.identity_provider import OPENID_SCOPE, ProviderAuthorizer

    discovery, _ = await ProviderAuthorizer(launch.provider).survey(None)
    sources = {OPENID_SCOPE: "the identity provider, for an ID token; it is always requested"}
    if discovery and OFFLINE_SCOPE in discovery.authorization_server.scopes_supported:
        sources[OFFLINE_SCOPE] = "the identity provider, to stay signed in"
    scopes: list[ScopeChoice] = [
        {"scope": scope, "source": source, "askedByServer": False} for scope, source in sources.items()
    ]
    return Survey(discovery, {}, scopes)


def _scopes(
    host: Host,
    launch: RemoteLaunch,
    definition: Definition | None,
    discovery: "Discovery",
    challenge: dict[str, str] | None,
) -> Iterator[tuple[str, str, bool]]:
    challenged = (challenge or {}).get("scope", "").split()
    record = host.sign_in_service.record(definition.launch) if definition else None
    if launch.oauth.scopes is not None:
        yield from ((scope, '"oauth.scopes" in the entry', scope in challenged) for scope in launch.oauth.scopes)
    else:
        source = "the server's 401 answer" if challenged else "the server's metadata"
        yield from ((scope, source, True) for scope in challenged or discovery.scopes)
        if (challenged or discovery.scopes) and OFFLINE_SCOPE in discovery.authorization_server.scopes_supported:
            yield OFFLINE_SCOPE, "the authorization server, to stay signed in", False
    for tool, rule in definition.config.tools.items() if definition else ():
        yield from ((scope, f'"tools.{tool}.scopes" in the entry', False) for scope in rule.scopes)
    if record:
        yield from ((scope, "a call that the server refused", True) for scope in record.wanted_scopes)
        same_issuer = record.issuer == discovery.authorization_server.issuer
        if same_issuer and (record.wanted_scopes or launch.oauth.scopes is None):
            yield from ((scope, "the current sign-in", False) for scope in record.scopes)


async def check_sign_in(host: Host, name: str | None, url: str | None) -> SignInCheck:
    if name is None and (fault := url_fault(url or "")):
        raise SaarthiError("invalidArguments", f"The URL {fault}.")
    definition = None if name is None else host.definition(name)
    ca_file = host.resolution.ca_file(host.resolution.settings)
    launch = RemoteLaunch(url or "", ca_file=ca_file) if name is None else runnable_remote(host, name)
    record = host.sign_in_service.record(definition.launch) if definition else None
    signed_in = bool(record and record.signed_in_at)
    check: SignInCheck = {
        "needed": False,
        "signedIn": signed_in,
        "summary": "",
        "identities": [],
        "scopes": [],
        "automatic": [],
    }
    if launch.authorizes_itself:
        return {**check, "summary": 'The entry\'s "Authorization" header is used as it is, so no sign-in is needed.'}
    found = await survey(host, launch, definition)
    if found.discovery is None:
        return {**check, "summary": "The server does not ask for a sign-in."}
    from saarthi_mcp.connections.sdk.login import fixed_redirect_uri

    issuer, redirect_uri = found.discovery.authorization_server.issuer, fixed_redirect_uri(launch.oauth)
    identities = _identities(launch, found.discovery, redirect_uri)
    need = "needs a sign-in" if found.challenge is not None else "lets anyone connect, and offers a sign-in"
    summary = f"The server {need} through {issuer}."
    if launch.uses_company_sign_in:
        summary += " That one sign-in serves every server that names this identity provider."
    if signed_in:
        summary += " You are signed in."
    report: SignInCheck = {
        **check,
        "needed": found.challenge is not None,
        "summary": summary,
        "identities": identities,
        "scopes": found.scopes,
        "automatic": [
            *(each["step"] for each in identities if each["recommended"] and "step" in each),
            "Listen on this machine for the browser's return, protected by PKCE",
            "Keep the tokens encrypted",
        ],
        "issuer": issuer,
        "redirectUri": redirect_uri,
        "extras": [_STAY_SIGNED_IN],
    }
    # A company's client comes from its administrator.
    return report if launch.uses_company_sign_in else {**report, "clientSearch": _client_search(issuer)}


def _client_search(issuer: str) -> WebSearch:
    """Only the provider's host, as the rest of an address may be private."""
    query = f"{urlsplit(issuer).hostname} create OAuth app client ID redirect URI"
    return {"query": query, "url": f"{_SEARCH_PAGE}?{urlencode({'q': query})}"}


def _identities(launch: RemoteLaunch, discovery: "Discovery", redirect_uri: str) -> list[Identity]:
    server, oauth = discovery.authorization_server, launch.oauth
    if launch.uses_company_sign_in:
        detail = f'The one in "oauth.identityProvider.clientId". It must allow the redirect address {redirect_uri}.'
        return [{"way": "ownClient", "available": True, "recommended": True, "detail": detail}]
    takes_document, registers = server.client_id_metadata_document_supported, bool(server.registration_endpoint)
    has_document = takes_document and bool(oauth.client_metadata_url)
    if oauth.client_id or not (has_document or registers):
        best = "ownClient"
    else:
        best = "clientMetadata" if has_document else "registration"
    where = (server.model_extra or {}).get("service_documentation")
    if not isinstance(where, str):
        where = f"the developer or OAuth app settings of {server.issuer}"
    if has_document:
        document_detail = f"Identify with the document at {oauth.client_metadata_url}, which must list {redirect_uri}."
    else:
        document_detail = 'Supported, but Saarthi hosts no document. Publish one and set "oauth.clientMetadataUrl".'
    unsupported = "This server does not support it."
    registration_detail = "Saarthi registers itself. There is nothing to set up."
    if has_document:
        registration_detail = 'The document is used in its place. Remove "oauth.clientMetadataUrl" to register.'
    return [
        {
            "way": "clientMetadata",
            "available": has_document,
            "recommended": best == "clientMetadata",
            "detail": document_detail if takes_document else unsupported,
        },
        {
            "way": "registration",
            "available": registers and not has_document,
            "recommended": best == "registration",
            "detail": registration_detail if registers else unsupported,
            "step": f"Register Saarthi as a client with {server.issuer}",
        },
        {
            "way": "ownClient",
            "available": True,
            "recommended": best == "ownClient",
            "detail": (
                f"Register a client with the redirect address {redirect_uri} (look in {where}), "
                'and set "oauth.clientId".'
            ),
        },
    ]
