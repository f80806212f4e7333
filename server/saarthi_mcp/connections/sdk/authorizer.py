"""The SDK's OAuth client, set up from an entry. Nothing here opens a browser."""

import asyncio
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import httpx2
import jwt
from mcp.client.oauth import (
    Challenge,
    Discovery,
    FileOAuthStore,
    Grant,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    ServerSettings,
    StepContext,
    StoreKey,
    Tokens,
    UserAuth,
    client_credentials,
)

from saarthi_mcp import wire
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.connections.context import TokenFolder
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.dpop import BindingSteps, ProofKey
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, RoutingTransport
from saarthi_mcp.connections.sdk.http_faults import network_fault, oauth_fault, status_fault

_CLIENT_NAME = "Saarthi MCP"
_ASSERTION_SECONDS = 300
_REVOKE_SECONDS = 5
_OWN_HEADERS = ("authorization", "accept", "content-type", "content-length")


class _MaskingStore(FileOAuthStore):
    """Tells the masker each token that is read, as a server may echo one in an error."""

    def __init__(self, tokens: TokenFolder) -> None:
        super().__init__(tokens.folder, encryption_key=tokens.key())
        self._masker = tokens.masker

    async def get(self, key: StoreKey) -> str | None:
        stored = await super().get(key)
        held = (wire.decode(stored.encode()).get("tokens") if stored and stored.startswith("{") else None) or {}
        self._masker.learn(filter(None, (held.get("access_token"), held.get("refresh_token"))))
        self._masker.learn(each for each in [held.get("extra", {}).get("id_token")] if isinstance(each, str))
        return stored


class _ThroughFrontDoor(RoutingTransport):
    """Adds the entry's headers to sign-in requests for the server's own origin, and to no others, redirected or not."""

    def __init__(self, launch: RemoteLaunch) -> None:
        super().__init__(launch.ca_file)
        self._url, self._headers = httpx2.URL(launch.url), launch.headers

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if any(getattr(request.url, part) != getattr(self._url, part) for part in ("scheme", "host", "port")):
            return await super().handle_async_request(request)
        # On a copy, as the client builds a redirect from the original.
        headers = request.headers.copy()
        headers.update(
            {name: value.strip() for name, value in self._headers.items() if name.lower() not in _OWN_HEADERS}
        )
        copy = httpx2.Request(
            request.method, request.url, headers=headers, stream=request.stream, extensions=request.extensions
        )
        return await super().handle_async_request(copy)


class SignInSteps(BindingSteps):
    def __init__(self, key: ProofKey | None = None, *, keeps_refresh: bool = True) -> None:
        super().__init__(key)
        self._keeps_refresh = keeps_refresh

    async def finish_authorization(
        self, ctx: StepContext, pending: PendingAuthorization, callback_url: str, /, **params: str | None
    ) -> Tokens:
        tokens = await super().finish_authorization(ctx, pending, callback_url, **params)
        # Many providers send a refresh token unasked.
        return tokens if self._keeps_refresh else tokens.model_copy(update={"refresh_token": None})


class _Revocation(OAuthSteps):
    """Keeps the cause of a failure, which the SDK only logs."""

    fault = "Saarthi could not find them all."

    async def revoke(self, ctx: StepContext, tokens: Tokens, /) -> bool:
        try:
            if not (revoked := await super().revoke(ctx, tokens)):
                self.fault = "The provider offers no way to do that."
        except OAuthError as error:
            self.fault = f"{str(error).split('. ')[0].rstrip('.')}."
            raise
        return revoked


