"""Methods about tools, resources and prompts. An editor's start waits for the lists, so the rest import late."""

from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Annotated, NotRequired, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.catalog import offers
from saarthi_mcp.host.state.search_model import has_packages
from saarthi_mcp.host.views import (
    AgentContext,
    MeaningStatus,
    Origin,
    PastCall,
    PromptList,
    ResourceList,
    Tool,
    ToolList,
)
from saarthi_mcp.protocol.table import Done, NoParams, Params, Request, ServerParams, method
from saarthi_mcp.wire import Json

Count = Annotated[int, Field(ge=1)]


class ProfileParams(Params):
    profile: str | None = None


class ListParams(ProfileParams):
    server: str | None = None
    wait: bool = False


@method
async def list_tools(request: Request, params: ListParams) -> ToolList:
    """All tools, denied ones included: at once from what is known or cached, or with `wait` once their servers have
    connected or failed.
    """
    if params.wait:
        await offers.wait_for_lists(request.host, "tools", params.server)
    offers.expire_lists(request.host, "tools")
    return {"tools": offers.list_tools(request.host, params.server, params.profile)}


class ToolParams(ServerParams, ProfileParams):
    tool: str


class FoundTool(TypedDict):
    tool: NotRequired[Tool]


@method
async def describe_tool(request: Request, params: ToolParams) -> FoundTool:
    """One tool, if the server has it. Starts the server, unless a call of that tool would be denied."""
    from saarthi_mcp.host.serving import calls

    tool = await calls.describe_tool(request.host, params.server, params.tool, params.profile)
    return {"tool": tool} if tool else {}


class CallParams(ProfileParams):
    server: str | None = None
    tool: str | None = None
    qualified_name: str | None = None
    arguments: Json | None = None
    origin: Origin = "agent"
    check: bool = True
    draws_apps: bool = False

    @model_validator(mode="after")
    def _names_a_tool(self) -> Self:
        if self.qualified_name is None and None in (self.server, self.tool):
            raise ValueError("give server and tool, or qualifiedName")
        return self


@method
async def call_tool(request: Request, params: CallParams) -> Json:
    """Calls a tool, by `server` and `tool` or by `qualifiedName`, and gives the MCP result. `isError` is a result, not
    an error. A result that breaks the tool's `outputSchema` has a text under `_meta["saarthi/warning"]`. With `check`
    false, a user's arguments need not fit the tool's schema. `drawsApps` tells the server that its page is drawn.
    """
    from saarthi_mcp.host.serving import agents

    server, tool = params.server, params.tool
    if server is None or tool is None:
        server, tool = await agents.resolve_name(request.host, params.qualified_name or "")
    checks = params.check or params.origin != "user"
    caller = replace(request.caller, origin=params.origin, profile=params.profile, checks_arguments=checks)
    caller = caller.drawing_apps() if params.draws_apps else caller
    return await agents.call(request.host, server, tool, params.arguments or {}, caller)


class DefaultsParams(ServerParams):
    tool: str
    arguments: Json


@method
async def set_default_arguments(request: Request, params: DefaultsParams) -> Done:
    """Replaces a tool's default arguments. Unlike `updateTool`, it refuses a variable that has no value, and a value
    that does not fit the tool.
    """
    from saarthi_mcp.host.manage import default_arguments

    default_arguments.save(request.host, params.server, params.tool, params.arguments)
    return {}


class SearchParams(ProfileParams):
    query: str
    limit: Count = 10


@method
async def search_tools(request: Request, params: SearchParams) -> ToolList:
    """The tools that best fit a query, best first. Denied tools are left out."""
    from saarthi_mcp.host.serving import agents

    return {"tools": await agents.find_tools(request.host, params.query, params.limit, params.profile)}


class MeaningParams(Params):
    wait: bool = False


class MeaningReport(MeaningStatus):
    installed: bool


@method
async def meaning_status(request: Request, params: MeaningParams) -> MeaningReport:
    """How search by meaning is doing, and whether its packages are `installed`. With `wait` it tries again after a
    failure, and answers once the known tools are indexed or it has failed.
    """
    if params.wait:
        await request.host.meaning.settle()
    return {**request.host.meaning.status(), "installed": has_packages()}


