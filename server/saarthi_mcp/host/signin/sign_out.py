"""Ending a sign-in here, and at the provider if it lets us."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from saarthi_mcp.config.format.models import OAuth
from saarthi_mcp.config.values.launch import RemoteLaunch
from saarthi_mcp.config.values.urls import url_fault
from saarthi_mcp.connections.loading import load_sdk
from saarthi_mcp.connections.token_file import set_aside_if_damaged
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import writes
from saarthi_mcp.host.signin.sign_in_check import SDK_MODULE, written_remote
from saarthi_mcp.host.views import SignOutResult
from saarthi_mcp.storage.sign_ins import SignIn, sign_in_key
from saarthi_mcp.storage.vault_key import KeyringAway

_NO_KEY = "They could not be read without the vault's key."


async def logout(host: Host, name: str) -> SignOutResult:
    launch = written_remote(host, name)
    record = host.sign_in_service.store.load().records.get(sign_in_key(launch))
    if not (record and record.signed_in_at):
        return {"wasSignedIn": False, "message": f"You were not signed in to {name}.", "warnings": []}
    subject = f"{record.url} and every server that uses it" if launch.uses_company_sign_in else name
    return _result(host, subject, [await _end(host, record, launch.signs_in_at)])


async def logout_saved(host: Host, url: str, connection: str | None) -> SignOutResult:
    """By the address that `list_sign_ins` shows, for a sign-in that no entry here uses any more."""
    if fault := url_fault(url):
        raise SaarthiError("invalidArguments", f"The URL {fault}.")
    sign_ins, ca_file = host.sign_in_service, host.resolution.ca_file(host.resolution.settings)
    saved = [each for each in sign_ins.store.load().records.values() if each.signed_in_at]
    chosen = [each for each in saved if (each.url, each.connection) == (sign_ins.shown_url(url), connection)]
    if not chosen:
        known = [each.url + (f' (connection "{each.connection}")' if each.connection else "") for each in saved]
        raise SaarthiError("invalidArguments", f"No such sign-in is saved. Saved: {', '.join(known) or 'none'}.")
    faults: list[str | None] = []
    for record in chosen:
        unseal = partial(host.vault.unseal, record.sealed_url, sign_ins.store.path)
        if whole_url := _read_or_forget(host, record, unseal):
            launch = RemoteLaunch(whole_url, oauth=OAuth(connection=connection), ca_file=ca_file)
            faults.append(await _end(host, record, launch))
        else:
            faults.append(_NO_KEY)
    return _result(host, sign_ins.shown_url(url), faults)


def moved_aside(damaged: Path) -> str:
    return f"The file of saved sign-ins was damaged, and is now {damaged}. Other servers need a new sign-in too."


def _result(host: Host, subject: str, faults: list[str | None]) -> SignOutResult:
    advice = "End their access in your account with the provider."
    warnings = [host.masker.text(f"Its tokens could not be revoked. {each} {advice}") for each in faults if each]
    message = f"Signed out of {subject} on this machine only." if warnings else f"Signed out of {subject}."
    return {"wasSignedIn": True, "message": message, "warnings": warnings}


async def _end(host: Host, record: SignIn, launch: RemoteLaunch) -> str | None:
    """Gives the cause if the tokens were not revoked."""
    await load_sdk(SDK_MODULE)
    from saarthi_mcp.connections.sdk.authorizer import Authorizer

    if not _read_or_forget(host, record, host.vault.existing_key):
        return _NO_KEY
    store = host.sign_in_service.token_folder(record)
    damaged = set_aside_if_damaged(store.folder)
    try:
        fault = await Authorizer(launch, store).sign_out()
    except asyncio.CancelledError:
        # The tokens are gone by then, and only their revocation was given up.
        _forget(host, record)
        raise
    _forget(host, record)
    return moved_aside(damaged) if damaged else fault


def _read_or_forget(host: Host, record: SignIn, read: Callable[[], str]) -> str | None:
    """A keyring that is away may come back. Without its key for good, a sign-in can only be forgotten."""
    try:
        return read()
    except KeyringAway:
        raise
    except SaarthiError:
        _forget(host, record)
        return None


@writes
def _forget(host: Host, record: SignIn) -> None:
    host.sign_in_service.forget(record)
