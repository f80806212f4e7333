"""Applies the rules to a server's tools, with the remembered answers and the tools as they were when allowed."""

import difflib
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from saarthi_mcp.config.format.tool_names import ToolNames
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.host.state import folder_answers
from saarthi_mcp.host.state.definitions import Definition, folder_key
from saarthi_mcp.host.state.locks import Locks
from saarthi_mcp.host.state.pinning import PinnedTools
from saarthi_mcp.host.state.profile_rules import allowed_in_any_profile, profile_key, rules_in_profile
from saarthi_mcp.host.state.resolution import Resolution
from saarthi_mcp.host.views import RememberedAnswer, with_optional
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.grants import Approval, FolderApproval, Grants, Kept, Remember, Subject
from saarthi_mcp.policy.pins import masked_look
from saarthi_mcp.policy.rules import Decision, ServerRules, misspelt_limits, misspelt_restrictions
from saarthi_mcp.storage.paths import Paths
from saarthi_mcp.storage.store import Store
from saarthi_mcp.wire import Json, digest


class Permissions:
    def __init__(self, paths: Paths, masker: Masker | None = None) -> None:
        self._masker = masker or Masker()
        self._pinned = PinnedTools(paths, self._masker)
        self.locks = Locks(self._masker)
        self.grants, self.pins = Store(paths, "grants.json", Grants), self._pinned.store
        # Each with how often such answers had been ended when it was given.
        self._session: list[tuple[Approval, int]] = []
        self._rules: dict[str, dict[str | None, ServerRules]] = {}
        self._tools: dict[str, Mapping[str, Json]] = {}

    def use(self, resolution: Resolution) -> None:
        self._resolution = resolution
        self._project = folder_key(resolution.workspace.first_folder)
        self._pinned.use(resolution.workspace.first_folder)
        self.locks.use(resolution.workspace.folders)
        self._rules.clear()
        self._tools.clear()

    def note_tools(self, definition: Definition, tools: Mapping[str, Json]) -> None:
        """Restrictions are matched against the names that the server really has."""
        if self._tools.get(definition.name) is not tools:
            self._tools[definition.name] = tools
            self._rules.pop(definition.name, None)

    def rules(self, definition: Definition, profile: str | None = None) -> ServerRules:
        resolution, known = self._resolution, self._rules.setdefault(definition.name, {})
        profile = resolution.settings.profile if profile is None else profile
        if profile not in known:
            is_broken = any(each.broken for each in resolution.sources if each.saved.location == definition.location)
            in_profile = {} if profile is None else rules_in_profile(resolution, definition, profile)
            tools = self._tools.get(definition.name, {})
            versions = [each for each in (definition.config, definition.trust.accepted) if each]
            known[profile] = ServerRules(
                definition.config,
                resolution.settings.mode,
                definition.trust.accepted,
                profile,
                in_profile,
                self._remembered_tools(definition),
                is_broken,
                resolution.global_source.broken,
                misspelt_restrictions(definition.name, versions, in_profile or {}, tools),
                resolution.own_settings.mode,
                resolution.modes[1:],
                misspelt_limits(definition.name, versions, tools),
            )
        return known[profile]

    def leaves_out(self, definition: Definition, profile: str | None = None) -> bool:
        """Whether this profile, or else that of a gateway on stdio, does without the server."""
        if client := self._resolution.workspace.client:
            return self.rules(definition, profile or client.profile).profile_rules is None
        return profile is not None and self.rules(definition, profile).profile_rules is None

    def decide(
        self,
        definition: Definition,
        tool: Json,
        profile: str | None = None,
        doubt: str | None = None,
        arguments: Json | None = None,
    ) -> Decision:
        """`doubt` says why the tool may have changed unseen. With `arguments`, the answers for a folder count too."""
        changed = self._pinned.outdated_pin(definition.place, tool) is not None
        doubt = None if changed else doubt or self._pinned.doubt(definition.place, tool["name"])
        rules = self.rules(definition, profile)
        if arguments and self.is_allowed_in_folder(definition.identity, tool["name"], arguments):
            rules = replace(rules, remembered=(tool["name"],))
        decision = rules.decide(tool["name"], is_read_only(tool), changed or bool(doubt))
        if decision.permission != "deny" and (objection := self.locks.objection(definition, tool)):
            return Decision("ask", "lockFile", objection)
        return replace(decision, reason=doubt) if doubt and decision.rule == "changed" else decision

    def change(self, definition: Definition, tool: Json) -> str | None:
        pin = self._pinned.outdated_pin(definition.place, tool)
        if pin is None:
            return None
        return difference(masked_look(pin, self._masker), masked_look(tool, self._masker)) or "A secret in it changed."

    def pin_allowed(self, definition: Definition, tools: Mapping[str, Json]) -> None:
        """Notes how each tool that is allowed by name looks, unless that is known already."""
        named = {*definition.config.allowed_by_name, *allowed_in_any_profile(self._resolution, definition)}
        named |= self._remembered_tools(definition)
        named |= {
            each.tool for each in self._resolution.grants.folder_approvals if each.identity == definition.identity
        }
        names = ToolNames(named - {"*"})
        self._pinned.add(definition, [tool for name, tool in tools.items() if name in names] if names else [])

    def lacks_pins(self, definition: Definition) -> bool:
        return self._pinned.has_unwritten(definition.place)

    def accept(self, definition: Definition, tools: Iterable[Json], *, overwrite: bool = True) -> None:
        if overwrite:
            self._pinned.replace([self.subject(definition, tool) for tool in tools])
        else:
            self._pinned.add(definition, tools)

    def subject(self, definition: Definition, tool: Json, arguments: Json | None = None) -> Subject:
        subject = self._pinned.subject(definition, tool)
        if arguments and (folder := folder_answers.folder_to_offer(arguments)) and self._masker.text(folder) == folder:
            names = {"identity": subject.identity, "server": subject.server, "tool": subject.tool}
            paths = folder_answers.path_arguments(arguments)
            subject.in_folder = FolderApproval(**names, scope="forever", inside=folder, arguments=paths)
        return subject

    def is_allowed_in_folder(self, identity: str, tool: str, arguments: Json) -> bool:
        answers = self._resolution.grants.folder_approvals
        return any(
            (each.identity, each.tool) == (identity, tool) and folder_answers.covers(each, arguments)
            for each in answers
        )

    def remember(self, definition: Definition, tool: Json, scope: Remember) -> None:
        self.keep(self.subject(definition, tool), scope)

    def keep(self, subject: Subject, scope: Kept | None) -> None:
        """Accepts the tool as it was asked about and, with a scope, remembers a yes."""
        self._pinned.replace([subject])
        if scope is None:
            return None
        if scope == "folder":
            return self._keep_for_folder(subject)
        project = subject.project if scope == "project" else None
        approval = Approval(
            identity=subject.identity, server=subject.server, tool=subject.tool, scope=scope, project=project
        )
        if scope == "session":
            others = [each for each in self._session if each[0] != approval]
            self._session = [*others, (approval, self.grants.read().times_ended(approval))]
        else:
            with self.grants.change() as grants:
                grants.approvals = [each for each in grants.approvals if each != approval] + [approval]
        return None

    def _keep_for_folder(self, subject: Subject) -> None:
        with self.grants.change() as grants:
            if subject.in_folder and subject.in_folder not in grants.folder_approvals:
                grants.folder_approvals = [*grants.folder_approvals, subject.in_folder]

    def remembered(self) -> list[RememberedAnswer]:
        return [
            with_optional(
                {"id": _id(each), "server": each.server, "tool": each.tool, "scope": each.scope},
                project=each.project,
                inside=each.inside if isinstance(each, FolderApproval) else None,
            )
            for each in self._approvals()
        ]

    def revoke(self, answer_id: str) -> None:
        if not self._forget([each for each in self._approvals() if _id(each) == answer_id]):
            raise SaarthiError("invalidArguments", "No remembered answer has that id. List them to see the ids.")

    def revoke_for(self, definition: Definition, tool: str) -> None:
        self._forget([each for each in self._approvals() if (each.identity, each.tool) == (definition.identity, tool)])
        self.end_session_answers(definition, tool)

    def revoke_all(self, definition: Definition) -> None:
        self._forget([each for each in self._approvals() if each.identity == definition.identity])
        self.end_session_answers(definition)

    def end_session_answers(self, definition: Definition, tool: str = "*") -> None:
        """In every process."""
        with self.grants.change() as grants:
            ends = grants.session_ends.setdefault(definition.identity, {})
            ends[tool] = ends.get(tool, 0) + 1

    def remembered_anywhere(self, definition: Definition) -> set[str]:
        """The tools that have an answer, in this project or another."""
        return {each.tool for each in self._approvals() if each.identity == definition.identity}

    def is_remembered_for_good(self, subject: Subject) -> bool:
        """Whether a stored answer covers the tool in its own project."""
        answers = (each for each in self._resolution.grants.approvals if each.project in (None, subject.project))
        return any((each.identity, each.tool) == (subject.identity, subject.tool) for each in answers)

    def allow_in_profile(self, profile: str, definition: Definition, tools: Iterable[str]) -> None:
        if definition.location.folder and (keys := {profile_key(profile, definition, tool) for tool in tools}):
            with self.grants.change() as grants:
                grants.profile_allows = sorted({*grants.profile_allows, *keys})

    def _approvals(self) -> list[Approval]:
        grants = self._resolution.grants
        for_session = (each for each, ended in self._session if ended >= grants.times_ended(each))
        return [*for_session, *grants.approvals, *grants.folder_approvals]

    def _forget(self, approvals: list[Approval]) -> bool:
        self._session = [each for each in self._session if each[0] not in approvals]
        if any(each.scope != "session" for each in approvals):
            with self.grants.change() as grants:
                grants.approvals = [each for each in grants.approvals if each not in approvals]
                grants.folder_approvals = [each for each in grants.folder_approvals if each not in approvals]
        return bool(approvals)

    def _remembered_tools(self, definition: Definition) -> set[str]:
        answers = (each for each in self._approvals() if each.project in (None, self._project))
        for_any_call = (each for each in answers if not isinstance(each, FolderApproval))
        return {each.tool for each in for_any_call if each.identity == definition.identity}


def is_read_only(tool: Json) -> bool:
    return (tool.get("annotations") or {}).get("readOnlyHint") is True


def difference(old: Any, new: Any) -> str:
    before, after = (json.dumps(each, indent=2, sort_keys=True, ensure_ascii=False).split("\n") for each in (old, new))
    return "\n".join(
        line for line in list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:] if line[:2] != "@@"
    )


def _id(approval: Approval) -> str:
    return digest(approval.model_dump())[:12]
