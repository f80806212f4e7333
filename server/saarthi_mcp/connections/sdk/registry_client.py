"""Reads a registry's HTTP API. It sends no credentials."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2

from saarthi_mcp import wire
from saarthi_mcp.connections.failure import Failure
from saarthi_mcp.connections.sdk.http_client import USER_AGENT, client_options
from saarthi_mcp.connections.sdk.http_faults import network_fault, retry_after
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import MEGABYTE, REGISTRY_PAGE_BYTES
from saarthi_mcp.wire import Json

_PAGE_SIZE = 100
_CONNECT_SECONDS, _PAGE_SECONDS, _RECORD_SECONDS = 5, 60, 10
_TRIES = 4
_LONGEST_PAUSE_SECONDS = 30
_CHECK_ADDRESS = 'Check "registries" in the settings, and that no login portal is in the way.'


class Page(NamedTuple):
    records: list[Any]
    next_cursor: str | None
    # By the registry's clock.
    sent_at: float


class Refused(SaarthiError):
    """The registry has answered, and asking again in the same words would not help."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__("unavailable", message)
        self.status = status


class _Cut(SaarthiError):
    pass


class RegistryClient:
    def __init__(self, http: httpx2.AsyncClient, base: str) -> None:
        self._http, self._base = http, base

    async def page(self, cursor: str | None, changed_since: float | None) -> Page:
        """Changes are asked for in all versions, as one that is deleted may cease to be the latest."""
        params = {"limit": str(_PAGE_SIZE), **({"cursor": cursor} if cursor else {})}
        if changed_since is None:
            params["version"] = "latest"
        else:
            params["updated_since"] = datetime.fromtimestamp(changed_since, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        answer, sent_at = await self._get("", params, _PAGE_SECONDS, _TRIES)
        records, metadata = answer.get("servers", False), answer.get("metadata")
        following = metadata.get("nextCursor") if isinstance(metadata, dict) else None
        if not (isinstance(records, list | None) and isinstance(following, str | None)):
            raise self._not_a_registry()
        return Page(records or [], following or None, sent_at)

    async def record(self, name: str, version: str = "latest") -> Json | None:
        path = f"/{quote(name, safe='')}/versions/{quote(version, safe='')}"
        try:
            return (await self._get(path, {"include_deleted": "true"}, _RECORD_SECONDS, 2))[0]
        except Refused as error:
            if error.status == 404:
                return None
            raise

    async def _get(self, path: str, params: dict[str, str], seconds: float, tries: int) -> tuple[Json, float]:
        url = httpx2.URL(f"{self._base}/v0.1/servers{path}", params=params)
        for attempt in range(1, tries + 1):
            try:
                response, body = await self._send(url, seconds)
            except _Cut:
                # A connection that was kept open may have ended meanwhile.
                response, body = await self._send(url, seconds)
            if response.status_code == 200:
                return self._parsed(body), _sent_at(response)
            pause = retry_after(response) or 2 ** (attempt - 2)
            if not _may_pass(response) or attempt == tries or pause > min(seconds, _LONGEST_PAUSE_SECONDS):
                raise self._refusal(response)
            await asyncio.sleep(pause)
        raise AssertionError("there is at least one try")

    async def _send(self, url: httpx2.URL, seconds: float) -> tuple[httpx2.Response, bytearray]:
        body = bytearray()
        try:
            async with asyncio.timeout(seconds), self._http.stream("GET", url) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > REGISTRY_PAGE_BYTES:
                        size = f"{REGISTRY_PAGE_BYTES // MEGABYTE} MB"
                        raise SaarthiError("tooLarge", f"{self._base} sent more than {size} at once. {_CHECK_ADDRESS}")
                return response, body
        except TimeoutError as error:
            raise SaarthiError("timeout", f"{self._base} did not answer in {seconds} s. Try again later.") from error
        except httpx2.RequestError as error:
            cause = network_fault(error, url).message.replace("The request may have run.", "Try again.")
            was_cut = isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError)
            raise (_Cut if was_cut else SaarthiError)("unavailable", cause) from error
        except Failure as failure:
            raise SaarthiError("unavailable", failure.message) from failure

    def _parsed(self, body: bytearray) -> Json:
        with suppress(ValueError, RecursionError):
            if isinstance(answer := wire.well_formed(wire.decode(body)), dict):
                return answer
        raise self._not_a_registry()

    def _not_a_registry(self) -> SaarthiError:
        return SaarthiError("unavailable", f"{self._base} does not answer as an MCP registry does. {_CHECK_ADDRESS}")

    def _refusal(self, response: httpx2.Response) -> SaarthiError:
        status = response.status_code
        said = f"{self._base} answered {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
        if _may_pass(response):
            when = f"in {pause:.0f} s" if (pause := retry_after(response)) else "later"
            return SaarthiError("unavailable", f"{said}. Try again {when}.")
        if status in (401, 403):
            return Refused(status, f"{said}. Saarthi cannot sign in to a registry. Use one that is open to read.")
        if response.is_redirect:
            return Refused(status, f'{said}, and Saarthi does not follow that. Put its new address in "registries".')
        return Refused(status, f"{said}. {_CHECK_ADDRESS}")


@asynccontextmanager
async def open_registry(base: str, ca_file: Path | None) -> AsyncIterator[RegistryClient]:
    headers = {"user-agent": USER_AGENT, "accept": "application/json"}
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    async with httpx2.AsyncClient(headers=headers, timeout=timeout, **client_options(ca_file)) as http:
        yield RegistryClient(http, base)


def _may_pass(response: httpx2.Response) -> bool:
    return response.status_code in (408, 429) or response.status_code >= 500


def _sent_at(response: httpx2.Response) -> float:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    return time.time()
