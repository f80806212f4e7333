"""Methods that limit what a server, or a call, can reach."""

from saarthi_mcp.host.catalog.requirements import resolved, sentences
from saarthi_mcp.host.inspection import next_steps, rule_outcomes
from saarthi_mcp.host.inspection.outcome import outcome
from saarthi_mcp.host.manage import confining
from saarthi_mcp.host.state.sandbox_words import sandbox_summary
from saarthi_mcp.protocol.config import Changed
from saarthi_mcp.protocol.table import Request, ServerParams, method
from saarthi_mcp.wire import Json


class SandboxParams(ServerParams):
    on: bool = True
    add: dict[confining.SandboxList, str] = {}
    network: bool | list[str] | None = None


@method
async def set_sandbox(request: Request, params: SandboxParams) -> Changed:
    """Puts a local server in a sandbox, or takes it out. `add` has an item for `read`, `write` or `env`, and `network`
    replaces that limit.
    """
    host, server = request.host, params.server
    if params.on:
        confining.change_sandbox(host, server, params.add, params.network)
    else:
        confining.end_sandbox(host, server)
    sandbox = host.definition(server).sandbox
    state = (
        f"is in a sandbox: it {sandbox_summary(sandbox)}" if sandbox else "has no sandbox, and can do all that you can"
    )
    return {"outcome": rule_outcomes.of_block(host, server) or outcome(host, [f"{server} {state}."])}


class ArgumentRuleParams(ServerParams):
    tool: str
    argument: str
    rule: Json | None = None


@method
async def limit_argument(request: Request, params: ArgumentRuleParams) -> Changed:
    """Sets `tools.TOOL.require.ARGUMENT` or, without `rule`, removes it."""
    host, server, tool = request.host, params.server, params.tool
    confining.limit_argument(host, server, tool, params.argument, params.rule)
    definition = host.definition(server)
    limits = resolved(host.permissions.rules(definition).requirements(tool), definition.variables)
    remains = params.rule is None and params.argument in limits
    notes = (
        [f"A call of {tool} is denied unless it fits:", *sentences(limits)]
        if limits
        else [f"{tool} takes any arguments."]
    )
    return {"outcome": outcome(host, notes, [next_steps.go_to_entry(server)] if remains else [], outranked=remains)}
