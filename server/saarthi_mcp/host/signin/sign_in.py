"""Signing in to remote servers. A browser opens only from `login`."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from saarthi_mcp.config.format.models import OAuth
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.launch import RemoteLaunch, remote_launch
from saarthi_mcp.config.values.secret_spotting import vault_name
from saarthi_mcp.config.values.urls import url_fault
from saarthi_mcp.connections.failure import SignInNeeded
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.connections.token_file import set_aside_if_damaged
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.manage import adding, editing
from saarthi_mcp.host.reloading import reads_afresh, writes
from saarthi_mcp.host.signin.sign_in_check import SDK_MODULE, runnable_remote, survey
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.host.views import SavedSignIn, SignInResult, with_optional
from saarthi_mcp.storage.sign_ins import SignIn, sign_in_key
from saarthi_mcp.storage.vault_key import KeyringAway
from saarthi_mcp.wire import Json

_NOT_REVOKED = "Its tokens could not be revoked: end their access in your account with the provider."


@reads_afresh
@writes
async def login(
    host: Host, name: str, scopes: Sequence[str] | None, open_url: Callable[[str], Awaitable[None]]
) -> SignInResult:
    sign_ins = host.sign_in_service
    launch = runnable_remote(host, name)
    if launch.authorizes_itself or launch.oauth.grant == "client_credentials":
        raise SaarthiError(
            "invalidArguments",
            f'"{name}" signs in with the credentials in its entry. Check them with: saarthi-mcp test {name}',
        )
    found = await survey(host, launch, host.definition(name))
    if found.discovery is None:
        raise SaarthiError("invalidArguments", f'"{name}" does not ask for a sign-in. Use it as it is.')
    from saarthi_mcp.connections.sdk.login import Login
    from saarthi_mcp.connections.sdk.oauth import Authorizer

    chosen = [each["scope"] for each in found.scopes] if scopes is None else list(scopes)
    issuer, record = found.discovery.authorization_server.issuer, sign_ins.record(launch)
    key, token_folder = host.vault.key, sign_ins.token_folder(record)
    damaged = set_aside_if_damaged(token_folder.folder)
    attempt = Login(Authorizer(launch, replace(token_folder, key=lambda: key)), issuer)
    try:
        async with sign_ins.attempting(name, attempt):
            # Read again, as the attempt that this one ended may have noted its port.
            record = sign_ins.record(launch)
            tokens = await attempt.run(chosen, found.challenge, record and record.port, open_url)
    finally:
        if attempt.port:
            with sign_ins.changing(launch) as saved:
                saved.port = attempt.port
    expires_at = None if tokens.refresh_token else tokens.expires_at
    with sign_ins.changing(launch) as saved:
        saved.signed_in_at, saved.expires_at, saved.issuer = time.time(), expires_at, issuer
        saved.sealed_url = host.vault.seal(launch.url)
        saved.scopes, saved.wanted_scopes = list(tokens.scopes or chosen), []
    dropped = [each["scope"] for each in found.scopes if each["askedByServer"] and each["scope"] not in chosen]
    warnings = [f'The server asked for the scope "{scope}". Without it, some tools may fail.' for scope in dropped]
    if damaged:
        warnings.append(_moved_aside(damaged))
    return with_optional({"scopes": saved.scopes, "warnings": warnings}, expiresAt=expires_at)


async def finish_login(host: Host, name: str, address: str) -> None:
    attempt = host.sign_in_service.in_progress.get(name)
    if attempt is None:
        raise SaarthiError("invalidArguments", f'No sign-in to "{name}" is in progress. Start one first.')
    await attempt.finish(address)


async def logout(host: Host, name: str) -> None:
    definition = host.definition(name)
    if definition.config.transport == "stdio":
        raise SaarthiError("invalidArguments", f'"{name}" is not a valid remote entry, so it has no sign-in.')
    # Worked out afresh, since a disabled entry has no launch.
    await _sign_out(host, remote_launch(definition.config, definition.variables, _ca_file(host)))


async def logout_saved(host: Host, url: str, connection: str | None) -> None:
    """By the address that `list_sign_ins` shows, for a sign-in that no entry here uses any more."""
    if fault := url_fault(url):
        raise SaarthiError("invalidArguments", f"The URL {fault}.")
    saved = [each for each in host.sign_in_service.store.load().records.values() if each.signed_in_at]
    chosen = [
        each for each in saved if (each.url, each.connection) == (host.sign_in_service.shown_url(url), connection)
    ]
    if not chosen:
        known = [each.url + (f' (connection "{each.connection}")' if each.connection else "") for each in saved]
        raise SaarthiError("invalidArguments", f"No such sign-in is saved. Saved: {', '.join(known) or 'none'}.")
    for record in chosen:
        unseal = partial(host.vault.unseal, record.sealed_url, host.sign_in_service.store.path)
        if whole_url := _read_or_forget(host, record, unseal):
            await _sign_out(host, RemoteLaunch(whole_url, oauth=OAuth(connection=connection), ca_file=_ca_file(host)))


def _ca_file(host: Host) -> Path | None:
    return host.resolution.ca_file(host.resolution.settings)


async def _sign_out(host: Host, launch: RemoteLaunch) -> None:
    record = host.sign_in_service.store.load().records.get(sign_in_key(launch))
    if not (record and record.signed_in_at):
        return
    await load_sdk(SDK_MODULE)
    from saarthi_mcp.connections.sdk.oauth import Authorizer

    if not _read_or_forget(host, record, host.vault.existing_key):
        return
    store = host.sign_in_service.token_folder(record)
    if damaged := set_aside_if_damaged(store.folder):
        host.user.tell(f"{_moved_aside(damaged)} {_NOT_REVOKED}")
    await Authorizer(launch, store).sign_out()
    _forget(host, record)


def _read_or_forget(host: Host, record: SignIn, read: Callable[[], str]) -> str | None:
    """A keyring that is away may come back. Without its key for good, a sign-in can only be forgotten."""
    try:
        return read()
    except KeyringAway:
        raise
    except SaarthiError:
        _forget(host, record)
        host.user.tell(f"The sign-in could not be read without the vault's key. {_NOT_REVOKED}")
        return None


@writes
def _forget(host: Host, record: SignIn) -> None:
    host.sign_in_service.forget(record)


def _moved_aside(damaged: Path) -> str:
    return f"The file of saved sign-ins was damaged, and is now {damaged}. Other servers need a new sign-in too."


def list_sign_ins(host: Host) -> list[SavedSignIn]:
    users = {
        name: sign_in_key(each.launch)
        for name, each in host.definitions.items()
        if isinstance(each.launch, RemoteLaunch)
    }
    return [
        with_optional(
            {"url": record.url, "scopes": record.scopes, "servers": [name for name in users if users[name] == key]},
            connection=record.connection,
            expiresAt=record.expires_at,
        )
        for key, record in host.sign_in_service.store.read().records.items()
        if record.signed_in_at
    ]


def link_sign_in(host: Host, name: str, connection: str | None) -> None:
    """A sign-in is kept by address and name together, so a name can never carry a token to another server."""
    _update_oauth(host, name, {"connection": connection})


def set_client(host: Host, name: str, client_id: str | None, secret: str | None) -> None:
    reference = None
    if client_id and secret:
        stored_as = adding.store_secret(host, Secret(vault_name(f"{host.definition(name).name}_CLIENT_SECRET"), secret))
        reference = f"${{secret:{stored_as}}}"
    _update_oauth(host, name, {"clientId": client_id or None, "clientSecret": reference})


def _update_oauth(host: Host, name: str, fields: dict[str, str | None]) -> None:
    def change(entry: Json) -> Json:
        merged = (entry["oauth"] if isinstance(entry.get("oauth"), dict) else {}) | fields
        return {"oauth": {key: value for key, value in merged.items() if value is not None} or None}

    editing.update_server_with(host, name, change)


def require_scopes(host: Host, definition: Definition, scopes: Sequence[str]) -> None:
    record = host.sign_in_service.record(definition.launch)
    if record and record.signed_in_at and (missing := [scope for scope in scopes if scope not in record.scopes]):
        need = SignInNeeded(
            "This tool needs more than the sign-in allows.", {"error": "insufficient_scope", "scope": " ".join(missing)}
        )
        raise report_need(host, definition.name, need)


def report_need(host: Host, name: str, need: SignInNeeded) -> SaarthiError:
    """Shows the need on the server, and keeps the scopes for the next sign-in from any front end."""
    connection, wanted = host.connections.get(name), need.challenge.get("scope", "").split()
    if wanted and need.for_more_scopes:
        need = SignInNeeded(f"The server needs more scopes: {', '.join(wanted)}. Sign in again.", need.challenge)
    if connection and isinstance(connection.launch, RemoteLaunch):
        with host.sign_in_service.changing(connection.launch) as saved:
            saved.wanted_scopes = list(dict.fromkeys([*saved.wanted_scopes, *wanted]))
        connection.want_sign_in(need)
    return SaarthiError("unavailable", f'"{name}": {need.message}\nNext: saarthi-mcp login {name}')
