"""JSON as it travels between processes."""

import gc
import hashlib
import json
import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any

Json = dict[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_BRACKETS_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def decode(data: bytes | bytearray) -> Any:
    # Parsed JSON has no cycles, and collecting while it grows doubles the time of a large message.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return json.loads(data.decode(errors="replace"))
    finally:
        if collecting:
            gc.enable()


def encode(value: Any, convert: Callable[[Any], Any] | None = None) -> bytes:
    """Compact JSON. NaN and the infinities, which JSON cannot hold, become null. `convert` handles other types."""
    try:
        return _encoder(convert).encode(value).encode()
    except ValueError:
        return encode(json.loads(json.dumps(value, default=convert), parse_constant=lambda _: None))


@cache
def _encoder(convert: Callable[[Any], Any] | None) -> json.JSONEncoder:
    return json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False, default=convert)


def well_formed(value: Any) -> Any:
    """Replaces half surrogate pairs, which JavaScript servers make by cutting strings and UTF-8 cannot hold."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii() or not _SURROGATE.search(text):
        return value
    return json.loads(_SURROGATE.sub("\ufffd", text))


def nests_deeper(data: bytes | bytearray, limit: int) -> bool:
    """Measures the nesting of encoded JSON without building it."""
    if len(data) <= 2 * limit:
        return False
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = data.translate(_BRACKETS_AS_STEPS, _NOT_STRUCTURE).replace(b'""', b"")
    outside_strings = b"".join(structure.split(b'"')[::2])
    return max(accumulate(memoryview(outside_strings).cast("b")), default=0) > limit


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
