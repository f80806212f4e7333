"""The plain data that a front end gets about a tool's page."""

from typing_extensions import TypedDict

from saarthi_mcp.wire import Json


class AppPage(TypedDict):
    """Draw `html` in a sandboxed frame without an origin, under the content security `policy`. Each of the `wishes`
    ends the sentence "The page wants to". With any `warnings`, the user has to agree first. `notes` say what it does
    not get. `owner` stands for the entry that it came from.
    """

    owner: str
    html: str
    policy: str
    wishes: list[str]
    warnings: list[str]
    notes: list[str]
    border: bool


class PageLink(TypedDict):
    url: str
    question: str


class PageFiles(TypedDict):
    """Each file is an MCP resource's content."""

    files: list[Json]
    question: str
