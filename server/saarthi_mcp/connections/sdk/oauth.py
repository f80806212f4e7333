"""The SDK's OAuth client, set up from an entry. Nothing here opens a browser."""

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
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    OAuthSteps,
    RegisteredClient,
    ServerSettings,
    StepContext,
    StoreKey,
    UserAuth,
    client_credentials,
)

from saarthi_mcp import wire
from saarthi_mcp.config.launch import RemoteLaunch
from saarthi_mcp.connections.context import Tokens
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, client_options
from saarthi_mcp.connections.sdk.http_faults import network_fault, oauth_fault

_CLIENT_NAME = "Saarthi MCP"
_ASSERTION_SECONDS = 300


class _MaskingStore(FileOAuthStore):
    """Tells the masker each token that is read, as a server may echo one in an error."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens.folder, encryption_key=tokens.key())
        self._masker = tokens.masker

    async def get(self, key: StoreKey) -> str | None:
        stored = await super().get(key)
        held = (wire.decode(stored.encode()).get("tokens") if stored and stored.startswith("{") else None) or {}
        self._masker.learn(filter(None, (held.get("access_token"), held.get("refresh_token"))))
        return stored


@dataclass(frozen=True)
class Authorizer:
    launch: RemoteLaunch
    tokens: Tokens | None = None

    async def discover(self, challenge: Mapping[str, str] | None = None) -> Discovery:
        context = StepContext(
            server_url=self.launch.url,
            settings=ServerSettings(issuer=self.launch.oauth.issuer),
            http_client_factory=self._http_client,
            challenge=self.challenge(challenge),
        )
        return await OAuthSteps().discover(context)

    async def survey(self, known: dict[str, str] | None) -> tuple[Discovery | None, dict[str, str] | None]:
        """How the server signs people in, if at all, and the challenge that it gives a stranger."""
        challenge = known
        try:
            if (fresh := await self._knock()) is not None:
                challenge = fresh
            return await self.discover(challenge), challenge
        except OAuthError as error:
            if challenge is None and error.reason in ("metadata_not_found", "insecure_server_url"):
                return None, None
            raise oauth_fault(error) from error

    async def _knock(self) -> dict[str, str] | None:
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
                    return challenge and challenge.params
        return None

    def challenge(self, params: Mapping[str, str] | None) -> Challenge | None:
        """Only the pointer to the metadata: Saarthi chooses the scopes itself, with the user."""
        pointer = (params or {}).get("resource_metadata")
        kept = {"resource_metadata": pointer} if pointer else {}
        return None if params is None else Challenge(server_url=self.launch.url, params=kept)

    def auth(
        self, issuer: str | None = None, scopes: Sequence[str] | None = None, redirect_uri: str | None = None
    ) -> UserAuth:
        oauth = self.launch.oauth
        unattended = oauth.grant == "client_credentials"
        issuer = oauth.issuer or (self.tokens and self.tokens.issuer) or issuer
        client = None
        if oauth.client_id and issuer:
            signer = self._sign_assertion if oauth.private_key else None
            client = RegisteredClient(
                issuer=issuer, client_id=oauth.client_id, client_secret=oauth.client_secret, assertion_provider=signer
            )
        try:
            settings = ServerSettings(
                client=client,
                issuer=oauth.issuer,
                grant=client_credentials if unattended else None,
                scopes=scopes,
                redirect_uri=redirect_uri,
                allow_fixed_redirect_uri=bool(oauth.client_id or oauth.client_metadata_url),
            )
            app = OAuthApp(
                _CLIENT_NAME,
                store=InMemoryOAuthStore() if unattended or not self.tokens else _MaskingStore(self.tokens),
                client_metadata_url=oauth.client_metadata_url,
                server_settings={self.launch.url: settings},
                http_client_factory=self._http_client,
            )
            return app.auth(self.launch.url, user_id="local", account=oauth.connection or None)
        except ValueError as error:
            raise Failure("sign-in", f'The entry\'s "oauth" cannot be used: {error}.') from error

    def _http_client(self) -> httpx2.AsyncClient:
        # Without the entry's headers, which are for the MCP server alone.
        return httpx2.AsyncClient(headers={"user-agent": USER_AGENT}, **client_options(self.launch.ca_file))

    async def _sign_assertion(self, audience: str) -> str:
        oauth, now = self.launch.oauth, int(time.time())
        claims = {"iss": oauth.client_id, "sub": oauth.client_id, "aud": audience, "jti": secrets.token_hex(16)}
        claims |= {"iat": now, "exp": now + _ASSERTION_SECONDS}
        return jwt.encode(claims, oauth.private_key or "", algorithm=oauth.signing_algorithm)


async def background_auth(launch: RemoteLaunch, tokens: Tokens | None) -> httpx2.Auth | None:
    """Uses and refreshes a saved sign-in."""
    if launch.authorizes_itself:
        return None
    authorizer = Authorizer(launch, tokens)
    if launch.oauth.grant == "client_credentials":
        discovery = await authorizer.discover()
        scopes = discovery.scopes if launch.oauth.scopes is None else launch.oauth.scopes
        return authorizer.auth(discovery.authorization_server.issuer, scopes)
    return authorizer.auth() if tokens else None