@dataclass(frozen=True)
class Authorizer:
    launch: RemoteLaunch
    tokens: TokenFolder | None = None
    # Without it, a new sign-in neither asks for a refresh token nor keeps one.
    stays_signed_in: bool = True
    # What new tokens are bound to, if anything.
    proof_key: ProofKey | None = None

    async def discover(self, challenge: Mapping[str, str] | None = None) -> Discovery:
        return await self._steps().discover(self._context(challenge))

    def _context(self, challenge: Mapping[str, str] | None = None) -> StepContext:
        return StepContext(
            server_url=self.launch.url,
            settings=ServerSettings(issuer=self.launch.oauth.issuer),
            http_client_factory=self._http_client,
            challenge=self.challenge(challenge),
        )

    def _steps(self) -> OAuthSteps:
        return SignInSteps(self.proof_key, keeps_refresh=self.stays_signed_in)

    async def survey(self, known: dict[str, str] | None) -> tuple[Discovery | None, dict[str, str] | None]:
        """How the server signs people in, if at all, and the challenge that it gives a stranger."""
        fresh, refusal = await self.knock()
        challenge = known if fresh is None else fresh
        try:
            return await self.discover(challenge), challenge
        except OAuthError as error:
            if challenge is None and error.reason in ("metadata_not_found", "insecure_server_url"):
                if refusal:
                    raise refusal from error
                return None, None
            raise oauth_fault(error) from error

    async def knock(self) -> tuple[dict[str, str] | None, Failure | None]:
        """The server's challenge, or else why it would not say whether it wants a sign-in."""
        url, headers = self.launch.url, {"accept": "application/json, text/event-stream"}
        ping = {"jsonrpc": "2.0", "id": 0, "method": "ping"}
        async with self._http_client() as client:
            for method in ("POST", "GET"):
                try:
                    async with client.stream(
                        method, url, headers=headers, json=ping if method == "POST" else None
                    ) as response:
                        challenge = Challenge.from_response(response, url)
                except httpx2.RequestError as error:
                    raise network_fault(error, httpx2.URL(url)) from error
                if response.status_code not in (404, 405):
                    turned_away = response.status_code in (403, 407, 429) or response.is_server_error
                    refusal = status_fault(response, self.launch) if turned_away and not challenge else None
                    return challenge and challenge.params, refusal
        return None, None

    def challenge(self, params: Mapping[str, str] | None) -> Challenge | None:
        """Only the pointer to the metadata: Saarthi chooses the scopes itself, with the user."""
        pointer = (params or {}).get("resource_metadata")
        kept = {"resource_metadata": pointer} if pointer else {}
        return None if params is None else Challenge(server_url=self.launch.url, params=kept)

    def auth(
        self,
        issuer: str | None = None,
        scopes: Sequence[str] | None = None,
        redirect_uri: str | None = None,
        steps: OAuthSteps | None = None,
        grant: Grant | None = None,
        resource: str | None = None,
    ) -> UserAuth:
        """Tokens from a `grant` can be had again, so they are kept in memory only."""
        oauth = self.launch.oauth
        grant = grant or (client_credentials if oauth.grant == "client_credentials" else None)
        issuer = oauth.issuer or (self.tokens and self.tokens.issuer) or issuer
        client = None
        if oauth.client_id and issuer:
            signer = self._sign_assertion if oauth.private_key else None
            client = RegisteredClient(
                issuer=issuer, client_id=oauth.client_id, client_secret=oauth.client_secret, assertion_provider=signer
            )
        needs_document = grant and not client and oauth.client_metadata_url
        try:
            settings = ServerSettings(
                client=client,
                issuer=oauth.issuer,
                client_registration="metadata_document" if needs_document else "auto",
                grant=grant,
                resource=resource,
                scopes=scopes,
                redirect_uri=redirect_uri,
                allow_fixed_redirect_uri=oauth.has_fixed_redirect,
                registration_params={} if self.stays_signed_in else {"grant_types": ["authorization_code"]},
            )
            app = OAuthApp(
                _CLIENT_NAME,
                store=InMemoryOAuthStore() if grant or not self.tokens else _MaskingStore(self.tokens),
                client_metadata_url=oauth.client_metadata_url,
                server_settings={self.launch.url: settings},
                http_client_factory=self._http_client,
                steps=steps or self._steps(),
            )
            return app.auth(self.launch.url, user_id="local", account=oauth.connection or None)
        except ValueError as error:
            raise Failure("sign-in", f'The entry\'s "oauth" cannot be used: {error}.') from error

    async def sign_out(self) -> str | None:
        """Deletes the tokens. Gives the cause if the provider did not also revoke them."""
        revocation = _Revocation()
        auth = self.auth(steps=revocation)
        try:
            try:
                async with asyncio.timeout(_REVOKE_SECONDS):
                    return None if await auth.delete_tokens() else revocation.fault
            except TimeoutError:
                return f"The provider did not answer within {_REVOKE_SECONDS} s."
            finally:
                # The SDK may have been waiting for another process's refresh, and not have deleted them yet.
                await auth.delete_tokens(revoke=False)
        except OAuthError as error:
            raise oauth_fault(error) from error

    def _http_client(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers={"user-agent": USER_AGENT}, transport=_ThroughFrontDoor(self.launch), trust_env=False
        )

    async def _sign_assertion(self, audience: str) -> str:
        oauth, now = self.launch.oauth, int(time.time())
        claims = {"iss": oauth.client_id, "sub": oauth.client_id, "aud": audience, "jti": secrets.token_hex(16)}
        claims |= {"iat": now, "exp": now + _ASSERTION_SECONDS}
        return jwt.encode(claims, oauth.private_key or "", algorithm=oauth.signing_algorithm)
