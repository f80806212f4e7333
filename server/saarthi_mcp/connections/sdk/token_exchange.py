"""Enterprise-managed authorization: trades the user's identity at their provider for a grant for one server."""

from collections.abc import Mapping
from typing import NamedTuple

from mcp.client.oauth import AuthorizationRequiredError, GrantContext, OAuthError, Tokens
from mcp.shared.auth import JWT_BEARER_GRANT_TYPE

from saarthi_mcp.connections.sdk.claims import claims_of, has_expired, names
from saarthi_mcp.connections.sdk.http_faults import explained, refusal_words
from saarthi_mcp.connections.sdk.identity_provider import ProviderAuthorizer
from saarthi_mcp.masking import Masker

_TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
_ID_TOKEN = "urn:ietf:params:oauth:token-type:id_token"
_REFRESH_TOKEN = "urn:ietf:params:oauth:token-type:refresh_token"
_ID_JAG = "urn:ietf:params:oauth:token-type:id-jag"
_GIVEN = '"oauth.identityProvider.idToken"'
# What providers answer to a token that they no longer accept, but also when their policy refuses.
_MAYBE_STALE = ("invalid_grant", "invalid_request")


class _Subject(NamedTuple):
    token: str
    kind: str


class TokenExchange:
    def __init__(self, provider: ProviderAuthorizer, id_token: str | None, masker: Masker) -> None:
        """Without `id_token`, it uses the saved sign-in."""
        self._provider, self._id_token, self._masker = provider, id_token, masker
        self._issuer = provider.launch.oauth.issuer or ""
        # Made now, so that a vault that cannot be opened fails the connection, and says so.
        self._sign_in = provider.auth() if id_token is None else None

    async def grant(self, context: GrantContext) -> Mapping[str, str]:
        try:
            answer = await self._exchange_as_user(context)
        except OAuthError as error:
            is_refusal = error.reason in ("token_request_refused", "client_rejected")
            if isinstance(error, AuthorizationRequiredError) or not is_refusal:
                raise
            raise explained(self._refusal(context, error)) from None
        self._masker.learn([answer.access_token])
        # Any other token of the provider's would let the server's side act as the user elsewhere.
        claims = claims_of(answer.access_token) or {}
        if answer.extra.get("issued_token_type") != _ID_JAG or not names(claims, "aud", context.issuer):
            raise explained(
                f"{self._issuer} answered with something other than a grant (ID-JAG) for {context.issuer}, so it was "
                "not passed on. Ask your administrator to turn on cross-app access for this server."
            )
        # The provider may have granted fewer scopes than were asked for.
        scope = {"scope": " ".join(answer.scopes)} if answer.scopes else {}
        return {"grant_type": JWT_BEARER_GRANT_TYPE, "assertion": answer.access_token, **scope}

    async def _exchange_as_user(self, context: GrantContext) -> Tokens:
        if self._sign_in is None:
            return await self._exchange(context, self._given_subject())
        # This refreshes the sign-in if that is due.
        await self._sign_in.get_access_token()
        saved = await self._sign_in.get_tokens()
        subject = self._saved_subject(saved)
        try:
            return await self._exchange(context, subject)
        except OAuthError as error:
            if not (error.error_code in _MAYBE_STALE and saved and saved.refresh_token):
                raise
        return await self._exchange(context, self._saved_subject(await self._sign_in.refresh(), subject))

    async def _exchange(self, context: GrantContext, subject: _Subject) -> Tokens:
        self._masker.learn([subject.token])
        return await self._provider.request_token(
            context.scopes,
            grant_type=_TOKEN_EXCHANGE,
            requested_token_type=_ID_JAG,
            subject_token=subject.token,
            subject_token_type=subject.kind,
            audience=context.issuer,
            resource=context.resource,
        )

    def _given_subject(self) -> _Subject:
        token = (self._id_token or "").strip()
        if (claims := claims_of(token)) is None:
            raise explained(f"{_GIVEN} holds no JWT. Set it to an ID token, or remove it to sign in with the browser.")
        if not names(claims, "iss", self._issuer):
            raise explained(f"{_GIVEN} is not from {self._issuer}, so it was not sent there. Correct one of the two.")
        if has_expired(claims):
            raise explained(f"{_GIVEN} has expired. Set a new one, or remove it to sign in with the browser.")
        return _Subject(token, _ID_TOKEN)

    def _saved_subject(self, saved: Tokens | None, refused: _Subject | None = None) -> _Subject:
        """A refresh need not bring a new ID token. The refresh token may then stand in for it."""
        subject = _Subject(saved.extra.get("id_token", "") if saved else "", _ID_TOKEN)
        if subject != refused and (claims := claims_of(subject.token)) and not has_expired(claims):
            return subject
        if saved and saved.refresh_token:
            return _Subject(saved.refresh_token, _REFRESH_TOKEN)
        raise AuthorizationRequiredError(reason="no_refresh_token")

    def _refusal(self, context: GrantContext, error: OAuthError) -> str:
        if error.error_code in ("unsupported_grant_type", "unauthorized_client"):
            advice = "Ask your administrator to allow token exchange (cross-app access) for Saarthi's client."
        elif error.error_code == "invalid_scope":
            advice = f'Ask your administrator for the scopes {", ".join(context.scopes)}, or set "oauth.scopes".'
        else:
            advice = f"Ask your administrator to allow you this server, whose audience is {context.issuer}."
        return f"Your identity provider, {self._issuer}, refused access ({refusal_words(error)}). {advice}"
