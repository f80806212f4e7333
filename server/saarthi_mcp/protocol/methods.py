"""The whole table: the requests that Saarthi answers, and the messages that it sends."""

from typing import Any, NamedTuple, NotRequired

from typing_extensions import TypedDict

from saarthi_mcp.host.asking.views import ElicitRequest, ElicitResult
from saarthi_mcp.host.inspection.traffic import TrafficRow
from saarthi_mcp.host.verifying.views import CheckResult
from saarthi_mcp.host.views import ApprovalAnswer, ApprovalRequest
from saarthi_mcp.protocol import (
    access,
    agents,
    apps,
    checks,
    config,
    editors,
    limits,
    locks,
    names,
    questions,
    registry,
    servers,
    skills,
    tools,
    traffic,
)
from saarthi_mcp.protocol.initialization import InitializationOptions
from saarthi_mcp.protocol.table import METHODS, Done
from saarthi_mcp.wire import Json

__all__ = [
    "METHODS",
    "OUTGOING",
    "InitializationOptions",
    "access",
    "agents",
    "apps",
    "checks",
    "config",
    "editors",
    "limits",
    "locks",
    "names",
    "questions",
    "registry",
    "servers",
    "skills",
    "tools",
    "traffic",
]


class ChangedServers(TypedDict):
    servers: list[str]


class LogText(TypedDict):
    server: str
    text: str


class LoginLink(TypedDict):
    server: str
    url: str


class ResourceUpdate(TypedDict):
    """`uri` and `variables` are as `followResource` got them. It has the MCP `result` of a read, or its `error`."""

    server: str
    uri: str
    variables: NotRequired[dict[str, str]]
    result: NotRequired[Json]
    error: NotRequired[str]


class CheckNews(TypedDict):
    runId: str
    result: CheckResult


class TrafficRows(TypedDict):
    rows: list[TrafficRow]


class Outgoing(NamedTuple):
    params: Any
    # None for a notification.
    result: Any
    description: str


OUTGOING = {
    "saarthi/didChange": Outgoing(
        ChangedServers, None, "Servers, their tools, rules or the settings changed. Bursts are coalesced."
    ),
    "saarthi/approve": Outgoing(
        ApprovalRequest,
        ApprovalAnswer,
        "Asks the user about an agent's call. `$/cancelRequest` withdraws the question. An error means that there is "
        "no answer, and leaves a question with an `id` in the inbox.",
    ),
    "saarthi/elicit": Outgoing(ElicitRequest, ElicitResult, "Passes on a server's MCP elicitation: a form or a link."),
    "saarthi/didChangeQuestions": Outgoing(Done, None, "What `listQuestions` gives has changed."),
    "saarthi/didChangeGateway": Outgoing(
        Done, None, "The HTTP gateway's tools or prompts changed while no client was connected to hear of it."
    ),
    "saarthi/didLog": Outgoing(LogText, None, "New lines of a log that is being followed."),
    "saarthi/didUpdateResource": Outgoing(ResourceUpdate, None, "A new state of a resource that is being followed."),
    "saarthi/didSeeTraffic": Outgoing(
        TrafficRows, None, "Rows of traffic that is being followed. Each replaces any earlier one of its `number`."
    ),
    "saarthi/didRunCheck": Outgoing(CheckNews, None, "One result of a `runChecks` that is under way."),
    "saarthi/didRestart": Outgoing(ChangedServers, None, "A change to their `watchPaths` has restarted these servers."),
    "saarthi/didStartLogin": Outgoing(
        LoginLink, None, "The link of a sign-in, which `window/showDocument` then opens."
    ),
}
