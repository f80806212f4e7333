"""Cuts long results for an agent, and keeps the rest to be read in pages."""

import json
import re
import secrets
from typing import Any

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import AGENT_RESULT_BYTES, AGENT_RESULT_CHARACTERS, AGENT_RESULT_LINES, MESSAGE_BYTES
from saarthi_mcp.wire import Json

URI_PREFIX = "saarthi://results/"
_URI = re.compile(rf"{URI_PREFIX}(\w+)/(\d{{1,12}})")
# Room for the note, so that the whole stays within the limits.
_NOTE_CHARACTERS = 500
_NOTE_LINES = 10
_KEPT_CHARACTERS = 2 * MESSAGE_BYTES
_KEPT_RESULTS = 100


class LongResults:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._texts)

    def cut(self, result: Json, how_to_read: str) -> Json:
        """`how_to_read` has a `{}` for the address of the next page."""
        blocks = result["content"] if isinstance(result.get("content"), list) else []
        texts = [text for block in blocks if (text := _text_of(block)) is not None]
        structured = (
            json.dumps(result["structuredContent"], ensure_ascii=False) if "structuredContent" in result else ""
        )
        text = "\n".join(texts)
        if _fits(text) and _fits(structured):
            return result
        if structured and not _repeats(result["structuredContent"], text):
            text = "\n".join([*texts, structured])
        page = self.page(f"{URI_PREFIX}{self._keep(text)}/0", how_to_read)
        others = [block for block in blocks if _text_of(block) is None]
        kept = {key: value for key, value in result.items() if key != "structuredContent"}
        return {**kept, "content": [{"type": "text", "text": page}, *others]}

    def page(self, uri: str, how_to_read: str) -> str:
        match = _URI.fullmatch(uri)
        if not match or match[1] not in self._texts:
            raise SaarthiError("invalidArguments", "No result is kept at that address any more. Call the tool again.")
        text, start = self._texts[match[1]], int(match[2])
        if (end := start + len(_page_at(text, start))) >= len(text):
            return text[start:]
        next_step = how_to_read.replace("{}", f"{URI_PREFIX}{match[1]}/{end}")
        return f"{text[start:end]}\n\n[Cut at character {end:,} of {len(text):,}. To read on, {next_step}.]"

    def _has_room_for(self, text: str) -> bool:
        characters = sum(map(len, self._texts.values())) + len(text)
        return len(self._texts) < _KEPT_RESULTS and characters <= _KEPT_CHARACTERS

    def _keep(self, text: str) -> str:
        while self._texts and not self._has_room_for(text):
            del self._texts[next(iter(self._texts))]
        key = secrets.token_hex(6)
        self._texts[key] = text
        return key


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _fits(text: str) -> bool:
    return (
        len(text) <= AGENT_RESULT_CHARACTERS
        and len(_utf8(text)) <= AGENT_RESULT_BYTES
        and text.count("\n") < AGENT_RESULT_LINES
    )


def _page_at(text: str, start: int) -> str:
    page = text[start : start + AGENT_RESULT_CHARACTERS - _NOTE_CHARACTERS]
    page = "\n".join(page.split("\n")[: AGENT_RESULT_LINES - _NOTE_LINES])
    whole_characters = _utf8(page)[: AGENT_RESULT_BYTES - _NOTE_CHARACTERS].decode(errors="ignore")
    return page[: len(whole_characters)]


def _repeats(structured: Any, text: str) -> bool:
    """Servers usually send the same data both ways."""
    if isinstance(structured, dict) and list(structured.values()) == [text]:
        return True
    try:
        return json.loads(text) == structured
    except (ValueError, RecursionError):
        return False


def _text_of(block: Any) -> str | None:
    match block:
        case {"type": "text", "text": str() as text} | {"type": "resource", "resource": {"text": str() as text}}:
            return text
    return None
