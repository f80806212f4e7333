"""Traffic as a page shows it: masked, and laid out for reading."""

import asyncio
import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NotRequired

from typing_extensions import TypedDict

from saarthi_mcp import wire
from saarthi_mcp.config.entry import rewrite_strings
from saarthi_mcp.config.values.secret_spotting import known_tokens, masker_for
from saarthi_mcp.connections.traffic import Direction, Kept, Outcome, Row
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.views import with_optional
from saarthi_mcp.masking import Masker

_BURST_SECONDS = 0.1
# The end of a message that was cut may be the start of a secret.
_UNSAFE_END = 4096


class TrafficRow(TypedDict):
    """A request with its `answer`, or a notification. Both are JSON text, or its start. `direction` is from Saarthi's
    side, `subject` is the tool, prompt, resource or task, and `fault` says why no answer came.
    """

    number: int
    time: str
    server: str
    direction: Direction
    method: str
    subject: str
    outcome: Outcome
    message: str
    answer: NotRequired[str]
    seconds: NotRequired[float]
    fault: NotRequired[str]


async def follow_traffic(host: Host, send: Callable[[list[TrafficRow]], None]) -> None:
    """Sends all that is kept and then, until it is cancelled, each row that is new or has changed."""
    host.logs.keep_traffic()
    unsent = {row: name for name, traffic in host.logs.traffic().items() for row in traffic.rows}
    has_news = asyncio.Event()

    def note(name: str, row: Row) -> None:
        unsent[row] = name
        has_news.set()

    host.logs.traffic_followers.append(note)
    try:
        while True:
            rows = sorted((row for row in unsent if row.is_kept), key=lambda row: row.number)
            send([_shown(host.masker, unsent[row], row) for row in rows])
            unsent.clear()
            has_news.clear()
            await has_news.wait()
            await asyncio.sleep(_BURST_SECONDS)
    finally:
        host.logs.traffic_followers.remove(note)


def clear_traffic(host: Host) -> None:
    for traffic in host.logs.traffic().values():
        traffic.clear()


def _shown(masker: Masker, server: str, row: Row) -> TrafficRow:
    view: TrafficRow = {
        "number": row.number,
        "time": datetime.fromtimestamp(row.clock_time, UTC).isoformat(timespec="milliseconds"),
        "server": server,
        "direction": row.direction,
        "method": masker.distinctive.text(row.method),
        "subject": masker_for(row.subject).text(masker.text(row.subject)),
        "outcome": row.outcome,
        "message": _readable(masker, row.message),
    }
    answer, fault = row.answer and _readable(masker, row.answer), row.fault and masker.text(row.fault)
    return with_optional(view, answer=answer, seconds=row.seconds and round(row.seconds, 6), fault=fault)


def _readable(masker: Masker, kept: Kept) -> str:
    """People paste this into bug reports, so tokens of well-known shapes go too, though Saarthi never held them."""
    text, unknown = kept.data.decode(errors="replace"), Masker()
    unknown.learn(known_tokens(text))
    if len(kept.data) < kept.size:
        start = unknown.text(masker.text(text))[:-_UNSAFE_END]
        return f"{start}\n… cut here. The whole message has {kept.size:,} bytes."
    masked = rewrite_strings(masker.value(wire.decode(kept.data)), unknown.text)
    return json.dumps(wire.well_formed(masked), indent=2, ensure_ascii=False)
