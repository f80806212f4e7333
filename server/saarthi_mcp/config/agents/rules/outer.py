"""Rules that an agent keeps outside a server's entry, and how they become the entry's own."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from saarthi_mcp.config.agents import formats
from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list
from saarthi_mcp.config.format.tool_names import is_other_syntax
from saarthi_mcp.config.text_files import read_text_file
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.wire import Json


class Rule(NamedTuple):
    # "off" is about the server. "elsewhere" is a restriction that holds only in another project or mode.
    effect: Literal["allow", "ask", "deny", "off", "elsewhere"]
    # The setting and its file, for the user.
    origin: str
    # A name, or a pattern. Brackets hold a condition.
    tool: str = "*"
    # A later rule lifts an earlier one of the same layer only, so that one project cannot loosen a rule for all.
    layer: Path | None = None


@dataclass
class Surroundings:
    """The file that is being imported, and the way to the agent's other files."""

    path: Path
    content: Json
    project: Path | None
    # The other files that have been read, or that are about to change.
    known: dict[Path, Json] = field(default_factory=dict)

    def read(self, path: Path) -> Json:
        if path not in self.known and path != self.path:
            try:
                self.known[path] = formats.load(path, read_text_file(path, formats.LARGEST_FILE).text)
            except SaarthiError as error:
                raise Unconvertible(f"{path} may hold rules for it. Mend that file first. {error.message}") from error
        return self.known.get(path, self.content)

    def layers(self, user_files: Iterable[Path], *project_files: str) -> list[tuple[Path, Json]]:
        """The user's files, the project's and this one. A later one wins."""
        in_project = [self.project / name for name in project_files] if self.project else []
        return [(path, self.read(path)) for path in dict.fromkeys([*user_files, *in_project, self.path])]


# Given a server's name and its entry as written.
RuleReader = Callable[[Surroundings, str, Json], Iterable[Rule]]


def apply_rules(fields: Json, rules: Iterable[Rule]) -> Iterator[str]:
    layers: dict[Path | None, dict[str, Rule]] = {}
    for rule in rules:
        if rule.effect == "off":
            fields["disabled"] = True
            yield f"It arrives switched off, because of {rule.origin}."
        elif rule.effect == "elsewhere":
            yield f"Not carried over, as it holds only there: {rule.origin}."
        elif rule.tool == "*":
            layers[rule.layer] = {"*": rule}
        else:
            layers.setdefault(rule.layer, {})[rule.tool] = rule
    for by_tool in layers.values():
        denies_the_rest = "*" in by_tool and by_tool["*"].effect == "deny"
        exceptions = [tool for tool, rule in by_tool.items() if rule.effect != "deny" and _is_name(tool)]
        for rule in by_tool.values():
            if rule.effect != "allow":
                _restrict(fields, rule, exceptions)
                yield f'Its rules include the "{rule.effect}" of {rule.origin}.'
            elif not (denies_the_rest and rule.tool in exceptions):
                yield f'The "allow" of {rule.origin} is not carried over.'


def _is_name(tool: str) -> bool:
    return not re.search(r"[*?(]", tool)


def _restrict(fields: Json, rule: Rule, exceptions: list[str]) -> None:
    if rule.effect == "ask" and _is_name(rule.tool):
        tools = as_dict(fields.get("tools"))
        fields["tools"] = tools | {rule.tool: {**as_dict(tools.get(rule.tool)), "permission": "ask"}}
    elif rule.effect == "ask":
        fields["permission"] = "deny" if fields.get("permission") == "deny" else "ask"
        fields.pop("alwaysAllow", None)
    elif _is_name(rule.tool) or (rule.tool != "*" and not is_other_syntax(rule.tool)):
        fields["disabledTools"] = list(dict.fromkeys([*as_list(fields.get("disabledTools")), rule.tool]))
    elif rule.tool == "*":
        enabled = [tool for tool in exceptions if tool in (as_list(fields.get("enabledTools")) or exceptions)]
        fields |= {"enabledTools": enabled} if enabled else {"permission": "deny"}
    else:
        raise Unconvertible(
            f'The "deny" of {rule.origin} has a condition, or a pattern that is not for the tool\'s own name. '
            "Add the server by hand."
        )
