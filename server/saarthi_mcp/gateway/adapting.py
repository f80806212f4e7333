"""Fits what servers send to the client's protocol version. Clients reject a whole reply for one item that does not."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import ValidationError

from saarthi_mcp.messages import shapes, spec
from saarthi_mcp.messages.tasks import RELATED_TASK_META_KEY
from saarthi_mcp.wire import Json

_FIRST_VERSION = {"audio": "2025-03-26", "resource_link": "2025-06-18"}
_BLOCKS = {
    "text": shapes.TextContent,
    "image": shapes.ImageContent,
    "audio": shapes.AudioContent,
    "resource_link": shapes.ResourceLink,
    "resource": shapes.EmbeddedResource,
}
_BASE64 = re.compile(r"[A-Za-z0-9+/\s]*+={0,2}\s*", re.ASCII)
_TIME_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
_NESTED = ("annotations", "icons", "arguments")
_META_OF_THE_HOP = (
    "progressToken",
    RELATED_TASK_META_KEY,
    spec.PROTOCOL_VERSION_META_KEY,
    spec.CLIENT_INFO_META_KEY,
    spec.CLIENT_CAPABILITIES_META_KEY,
    spec.SERVER_INFO_META_KEY,
    spec.LOG_LEVEL_META_KEY,
)
_MOST_ROUNDS = 3
_LONGEST_QUOTE = 2_000


def listed(model: Any, items: Iterable[Json]) -> list[Json]:
    """An item that cannot be made to fit is left out, and so is a field that the protocol does not have."""
    known = {field.alias for field in model.model_fields.values()}
    kept: list[Json] = []
    for item in items:
        if fitted := _fitted(model, {key: value for key, value in item.items() if key in known}):
            kept.append(fitted)
        else:
            _report_left_out(model.__name__, str(item.get("name") or item.get("uri"))[:200])
    return kept


def end_to_end(meta: Json) -> Json:
    """A `_meta` without what holds only between Saarthi and one of its two sides."""
    return {key: value for key, value in meta.items() if key not in _META_OF_THE_HOP}


def tool_result(result: Json, version: str) -> Json:
    content, structured = result.get("content"), result.get("structuredContent")
    blocks = [_block(each, version) for each in (content if isinstance(content, list) else filter(None, [content]))]
    fitted = {key: value for key, value in _with_sound_meta(result).items() if value is not None} | {"content": blocks}
    if not isinstance(structured, dict | None) and version not in spec.MODERN_PROTOCOL_VERSIONS:
        fitted["structuredContent"] = {"result": structured}
        fitted["content"] = blocks or [_text(json.dumps(structured, ensure_ascii=False))]
    if "isError" in fitted:
        fitted["isError"] = bool(fitted["isError"]) and fitted["isError"] != "false"
    return fitted


def prompt_result(result: Json, version: str) -> Json:
    messages = [
        {**each, "role": "assistant" if each.get("role") == "assistant" else "user", "content": _block(part, version)}
        for each in _objects(result.get("messages"))
        for part in (each["content"] if isinstance(each.get("content"), list) else [each.get("content")])
    ]
    described = isinstance(result.get("description"), str)
    kept = {key: value for key, value in _with_sound_meta(result).items() if described or key != "description"}
    return {**kept, "messages": messages}


def resource_result(result: Json, uri: str) -> Json:
    contents = [
        _fitted(_contents_model(each), {"uri": uri, **each}) or {"uri": uri, "text": _quoted(each)}
        for each in _objects(result.get("contents"))
    ]
    return {**_with_sound_meta(result), "contents": contents}


def _block(block: Any, version: str) -> Json:
    """A part that the client cannot take becomes text that says what it was."""
    if isinstance(block, str):
        return _text(block)
    kind = str(block.get("type")) if isinstance(block, dict) else ""
    if kind in _BLOCKS and version >= _FIRST_VERSION.get(kind, ""):
        whole = block
        if kind == "resource" and isinstance(inner := block.get("resource"), dict):
            whole = {**block, "resource": _fitted(_contents_model(inner), inner)}
        if fitted := _fitted(_BLOCKS[kind], whole):
            return fitted
    return _text(_quoted(block))


def _contents_model(contents: Json) -> Any:
    return shapes.TextResourceContents if isinstance(contents.get("text"), str) else shapes.BlobResourceContents


def _fitted(model: Any, item: Json) -> Json | None:
    """Without the optional fields that are malformed. None if a required one is."""
    item = _tidied(item)
    if any(key in item and not _is_base64(item[key]) for key in ("data", "blob") if key in model.model_fields):
        return None
    # Leaving a field out can leave the object that held it incomplete, which is then left out in turn.
    for _ in range(_MOST_ROUNDS):
        try:
            model.model_validate(item, strict=True, by_name=False)
        except ValidationError as invalid:
            paths = [error["loc"] for error in invalid.errors()]
            if any(path[0] not in item for path in paths):
                return None
            item = _without(item, paths)
        else:
            return item
    return None


def _without(value: Any, paths: list[tuple[str | int, ...]]) -> Any:
    """Drops the innermost field on each path. A list goes as a whole."""
    kept: Json = {}
    for key, item in value.items():
        inner = [path[1:] for path in paths if path[0] == key]
        if not inner:
            kept[key] = item
        elif isinstance(item, dict) and all(path and path[0] in item for path in inner):
            kept[key] = _without(item, inner)
    return kept


def _tidied(value: Any) -> Any:
    """Python's SDK takes null for an unset field, and any text for a time. TypeScript's does not."""
    if isinstance(value, list):
        return list(map(_tidied, value))
    if not isinstance(value, dict):
        return value
    return {
        key: _tidied(item) if key in _NESTED else item
        for key, item in value.items()
        if item is not None and (key != "lastModified" or _is_time(item))
    }


def _is_time(text: Any) -> bool:
    try:
        return bool(_TIME_WITH_ZONE.fullmatch(text) and datetime.fromisoformat(text))
    except (TypeError, ValueError):
        return False


def _is_base64(data: Any) -> bool:
    if not (isinstance(data, str) and _BASE64.fullmatch(data)):
        return False
    length = len("".join(data.split()))
    return length % 4 == 0 if "=" in data else length % 4 != 1


def _with_sound_meta(result: Json) -> Json:
    rest, meta = {key: value for key, value in result.items() if key != "_meta"}, result.get("_meta")
    if not isinstance(meta, dict):
        return rest
    return rest | {"_meta": end_to_end(meta)}


def _objects(items: Any) -> list[Json]:
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _quoted(part: Any) -> str:
    text = json.dumps(part, ensure_ascii=False)
    cut = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}… ({len(text):,} characters in all)"
    return f"[A part that this client cannot take: {cut}]"


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


@cache
def _report_left_out(kind: str, name: str) -> None:
    logging.getLogger(__name__).warning("The malformed %s %r is not offered.", kind, name)
