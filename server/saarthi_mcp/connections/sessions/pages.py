"""Reads every page of one list. An error on any page is a failure."""

from typing import Any, NamedTuple

from saarthi_mcp.connections.calls import Call
from saarthi_mcp.connections.failure import Failure, SignInNeeded
from saarthi_mcp.connections.sessions.session import Session
from saarthi_mcp.limits import ITEMS_PER_LIST
from saarthi_mcp.messages.spec import METHOD_NOT_FOUND

_MOST_EMPTY_PAGES = 200
_LONGEST_TTL_SECONDS = 24 * 3600


class Listed(NamedTuple):
    items: list[Any]
    # For each page that says so, the seconds that it stays fresh.
    ttls: list[float]


async def read_pages(session: Session, method: str, key: str, seconds: float, listed: Listed) -> None:
    """Adds to `listed`, which after a failure has the pages before it."""
    cursors, cursor, empty_pages = set[str | int](), None, 0
    while True:
        try:
            page = await session.request(method, {} if cursor is None else {"cursor": cursor}, Call(seconds))
        except Failure as failure:
            # Some servers end a list with an empty cursor, and then refuse it.
            if (cursor is None and failure.code == METHOD_NOT_FOUND) or (cursor == "" and failure.code is not None):
                return
            if cursors and not isinstance(failure, SignInNeeded):
                failure.message = f"Page {len(cursors) + 1} of its {key} failed. {failure.message}"
                failure.transient |= failure.code is not None
            raise
        items, cursor, ttl = page.get(key), page.get("nextCursor"), page.get("ttlMs")
        if not isinstance(items, list | None):
            raise Failure("tools", f'The server\'s "{key}" is not a list. Tell its author.', kind="serverError")
        listed.items.extend(items or ())
        if isinstance(ttl, int | float):
            listed.ttls.append(min(ttl, 1000 * _LONGEST_TTL_SECONDS) / 1000 if ttl > 0 else 0)
        if max(len(listed.items), len(cursors)) > ITEMS_PER_LIST:
            message = f"The server lists more than the limit of {ITEMS_PER_LIST:,} {key}. Narrow what it offers."
            raise Failure("tools", message, kind="tooLarge")
        # A number is not a legal cursor. Servers that use one count on past the end.
        if not (isinstance(cursor, str) or (type(cursor) is int and items)) or cursor in cursors:
            return
        if (empty_pages := 0 if items else empty_pages + 1) > _MOST_EMPTY_PAGES:
            message = (
                f"The server's list of {key} does not end: {empty_pages} pages in a row were empty. Tell its author."
            )
            raise Failure("tools", message, kind="serverError")
        cursors.add(cursor)
