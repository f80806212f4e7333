"""Says what decides after a change to the mode or to a profile."""

from collections import Counter

from saarthi_mcp.config.format.models import Mode
from saarthi_mcp.config.format.profiles import only_tools
from saarthi_mcp.host.catalog.offers import catalogs
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.outcome import Outcome, outcome, request
from saarthi_mcp.host.state.audit import audit_fault
from saarthi_mcp.jsonc.edits import quote
from saarthi_mcp.policy.settings import stated
from saarthi_mcp.wording import counted, listed

_MODES: dict[Mode, str] = {
    "ask": "every call by an agent is asked about",
    "auto": "tools that you allowed run unasked",
    "read-only": "only read-only tools run, and those that you allowed run unasked",
    "full": "every tool runs unasked, unless a rule says otherwise",
}


def of_mode(host: Host, before: Mode) -> Outcome:
    mode = host.resolution.own_settings.mode
    if outranking := of_project_limit(host, "mode"):
        return outranking
    ended = before == "read-only" and mode != before
    notes = ["Read-only mode has ended." if ended else "", f'The mode is "{mode}": {_MODES[mode]}.', _tally(host, None)]
    return outcome(host, notes)


def of_project_limit(host: Host, key: str) -> Outcome | None:
    """After a change to a global setting, for which a project has a stricter value."""
    resolution = host.resolution
    own, now = (each.model_dump(by_alias=True)[key] for each in (resolution.own_settings, resolution.settings))
    if key == "mode" and own != "read-only" and "read-only" in resolution.modes:
        now = "read-only"
    if own == now:
        return None
    path = resolution.project_that_sets(key, now)
    notes = [f'Your "{key}" is {quote(own)}, but {path} sets it to {quote(now)}, which holds in this project.']
    return outcome(host, [*notes, _tally(host, None)], outranked=True)


def of_project_settings(host: Host) -> Outcome:
    limits = [
        f'"{key}" to {quote(value)}' for each in host.resolution.project_settings for key, value in stated(each).items()
    ]
    sentence = (
        f"This project limits {listed(limits)}, for everyone who opens it."
        if limits
        else "This project sets no limits."
    )
    return outcome(host, [sentence, _tally(host, None)])


def of_audit_file(host: Host) -> Outcome:
    written = host.resolution.own_settings.audit_file
    if fault := written and audit_fault(host.resolution, written):
        return outcome(host, [fault], outranked=True)
    return outcome(
        host, [f"Calls are appended to {host.resolution.audit_file}." if written else "There is no audit file."]
    )


def of_auto_approval(host: Host, *, on: bool) -> Outcome:
    mode = host.resolution.own_settings.mode
    if on or mode != "read-only":
        return of_mode(host, mode)
    notes = [
        'Auto-approval stays on: it is part of the mode "read-only".',
        'The mode "ask" asks about every call, but no longer refuses the tools that can change things.',
    ]
    step = request("End Read-Only Mode and Ask", "updateSettings", set={"mode": "ask"})
    return outcome(host, notes, [step], outranked=True)


def of_switch(host: Host) -> Outcome:
    name = host.resolution.settings.profile
    if name is None:
        return outcome(host, ["No profile is active, so each server's own rules decide.", _tally(host, None)])
    if name not in host.resolution.profiles:
        step = request("Use No Profile", "updateSettings", set={"profile": None})
        return outcome(host, [f'There is no valid profile "{name}", so every tool is refused.'], [step], outranked=True)
    return outcome(host, [f'The profile "{name}" is active.', *_contents(host, name)])


def of_saved_profile(host: Host, name: str, unasked_before: set[str] | None = None) -> Outcome:
    notes = _contents(host, name)
    if unasked_before is not None and (freed := sorted(unasked(host, name) - unasked_before)):
        notes.insert(0, f"Now unasked under it: {listed(freed)}.")
    if name == host.resolution.settings.profile:
        return outcome(host, [f'Saved the profile "{name}", which is active.', *notes])
    step = request("Switch to It", "updateSettings", set={"profile": name})
    return outcome(host, [f'Saved the profile "{name}", which is not active.', *notes], [step])


def unasked(host: Host, profile: str) -> set[str]:
    return {
        f"{name} of {definition.name}"
        for definition, catalog in catalogs(host)
        for name, tool in catalog.tools.items()
        if host.permissions.decide(definition, tool, profile).permission == "allow"
    }


def _contents(host: Host, name: str) -> list[str]:
    servers = {
        key: only_tools(each) for key, each in host.resolution.profiles.get(name, {}).items() if each is not False
    }
    if not servers:
        return ["It has no server, so it refuses every tool."]
    limited = [f"{counted(len(only), 'tool')} of {server}" for server, only in servers.items() if only is not None]
    whole = [server for server, only in servers.items() if only is None]
    parts = [
        f"{listed(whole)}, with any tools added later" if whole else "",
        f"only {listed(limited)}" if limited else "",
    ]
    return [f"It has {', and '.join(filter(None, parts))}.", _tally(host, name)]


def _tally(host: Host, profile: str | None) -> str:
    counts = Counter(
        host.permissions.decide(definition, tool, profile).permission
        for definition, catalog in catalogs(host)
        for tool in catalog.tools.values()
    )
    if not counts:
        return ""
    return f"Tools: {counts['allow']} unasked, {counts['ask']} asked about, {counts['deny']} refused."