@method
async def agent_context(request: Request, params: ProfileParams) -> AgentContext:
    """Function definitions and instructions, ready for a model. On a cold cache it waits up to 10 s for servers."""
    from saarthi_mcp.host.serving import agents

    return await agents.agent_context(request.host, params.profile)


@method
async def list_resources(request: Request, params: ListParams) -> ResourceList:
    """MCP resources and templates, each with its `server`. A template also has the names of its `variables`."""
    if params.wait:
        await offers.wait_for_lists(request.host, "resources", params.server)
    offers.expire_lists(request.host, "resources")
    if any(catalog.templates for _, catalog in offers.catalogs(request.host, params.server)):
        await offers.load_templates()
    return offers.list_resources(request.host, params.server, params.profile)


@method
async def list_prompts(request: Request, params: ListParams) -> PromptList:
    """MCP prompts, each with its `server`."""
    if params.wait:
        await offers.wait_for_lists(request.host, "prompts", params.server)
    offers.expire_lists(request.host, "prompts")
    return offers.list_prompts(request.host, params.server, params.profile)


class ReadParams(ServerParams, ProfileParams):
    uri: str
    variables: dict[str, str] | None = None
    origin: Origin = "agent"


@method
async def read_resource(request: Request, params: ReadParams) -> Json:
    """The MCP result of reading a resource. With `variables`, `uri` is a template to fill in."""
    from saarthi_mcp.host.serving import calls

    uri = params.uri if params.variables is None else await offers.expand_template(params.uri, params.variables)
    caller = replace(request.caller, origin=params.origin, profile=params.profile)
    return await calls.request(request.host, params.server, "resources/read", {"uri": uri}, caller)


class FollowParams(ServerParams, ProfileParams):
    uri: str
    variables: dict[str, str] | None = None


@method
async def follow_resource(request: Request, params: FollowParams) -> Done:
    """Sends `saarthi/didUpdateResource` with the resource and each new state of it, until it is cancelled, and through
    the server's restarts. It answers at once if the server announces no changes.
    """
    from saarthi_mcp.host.serving.following import NoUpdates, versions

    uri = params.uri if params.variables is None else await offers.expand_template(params.uri, params.variables)
    caller = replace(request.caller, origin="user", profile=params.profile)
    with suppress(NoUpdates):
        async with aclosing(versions(request.host, params.server, uri, caller)) as states:
            async for state in states:
                news = {"error": state.message} if isinstance(state, SaarthiError) else {"result": state}
                named = params.model_dump(include={"server", "uri", "variables"}, exclude_none=True)
                request.front_end.notify("saarthi/didUpdateResource", named | news)
    return {}


class PromptParams(ServerParams, ProfileParams):
    prompt: str
    arguments: dict[str, str] | None = None
    origin: Origin = "agent"


@method
async def get_prompt(request: Request, params: PromptParams) -> Json:
    """The MCP result of filling in a prompt."""
    from saarthi_mcp.host.serving import calls

    asked = {"name": params.prompt, "arguments": params.arguments or {}}
    return await calls.request(
        request.host,
        params.server,
        "prompts/get",
        asked,
        replace(request.caller, origin=params.origin, profile=params.profile),
    )


class CompleteParams(ServerParams):
    ref: Json
    argument: Json
    context: Json | None = None


@method
async def complete(request: Request, params: CompleteParams) -> Json:
    """The MCP result of completing an argument of a prompt or a resource template."""
    from saarthi_mcp.host.serving import calls

    asked = params.model_dump(exclude={"server"}, exclude_none=True)
    return await calls.request(request.host, params.server, "completion/complete", asked, request.caller)


class HistoryParams(Params):
    server: str | None = None
    limit: Count | None = None
    agent: str | None = None
    outcome: str | None = None


class CallList(TypedDict):
    calls: list[PastCall]


@method
async def history(request: Request, params: HistoryParams) -> CallList:
    """The latest tool calls, resource reads and prompts of all front ends, newest first, with secrets masked. `agent`
    is an agent's id or name, or `user`. `outcome` is an outcome, a decision, or `failed` for all but `ok`.
    """
    return {"calls": request.host.recorder.calls(params.server, params.limit, params.agent, params.outcome)}


@method
async def clear_history(request: Request, params: NoParams) -> Done:
    """Forgets all past calls. The audit file stays as it is."""
    request.host.recorder.clear()
    return {}


# The released name.
History = CallList
