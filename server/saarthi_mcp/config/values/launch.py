"""What it takes to start or reach a server, with variables put in. A change here, and no other, restarts it."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from saarthi_mcp.config.format.models import OAuth, SandboxConfig, ServerConfig, Transport
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.config.values.sandbox import Sandbox
from saarthi_mcp.config.values.variables import Variables
from saarthi_mcp.wire import digest

# Left out of a fingerprint while unset, so that entries keep the one that their cached lists are filed under.
_LATER_OAUTH_FIELDS = ("identity_provider", "assertion", "assertion_file", "dpop")


@dataclass(frozen=True)
class StdioLaunch:
    command: str
    args: tuple[str, ...]
    env: Mapping[str, str] = field(repr=False)
    cwd: Path
    # None if the entry does not say.
    roots: tuple[Path, ...] | None = None
    # Set if the server is shared: its entry's roots, or the workspace's. They cannot change under its other users.
    shared_roots: tuple[Path, ...] | None = None
    sandbox: Sandbox | None = None

    @cached_property
    def fingerprint(self) -> str:
        grants = self.sandbox.grants if self.sandbox else []
        return digest([self.command, self.args, self.env, str(self.cwd), *_roots_if_given(self.roots), *grants])


@dataclass(frozen=True)
class RemoteLaunch:
    url: str
    # None tries streamable HTTP and then SSE.
    transport: Transport | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    oauth: OAuth = field(default_factory=OAuth, repr=False)
    ca_file: Path | None = None
    roots: tuple[Path, ...] | None = None

    @cached_property
    def fingerprint(self) -> str:
        unset = (name for name in _LATER_OAUTH_FIELDS if getattr(self.oauth, name) is None)
        oauth = self.oauth.model_dump(exclude={"redirect_uri", *unset})
        return digest([self.url, self.transport, self.headers, oauth, *_roots_if_given(self.roots)])

    @property
    def authorizes_itself(self) -> bool:
        """The config carries its own credentials, so OAuth stays out of it."""
        authority = self.url.partition("://")[2].partition("/")[0]
        return "@" in authority or any(name.lower() == "authorization" for name in self.headers)

    @property
    def uses_company_sign_in(self) -> bool:
        return bool(self.oauth.identity_provider) and not (self.oauth.is_unattended or self.authorizes_itself)

    @property
    def signs_in_at(self) -> "RemoteLaunch":
        """Whose saved sign-in it uses: the server's own, or its identity provider's."""
        return self.provider if self.uses_company_sign_in else self

    @cached_property
    def provider(self) -> "RemoteLaunch":
        """The identity provider as a place to sign in at. It has none of the server's headers or credentials."""
        provider = self.oauth.identity_provider
        assert provider
        kept = self.oauth.model_dump(by_alias=True, include={"callback_port", "redirect_uri", "connection"})
        oauth = OAuth.model_validate(kept | provider.model_dump(by_alias=True, exclude={"id_token"}))
        # A sign-in is filed under its address, and an ID token is good for one client only.
        address = f"{provider.issuer}?{urlencode({'client_id': provider.client_id}, errors='replace')}"
        return RemoteLaunch(address, oauth=oauth, ca_file=self.ca_file)


Launch = StdioLaunch | RemoteLaunch


def in_any_folder(launch: Launch) -> str:
    """A fingerprint that stays the same from one worktree to the next."""
    return (replace(launch, cwd=Path()) if isinstance(launch, StdioLaunch) else launch).fingerprint


def working_directory(config: ServerConfig, variables: Variables) -> Path:
    return variables.task_dir / variables.expand_path(config.cwd) if config.cwd else variables.task_dir


def local_path(text: str, variables: Variables) -> Path:
    return Path(os.path.normpath(variables.task_dir / variables.expand_path(text)))


def read_env_file(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(read_text_file(path).text, newline=None), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}


def stdio_launch(config: ServerConfig, variables: Variables, file_env: Mapping[str, str]) -> StdioLaunch:
    named = config.sandbox.env if config.sandbox else ()
    inherited = {name: variables.environment[name] for name in named if name in variables.environment}
    return StdioLaunch(
        variables.expand_path(config.command or ""),
        tuple(map(variables.expand_path, config.args)),
        {**inherited, **file_env, **{name: variables.expand_path(value) for name, value in config.env.items()}},
        working_directory(config, variables),
        _roots(config, variables),
        sandbox=config.sandbox and _sandbox(config.sandbox, variables),
    )


def _sandbox(written: SandboxConfig, variables: Variables) -> Sandbox:
    def paths(texts: list[str]) -> tuple[Path, ...]:
        # An empty variable must not come to mean the whole project.
        return tuple(local_path(each, variables) for each in texts if variables.expand(each))

    network = written.network
    hosts = tuple(str(each).lower() for each in network) if isinstance(network, list) else network is True
    projects = tuple(dict.fromkeys([variables.project_dir, variables.task_dir]))
    return Sandbox(projects, paths(written.read), paths(written.write), hosts or False)


def remote_launch(config: ServerConfig, variables: Variables, ca_file: Path | None) -> RemoteLaunch:
    oauth = variables.expand_all(config.oauth.model_dump(by_alias=True)) if config.oauth else {}
    if config.oauth and config.oauth.assertion_file:
        oauth["assertionFile"] = str(local_path(config.oauth.assertion_file, variables))
    return RemoteLaunch(
        variables.expand(config.url or ""),
        config.type,
        variables.expand_all(config.headers),
        OAuth.model_validate(oauth),
        ca_file,
        _roots(config, variables),
    )


def _roots(config: ServerConfig, variables: Variables) -> tuple[Path, ...] | None:
    return None if config.roots is None else tuple(local_path(each, variables) for each in config.roots)


def _roots_if_given(roots: tuple[Path, ...] | None) -> list[list[str]]:
    """Entries without roots keep the fingerprint that their cached lists are filed under."""
    return [] if roots is None else [list(map(str, roots))]
