"""A sandbox in words."""

from collections.abc import Callable

from saarthi_mcp.config.format.models import SandboxConfig

NO_SANDBOX = "none, so it can do all that you can"


def sandbox_summary(sandbox: SandboxConfig, word: Callable[[str], str] = str) -> str:
    def each_of(texts: list[str]) -> str:
        return ", ".join(word(str(text)) for text in texts)

    hosts = each_of(sandbox.network) if isinstance(sandbox.network, list) else ""
    parts = [
        "reads the project" + (f" and {each_of(sandbox.read)}" if sandbox.read else ""),
        f"WRITES {each_of(sandbox.write)}" if sandbox.write else "changes none of your files",
        "has the network" if sandbox.network is True else f"reaches only {hosts}" if hosts else "has no network",
        f"inherits {each_of(sandbox.env)}" if sandbox.env else "",
    ]
    return "; ".join(filter(None, parts))
