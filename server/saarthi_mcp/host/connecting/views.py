"""The plain data that front ends get about agents."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.config.agents.table import AgentId
from saarthi_mcp.config.format.models import Scope
from saarthi_mcp.host.views import ImportSource, PastCall


class AgentLink(TypedDict):
    """The gateway's entry in one of an agent's files. `moved` names the servers that were switched off there.
    With `agentAsks`, an ordinary ask is left to the agent's own prompt.
    """

    scope: Scope
    file: str
    command: list[str]
    search: bool
    agentAsks: bool
    moved: list[str]
    profile: NotRequired[str]
    problem: NotRequired[str]


class AgentStatus(TypedDict):
    """`scopes` are those that it can be connected in. `servedByEditor` marks the running editor, whose chat gets the
    gateway from the extension. `problem` says why one of its files cannot be read.
    """

    id: AgentId
    name: str
    state: Literal["absent", "found", "connected"]
    links: list[AgentLink]
    scopes: list[Scope]
    servedByEditor: bool
    lastCall: NotRequired[PastCall]
    problem: NotRequired[str]


class AgentList(TypedDict):
    agents: list[AgentStatus]


class FileChange(TypedDict):
    """`diff` is a unified diff, with secrets masked."""

    file: str
    diff: str


class AgentChange(TypedDict):
    """No `files` means that there is nothing to do. With `error`, nothing more was written for this agent."""

    id: str
    agent: AgentId
    name: str
    files: list[FileChange]
    imports: list[ImportSource]
    notes: list[str]
    written: bool
    error: NotRequired[str]


class AgentChanges(TypedDict):
    changes: list[AgentChange]
