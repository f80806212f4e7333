"""Each server's state, as front ends show it."""

from typing import cast

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Transport
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.config.values.sharing import is_shared
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.host.catalog.offers import catalogs, tool_tokens
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.inspection.headlines import headline
from saarthi_mcp.host.inspection.live_checks import list_failures
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.state.registry_news import news_of
from saarthi_mcp.host.state.sandbox_words import sandbox_summary
from saarthi_mcp.host.views import (
    Cause,
    EntryPlace,
    FileFault,
    Range,
    Server,
    ServerList,
    SettingsView,
    State,
    with_optional,
)
from saarthi_mcp.policy.settings import stated

_NEEDS_ATTENTION = ("invalid", "needsSecret", "untrusted", "needsSignIn", "retrying", "failed")


def text_range(file: ConfigFile, start: int, end: int) -> Range:
    (line, character), (end_line, end_character) = file.lines.position(start), file.lines.position(end)
    return {"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end_character}}


def entry_place(file: ConfigFile, entry: Entry) -> EntryPlace:
    span = text_range(file, entry.node.label.start, entry.node.end)
    return {"scope": file.location.scope, "uri": file.location.path.absolute().as_uri(), "range": span}


def list_servers(host: Host) -> ServerList:
    settings = cast(SettingsView, host.resolution.settings.model_dump(by_alias=True, exclude_none=True))
    limits = dict(pair for each in reversed(host.resolution.project_settings) for pair in stated(each).items())
    listed: ServerList = {
        "settings": with_optional(settings, project=limits or None),
        "servers": [describe_server(host, definition) for definition in host.definitions.values()],
        "faults": file_faults(host),
    }
    return with_optional(listed, meaning=host.meaning.status() if host.meaning.model else None)


def file_faults(host: Host) -> list[FileFault]:
    faults: list[FileFault] = []
    for file in (source.saved for source in host.resolution.sources):
        # A misspelt wrapper hides every server, although the file parses.
        hiding = (each for each in file.problems if each.severity == "error" and not file.entries)
        if fault := file.fault or file.settings_fault or next(hiding, None):
            place, message = text_range(file, fault.start, fault.end), host.masker.text(file.describe(fault))
            short = f"Line {place['start']['line'] + 1} of the {file.location.scope} file: {fault.message}"
            uri = file.location.path.as_uri()
            faults.append(
                {"uri": uri, "range": place, "message": message, "headline": headline(host.masker.text(short))}
            )
    for store in host.stores:
        if store.fault:
            start = text_range(host.resolution.global_source.saved, 0, 0)
            uri = store.path.as_uri()
            faults.append({"uri": uri, "range": start, "message": store.fault, "headline": headline(store.fault)})
    return faults


def state_of(host: Host, definition: Definition) -> tuple[State, Cause | None]:
    connection, block = host.connections.get(definition.name), definition.block
    if connection is None:
        assert block
        cause: Cause = {"code": block.code, "message": host.masker.text(block.message)}
        return block.state, None if block.code == "disabled" else cause
    if connection.failure is None:
        if failures := list_failures(connection):
            return connection.state, {"code": "list-failed", "message": host.masker.text(failures[0])}
        return connection.state, None
    code = "needs-sign-in" if isinstance(connection.failure, SignInNeeded) else "start-failed"
    return connection.state, {"code": code, "message": host.masker.text(host.explain(connection))}


def missing_secrets(definition: Definition) -> list[str]:
    """Not those that the vault has and cannot open, as setting them would not help."""
    fixes = (fix for problem in definition.machine_problems for fix in problem.fixes)
    return list(dict.fromkeys(fix.subject for fix in fixes if fix.action == "setSecret"))


def describe_server(host: Host, definition: Definition) -> Server:
    name, config, place = definition.name, definition.config, entry_place(definition.file, definition.entry)
    connection = host.connections.get(name)
    catalog = next((each for _, each in catalogs(host, name)), None)
    state, error = state_of(host, definition)
    has_warning = bool(error or definition.trust.accepted)
    view: Server = with_optional(
        {
            "name": name,
            "scope": place["scope"],
            "uri": place["uri"],
            "range": place["range"],
            "transport": connection.transport if connection else _written_transport(definition),
            "state": state,
            "toolCount": len(catalog.tools) if catalog else 0,
            "resourceCount": len(catalog.resources) + len(catalog.templates) if catalog else 0,
            "promptCount": len(catalog.prompts) if catalog else 0,
            "tokens": sum(tool_tokens(host, name, catalog).values()) if catalog else 0,
            "disabled": definition.entry.fields.get("disabled") is True,
            "trust": definition.trust.state,
            "needsAttention": state in _NEEDS_ATTENTION or (state != "disabled" and has_warning),
            "missingSecrets": missing_secrets(definition),
        },
        timeout=config.timeout,
        permission=config.permission,
        description=config.description,
        error=error and {**error, "headline": headline(error["message"])},
        hides=definition.replaces and entry_place(*definition.replaces),
        pid=connection and connection.pid,
        protocolVersion=connection and connection.protocol_version,
        fromRegistry=news_of(host.registry_news, definition),
    )
    if (sandbox := definition.sandbox) and definition.entry.config:
        view["sandbox"] = host.masker.value(sandbox.model_dump() | {"summary": sandbox_summary(sandbox)})
    if is_shared(definition.launch):
        view["sharedWith"] = connection.other_users if connection else []
    launch = definition.launch
    if isinstance(launch, RemoteLaunch) and not launch.authorizes_itself:
        record = host.sign_in_service.record(definition.launch)
        view["signIn"] = with_optional(
            {
                "signedIn": bool(record and record.signed_in_at) and state != "needsSignIn",
                "needed": bool(error and error["code"] == "needs-sign-in"),
            },
            expiresAt=record and record.expires_at,
        )
    return view


def _written_transport(definition: Definition) -> Transport:
    if definition.entry.config:
        return definition.entry.config.transport
    return "streamable-http" if "url" in definition.entry.fields else "stdio"
