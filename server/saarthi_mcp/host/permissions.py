"""Applies the rules to a server's tools, with the remembered answers and the tools as they were when allowed."""

import difflib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from saarthi_mcp.config.models import Permission
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.definitions import Definition, folder_key
from saarthi_mcp.host.resolution import Resolution
from saarthi_mcp.host.views import RememberedAnswer, with_optional
from saarthi_mcp.policy.grants import Approval, Grants, Pins, Remember
from saarthi_mcp.policy.rules import Decision, ServerRules
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store
from saarthi_mcp.wire import Json, digest


class Permissions:
    def __init__(self, paths: Paths) -> None:
        self.grants = Store(paths, "grants.json", Grants)
        self.pins = Store(paths, "pins.json", Pins)
        self._session: list[Approval] = []
        self._rules: dict[tuple[str, str | None], ServerRules] = {}
        self._pinned = Pins()

    def use(self, resolution: Resolution) -> None:
        self._resolution = resolution
        self._project = folder_key(resolution.workspace.first_folder)
        self._pinned = self.pins.read()
        self._rules.clear()

    def rules(self, definition: Definition, profile: str | None = None) -> ServerRules:
        resolution = self._resolution
        profile = resolution.settings.profile if profile is None else profile
        if (key := (definition.name, profile)) not in self._rules:
            source = next(each for each in resolution.sources if each.good is definition.file)
            answers = (each for each in self._approvals() if each.project in (None, self._project))
            self._rules[key] = ServerRules(
                definition.config,
                resolution.settings.mode,
                definition.trust.accepted,
                profile,
                {} if profile is None else self._profile_rules(definition, profile),
                {each.tool for each in answers if each.identity == definition.identity},
                source.broken,
                resolution.global_source.broken,
            )
        return self._rules[key]

    def decide(self, definition: Definition, tool: Json, profile: str | None = None) -> Decision:
        changed = self._pin_if_changed(definition, tool) is not None
        return self.rules(definition, profile).decide(tool["name"], is_read_only(tool), changed)

    def change(self, definition: Definition, tool: Json) -> str | None:
        pin = self._pin_if_changed(definition, tool)
        return None if pin is None else difference(pin, _pin(tool))

    def pin_allowed(self, definition: Definition, tools: Mapping[str, Json]) -> None:
        """Notes how each tool that is allowed by name looks, unless that is known already."""
        config, pinned = definition.config, self._pinned.tools.get(definition.place, {})
        named = {*config.always_allow, *(name for name, rule in config.tools.items() if rule.permission == "allow")}
        for profile in self._resolution.profiles.values():
            if isinstance(rules := profile.get(definition.name), dict):
                named |= {name for name, rule in rules.items() if rule == "allow"}
        if new := [tools[name] for name in named if name in tools and name not in pinned]:
            self.accept(definition, new, overwrite=False)

    def accept(self, definition: Definition, tools: Iterable[Json], *, overwrite: bool = True) -> None:
        with self.pins.change() as pins:
            old, new = pins.tools.get(definition.place, {}), {tool["name"]: _pin(tool) for tool in tools}
            pins.tools[definition.place] = old | new if overwrite else new | old
        self._pinned = self.pins.read()

    def remember(self, definition: Definition, tool: Json, scope: Remember) -> None:
        project = self._project if scope == "project" else None
        approval = Approval(
            identity=definition.identity, server=definition.name, tool=tool["name"], scope=scope, project=project
        )
        self.accept(definition, [tool])
        if scope == "session":
            self._session = [each for each in self._session if each != approval] + [approval]
        else:
            with self.grants.change() as grants:
                grants.approvals = [each for each in grants.approvals if each != approval] + [approval]

    def remembered(self) -> list[RememberedAnswer]:
        return [
            with_optional(
                {"id": _id(each), "server": each.server, "tool": each.tool, "scope": each.scope}, project=each.project
            )
            for each in self._approvals()
        ]

    def revoke(self, answer_id: str) -> None:
        if not self._forget([each for each in self._approvals() if _id(each) == answer_id]):
            raise SaarthiError("invalidArguments", "No remembered answer has that id. List them to see the ids.")

    def revoke_for(self, definition: Definition, tool: str) -> None:
        self._forget([each for each in self._approvals() if (each.identity, each.tool) == (definition.identity, tool)])

    def allow_in_profile(self, profile: str, definition: Definition, tools: Iterable[str]) -> None:
        if definition.location.folder and (keys := {_profile_key(profile, definition, tool) for tool in tools}):
            with self.grants.change() as grants:
                grants.profile_allows = sorted({*grants.profile_allows, *keys})

    def _approvals(self) -> list[Approval]:
        return [*self._session, *self._resolution.grants.approvals]

    def _forget(self, approvals: list[Approval]) -> bool:
        self._session = [each for each in self._session if each not in approvals]
        if any(each.scope != "session" for each in approvals):
            with self.grants.change() as grants:
                grants.approvals = [each for each in grants.approvals if each not in approvals]
        return bool(approvals)

    def _profile_rules(self, definition: Definition, profile: str) -> dict[str, Permission] | None:
        rules = self._resolution.profiles.get(profile, {}).get(definition.name, False)
        if isinstance(rules, bool):
            return {} if rules else None
        # A repository must not gain an allow by naming its server like one of the user's.
        granted = set(self._resolution.grants.profile_allows)
        return {
            tool: rule
            for tool, rule in rules.items()
            if rule != "allow" or not definition.location.folder or _profile_key(profile, definition, tool) in granted
        }

    def _pin_if_changed(self, definition: Definition, tool: Json) -> Json | None:
        # While the pins cannot be read, no tool is known to be unchanged.
        pin = {} if self.pins.fault else self._pinned.tools.get(definition.place, {}).get(tool["name"])
        return pin if pin is not None and pin != _pin(tool) else None


def is_read_only(tool: Json) -> bool:
    return (tool.get("annotations") or {}).get("readOnlyHint") is True


def difference(old: Any, new: Any) -> str:
    before, after = (json.dumps(each, indent=2, sort_keys=True, ensure_ascii=False).split("\n") for each in (old, new))
    return "\n".join(
        line for line in list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:] if line[:2] != "@@"
    )


def _pin(tool: Json) -> Json:
    return {"description": tool.get("description"), "inputSchema": tool["inputSchema"]}


def _id(approval: Approval) -> str:
    return digest(approval.model_dump())[:12]


def _profile_key(profile: str, definition: Definition, tool: str) -> str:
    return digest([profile, definition.identity, tool])
