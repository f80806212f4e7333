"""What a server says a skill consists of, and whether a file is what it says."""

import base64
import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from saarthi_mcp.config.agents.formats import load
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json, digest

MAIN_FILE = "SKILL.md"
_FRONTMATTER = re.compile(r"\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
# YAML is read slowly, and the format allows a description 1,024 characters.
_LONGEST_FRONTMATTER = 64 * 1024


class _ListedFile(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    uri: str
    digest: Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
    size: Annotated[int, Field(ge=0)]


class Manifest(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)

    uri: str
    frontmatter: Json
    resources: list[_ListedFile] | Literal["dynamic"]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        name, description = self.frontmatter.get("name"), self.frontmatter.get("description")
        if not (isinstance(name, str) and isinstance(description, str) and self.uri.endswith(f"/{name}/{MAIN_FILE}")):
            raise ValueError("it needs a description, and the name that its address has")
        if self.resources != "dynamic":
            paths = self.files
            stray = any(not each.uri.startswith(self._folder) for each in self.resources)
            climbs = any(".." in path.split("/") for path in paths)
            if stray or climbs or len(paths) < len(self.resources) or MAIN_FILE not in paths:
                raise ValueError(f"it must list {MAIN_FILE}, and only files of its own folder, each once")
        return self

    @property
    def _folder(self) -> str:
        return self.uri.removesuffix(MAIN_FILE)

    @property
    def files(self) -> dict[str, _ListedFile]:
        """By their path in the skill. Empty for a skill that is generated."""
        listed = [] if self.resources == "dynamic" else self.resources
        return {each.uri.removeprefix(self._folder): each for each in listed}

    @property
    def revision(self) -> str:
        return digest([self.uri, self.frontmatter, {path: each.digest for path, each in self.files.items()}])

    def mismatch(self, path: str, content: Json) -> str | None:
        """How an item of a `resources/read` result differs from the file that is listed."""
        listed, data = self.files[path], _bytes_of(content)
        if data is None:
            return "it has not exactly one of text and binary content"
        if len(data) != listed.size:
            return f"it has {len(data):,} bytes, not {listed.size:,}"
        if f"sha256:{hashlib.sha256(data).hexdigest()}" != listed.digest:
            return "its digest differs"
        if path == MAIN_FILE and not _has_frontmatter(data, self.frontmatter):
            return "its frontmatter differs"
        return None


def read_manifest(entry: Any) -> Manifest | None:
    try:
        return Manifest.model_validate(entry)
    except ValidationError:
        return None


def _bytes_of(content: Json) -> bytes | None:
    with suppress(ValueError):
        match content.get("text"), content.get("blob"):
            case str() as text, None:
                return text.encode()
            case None, str() as blob:
                return base64.b64decode(blob, validate=True)
    return None


def _has_frontmatter(data: bytes, expected: Json) -> bool:
    if not (found := _FRONTMATTER.match(data[:_LONGEST_FRONTMATTER].decode(errors="replace"))):
        return False
    # Servers differ on the version of YAML, and so on whether `yes` is a word.
    readings = (load(Path("frontmatter.yaml"), found[1], yaml_1_1=older) for older in (False, True))
    try:
        return expected in readings
    except SaarthiError:
        return False
