"""What front ends get about registries and their servers."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.host.views import RegistryNews


class CopyStatus(TypedDict):
    """The local copy of one registry. `summary` says how large and how old it is, and `fault` why it is no newer."""

    registry: str
    count: int
    summary: str
    copiedAt: NotRequired[float]
    fault: NotRequired[str]


class Copies(TypedDict):
    copies: list[CopyStatus]


class RegistryServer(TypedDict):
    """All text is the publisher's. `kinds` are its ways to run, and `addedAs` the entries that came from it."""

    name: str
    title: str
    description: str
    publisher: str
    version: str
    deprecated: bool
    kinds: list[str]
    registry: str
    addedAs: list[str]


class RegistryResults(Copies):
    servers: list[RegistryServer]


class RegistryField(TypedDict):
    """A value to ask for, under `key` in `values`. Left empty, it is `default`. A `repeated` one has one on each line.
    A required secret that is left empty can be set later.
    """

    key: str
    description: str
    required: bool
    secret: bool
    repeated: bool
    choices: list[str]
    default: str
    example: str


class RegistryWay(TypedDict):
    """A package or an address. `fault` says why Saarthi cannot use it, and `missing` what to install first.
    `noSandbox` says why it cannot have one.
    """

    id: str
    subject: str
    fields: list[RegistryField]
    fault: NotRequired[str]
    missing: NotRequired[str]
    noSandbox: NotRequired[str]


class RegistryPage(RegistryServer):
    """`way` is the one to suggest. Send `revision` back, to add only what was shown."""

    revision: str
    suggestedName: str
    ways: list[RegistryWay]
    cautions: list[str]
    way: NotRequired[str]
    repository: NotRequired[str]
    website: NotRequired[str]


class RegistryPreview(TypedDict):
    """`runs` is the command line or the address, and `text` the entry. `fault` says why it cannot be added."""

    runs: str
    text: str
    leftOut: list[str]
    warnings: list[str]
    unanswered: list[str]
    fault: NotRequired[str]


class RegistryAdded(TypedDict):
    server: str
    missingSecrets: list[str]


class ServerNews(RegistryNews):
    """`fault` says why its registry could not be asked."""

    server: str
    fault: NotRequired[str]


class UpdateList(TypedDict):
    servers: list[ServerNews]


class UpdatePreview(TypedDict):
    """`diff` leads from the entry to the updated one. `fields` are what the new version needs besides.
    Send `revision` back, to do only what was shown.
    """

    server: str
    version: str
    newer: str
    revision: str
    diff: str
    fields: list[RegistryField]
    unanswered: list[str]
    leftOut: list[str]
    warnings: list[str]
    fault: NotRequired[str]


class ToolChange(TypedDict):
    tool: str
    kind: Literal["new", "changed", "removed"]
    diff: str


class ToolComparison(TypedDict):
    summary: str
    changes: list[ToolChange]
