"""Whether one version of an entry confines its server as tightly as another."""

from saarthi_mcp.config.format.models import SandboxConfig, ServerConfig


def opens_sandbox(old: SandboxConfig | None, new: SandboxConfig | None) -> bool:
    if old is None or new is None:
        return old is not None
    more_hosts = old.network is not True and (new.network is True or _hosts(new) - _hosts(old))
    more_files = set(new.write) - set(old.write) or set(new.read) - {*old.read, *old.write}
    return bool(more_hosts or more_files or set(new.env) - set(old.env))


def in_sandbox(config: ServerConfig) -> ServerConfig:
    """For an entry that the user trusts only there."""
    return (
        config
        if config.sandbox or config.transport != "stdio"
        else config.model_copy(update={"sandbox": SandboxConfig()})
    )


def _hosts(sandbox: SandboxConfig) -> set[str]:
    return set(map(str, sandbox.network)) if isinstance(sandbox.network, list) else set()
