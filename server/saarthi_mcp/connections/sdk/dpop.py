"""DPoP (RFC 9449): tokens that work only with a proof, signed for each request by the key that they are bound to."""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial

import httpx2
import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm
from mcp.client.oauth import (
    Discovery,
    OAuthError,
    OAuthSteps,
    PendingAuthorization,
    RegisteredClient,
    StepContext,
    Tokens,
    UserAuth,
)

from saarthi_mcp.connections.sdk.http_client import NEEDS_DPOP

_ALGORITHM = "ES256"
_WANTS_NONCE = "use_dpop_nonce"
# The key is stored with the tokens, so it is encrypted, shared and deleted as they are.
_STORED_KEY = "saarthi_dpop_key_1"
# The SDK refuses to store the type "DPoP".
_BOUND_TYPE = "saarthi_dpop_1"


class ProofKey:
    def __init__(self, stored: str | None = None) -> None:
        key = ECAlgorithm.from_jwk(stored) if stored else ec.generate_private_key(ec.SECP256R1())
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        self._key, self._public = key, ECAlgorithm.to_jwk(key.public_key(), as_dict=True)
        self.stored = ECAlgorithm.to_jwk(key)

    @property
    def thumbprint(self) -> str:
        return _hash(json.dumps(self._public, sort_keys=True, separators=(",", ":")))

    def sign(self, request: httpx2.Request, nonce: str | None, access_token: str | None = None) -> None:
        address = request.url.copy_with(userinfo=b"", query=None, fragment=None)
        claims = {"jti": secrets.token_urlsafe(16), "htm": request.method, "htu": str(address), "iat": int(time.time())}
        claims |= {"nonce": nonce} if nonce else {}
        claims |= {"ath": _hash(access_token)} if access_token else {}
        request.headers["DPoP"] = jwt.encode(claims, self._key, _ALGORITHM, {"typ": "dpop+jwt", "jwk": self._public})


def supports_dpop(discovery: Discovery) -> bool:
    algorithms = (discovery.authorization_server.model_extra or {}).get("dpop_signing_alg_values_supported")
    return isinstance(algorithms, list) and _ALGORITHM in algorithms


def key_if_wanted(chosen: bool | None, discovery: Discovery, challenge: Mapping[str, str] | None) -> ProofKey | None:
    """Where a bearer token will do, it is the surer one: the MCP server may refuse this kind of proof."""
    is_needed = supports_dpop(discovery) and (challenge or {}).get(NEEDS_DPOP) == "yes"
    return ProofKey() if (is_needed if chosen is None else chosen) else None


class BindingSteps(OAuthSteps):
    """Binds new tokens to `key`, if there is one, and refreshed tokens to the key of those that they replace."""

    def __init__(self, key: ProofKey | None = None) -> None:
        self._key = key
        self._nonce: str | None = None

    async def start_authorization(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> PendingAuthorization:
        params |= {"dpop_jkt": self._key.thumbprint} if self._key else {}
        return await super().start_authorization(ctx, discovery, client, scopes, **params)

    async def finish_authorization(
        self, ctx: StepContext, pending: PendingAuthorization, callback_url: str, /, **params: str | None
    ) -> Tokens:
        step = super().finish_authorization
        return await self._bound(ctx, self._key, lambda ctx: step(ctx, pending, callback_url, **params))

    async def refresh(self, ctx: StepContext, tokens: Tokens, /, **params: str | None) -> Tokens:
        step = super().refresh
        return await self._bound(ctx, _key_of(tokens), lambda ctx: step(ctx, tokens, **params))

    async def request_tokens(
        self,
        ctx: StepContext,
        discovery: Discovery,
        client: RegisteredClient | None,
        scopes: Sequence[str],
        /,
        **params: str | None,
    ) -> Tokens:
        step = super().request_tokens
        return await self._bound(ctx, self._key, lambda ctx: step(ctx, discovery, client, scopes, **params))

    async def _bound(
        self, ctx: StepContext, key: ProofKey | None, step: Callable[[StepContext], Awaitable[Tokens]]
    ) -> Tokens:
        if key is None:
            tokens = await step(ctx)
            # The SDK keeps whatever else the answer has, and that must not pass for a key.
            return tokens.model_copy(update={"extra": tokens.extra | {_STORED_KEY: None}})
        proving = replace(ctx, http_client_factory=partial(self._proving_client, ctx, key))
        try:
            tokens = await step(proving)
        except OAuthError as error:
            if error.error_code != _WANTS_NONCE:
                raise
            tokens = await step(proving)
        # A server may bind only the refresh token, so the key is kept with a bearer token too.
        kind = _BOUND_TYPE if tokens.token_type.lower() == "dpop" else tokens.token_type
        return tokens.model_copy(update={"token_type": kind, "extra": tokens.extra | {_STORED_KEY: key.stored}})

    def _proving_client(self, ctx: StepContext, key: ProofKey) -> httpx2.AsyncClient:
        async def prove(request: httpx2.Request) -> None:
            key.sign(request, self._nonce)

        async def note_nonce(response: httpx2.Response) -> None:
            self._nonce = response.headers.get("dpop-nonce", self._nonce)

        assert ctx.http_client_factory
        client = ctx.http_client_factory()
        client.event_hooks = {"request": [prove], "response": [note_nonce]}
        return client


class ProvingAuth(httpx2.Auth):
    """Lets the SDK choose and renew the token, and sends one that is bound with its proof."""

    def __init__(self, auth: UserAuth) -> None:
        self._auth = auth
        # The latest access token, and its key if it is bound.
        self._latest: tuple[str, ProofKey | None] = ("", None)
        self._nonce: str | None = None

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        async with aclosing(self._auth.async_auth_flow(request)) as flow:
            request = await anext(flow)
            while True:
                token = request.headers.get("authorization", "").removeprefix("Bearer ")
                if key := await self._key_for(token):
                    response = yield self._proven(request, key, token)
                    if self._take_nonce(response):
                        response = yield self._proven(request, key, token)
                        self._take_nonce(response)
                else:
                    # From a try with an earlier token.
                    request.headers.pop("DPoP", None)
                    response = yield request
                try:
                    request = await flow.asend(response)
                except StopAsyncIteration:
                    return

    async def _key_for(self, token: str) -> ProofKey | None:
        if token and token != self._latest[0]:
            tokens = await self._auth.get_tokens()
            self._latest = token, _key_of(tokens) if tokens and tokens.token_type == _BOUND_TYPE else None
        return self._latest[1] if token else None

    def _proven(self, request: httpx2.Request, key: ProofKey, token: str) -> httpx2.Request:
        request.headers["Authorization"] = f"DPoP {token}"
        key.sign(request, self._nonce, token)
        return request

    def _take_nonce(self, response: httpx2.Response) -> bool:
        """Whether the request was refused for the want of it."""
        self._nonce = response.headers.get("dpop-nonce", self._nonce)
        return response.status_code == 401 and _WANTS_NONCE in response.headers.get("www-authenticate", "")


def _key_of(tokens: Tokens) -> ProofKey | None:
    return ProofKey(stored) if (stored := tokens.extra.get(_STORED_KEY)) else None


def _hash(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
