"""A registry's record of one version of a server: its `server.json`, and its status. Only what Saarthi uses is kept."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from saarthi_mcp.limits import REGISTRY_INPUTS, REGISTRY_VALUE_CHARACTERS

NAME = r"[a-zA-Z0-9.-]{1,200}/[a-zA-Z0-9._-]{1,200}"
_OFFICIAL_META = "io.modelcontextprotocol.registry/official"
_LONGEST_PROSE = 1_000
_SEMANTIC = re.compile(r"v?(\d{1,18}(?:\.\d{1,18})*)(?:-([\w.-]+))?(?:\+[\w.-]+)?", re.ASCII)


def one_line(text: str) -> str:
    """Without the characters that hide, reorder or break what is shown."""
    line = " ".join(text[:_LONGEST_PROSE].split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


Prose = Annotated[str, AfterValidator(one_line)]
Value = Annotated[str, Field(max_length=REGISTRY_VALUE_CHARACTERS)]
_FEW = Field(max_length=REGISTRY_INPUTS)


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """Registries write an absent list or text in all three ways."""
        return {key: each for key, each in given.items() if each not in (None, "")} if type(given) is dict else given


class Variable(Part):
    description: Prose = ""
    is_required: bool = False
    is_secret: bool = False
    format: Prose = "string"
    value: Value | None = None
    default: Value | None = None
    placeholder: Prose = ""
    choices: Annotated[list[Value], _FEW] = []


class Input(Variable):
    """An argument, an environment variable or a header."""

    type: Prose = ""
    name: Value = ""
    value_hint: Prose = ""
    is_repeated: bool = False
    variables: Annotated[dict[Prose, Variable], _FEW] = {}


Inputs = Annotated[list[Input], _FEW]


class Transport(Part):
    type: Prose = "stdio"
    url: Value = ""
    headers: Inputs = []
    variables: Annotated[dict[Prose, Variable], _FEW] = {}


class Package(Part):
    registry_type: Prose
    identifier: Value
    version: Value = ""
    registry_base_url: Value = ""
    file_sha256: Prose = ""
    transport: Transport = Field(default_factory=Transport)
    runtime_arguments: Inputs = []
    package_arguments: Inputs = []
    environment_variables: Inputs = []


class Repository(Part):
    url: Value = ""


class Server(Part):
    name: Annotated[str, Field(pattern=f"^{NAME}$")]
    version: Annotated[str, Field(max_length=255), AfterValidator(one_line), Field(min_length=1)]
    title: Prose = ""
    description: Prose = ""
    website_url: Value = ""
    repository: Repository = Field(default_factory=Repository)
    packages: Annotated[list[Package], _FEW] = []
    remotes: Annotated[list[Transport], _FEW] = []

    @property
    def publisher(self) -> str:
        """The namespace is a domain backwards, or an account on GitHub. The official registry has checked that."""
        namespace = self.name.partition("/")[0]
        account = namespace.removeprefix("io.github.")
        return f"github.com/{account}" if account != namespace else ".".join(reversed(namespace.split(".")))

    @property
    def owner(self) -> str:
        """The publisher without the part that thousands share."""
        namespace = self.name.partition("/")[0]
        return re.sub(r"^(?:io\.github|[^.]*)\.", "", namespace)

    @property
    def own_name(self) -> str:
        return self.name.partition("/")[2]


class Standing(Part):
    status: Literal["active", "deprecated", "deleted"] = "active"
    status_message: Prose = ""
    updated_at: Prose = ""
    is_latest: bool | None = None


class Record(Part):
    server: Server
    standing: Standing = Field(default_factory=Standing, validation_alias=AliasPath("_meta", _OFFICIAL_META))

    def as_listed(self) -> dict[str, Any]:
        parts = self.model_dump(by_alias=True, exclude_defaults=True)
        return {"server": parts["server"], "_meta": {_OFFICIAL_META: parts.get("standing", {})}}

    @property
    def caution(self) -> str | None:
        if self.standing.status == "active":
            return None
        said = f' The registry says: "{self.standing.status_message}"' if self.standing.status_message else ""
        return f"Version {self.server.version} was {self.standing.status} in its registry.{said}"


def is_older(version: str, other: str) -> bool:
    """False where the two have no known order."""
    first, second = _order(version), _order(other)
    return bool(first and second and first < second)


def _order(version: str) -> tuple[object, ...] | None:
    if not (found := _SEMANTIC.fullmatch(version)):
        return None
    stage = [(0, int(each), "") if each.isdecimal() else (1, 0, each) for each in (found[2] or "").split(".")]
    return [int(each) for each in found[1].split(".")], found[2] is None, stage
