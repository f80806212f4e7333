"""Changes to the vault."""

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.reloading import writes


@writes
def set_secret(host: Host, name: str, value: str) -> None:
    host.vault.set(name, value)


@writes
def remove_secret(host: Host, name: str) -> None:
    host.vault.remove(name)
