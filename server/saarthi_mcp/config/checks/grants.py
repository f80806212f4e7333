"""Whether an entry's "oauth" has what its way of getting a token needs."""

import os
from collections.abc import Iterator

from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import IdentityProvider, OAuth, ServerConfig
from saarthi_mcp.config.problems import Problem, problem
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.config.values.urls import issuer_fault
from saarthi_mcp.jsonc.tree import JsonPath

_NEEDS_ISSUER = (
    '{} needs "oauth.issuer", the server\'s authorization server, so that the server cannot choose who gets {}. '
    "To see which one it names, run: saarthi-mcp login --check URL"
)


def grant_problems(entry: Entry, config: ServerConfig) -> Iterator[Problem]:
    if not (oauth := config.oauth):
        return
    has_credentials = oauth.client_id and (oauth.client_secret or oauth.private_key)
    if oauth.grant == "client_credentials" and not has_credentials:
        message = 'This grant needs "clientId", and "clientSecret" or "privateKey".'
        yield problem("wrong-value", entry.at("oauth", "grant"), message)
    yield from _assertion_problems(entry, oauth)
    if oauth.identity_provider:
        yield from _provider_problems(entry, oauth, oauth.identity_provider)
    for path, address in _issuers(oauth).items():
        if address and "${" not in address and (fault := issuer_fault(address)):
            yield problem("invalid-url", entry.at(*path), f"This URL {fault}.")


def expanded_grant_problems(entry: Entry, config: ServerConfig, launch: RemoteLaunch) -> Iterator[Problem]:
    """Those that show once the variables are put in."""
    written = _issuers(config.oauth) if config.oauth else {}
    for path, address in _issuers(launch.oauth).items():
        if "${" in written[path] and (fault := issuer_fault(address)):
            yield problem("invalid-url", entry.at(*path), f"With its variables put in, this URL {fault}.")
    if (file := launch.oauth.assertion_file) and not os.path.isfile(file):
        # Only a warning, as the platform may write it after Saarthi has started.
        message = f'{file} is not a file. Have the platform write the token there, or correct "assertionFile".'
        yield problem("path-not-found", entry.at("oauth", "assertionFile"), message, severity="warning")


def _assertion_problems(entry: Entry, oauth: OAuth) -> Iterator[Problem]:
    sources = {"assertion": oauth.assertion, "assertionFile": oauth.assertion_file}
    given = [entry.at("oauth", key).label for key, value in sources.items() if value]
    if oauth.grant != "jwt_bearer":
        yield from (problem("wrong-value", each, 'This needs "grant": "jwt_bearer" beside it.') for each in given)
        return
    if not given:
        yield problem("wrong-value", entry.at("oauth", "grant"), 'This grant needs "assertion" or "assertionFile".')
    if len(given) > 1:
        yield problem("wrong-value", given[1], 'This entry has both "assertion" and "assertionFile". Remove one.')
    if not oauth.issuer:
        yield problem("wrong-value", entry.at("oauth", "grant"), _NEEDS_ISSUER.format("This grant", "the assertion"))


def _provider_problems(entry: Entry, oauth: OAuth, provider: IdentityProvider) -> Iterator[Problem]:
    at = entry.at("oauth", "identityProvider").label
    if oauth.grant != "authorization_code":
        message = 'An entry with an "identityProvider" gets its tokens there. Remove "grant", or the provider.'
        yield problem("wrong-value", entry.at("oauth", "grant"), message)
    if not (provider.issuer and provider.client_id):
        message = 'An identity provider needs its own "issuer" and "clientId". Your administrator has them.'
        yield problem("wrong-value", at, message)
    if not oauth.issuer:
        yield problem("wrong-value", at, _NEEDS_ISSUER.format("An identity provider", "a grant in your name"))
    if not (oauth.client_id or oauth.client_metadata_url):
        message = (
            'An identity provider needs "oauth.clientId" or "oauth.clientMetadataUrl" beside it: '
            "the client at the server's authorization server."
        )
        yield problem("wrong-value", at, message)


def _issuers(oauth: OAuth) -> dict[JsonPath, str]:
    """Those that are sent an assertion."""
    found: dict[JsonPath, str] = {}
    if oauth.identity_provider or oauth.grant == "jwt_bearer":
        found["oauth", "issuer"] = oauth.issuer or ""
    if oauth.identity_provider:
        found["oauth", "identityProvider", "issuer"] = oauth.identity_provider.issuer
    return found
