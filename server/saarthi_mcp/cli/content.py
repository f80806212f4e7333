"""A result's content, as text for the terminal or as files."""

import base64
import json
import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from saarthi_mcp.cli.invocation import Invocation, UsageError
from saarthi_mcp.cli.terminal import warn
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json


def block_text(block: Any) -> str:
    match block:
        case {"type": "text", "text": str() as text} | {"type": "resource", "resource": {"text": str() as text}}:
            return text
        case {"type": "resource_link", "uri": uri}:
            return f"[resource {uri}]"
    if binary := _binary(block):
        return f"[{binary[1] or block.get('type')}, about {len(binary[0]) * 3 // 4:,} bytes. Save it with --output.]"
    return json.dumps(block, ensure_ascii=False)


class Output:
    """Where `--output` saves. It is checked before the call, so that no result is lost to a wrong path."""

    def __init__(self, given: str) -> None:
        self._path = Path(given).expanduser()
        self._is_folder = given.endswith(("/", os.sep)) or self._path.is_dir()
        folder = self._path if self._is_folder else self._path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"--output {given} cannot be written: {error.strerror}. Choose another.") from error
        if not os.access(self._path if self._path.exists() else folder, os.W_OK):
            raise UsageError(f"--output {given} is read-only. Choose another.")

    def save(self, blocks: list[Any], text: Iterable[str]) -> list[Any]:
        """Saves the binary parts or, if there are none, the text. Gives the parts that are left to print."""
        binaries = [(number, found) for number, block in enumerate(blocks) if (found := _binary(block))]
        for place, (number, (encoded, kind)) in enumerate(binaries):
            try:
                data = base64.b64decode("".join(encoded.split()) + "==", altchars=b"-_")
            except ValueError as error:
                raise SaarthiError("serverError", f"Part {number + 1} is not base64. See it with --json.") from error
            self._write(data, kind, is_first=place == 0)
        if not binaries:
            self._write("\n".join(text).encode(errors="replace"), "text/plain", is_first=True)
        return [block for block in blocks if binaries and not _binary(block)]

    def _write(self, data: bytes, kind: str, *, is_first: bool) -> None:
        """Only the file that the user named is written over."""
        is_named = is_first and not self._is_folder
        path = self._path if is_named else next(each for each in self._numbered(kind) if not os.path.lexists(each))
        try:
            with path.open("wb" if is_named else "xb") as file:
                file.write(data)
        except OSError as error:
            raise SaarthiError("invalidArguments", f"{path} cannot be written: {error.strerror}.") from error
        warn(f"Saved {path} ({kind or 'no type'}, {len(data):,} bytes).")

    def _numbered(self, kind: str) -> Iterator[Path]:
        import mimetypes

        suffix = mimetypes.guess_extension(kind.partition(";")[0].strip(), strict=False) or ".bin"
        if self._is_folder:
            return (self._path / f"output-{number}{suffix}" for number in count(1))
        return (self._path.with_name(f"{self._path.stem}-{number}{suffix}") for number in count(2))


def _binary(block: Any) -> tuple[str, str] | None:
    """Its base64 and its type."""
    match block:
        case {"type": _, "data": str() as data}:
            return data, str(block.get("mimeType") or "")
        case {"type": _, "resource": {"blob": str() as data} as resource}:
            return data, str(resource.get("mimeType") or "")
    return None


def listed(result: Json, key: str) -> list[Any]:
    return result[key] if isinstance(result.get(key), list) else []


def report_content(run: Invocation, result: Json, blocks: list[Any], lines: Iterable[str], to: Output | None) -> None:
    """The result is printed even if it cannot be saved, as the call may not bear repeating."""
    if to is None or result.get("isError"):
        return run.report(result, lambda _: lines)
    lines = list(lines)
    try:
        lines = list(map(block_text, to.save(blocks, lines)))
    finally:
        if lines or run.options.json:
            run.report(result, lambda _: lines)
    return None
