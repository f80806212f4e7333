"""The command line and the variables with which an agent starts the gateway."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from saarthi_mcp.config.agents.entries import Gateway
from saarthi_mcp.config.values.variables import BUILT_IN, references
from saarthi_mcp.host.connecting.command import own_command
from saarthi_mcp.host.connecting.finding import Place
from saarthi_mcp.host.host import Host

PROGRAM = "saarthi-mcp"
_AGENT_ASKS = "--leave-ask-to-client"
_EVERY_AGENT_PASSES = ("HOME", "PATH")


@dataclass(frozen=True)
class Flags:
    search: bool = False
    profile: str | None = None
    # Those that the user added by hand.
    others: list[str] = field(default_factory=list)
    agent_asks: bool = False

    @classmethod
    def of(cls, command: Sequence[str]) -> "Flags":
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("--search", action="store_true")
        parser.add_argument(_AGENT_ASKS, action="store_true")
        parser.add_argument("--profile")
        parser.add_argument("--agent")
        words = list(command[len(program_of(command)) + 1 :])
        try:
            known, others = parser.parse_known_args(words)
        except argparse.ArgumentError:
            return cls(others=words)
        return cls(known.search, known.profile, others, known.leave_ask_to_client)

    def words(self, agent: str | None) -> list[str]:
        named = {"--agent": agent, "--profile": self.profile}
        values = (word for flag, value in named.items() if value for word in _flag(flag, value))
        switches = (flag for flag, is_on in {"--search": self.search, _AGENT_ASKS: self.agent_asks}.items() if is_on)
        return ["gateway", *values, *switches, *self.others]


def _flag(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def program_of(command: Sequence[str]) -> list[str]:
    return list(command[: command.index("gateway")] if "gateway" in command else command)


def gateway_for(host: Host, place: Place, flags: Flags, passed: list[str]) -> Gateway:
    words = flags.words(place.agent.id)
    if place.project is None:
        return Gateway([*own_command(), *words], folder_variables(host), passed)
    # Colleagues get this file too, so it has no path of this machine.
    if (variable := place.agent.project_variable) and "--project" not in words:
        words += ["--project", variable]
    return Gateway([PROGRAM, *words], {}, passed)


def folder_variables(host: Host) -> dict[str, str]:
    """Those that move Saarthi's files. An agent that was not started from this shell lacks them."""
    if os.environ.get("SAARTHI_HOME"):
        return {"SAARTHI_HOME": str(host.paths.global_file.parent)}
    return {name: value for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME") if (value := os.environ.get(name))}


def variables_read(host: Host, coming: str = "") -> list[str]:
    """The environment's variables that the config names. An untrusted entry has no say in what an agent hands down."""
    own = (source.saved for source in host.resolution.sources if source.saved.location.folder is None)
    entries = [entry for file in own for entry in file.entries.values()]
    entries += [definition.entry for definition in host.definitions.values() if definition.trust.may_run]
    texts = [coming, *(text for entry in entries if entry.config for _, text in entry.strings)]
    read = (reference for text in texts for reference in references(text))
    elsewhere = {*BUILT_IN, *host.vault.names()}
    names = {each.name for each in read if each.source == "env" or (each.source is None and each.name not in elsewhere)}
    return sorted(name for name in names if name.isidentifier() and name not in _EVERY_AGENT_PASSES)
