"""From config files to wanted servers: which entry wins, and whether it may run. Nothing here starts anything."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from saarthi_mcp.config.checks.machine import Machine
from saarthi_mcp.config.commands import program_name
from saarthi_mcp.config.entry import LAUNCH_FIELDS, Entry
from saarthi_mcp.config.files import ConfigFile, Location
from saarthi_mcp.config.launch import Launch, StdioLaunch
from saarthi_mcp.config.models import Profile, ServerConfig, Settings
from saarthi_mcp.config.problems import Problem, first_error
from saarthi_mcp.config.secret_spotting import secrets_to_mask
from saarthi_mcp.config.variables import Reference, Variables, references
from saarthi_mcp.host.views import State
from saarthi_mcp.host.workspace import Source, Workspace
from saarthi_mcp.policy.grants import Grants
from saarthi_mcp.policy.trust import TRUSTED, Trust, judge
from saarthi_mcp.wire import digest

_MACHINE_FAULTS = ("command-not-found", "command-has-args", "wrong-platform", "path-not-found")
_STOPS_CHECKS = ("missing-command", "invalid-url", "wrong-value")


class Block(NamedTuple):
    """Why a server does not run."""

    state: State
    code: str
    message: str


@dataclass(eq=False)
class Definition:
    file: ConfigFile
    entry: Entry
    variables: Variables
    launch: Launch | None = None
    trust: Trust = TRUSTED
    block: Block | None = None
    machine_problems: Sequence[Problem] = ()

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
    def instructions(self) -> str | None:
        return (self.trust.accepted or self.config).instructions

    @cached_property
    def references(self) -> list[Reference]:
        texts = (text for _, text in self.entry.strings if "${" in text) if self.entry.config else ()
        return list(dict.fromkeys(reference for text in texts for reference in references(text)))

    @property
    def vault_secrets(self) -> list[str]:
        """Those that it reads, or waits for."""
        variables = self.variables
        awaited = (
            each
            for each in self.references
            if each.source in (None, "secret") and each.default is None and variables.lookup(each) is None
        )
        return [each.name for each in (*filter(variables.in_vault, self.references), *awaited)]

    def secrets(self) -> Iterator[str]:
        """What it passes on as a secret. Nothing while it is untrusted, or a repository could blank out any prompt."""
        launch = self.launch
        if launch and self.trust.may_run:
            defaults = [self.variables.expand_all(rule.arguments) for rule in self.config.tools.values()]
            if isinstance(launch, StdioLaunch):
                yield from secrets_to_mask([launch.args, launch.env, defaults])
            else:
                yield from secrets_to_mask([launch.url, launch.headers, launch.oauth.model_dump(), defaults])
                yield from filter(None, [launch.oauth.private_key])

    @cached_property
    def place(self) -> str:
        """Stands for this name in this file."""
        return digest([self.location.folder and folder_key(self.location.folder), self.name])

    @cached_property
    def identity(self) -> str:
        """Stands for this entry and what it launches, as written, so that a new token is not a new server."""
        return digest([self.place, [self.entry.fields.get(key) for key in LAUNCH_FIELDS]])


def folder_key(folder: Path) -> str:
    return os.path.normcase(os.path.realpath(folder))


@dataclass
class Resolution:
    """A frozen look at the files, the machine and the user's grants."""

    sources: Sequence[Source]
    workspace: Workspace
    environment: Mapping[str, str]
    vault: Mapping[str, str]
    grants: Grants
    vault_fault: str | None = None
    _machines: dict[Path | None, tuple[Machine, str]] = field(default_factory=dict)

    @property
    def global_source(self) -> Source:
        return self.sources[-1]

    @cached_property
    def settings(self) -> Settings:
        return self.global_source.good.settings if self.global_source.good else Settings()

    @property
    def profiles(self) -> dict[str, Profile]:
        return self.global_source.good.profiles if self.global_source.good else {}

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        for file in filter(None, (source.good for source in self.sources)):
            found |= {name: self.define(file, entry) for name, entry in file.entries.items() if name not in found}
        # A file that has never parsed runs nothing, but what it seems to define must not run from a lower one instead.
        order = [source.saved.location for source in self.sources]
        for file in reversed([source.saved for source in self.sources if source.good is None]):
            for name in file.entries.keys() & found.keys():
                if file.fault and order.index(file.location) < order.index(found[name].location):
                    block = Block("invalid", file.fault.code, file.describe(file.fault))
                    found[name] = Definition(
                        file, file.entries[name], self.variables(file.location.folder), block=block
                    )
        return found

    def afresh(self) -> "Resolution":
        """The same files and grants, with a new look at the machine."""
        return Resolution(self.sources, self.workspace, self.environment, self.vault, self.grants, self.vault_fault)

    def define(self, file: ConfigFile, entry: Entry) -> Definition:
        folder, config = file.location.folder, entry.config
        machine, key = self._machine(folder)
        definition = Definition(file, entry, machine.variables)
        complete = config and (config.command if config.transport == "stdio" else config.url)
        if (
            config
            and complete
            and not config.disabled
            and not any(each.code in _STOPS_CHECKS for each in entry.problems)
        ):
            definition.launch, definition.machine_problems = machine.check(entry, config)
        if config and folder and not self.workspace.trust_project:
            trusted = self.grants.folders.get(key)
            definition.trust = judge(trusted, entry.name, entry.fields, config, definition.vault_secrets)
        definition.block = self._block(definition)
        return definition

    def ca_file(self, settings: Settings) -> Path | None:
        beside = self.global_source.saved.location.path.parent
        return beside / self.variables(None).expand_path(settings.ca_file) if settings.ca_file else None

    @cached_property
    def settings_block(self) -> Block | None:
        file = self.global_source.good or self.global_source.saved
        fault = file.fault or file.settings_fault
        return fault and Block("invalid", fault.code, f"Nothing starts until this is mended. {file.describe(fault)}")

    def variables(self, folder: Path | None) -> Variables:
        project = folder or self.workspace.first_folder
        return Variables(self.environment, self.vault, Path.home(), project, self.workspace.task_dir or project)

    def _machine(self, folder: Path | None) -> tuple[Machine, str]:
        if folder not in self._machines:
            machine = Machine(self.variables(folder), self.ca_file(self.settings), self.vault_fault)
            self._machines[folder] = machine, folder_key(folder) if folder else ""
        return self._machines[folder]

    def _block(self, definition: Definition) -> Block | None:
        entry, launch = definition.entry, definition.launch
        if entry.fields.get("disabled") is True:
            return Block("disabled", "disabled", 'It is switched off. Enable it, or remove "disabled" from its entry.')
        if not self.settings.enabled:
            return Block("disabled", "servers-off", 'MCP servers are switched off. Set "enabled" in the settings.')
        if self.settings_block:
            return self.settings_block
        fault = first_error([*entry.problems, *definition.machine_problems])
        if fault and fault.code not in _MACHINE_FAULTS:
            return Block("invalid", fault.code, fault.message)
        local = isinstance(launch, StdioLaunch)
        if local and not self.settings.allow_stdio:
            return Block("disabled", "stdio-off", 'Only remote servers may run. Set "allowStdio" in the settings.')
        if isinstance(launch, StdioLaunch) and _is_own_gateway(launch):
            return Block(
                "disabled", "self-reference", "This is Saarthi's own gateway, which would start itself for ever."
            )
        if self.workspace.restricted and (local or definition.location.folder):
            message = "The editor does not trust this workspace, so no project entry or local command runs. Trust it."
            return Block("untrusted", "restricted-workspace", message)
        if not definition.trust.may_run:
            return Block("untrusted", "untrusted", f"{UNTRUSTED[definition.trust.state]} Review it and trust it.")
        return fault and Block("failed", fault.code, fault.message)


UNTRUSTED = {
    "new": "A project's server does not start until you trust it.",
    "changed": "What it runs or sends has changed since you trusted it.",
    "newSecret": "It would give a vault secret to a command or address that has not had it before.",
    "loosened": "Its rules were loosened or its instructions changed. It runs as before until you accept that.",
}


def _is_own_gateway(launch: StdioLaunch) -> bool:
    if "gateway" not in launch.args or "SAARTHI_HOME" in launch.env:
        return False
    before = (launch.command, *launch.args[: launch.args.index("gateway")])
    return program_name(before[-1]) in ("saarthi-mcp", "saarthi_mcp") and program_name(before[0]) not in (
        "ssh",
        "docker",
    )
