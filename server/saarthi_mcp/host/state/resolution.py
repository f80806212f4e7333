"""From config files to wanted servers: which entry wins, and whether it may run. Nothing here starts anything."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from types import MappingProxyType

from saarthi_mcp.config.checks.machine import Machine
from saarthi_mcp.config.documents.files import ConfigFile, Location, read_config
from saarthi_mcp.config.entry import Entry
from saarthi_mcp.config.format.models import Mode, ServerConfig, Settings, WrittenProfile
from saarthi_mcp.config.problems import Problem, first_error
from saarthi_mcp.config.values.commands import program_name
from saarthi_mcp.config.values.launch import StdioLaunch
from saarthi_mcp.config.values.sharing import as_shared
from saarthi_mcp.config.values.variables import Variables
from saarthi_mcp.host.state.carried_trust import other_worktrees, with_identical_entry
from saarthi_mcp.host.state.definitions import Block, Definition, Replaced, folder_key
from saarthi_mcp.host.state.workspace import Source, Workspace
from saarthi_mcp.policy.grants import FolderTrust, Grants
from saarthi_mcp.policy.settings import modes, stated, strictest
from saarthi_mcp.policy.trust import TRUSTED, Trust, judge
from saarthi_mcp.wording import STAND_IN

_MACHINE_FAULTS = ("command-not-found", "command-has-args", "wrong-platform", "path-not-found", "no-sandbox")
# In a file that does not parse, the key's quotes may be the mistake.
_SETTINGS_KEY = re.compile(r"""["']settings["']|\bsettings\W?\s*:""")
_STOPS_CHECKS = ("missing-command", "invalid-url", "wrong-value")


@dataclass(frozen=True)
class Resolution:
    """A snapshot of the files, the machine and the user's grants. Later changes to them do not reach it."""

    sources: Sequence[Source]
    workspace: Workspace
    environment: Mapping[str, str]
    vault: Mapping[str, str]
    grants: Grants
    vault_fault: str | None = None
    _machines: dict[Path | None, tuple[Machine, str]] = field(default_factory=dict)
    # Secrets that the vault holds but cannot open.
    unreadable: Collection[str] = ()
    _worktrees: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", list(self.sources))
        object.__setattr__(self, "workspace", deepcopy(self.workspace))
        object.__setattr__(self, "environment", _read_only_copy(self.environment))
        object.__setattr__(self, "vault", _read_only_copy(self.vault))

    @property
    def global_source(self) -> Source:
        return self.sources[-1]

    @cached_property
    def own_settings(self) -> Settings:
        """Those of the global file."""
        return self.global_source.good.settings if self.global_source.good else Settings()

    @cached_property
    def project_settings(self) -> list[Settings]:
        return [each.good.settings for each in self.sources[:-1] if each.good]

    @cached_property
    def settings(self) -> Settings:
        return strictest(self.own_settings, self.project_settings)

    @property
    def modes(self) -> list[Mode]:
        """The user's, and then those that projects state."""
        return modes(self.own_settings, self.project_settings)

    def project_that_sets(self, key: str, value: object) -> Path | None:
        """The project's file that states this setting."""
        files = (each.good for each in self.sources[:-1] if each.good)
        stating = (each for each in files if stated(each.settings).get(key) == value)
        return next((each.location.path for each in stating), None)

    @cached_property
    def audit_file(self) -> Path | None:
        return self.beside_global_file(written) if (written := self.own_settings.audit_file) else None

    @property
    def profiles(self) -> dict[str, WrittenProfile]:
        return self.global_source.good.profiles if self.global_source.good else {}

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        for file in filter(None, [self._stand_in_file(), *(source.good for source in self.sources)]):
            found |= {name: self.define(file, entry) for name, entry in file.entries.items() if name not in found}
        return found

    def _stand_in_file(self) -> ConfigFile | None:
        entry = self.workspace.stand_in
        return read_config(Location(Path(STAND_IN)), json.dumps({"mcpServers": {STAND_IN: entry}})) if entry else None

    def afresh(self) -> "Resolution":
        """The same files and grants, with a new look at the machine."""
        return replace(self, _machines={}, _worktrees={})

    def define(self, file: ConfigFile, entry: Entry) -> Definition:
        folder, config = file.location.folder, entry.config
        machine, key = self._machine(folder)
        definition = Definition(file, entry, machine.variables)
        higher, lower = self._neighbours(file)
        definition.replaces, definition.held_by = _replaced(lower, entry.name), _hold(higher, file, entry.name)
        complete = config and (config.command if config.transport == "stdio" else config.url)
        usable = complete and not any(each.code in _STOPS_CHECKS for each in entry.problems)
        if config and folder:
            self._judge(definition, config, key)
        if config and usable and not config.disabled:
            definition.launch, definition.machine_problems = machine.check(entry, definition.running_config)
        if config and config.shared and isinstance(definition.launch, StdioLaunch):
            definition.launch = as_shared(definition.launch, self.workspace.roots)
        definition.block = self._block(definition)
        return definition

    def _judge(self, definition: Definition, config: ServerConfig, key: str) -> None:
        entry, own = definition.entry, self.grants.folders.get(key)
        replaced = definition.replaces and definition.replaces.entry.config

        def by(trusted: FolderTrust | None) -> Trust:
            return judge(trusted, entry.name, entry.fields, config, definition.vault_secrets, replaced)

        trust, definition.confined = by(own), bool(own and entry.name in own.sandboxed)
        if trust != TRUSTED:
            if key not in self._worktrees:
                self._worktrees[key] = other_worktrees(self.grants, Path(key))
            others = with_identical_entry(self.grants, self._worktrees[key], entry)
            # Trust without a sandbox elsewhere does not widen the one that the user chose here.
            fitting = (each for each in others if entry.name in each.sandboxed or not definition.confined)
            if other := next((each for each in fitting if by(each) == TRUSTED), None):
                trust, definition.carried, definition.confined = TRUSTED, True, entry.name in other.sandboxed
        definition.trust = TRUSTED if self.workspace.trust_project else trust

    def ca_file(self, settings: Settings) -> Path | None:
        return self.beside_global_file(settings.ca_file) if settings.ca_file else None

    def beside_global_file(self, text: str) -> Path:
        return self.global_source.saved.location.path.parent / self.variables(None).expand_path(text)

    @cached_property
    def settings_block(self) -> Block | None:
        for source in reversed(self.sources):
            file = source.good or source.saved
            may_have_settings = source is self.global_source or _SETTINGS_KEY.search(file.document.text)
            if fault := (file.fault if may_have_settings else None) or file.settings_fault:
                return Block("invalid", fault.code, f"Nothing starts until this is mended. {file.describe(fault)}")
        return None

    def variables(self, folder: Path | None) -> Variables:
        project = folder or self.workspace.first_folder
        task_dir = self.workspace.task_dir or project
        return Variables(self.environment, self.vault, Path.home(), project, task_dir, self.unreadable)

    def _neighbours(self, file: ConfigFile) -> tuple[Sequence[Source], Sequence[Source]]:
        """The files that take precedence over this one, and those that it takes precedence over."""
        for place, source in enumerate(self.sources):
            if source.saved.location == file.location:
                return self.sources[:place], self.sources[place + 1 :]
        return (), ()

    def _machine(self, folder: Path | None) -> tuple[Machine, str]:
        if folder not in self._machines:
            machine = Machine(self.variables(folder), self.ca_file(self.settings), self.vault_fault)
            if self.workspace.client:
                machine.how_to_set = self.workspace.client.how_to_set
            self._machines[folder] = machine, folder_key(folder) if folder else ""
        return self._machines[folder]

    def _settings_with(self, switch: str) -> str:
        project = self.project_that_sets(switch, False)
        return f"the settings of {project}" if project else "the settings"

    def _block(self, definition: Definition) -> Block | None:
        entry, launch = definition.entry, definition.launch
        if entry.fields.get("disabled") is True:
            return Block("disabled", "disabled", 'It is switched off. Enable it, or remove "disabled" from its entry.')
        if not self.settings.enabled:
            return Block(
                "disabled",
                "servers-off",
                f'MCP servers are switched off. Set "enabled" in {self._settings_with("enabled")}.',
            )
        if self.settings_block:
            return self.settings_block
        problems = [*entry.problems, *definition.machine_problems]
        fault = first_error([each for each in problems if not each.awaits_secret]) or first_error(problems)
        if fault and fault.code not in _MACHINE_FAULTS:
            return Block("needsSecret" if fault.awaits_secret else "invalid", fault.code, fault.message)
        if definition.held_by:
            file, cause = definition.held_by
            doubt = "a file that may replace it" if file.fault else "a restriction that is meant for it"
            return Block("invalid", "held-back", f"It is held back until {doubt} is mended. {file.describe(cause)}")
        local = isinstance(launch, StdioLaunch)
        if local and not self.settings.allow_stdio:
            return Block(
                "disabled",
                "stdio-off",
                f'Only remote servers may run. Set "allowStdio" in {self._settings_with("allowStdio")}.',
            )
        if isinstance(launch, StdioLaunch) and _is_own_gateway(launch):
            return Block(
                "disabled", "self-reference", "This is Saarthi's own gateway, which would start itself for ever."
            )
        if self.workspace.restricted and (local or definition.location.folder):
            message = "The editor does not trust this workspace, so no project entry or local command runs. Trust it."
            return Block("untrusted", "restricted-workspace", message)
        if not definition.trust.may_run:
            return Block("untrusted", "untrusted", f"{definition.why_untrusted} Review it and trust it.")
        return fault and Block("failed", fault.code, fault.message)


def _read_only_copy(values: Mapping[str, str]) -> Mapping[str, str]:
    # Not dict(values): on Windows, os.environ finds a name in any case, and only a copy of its own type does too.
    return values if isinstance(values, MappingProxyType) else MappingProxyType(deepcopy(values))


def _replaced(lower: Sequence[Source], name: str) -> Replaced | None:
    for source in lower:
        if source.good and name in source.good.entries:
            return Replaced(source.good, source.good.entries[name])
    return None


def _hold(higher: Sequence[Source], file: ConfigFile, name: str) -> tuple[ConfigFile, Problem] | None:
    """An entry must not run where a stricter one, or a restriction on it, was meant to apply."""
    for source in higher:
        if source.saved.fault and source.saved.may_define(name):
            return source.saved, source.saved.fault
        if source.good and (found := source.good.holds.of(name)):
            return source.good, found
    return (file, found) if (found := file.holds.of(name)) else None


def _is_own_gateway(launch: StdioLaunch) -> bool:
    words = (launch.command, *launch.args)
    elsewhere = "SAARTHI_HOME" in launch.env or program_name(launch.command) in ("ssh", "docker")
    runs_gateway = (
        program_name(name) in ("saarthi-mcp", "saarthi_mcp") for name, word in pairwise(words) if word == "gateway"
    )
    return not elsewhere and any(runs_gateway)
