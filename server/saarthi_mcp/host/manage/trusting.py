"""Showing, giving and revoking trust in project entries."""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from saarthi_mcp.config.documents.files import ConfigFile
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.tool_names import is_pattern
from saarthi_mcp.config.values.sandbox import find_bubblewrap
from saarthi_mcp.config.values.secret_spotting import may_be_secret, secrets_to_mask
from saarthi_mcp.config.values.variables import BUILT_IN
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.state.carried_trust import other_worktrees
from saarthi_mcp.host.state.definitions import UNTRUSTED, Definition, folder_key
from saarthi_mcp.host.state.permissions import difference
from saarthi_mcp.host.state.sandbox_words import NO_SANDBOX, sandbox_summary
from saarthi_mcp.host.views import TrustedFolder, TrustPrompt, with_optional
from saarthi_mcp.masking import MASK, Masker
from saarthi_mcp.policy.accepted import accepted_fields, forget_fields, is_fragment, keep_fields, readable
from saarthi_mcp.policy.grants import FolderTrust
from saarthi_mcp.policy.trust import secret_uses
from saarthi_mcp.wire import Json, digest

_PLAIN_WORD = re.compile(r"[\w@%+=:,./\\${}~*-]+", re.ASCII)
_TOKEN = re.compile(r"[\w+/=.%-]+")


def project_folder(host: Host, folder: Path | None) -> Path:
    matching = (each for each in host.workspace.folders if folder is None or folder_key(each) == folder_key(folder))
    if found := next(matching, None):
        return found
    subject = f"{folder} is not a workspace folder" if folder else "No folder is open"
    raise SaarthiError("invalidArguments", f"{subject}. Open the project first.")


@reads_afresh
def prompt(host: Host, name: str) -> TrustPrompt:
    definition = host.definition(name)
    folder, state = definition.location.folder, definition.trust.state
    lines = [definition.why_untrusted, ""] if state in UNTRUSTED else []
    # Text is hidden only where it stands for a token. Masking by value would let a repository hide its own command.
    fields = _without_tokens(definition.entry.fields, folder)
    lines += [*_summary(definition, fields), *_replacement(definition)]
    trusted = host.resolution.grants.folders.get(folder_key(folder)) if folder else None
    if (old := accepted_fields(trusted, name, definition.entry.fields)) and old != definition.entry.fields:
        change = difference(_without_tokens(readable(old), folder), fields)
        lines += ["", "Changed since you trusted it:", change or "a secret's value"]
    vault = Masker()
    vault.learn(host.resolution.vault.values())
    text = vault.text("\n".join(lines))
    shown: TrustPrompt = {
        "server": name,
        "folder": str(folder or ""),
        "state": state,
        "text": text,
        "digest": digest(definition.entry.fields),
    }
    can_be_confined = folder and _is_local(definition) and not definition.sandbox and find_bubblewrap(os.environ)
    return with_optional(shown, sandbox="chosen" if definition.confined else "offered" if can_be_confined else None)


def _is_local(definition: Definition) -> bool:
    return definition.config.transport == "stdio"


def _replacement(definition: Definition) -> list[str]:
    if definition.replaces is None:
        return []
    location, entry = definition.replaces.location, definition.replaces.entry
    kind = "the entry" if location.folder else "your global entry"
    lines = ["", f"Replaces: {kind} {json.dumps(entry.name)} in {location.path}"]
    if entry.config is None:
        return [*lines, "That entry has a mistake. Whatever it restricts stops applying here."]
    if definition.lapses:
        lines += ["These restrictions of it stop applying here:", *(f"  - it {each}" for each in definition.lapses)]
    return lines


def _without_tokens(fields: Json, folder: Path | None) -> Json:
    def hidden(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hidden(key, item) for key, item in value.items()}
        # A file's name is never hidden, as the file may be run.
        if not isinstance(value, str) or os.path.exists(Path(folder or "", value)):
            return value
        tokens = (secret for secret in secrets_to_mask(value, name) if _TOKEN.fullmatch(secret))
        return MASK if may_be_secret(name, value) and any(tokens) else value

    groups = {key: fields[key] for key in ("env", "headers", "oauth") if isinstance(fields.get(key), dict)}
    return fields | {key: {name: hidden(name, value) for name, value in group.items()} for key, group in groups.items()}


def _summary(definition: Definition, fields: Json) -> list[str]:
    config, sandbox = definition.config, definition.sandbox
    secrets = definition.vault_secrets
    variables = [each.name for each in definition.references if each.name not in (*BUILT_IN, *secrets)]
    allowed = ["*"] if config.permission == "allow" else config.allowed_by_name
    local = config.transport == "stdio"
    provider = None if local else config.oauth and config.oauth.identity_provider
    facts = {
        "Runs": local and " ".join(map(_word, [config.command or "", *config.args])),
        "In": local and config.cwd and _word(config.cwd),
        "With environment": local and ", ".join(f"{_word(name)}={_word(fields['env'][name])}" for name in config.env),
        "Reads the file": local and config.env_file and _word(config.env_file),
        "Sandbox": local and (f"it {sandbox_summary(sandbox, _word)}" if sandbox else NO_SANDBOX),
        "Connects to": not local and _word(config.url or ""),
        "With headers": not local and ", ".join(map(_word, config.headers)),
        "Signs in with": not local and config.oauth and json.dumps(fields["oauth"]),
        "Acts as you": provider and f"with your sign-in at {_word(provider.issuer)}, and no consent page",
        "Works in (roots)": ", ".join(map(_word, config.roots or ())),
        "Reads variables": ", ".join(dict.fromkeys(variables)),
        "Reads vault secrets": ", ".join(dict.fromkeys(secrets)),
        "Pre-approves": "ALL of its tools" if "*" in allowed else ", ".join(map(_allowed, allowed)),
        "Limits arguments": ", ".join(
            f"{_word(tool)} {json.dumps(rule.require)}" for tool, rule in config.tools.items() if rule.require
        ),
        "Default arguments": ", ".join(
            f"{_word(tool)} {json.dumps(rule.arguments)}" for tool, rule in config.tools.items() if rule.arguments
        ),
        "Extra scopes": ", ".join(_word(scope) for rule in config.tools.values() for scope in rule.scopes),
        "Tells agents": config.instructions and json.dumps(config.instructions),
    }
    return [f"{label}: {fact}" for label, fact in facts.items() if fact]


