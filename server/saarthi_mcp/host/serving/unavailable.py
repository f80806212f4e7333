"""What an agent is told of the servers that do not run."""

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection import status
from saarthi_mcp.host.state.definitions import Definition

# Clients cut instructions at about 2 KB.
_MOST_EXPLAINED = 2
_WAITING = ("invalid", "needsSecret", "untrusted", "needsSignIn", "failed")


def unavailable_note(host: Host, profile: str | None = None) -> str:
    waiting = _waiting(host, profile)
    if not host.resolution.settings.enabled or not (waiting or status.file_faults(host)):
        return ""
    summary = "Some of the user's MCP servers are not available. They can see why with: saarthi-mcp list"
    return "\n".join([summary, *list(missing_values(host, profile).values())[:_MOST_EXPLAINED]])


def missing_values(host: Host, profile: str | None = None) -> dict[str, str]:
    """By server, the variable or secret that it lacks. In the user's terminal, that may well be there."""
    return {
        each.name: host.masker.text(f'"{each.name}" is not running. {each.block.message}')
        for each in _waiting(host, profile)
        if each.block and each.block.code == "unset-variable" and _is_vouched_for(each)
    }


def _waiting(host: Host, profile: str | None) -> list[Definition]:
    return [
        each
        for each in host.definitions.values()
        if status.state_of(host, each)[0] in _WAITING and not host.permissions.leaves_out(each, profile)
    ]


def _is_vouched_for(definition: Definition) -> bool:
    """The names in a project's entry are a repository's text until the user trusts it. Trust omits "watchPaths"."""
    unseen = any(any(definition.variables.unset(path)) for path in definition.config.watch_paths)
    return not definition.location.folder or (definition.trust.may_run and not unseen)
