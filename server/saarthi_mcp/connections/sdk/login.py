"""One sign-in in the browser."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from urllib.parse import parse_qs, urlsplit

from mcp.client.oauth import OAuthError, PreRegistrationRequiredError, Tokens, UserAuth

from saarthi_mcp.config.format.models import OAuth
from saarthi_mcp.config.values.urls import origin
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.authorizer import Authorizer
from saarthi_mcp.connections.sdk.callback import callback_page
from saarthi_mcp.connections.sdk.http_faults import oauth_fault

# A client that the user registers needs an address that never changes.
_DEFAULT_FIXED_PORT = 43117
_WAIT_MINUTES = 10

OpenUrl = Callable[[str], Awaitable[None]]


def fixed_redirect_uri(oauth: OAuth) -> str:
    return oauth.redirect_uri or f"http://127.0.0.1:{oauth.callback_port or _DEFAULT_FIXED_PORT}/callback"


class Login:
    def __init__(self, authorizer: Authorizer, issuer: str) -> None:
        self.port: int | None = None
        self._authorizer, self._issuer = authorizer, issuer
        self._session_id = secrets.token_hex(16)
        self._state: str | None = None
        self._origin = ""
        loop = asyncio.get_running_loop()
        self._address: asyncio.Future[str] = loop.create_future()
        self._outcome: asyncio.Future[str | None] = loop.create_future()

    @property
    def running(self) -> bool:
        return not self._outcome.done()

    async def run(
        self,
        scopes: Sequence[str],
        challenge: Mapping[str, str] | None,
        last_port: int | None,
        open_url: OpenUrl,
    ) -> Tokens:
        oauth = self._authorizer.launch.oauth
        address = urlsplit(fixed_redirect_uri(oauth))
        fixed_port = address.port if oauth.has_fixed_redirect else oauth.callback_port
        async with AsyncExitStack() as listening:
            try:
                page = callback_page(
                    self._respond, fixed_port or last_port, fixed=bool(fixed_port), host=address.hostname or ""
                )
                self.port = await listening.enter_async_context(page)
                registered = f"http://127.0.0.1:{self.port}/{{issuer_hash}}/callback"
                redirect_uri = fixed_redirect_uri(oauth) if oauth.has_fixed_redirect else registered
                self._origin = origin(redirect_uri)
                tokens = await self._authorize(
                    self._authorizer.auth(self._issuer, scopes, redirect_uri), challenge, open_url
                )
                self._outcome.set_result(None)
                return tokens
            except (OAuthError, TimeoutError) as error:
                self._outcome.set_result(fault := _explain(error, oauth))
                raise Failure("sign-in", fault) from error
            finally:
                if self.running:
                    self._outcome.set_result("The sign-in was cancelled.")

    async def _authorize(self, auth: UserAuth, challenge: Mapping[str, str] | None, open_url: OpenUrl) -> Tokens:
        request = await auth.start_authorization(self._authorizer.challenge(challenge), session_id=self._session_id)
        self._state = request.state
        async with asyncio.timeout(60 * _WAIT_MINUTES):
            await open_url(request.url)
            address = await self._address
        if not address:
            raise Failure("sign-in", "A newer sign-in took the place of this one.")
        await auth.finish_authorization(address, session_id=self._session_id)
        tokens = await auth.get_tokens()
        assert tokens
        return tokens

    async def finish(self, address: str) -> None:
        """Takes the address that the browser ended on, from the callback page or pasted by the user."""
        if not self._is_ours(address):
            message = "That is not the address this sign-in ended on. Copy all of it from the browser's address bar."
            raise Failure("sign-in", message, kind="invalidArguments")
        if not self._address.done():
            self._address.set_result(address.strip())
        if fault := await asyncio.shield(self._outcome):
            raise Failure("sign-in", fault)

    async def abandon(self) -> None:
        """Ends this attempt and frees its port for the next."""
        if not self._address.done():
            self._address.set_result("")
        await asyncio.shield(self._outcome)

    def _is_ours(self, address: str) -> bool:
        return self._state is not None and parse_qs(address.strip().partition("?")[2]).get("state") == [self._state]

    async def _respond(self, target: str) -> tuple[int, str, str]:
        if not self._is_ours(target):
            return 404, "Not this sign-in", "This page belongs to no sign-in in progress. Start again from Saarthi."
        try:
            await self.finish(self._origin + target)
        except Failure as failure:
            return 400, "Not signed in", failure.message
        return 200, "Signed in", "You can close this tab and go back to Saarthi."


def _explain(error: Exception, oauth: OAuth) -> str:
    if isinstance(error, PreRegistrationRequiredError):
        return (
            f"{error.issuer} does not register clients by itself. Register one there with the redirect address "
            f'{fixed_redirect_uri(oauth)}, and put its id in the entry\'s "oauth.clientId".'
        )
    if not isinstance(error, OAuthError):
        return f"The sign-in was not finished within {_WAIT_MINUTES} minutes. Start it again."
    if error.reason == "access_denied":
        return "Access was denied on the sign-in page. Start again to try once more."
    return oauth_fault(error).message
