"""A server as its winning entry defines it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.documents.files import ConfigFile, Location
from saarthi_mcp.config.entry import LAUNCH_FIELDS, Entry
from saarthi_mcp.config.format.models import SandboxConfig, ServerConfig
from saarthi_mcp.config.problems import Problem
from saarthi_mcp.config.values.launch import Launch, StdioLaunch, local_path
from saarthi_mcp.config.values.secret_spotting import may_be_secret, secrets_to_mask
from saarthi_mcp.config.values.variables import Reference, Variables, references
from saarthi_mcp.host.views import State
from saarthi_mcp.policy.lapses import lapses
from saarthi_mcp.policy.sandboxes import in_sandbox
from saarthi_mcp.policy.trust import TRUSTED, Trust
from saarthi_mcp.wire import digest

UNTRUSTED = {
    "new": "A project's server does not start until you trust it.",
    "changed": "What it runs or sends has changed since you trusted it.",
    "newSecret": "It would give a vault secret or a token of yours to a command or address that has not had it before.",
    "loosened": "Its rules were loosened or its instructions changed. It runs as before until you accept that.",
}


class Block(NamedTuple):
    """Why a server does not run."""

    state: State
    code: str
    message: str


class Replaced(NamedTuple):
    file: ConfigFile
    entry: Entry

    @property
    def location(self) -> Location:
        return self.file.location


@dataclass(eq=False)
class Definition:
    file: ConfigFile
    entry: Entry
    variables: Variables
    launch: Launch | None = None
    trust: Trust = TRUSTED
    block: Block | None = None
    machine_problems: Sequence[Problem] = ()
    # The entry of this name in the next file down.
    replaces: Replaced | None = None
    # Set while it is held back: the file and the problem that are the cause.
    held_by: tuple[ConfigFile, Problem] | None = None
    # The user trusts it only in a sandbox.
    confined: bool = False
    # Its trust was given in another worktree.
    carried: bool = False

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def location(self) -> Location:
        return self.file.location

    @property
    def config(self) -> ServerConfig:
        return self.entry.config or ServerConfig()

    @property
    def running_config(self) -> ServerConfig:
        """With the sandbox that the user chose when they trusted it."""
        return in_sandbox(self.config) if self.confined else self.config

    @property
    def sandbox(self) -> SandboxConfig | None:
        return self.running_config.sandbox

    @property
    def instructions(self) -> str | None:
        return (self.trust.accepted or self.config).instructions

    @cached_property
    def lapses(self) -> list[str]:
        """The restrictions of the replaced entry that this one lacks."""
        replaced = self.replaces and self.replaces.entry.config
        return lapses(replaced, self.running_config) if replaced and self.entry.config else []

    @property
    def why_untrusted(self) -> str:
        if self.trust.state == "new" and self.lapses:
            return "It drops restrictions of the entry that it replaces."
        if self.trust.state == "changed" and self.trust.opens_sandbox:
            return "Its sandbox has been widened or removed since you trusted it."
        return UNTRUSTED[self.trust.state]

    @cached_property
    def references(self) -> list[Reference]:
        texts = (text for _, text in self.entry.strings if "${" in text) if self.entry.config else ()
        return list(dict.fromkeys(reference for text in texts for reference in references(text)))

    @property
    def vault_secrets(self) -> list[str]:
        """The names of the vault secrets that the entry reads, or waits for."""
        variables = self.variables
        awaited = (
            each
            for each in self.references
            if variables.is_unreadable(each)
            or (each.source in (None, "secret") and each.default is None and variables.lookup(each) is None)
        )
        return [each.name for each in (*filter(variables.in_vault, self.references), *awaited)]

    def secrets(self) -> Iterator[str]:
        """What it passes on as a secret. Nothing while it is untrusted, or a repository could blank out any prompt."""
        launch = self.launch
        if launch and self.trust.may_run:
            values = ((each.name, self.variables.lookup(each) or "") for each in self.references)
            yield from (value for name, value in values if may_be_secret(name, value))
            defaults = [self.variables.expand_all(rule.arguments) for rule in self.config.tools.values()]
            if isinstance(launch, StdioLaunch):
                yield from secrets_to_mask([launch.args, launch.env, defaults])
            else:
                yield from secrets_to_mask([launch.url, launch.headers, launch.oauth.model_dump(), defaults])
                yield from filter(None, [launch.oauth.private_key, launch.oauth.assertion])

    @property
    def watched_paths(self) -> list[Path]:
        return [local_path(path, self.variables) for path in self.config.watch_paths]

    @cached_property
    def place(self) -> str:
        """A key for this server's name in this config file."""
        return digest([self.location.folder and folder_key(self.location.folder), self.name])

    @cached_property
    def identity(self) -> str:
        """A key for this entry and what it launches, as written, so that a new token is not a new server."""
        fields = self.entry.fields
        # Entries without roots keep the identity that their remembered answers are stored under.
        roots = [fields["roots"]] if fields.get("roots") is not None else []
        return digest([self.place, [fields.get(key) for key in LAUNCH_FIELDS], *roots])


def folder_key(folder: Path) -> str:
    return os.path.normcase(os.path.realpath(folder))
