"""Tokens without a browser: the steps that all such grants share, and a workload's own assertion."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from mcp.client.oauth import (
    Discovery,
    Grant,
    GrantContext,
    OAuthError,
    RegisteredClient,
    StepContext,
    Tokens,
    jwt_bearer,
)

from saarthi_mcp.config.format.models import OAuth
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.connections.sdk.claims import claims_of, has_expired
from saarthi_mcp.connections.sdk.dpop import BindingSteps, ProofKey
from saarthi_mcp.connections.sdk.http_faults import explained, refusal_words
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.masking import Masker


class GrantSteps(BindingSteps):
    def __init__(self, oauth: OAuth, masker: Masker, key: ProofKey | None) -> None:
        super().__init__(key)
        self._oauth, self._masker = oauth, masker

    async def select_scopes(self, ctx: StepContext, discovery: Discovery, /) -> list[str]:
        """The company's policy decides on more scopes, where otherwise the user would."""
        scopes = await super().select_scopes(ctx, discovery)
        needed = ctx.challenge.scopes if ctx.challenge and ctx.challenge.insufficient_scope else ()
        if self._oauth.identity_provider and self._oauth.scopes is None:
            return list(dict.fromkeys([*scopes, *(ctx.tokens.requested_scopes if ctx.tokens else ()), *needed]))
        if missing := [scope for scope in needed if scope not in scopes]:
            raise explained(f'The server needs more scopes: {", ".join(missing)}. Add them to "oauth.scopes".')
        return scopes

    async def request_tokens(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient | None,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> Tokens:
        try:
            tokens = await super().request_tokens(ctx, discovery, client, scopes, **params)
        except OAuthError as error:
            if "assertion" not in params or error.reason not in ("client_rejected", "token_request_refused"):
                raise
            raise explained(self._refusal(discovery.authorization_server.issuer, error)) from None
        self._masker.learn([tokens.access_token])
        return tokens

    def _refusal(self, issuer: str, error: OAuthError) -> str:
        provider = self._oauth.identity_provider
        if error.reason == "client_rejected":
            advice = 'Check "oauth.clientId" and its secret, and that this client may use the JWT bearer grant.'
        elif error.error_code == "invalid_scope":
            advice = 'Set "oauth.scopes" to those that you may have.'
        elif provider:
            advice = f"Ask the server's administrator to accept grants from {provider.issuer}."
        else:
            advice = "Check that the assertion has this audience, and that its issuer and subject are trusted there."
        what = "your identity provider's grant" if provider else "the workload's assertion"
        return f"{issuer} refused {what} ({refusal_words(error)}). {advice}"


def workload_grant(oauth: OAuth, masker: Masker) -> Grant:
    async def assertion(_: GrantContext) -> str:
        file = oauth.assertion_file
        token = (await asyncio.to_thread(_read, Path(file)) if file else oauth.assertion or "").strip()
        source = file or '"oauth.assertion"'
        # Also keeps a wrong path from sending some other secret away.
        if (claims := claims_of(token)) is None:
            raise explained(f"{source} holds no JWT. Have the platform put the workload's token there.")
        masker.learn([token])
        if has_expired(claims):
            advice = "Check what renews it." if file else 'Set a new one, or use "assertionFile" for one that rotates.'
            raise explained(f"The JWT in {source} has expired. {advice}")
        return token

    return jwt_bearer(assertion)


def _read(file: Path) -> str:
    try:
        return read_text_file(file).text
    except SaarthiError as error:
        raise explained(f'"oauth.assertionFile" cannot be used. {error.message}') from error
