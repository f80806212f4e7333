"""The saved sign-ins, and those that are in progress."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from saarthi_mcp.config.values.launch import Launch, RemoteLaunch
from saarthi_mcp.config.values.urls import origin
from saarthi_mcp.connections.connection import Connection
from saarthi_mcp.connections.context import TokenFolder
from saarthi_mcp.host.state.definitions import Definition
from saarthi_mcp.masking import Masker
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.sign_ins import SignIn, SignIns, sign_in_key
from saarthi_mcp.storage.store import Store
from saarthi_mcp.storage.vault import Vault

if TYPE_CHECKING:
    from saarthi_mcp.connections.sdk.login import Login


class SignInService:
    def __init__(self, paths: Paths, vault: Vault, masker: Masker) -> None:
        self.store = Store(paths, "sign-ins.json", SignIns)
        # By server: the sign-in that waits for the browser.
        self.in_progress: dict[str, Login] = {}
        self._paths, self._vault, self._masker = paths, vault, masker
        self._signed_in_at: dict[str, float | None] = {}

    def record(self, launch: Launch | None) -> SignIn | None:
        return self.store.read().records.get(sign_in_key(launch)) if isinstance(launch, RemoteLaunch) else None

    @contextmanager
    def changing(self, launch: RemoteLaunch) -> Iterator[SignIn]:
        fresh = SignIn(url=self.shown_url(launch.signs_in_at.url), connection=launch.oauth.connection)
        with self.store.change() as stored:
            yield stored.records.setdefault(sign_in_key(launch), fresh)

    def forget(self, record: SignIn) -> None:
        with self.store.change() as stored:
            stored.records = {key: each for key, each in stored.records.items() if each.sealed_url != record.sealed_url}

    def shown_url(self, url: str) -> str:
        """Without its query or credentials, which may hold a secret."""
        return self._masker.text(origin(url) + urlsplit(url).path)

    def token_folder(self, record: SignIn | None) -> TokenFolder:
        folder = self._paths.private_folder("tokens-1")
        return TokenFolder(folder, self._vault.existing_key, self._masker, record and record.issuer)

    @asynccontextmanager
    async def attempting(self, server: str, login: "Login") -> AsyncIterator[None]:
        """A server has one sign-in in progress at a time, so this one ends any earlier."""
        while (earlier := self.in_progress.get(server)) and earlier.running:
            await earlier.abandon()
        self.in_progress[server] = login
        try:
            yield
        finally:
            if self.in_progress.get(server) is login:
                del self.in_progress[server]

    def follow_changes(self, definitions: Mapping[str, Definition], connections: Mapping[str, Connection]) -> set[str]:
        """Catches up with sign-ins and sign-outs by any process. Returns the servers that must connect again."""
        records = {name: self.record(definition.launch) for name, definition in definitions.items()}
        before, now = self._signed_in_at, {name: record and record.signed_in_at for name, record in records.items()}
        self._signed_in_at = now
        to_reconnect: set[str] = set()
        for name, connection in connections.items():
            if before.get(name) == now.get(name):
                continue
            # A connection reads its token afresh for each request, so a wider sign-in needs no new one.
            # But one that got its token through a company sign-in would go on as the earlier account.
            keeps_token = isinstance(connection.launch, RemoteLaunch) and connection.launch.uses_company_sign_in
            if before.get(name) and now.get(name) and connection.is_connected and not keeps_token:
                connection.signed_in()
            else:
                to_reconnect.add(name)
        return to_reconnect
