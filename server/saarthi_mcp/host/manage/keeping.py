"""Finds names in the vault for a new entry's secrets, and stores them only if the entry gets written."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from saarthi_mcp.config.documents.files import Location
from saarthi_mcp.config.entry import strings_in
from saarthi_mcp.config.pasting.secret_moving import reference_to
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.workspace import read_saved
from saarthi_mcp.storage.files import locked
from saarthi_mcp.storage.vault import free_name
from saarthi_mcp.wire import Json


def names_in_use(host: Host) -> set[str]:
    """Storing a secret under one of these would hand it to another server. A bare ${NAME} prefers the vault."""
    files = filter(None, (source.good for source in host.resolution.sources))
    entries = (entry for file in files for entry in file.entries.values() if entry.config)
    return _names_in(text for entry in entries for _, text in entry.strings)


def _names_in(texts: Iterable[str]) -> set[str]:
    found = (each for text in texts if "${" in text for each in references(text))
    return {each.name for each in found if each.source in (None, "secret")}


class SecretNames:
    """Called with a secret, gives its name. Another server's secret is never replaced, now or when one is set later."""

    def __init__(self, host: Host, new_entries: Sequence[Json] = (), *, store: bool = False) -> None:
        self._host, self._store = host, store
        self._in_use = names_in_use(host) | _names_in(text for _, text in strings_in((), list(new_entries)))
        self.given: dict[Secret, str] = {}

    def __call__(self, secret: Secret) -> str:
        if secret not in self.given:
            self.given[secret] = self._choose(secret)
        return self.given[secret]

    def _choose(self, secret: Secret) -> str:
        vault, avoid = self._host.vault, {*self._in_use, *self.given.values()}
        if self._store and secret.value:
            return vault.add(secret.name, secret.value, avoid)
        values = self._host.resolution.vault
        return free_name(secret.name, {each for each in (*avoid, *vault.names()) if values.get(each) != secret.value})


@contextmanager
def storing_secrets(host: Host, location: Location, new_entries: Sequence[Json] = ()) -> Iterator[SecretNames]:
    """For writing to that file. If that fails, the secrets that were stored for it are taken out again."""
    # One process at a time, or one might take out a secret that another has just come to share.
    with locked(host.paths, host.paths.state / "adding"):
        before, names = set(host.vault.names()), SecretNames(host, new_entries, store=True)
        try:
            yield names
        except BaseException:
            written = read_saved(location).document.text
            for name in {name for secret, name in names.given.items() if secret.value} - before:
                if reference_to(name) not in written:
                    with suppress(SaarthiError):
                        host.vault.remove(name)
            raise