def _allowed(name: str) -> str:
    return f"EVERY tool like {_word(name)}" if is_pattern(name) else _word(name)


def _word(text: str) -> str:
    """Quoted and escaped unless plain, so that line breaks or look-alikes cannot disguise a command."""
    return text if _PLAIN_WORD.fullmatch(text) else json.dumps(text)


@reads_afresh
@writes
def trust_server(host: Host, name: str, shown_digest: str | None = None, sandbox: bool | None = None) -> None:
    """`sandbox` says whether it is trusted only in one. None keeps the earlier choice."""
    definition = host.definition(name)
    if shown_digest and shown_digest != digest(definition.entry.fields):
        raise SaarthiError("conflict", f'"{name}" changed while you were reading it. Review it again.')
    if definition.entry.config is None and definition.block:
        raise SaarthiError("invalidConfig", f'Mend "{name}" first. {definition.block.message}')
    if sandbox and not (definition.location.folder and _is_local(definition)):
        message = f'"{name}" is remote, or a global entry. Only a project\'s local server can be trusted in a sandbox.'
        raise SaarthiError("invalidArguments", message)
    accept_fields(host, definition.file, {name: lambda _, entry: entry.fields}, sandbox)


@writes
def trust_folder(host: Host, folder: Path | None) -> None:
    """Covers later changes too. A vault secret still needs trust for each command or origin that gets it."""
    with host.permissions.grants.change() as grants:
        grants.folders.setdefault(folder_key(project_folder(host, folder)), FolderTrust()).whole = True


def accept_fields(
    host: Host, file: ConfigFile, changes: Mapping[str, Callable[[Json, Entry], Json]], sandbox: bool | None = None
) -> None:
    """Each change maps an entry's trusted fields, and the entry as it stands, to the fields now trusted."""
    if file.location.folder is None:
        return
    with host.permissions.grants.change() as grants:
        trusted = grants.folders.setdefault(folder_key(file.location.folder), FolderTrust())
        for name in changes.keys() & file.entries.keys():
            entry, before = file.entries[name], host.definitions.get(name)
            before = before if before and before.location == file.location else None
            covered = before and before.trust.may_run and (before.carried or (trusted.whole and not before.confined))
            old = before.entry.fields if before and covered else accepted_fields(trusted, name, entry.fields)
            accepted = changes[name](old or {}, entry)
            # A part of an entry that was never trusted is no version that the user has seen.
            if old is None and accepted != entry.fields:
                continue
            keep_fields(trusted, name, accepted, host.masker)
            was_confined = name in trusted.sandboxed or (before and before.confined)
            is_confined = was_confined if sandbox is None else sandbox
            trusted.sandboxed = sorted({*trusted.sandboxed, name} if is_confined else {*trusted.sandboxed} - {name})
            if entry.config and accepted == entry.fields:
                uses = secret_uses(entry.config, host.resolution.define(file, entry).vault_secrets)
                trusted.secrets = sorted({*trusted.secrets, *uses})


def list_trust(host: Host) -> list[TrustedFolder]:
    folders = host.permissions.grants.load().folders.items()
    listed: list[TrustedFolder] = []
    for key, each in folders:
        servers = [name for name, fields in each.entries.items() if not is_fragment(fields)]
        if each.whole or servers:
            view: TrustedFolder = {"folder": key, "whole": each.whole, "servers": servers}
            listed.append(with_optional(view, sandboxed=each.sandboxed or None))
    return listed


@writes
def revoke_trust(host: Host, name: str | None, folder: Path | None) -> None:
    """Without a name, revokes everything in the folder. Its other worktrees lose it too, or it would carry back."""
    if folder is None:
        folder = host.definition(name).location.folder if name else project_folder(host, None)
    if folder is None:
        raise SaarthiError(
            "invalidArguments", f'"{name}" is a global entry, which is always trusted. Disable it instead.'
        )
    with host.permissions.grants.change() as grants:
        keys = [key for key in (folder_key(folder), *other_worktrees(grants, folder)) if key in grants.folders]
        if name is not None and (whole := next((key for key in keys if grants.folders[key].whole), None)):
            raise SaarthiError("conflict", f"All of {whole} is trusted. Revoke the folder's trust instead.")
        for key in keys:
            if name is None:
                del grants.folders[key]
            else:
                forget_fields(grants.folders[key], name)


@writes
def set_workspace_trust(host: Host, *, trusted: bool) -> None:
    host.workspace.restricted = not trusted
