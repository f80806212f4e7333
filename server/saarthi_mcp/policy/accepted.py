"""The trusted version of a project's entry. It is stored without its secrets, and still tells when one changes."""

import re
from collections.abc import Callable
from typing import Any

from saarthi_mcp.config.entry import rewrite_strings, strings_in
from saarthi_mcp.config.values.secret_spotting import masker_for
from saarthi_mcp.masking import Masker
from saarthi_mcp.policy.grants import FolderTrust
from saarthi_mcp.wire import Json, digest

_RULES = ("alwaysAllow", "disabledTools", "enabledTools", "permission", "require")
_MARK = re.compile(r" #[0-9a-f]{8}'*$")


def accepted_fields(folder: FolderTrust | None, name: str, current: Json) -> Json | None:
    """A text with a secret is itself again if `current` still has it. Otherwise it is like nothing in `current`."""
    stored = folder.entries.get(name) if folder else None
    if folder is None or stored is None or (is_fragment(stored) and stored != current):
        return None
    if not (stand_ins := folder.concealed.get(name)):
        return stored
    texts = {text for _, text in strings_in((), current)}
    by_digest = {digest(text): text for text in texts}

    def revealed(text: str) -> str:
        if text not in stand_ins:
            return text
        if stand_ins[text] in by_digest:
            return by_digest[stand_ins[text]]
        while text in texts:
            text += "'"
        return text

    return rewrite_strings(stored, revealed)


def is_fragment(fields: Json) -> bool:
    """Fields that launch nothing. An earlier release stored such after an edit to an entry that was never trusted."""
    return not (fields.get("command") or fields.get("url"))


def keep_fields(folder: FolderTrust, name: str, fields: Json, masker: Masker) -> None:
    """`masker` knows the secrets that the fields alone do not give away."""
    earlier, stand_ins, own = folder.concealed.pop(name, {}), {}, masker_for(fields)

    def concealed(text: str) -> str:
        if text in earlier:
            stand_ins[text] = earlier[text]
            return text
        if (masked := own.text(masker.text(text))) == text:
            return text
        stand_ins[stand_in := f"{masked} #{digest(text)[:8]}"] = digest(text)
        return stand_in

    folder.entries[name] = {key: _beside_rules(key, value, concealed) for key, value in fields.items()}
    if stand_ins:
        folder.concealed[name] = stand_ins


def forget_fields(folder: FolderTrust, name: str) -> None:
    folder.entries.pop(name, None)
    folder.concealed.pop(name, None)
    folder.sandboxed = [each for each in folder.sandboxed if each != name]


def readable(fields: Json) -> Json:
    """With the stand-ins as plain masked text."""
    return rewrite_strings(fields, lambda text: _MARK.sub("", text))


def _beside_rules(key: str, value: Any, change: Callable[[str], str]) -> Any:
    """A trusted rule has to apply after it is gone from the file, even if a password is part of a tool's name."""
    if key == "tools" and isinstance(value, dict):
        rules = {tool: rule for tool, rule in value.items() if isinstance(rule, dict)}
        return {tool: {key: _beside_rules(key, rule[key], change) for key in rule} for tool, rule in rules.items()}
    return value if key in _RULES else rewrite_strings(value, change)
