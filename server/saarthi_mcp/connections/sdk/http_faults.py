"""Says in plain words what an HTTP failure means, and what to do about it."""

import socket
import sqlite3
import ssl
import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime

import httpx2
from mcp.client.oauth import AuthorizationRequiredError, Challenge, OAuthError, OAuthUnavailableError

from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.connections.failure import FailedStep, Failure, SignInNeeded
from saarthi_mcp.connections.sdk.http_client import proxy_for
from saarthi_mcp.connections.token_file import is_damage

_LONGEST_RETRY_AFTER = 3600
_LONGEST_DESCRIPTION = 150
_EXPLAINED = "explained"
_STEP_OF_STATUS: dict[int, FailedStep] = {403: "sign-in", 404: "address", 407: "address"}
_ADVICE = {
    400: 'The server did not understand the request. Check "type" and "headers".',
    403: "The server knows who you are but refuses access. Check the account's rights and the token's scopes.",
    404: 'Nothing is served at this path. Check the "url": MCP endpoints often end in /mcp or /sse.',
    405: 'The server does not speak this transport here. Remove "type" to try both, or check the "url".',
    407: "The proxy wants credentials. Put them in the proxy variable.",
    429: "The server is limiting requests. Try again later.",
}


def status_fault(response: httpx2.Response, launch: RemoteLaunch, detail: str = "") -> Failure:
    status = response.status_code
    said = f"The server answered {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
    said += f" ({detail})." if detail else "."
    challenge = Challenge.from_response(response, launch.url)
    if challenge and (reason := challenge.params.get("error_description")) and reason not in said:
        said += f" It says: {reason.rstrip('.')}."
    if challenge and launch.authorizes_itself:
        advice = 'It rejected the "Authorization" header from the config. Check its value, or remove it to sign in.'
        return Failure("sign-in", f"{said} {advice}", status=status)
    if challenge:
        keyed = ' If it takes a key instead, check "headers".' if not challenge.params else ""
        return SignInNeeded(f"Sign in to use it. {said}{keyed}", challenge.params)
    if response.is_redirect:
        target = response.url.join(response.headers.get("location", ""))
        target = target.copy_with(userinfo=b"", query=None, fragment=None)
        advice = f'It redirects to {target}, where headers must not follow. If you trust it, use it as the "url".'
        return Failure("address", f"{said} {advice}", status=status)
    advice = _ADVICE.get(status, "The fault is on its side. Try again later." if status >= 500 else 'Check the "url".')
    step = _STEP_OF_STATUS.get(status, "request")
    transient = status >= 500 or status in (408, 429)
    wait = retry_after(response) if transient else 0
    asked = f" It asks for a pause of {wait:.0f} s." if wait else ""
    return Failure(
        step, f"{said}{asked} {advice}", kind="serverError", transient=transient, status=status, retry_after=wait
    )


def retry_after(response: httpx2.Response) -> float:
    """The header holds seconds or a date."""
    given = response.headers.get("retry-after", "").strip()
    try:
        if given[:1].isdigit() and ":" not in given:
            seconds = float(given)
        else:
            seconds = parsedate_to_datetime(given).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)


def content_fault(content_type: str) -> Failure:
    what = "an HTML page" if "html" in content_type else f"{content_type or 'no content type'}"
    message = f'The address returns {what}, not MCP. Check the "url", and that no login portal is in the way.'
    return Failure("address", message, kind="serverError", status=200)


def network_fault(error: httpx2.RequestError, url: httpx2.URL) -> Failure:
    causes = list(_causes(error))
    proxy = proxy_for(url)
    place = f"the proxy {httpx2.URL(proxy).netloc.decode()}" if proxy else url.netloc.decode()
    if certificate := next((each for each in causes if isinstance(each, ssl.SSLCertVerificationError)), None):
        cause = getattr(certificate, "verify_message", certificate)
        advice = 'If a private authority signed it, name its certificate in the "caFile" setting.'
        return Failure("tls", f"The TLS certificate of {url.host} is not trusted: {cause}. {advice}")
    if not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        message = f"The connection to {place} was cut before the answer came. The request may have run."
        return Failure("connection", message, transient=True)
    if any(type(each) is ssl.SSLError for each in causes):
        return Failure("tls", f"The TLS handshake with {place} failed. If it serves plain HTTP, use http://.")
    if isinstance(error, httpx2.ProxyError):
        message = f"The connection was refused by {place} ({error}). Check the proxy variables."
    elif any(isinstance(each, socket.gaierror) for each in causes):
        message = f"The name of {place} could not be looked up. Check its spelling and your network."
    elif any(isinstance(each, ConnectionRefusedError) for each in causes):
        message = f"The connection to {place} was refused. Check that the server is running, and on this port."
    else:
        message = f"Could not reach {place}. Check the address and your network."
    return Failure("address", message, transient=True, never_ran=True)


def is_network_away(error: httpx2.RequestError, url: httpx2.URL) -> bool:
    """Nothing was sent, and nothing says that the server is gone, as a refusal from its own port would."""
    refused = any(isinstance(each, ConnectionRefusedError) for each in _causes(error)) and not proxy_for(url)
    return network_fault(error, url).never_ran and not refused


def explained(message: str) -> OAuthError:
    """An error that passes through the SDK, which keeps only its words and its reason for a while."""
    return OAuthError(message, reason=_EXPLAINED)


def refusal_words(error: OAuthError) -> str:
    """What an authorization server gave as its reason."""
    code = error.error_code or str(error).split(". ")[0].rstrip(".")
    return f"{code}: {error.description[:_LONGEST_DESCRIPTION].rstrip('.')}" if error.description else code


def oauth_fault(error: OAuthError) -> Failure:
    if error.reason == _EXPLAINED:
        return Failure("sign-in", str(error))
    if isinstance(error, AuthorizationRequiredError):
        more_scopes = error.challenge and error.challenge.insufficient_scope
        cause = "The sign-in lacks a scope that the server asks for" if more_scopes else "The sign-in has ended"
        return SignInNeeded(f"{cause}. Sign in again.", error.challenge and error.challenge.params)
    if error.reason == "store_failed":
        return _store_fault(error)
    if isinstance(error, OAuthUnavailableError):
        message = f"The authorization server is out of reach ({error}). Any sign-in is kept; try again later."
        return Failure("sign-in", message, transient=True, retry_after=error.retry_after or 0)
    # The SDK's later sentences advise programmers.
    cause = str(error).split(". ")[0].rstrip(".") + (f" ({error.description})" if error.description else "")
    return Failure("sign-in", f'Signing in failed: {cause}. Try again, or check the entry\'s "oauth".')


def _store_fault(error: OAuthError) -> Failure:
    cause = next((each for each in _causes(error) if isinstance(each, sqlite3.Error | OSError)), error)
    if is_damage(cause):
        return SignInNeeded(f"Saarthi's file of saved sign-ins is damaged ({cause}). Sign in again to replace it.")
    message = f"Saarthi's file of saved sign-ins cannot be used ({cause}). Check the state folder's access and space."
    return Failure("sign-in", message, transient=True)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(member)
        error = error.__cause__ or error.__context__
