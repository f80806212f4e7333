"""How far a new user has come, from a first server to a connected agent. Judged by results, and not by clicks."""

from typing_extensions import TypedDict

from saarthi_mcp.config.format.models import ServerConfig
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.connecting.records import record_store
from saarthi_mcp.host.host import Host

_RECENT_CALLS = 50


class FirstSteps(TypedDict):
    """A `server` has listed its tools, the user has lately run a `tool` with success, an `agent` has been connected,
    and a `rule`, mode or profile is set.
    """

    server: bool
    tool: bool
    agent: bool
    rule: bool


def first_steps(host: Host) -> FirstSteps:
    settings = host.resolution.settings
    # The rules that came with a project count once the user has accepted them.
    accepted = (each.config for each in host.definitions.values() if each.trust.state == "trusted")
    return {
        "server": any(each.catalog for each in host.connections.values()),
        "tool": _has_run_a_tool(host),
        "agent": bool(record_store(host.paths).read().files),
        "rule": settings.mode != "ask" or bool(settings.profile) or any(map(_has_rules, accepted)),
    }


def _has_run_a_tool(host: Host) -> bool:
    try:
        calls = host.recorder.calls(limit=_RECENT_CALLS)
    except SaarthiError:
        # The History view reports this, and the other steps still count.
        return False
    return any(call["origin"] == "user" and call["outcome"] == "ok" for call in calls)


def _has_rules(config: ServerConfig) -> bool:
    lists = config.always_allow or config.disabled_tools or config.enabled_tools
    return bool(lists or config.permission or any(rule.permission for rule in config.tools.values()))
