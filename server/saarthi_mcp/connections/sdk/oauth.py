"""Chooses how an entry signs in, and how its requests get their tokens."""

import httpx2
from mcp.client.oauth import Discovery, Grant, OAuthError, UserAuth, client_credentials

from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.connections.context import TokenFolder
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.sdk.authorizer import Authorizer
from saarthi_mcp.connections.sdk.dpop import ProvingAuth, key_if_wanted, supports_dpop
from saarthi_mcp.connections.sdk.grants import GrantSteps, workload_grant
from saarthi_mcp.connections.sdk.http_faults import oauth_fault
from saarthi_mcp.connections.sdk.identity_provider import ProviderAuthorizer
from saarthi_mcp.connections.sdk.token_exchange import TokenExchange
from saarthi_mcp.masking import Masker


def for_sign_in(
    launch: RemoteLaunch,
    tokens: TokenFolder,
    stays_signed_in: bool,
    discovery: Discovery,
    challenge: dict[str, str] | None,
) -> Authorizer:
    if launch.uses_company_sign_in:
        return ProviderAuthorizer(launch.provider, tokens, stays_signed_in)
    return Authorizer(launch, tokens, stays_signed_in, key_if_wanted(launch.oauth.dpop, discovery, challenge))


async def background_auth(
    launch: RemoteLaunch, tokens: TokenFolder | None, masker: Masker | None = None
) -> httpx2.Auth | None:
    """Uses and refreshes a saved sign-in, or gets tokens with a grant."""
    if launch.authorizes_itself:
        return None
    if launch.oauth.is_unattended or launch.uses_company_sign_in:
        return ProvingAuth(await _granted_auth(launch, tokens, masker or Masker()))
    return ProvingAuth(Authorizer(launch, tokens).auth()) if tokens else None


async def why_no_token(launch: RemoteLaunch, tokens: TokenFolder) -> str | None:
    """A company sign-in succeeds whatever the company's policy says about a server. Only a try tells."""
    try:
        await (await _granted_auth(launch, tokens, tokens.masker)).get_access_token()
    except OAuthError as error:
        return oauth_fault(error).message
    except Failure as failure:
        return failure.message
    return None


async def _granted_auth(launch: RemoteLaunch, tokens: TokenFolder | None, masker: Masker) -> UserAuth:
    oauth, authorizer, grant = launch.oauth, Authorizer(launch), _grant(launch, tokens, masker)
    discovery = await authorizer.discover()
    challenge = (await authorizer.knock())[0] if supports_dpop(discovery) else None
    steps = GrantSteps(oauth, masker, key_if_wanted(oauth.dpop, discovery, challenge))
    scopes = discovery.scopes if oauth.scopes is None else oauth.scopes
    # As for a sign-in in the browser, a server may go by its origin. Left to itself, the SDK refuses that for a grant.
    resource = discovery.resource if oauth.identity_provider else None
    return authorizer.auth(discovery.authorization_server.issuer, scopes, steps=steps, grant=grant, resource=resource)


def _grant(launch: RemoteLaunch, tokens: TokenFolder | None, masker: Masker) -> Grant:
    if launch.oauth.grant == "client_credentials":
        return client_credentials
    if not (provider := launch.oauth.identity_provider):
        return workload_grant(launch.oauth, masker)
    if launch.uses_company_sign_in and tokens is None:
        raise SignInNeeded(f"Sign in at your identity provider, {provider.issuer}, to use it.")
    return TokenExchange(ProviderAuthorizer(launch.provider, tokens), provider.id_token, masker).grant
