"""The OpenID Connect sign-in at a company's identity provider, in the shape of a sign-in to a server."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from mcp.client.oauth import (
    Discovery,
    OAuthError,
    OAuthSteps,
    OAuthUnavailableError,
    PendingAuthorization,
    RegisteredClient,
    StepContext,
    Tokens,
)
from mcp.client.oauth._discovery import _fetch_server_metadata

from saarthi_mcp.connections.sdk.authorizer import Authorizer, SignInSteps
from saarthi_mcp.connections.sdk.claims import claims_of, expiry, has_expired, names
from saarthi_mcp.connections.sdk.http_faults import explained, oauth_fault, refusal_words

OPENID_SCOPE = "openid"
_CHECK_CLIENT = 'Check "clientId" and "clientSecret" in "oauth.identityProvider".'


class ProviderAuthorizer(Authorizer):
    """Its launch is an entry's `provider`."""

    async def survey(self, known: dict[str, str] | None) -> tuple[Discovery | None, dict[str, str] | None]:
        try:
            return await self.discover(), None
        except OAuthError as error:
            raise oauth_fault(error) from error

    async def request_token(self, scopes: Sequence[str], **params: str) -> Tokens:
        """Asks the provider as its client. The answer is not stored."""
        context = replace(self._context(), settings=await self.auth().get_settings())
        discovery = await self.discover()
        try:
            return await OAuthSteps().request_tokens(context, discovery, context.settings.client, scopes, **params)
        except OAuthError as error:
            raise _naming_the_client(error) from None

    def _steps(self) -> OAuthSteps:
        return _OpenIdSteps(keeps_refresh=self.stays_signed_in)


class _OpenIdSteps(SignInSteps):
    """No request names a `resource`, as the sign-in is for no one server."""

    def __init__(self, *, keeps_refresh: bool) -> None:
        super().__init__(keeps_refresh=keeps_refresh)
        self._id_token_nonce = secrets.token_urlsafe(16)

    async def discover(self, ctx: StepContext, /) -> Discovery:
        issuer = ctx.settings.issuer or ""
        try:
            return Discovery(authorization_server=await _fetch_server_metadata(ctx, issuer), resource=issuer)
        except OAuthUnavailableError:
            raise
        except OAuthError as error:
            raise explained(f'{error}. Check "oauth.identityProvider.issuer".') from error

    async def select_scopes(self, ctx: StepContext, discovery: Discovery, /) -> list[str]:
        return list(dict.fromkeys([OPENID_SCOPE, *(ctx.settings.scopes or ())]))

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        # Some providers do PKCE without saying so. With one that does not, the nonce stands in for it.
        ctx = replace(ctx, settings=replace(ctx.settings, assume_pkce_support=True))
        return await super().start_authorization(
            ctx, discovery, client, scopes, resource=None, nonce=self._id_token_nonce, **params
        )

    async def finish_authorization(
        self, ctx: StepContext, pending: PendingAuthorization, callback_url: str, /, **params: str | None
    ) -> Tokens:
        try:
            tokens = await super().finish_authorization(ctx, pending, callback_url, resource=None, **params)
        except OAuthError as error:
            raise _naming_the_client(error) from None
        # It came straight from the token endpoint, so TLS vouches for it (OpenID Connect Core, 3.1.3.7).
        claims, issuer = claims_of(tokens.extra.get("id_token")), tokens.authorization_server.issuer
        if claims is None:
            raise explained(f"{issuer} gave no ID token. Ask your administrator to turn on OpenID Connect for Saarthi.")
        is_ours = names(claims, "iss", issuer) and names(claims, "aud", pending.client.client_id)
        if not is_ours or claims.get("nonce") != self._id_token_nonce:
            raise explained(f"The ID token from {issuer} is not for this sign-in. Start again.")
        if has_expired(claims):
            raise explained(f"The ID token from {issuer} has already expired. Check this machine's clock.")
        return _lasting_as_its_id_token(tokens)

    async def refresh(self, ctx: StepContext, tokens: Tokens, /, **params: str | None) -> Tokens:
        try:
            return _lasting_as_its_id_token(await super().refresh(ctx, tokens, resource=None, **params))
        except OAuthError as error:
            raise _naming_the_client(error) from None


def _lasting_as_its_id_token(tokens: Tokens) -> Tokens:
    """So that the SDK refreshes them when that runs out. A refresh need not bring a new one."""
    claims = claims_of(tokens.extra.get("id_token"))
    return tokens.model_copy(update={"expires_at": expiry(claims)}) if claims and not has_expired(claims) else tokens


def _naming_the_client(error: OAuthError) -> OAuthError:
    if error.error_code != "invalid_client":
        return error
    return explained(f"Your identity provider refused Saarthi's client ({refusal_words(error)}). {_CHECK_CLIENT}")
