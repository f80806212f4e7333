"""VS Code's sandbox settings, as Saarthi's. Nothing that they withhold may be lost."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from saarthi_mcp.config.agents.loose import Unconvertible, as_dict, as_list
from saarthi_mcp.config.values.folders import with_home
from saarthi_mcp.wire import Json

_LISTS = {"filesystem": ("allowWrite", "denyRead", "denyWrite"), "network": ("allowedDomains", "deniedDomains")}


def convert_sandbox(fields: Json, for_all_servers: Any, project: Path | None = None) -> Iterator[str]:
    """VS Code has kept the lists in the entry, and later at the top of the file."""
    own = as_dict(fields.get("sandbox"))
    if "sandboxEnabled" not in fields and "filesystem" not in own and not isinstance(own.get("network"), dict):
        return
    fields.pop("sandbox", None)
    if not fields.pop("sandboxEnabled", False) or not fields.get("command"):
        return
    lists = _lists(own or as_dict(for_all_servers))
    write = [each.removesuffix("/**").removesuffix("/*") for each in lists["allowWrite"]]
    for denied in lists["denyRead"] + lists["denyWrite"]:
        opened = [*write, *(["${workspaceFolder}"] if denied in lists["denyRead"] else [])]
        place = _place(denied, project)
        # A pattern such as ~/**/.env reaches into a project in the home folder.
        is_in_home = place.startswith(_place("~", None)) and "/" not in denied.partition("*")[2].rstrip("/*")
        if any(_overlap(place, _place(each, project)) for each in opened) or (
            denied in lists["denyRead"] and not is_in_home
        ):
            raise Unconvertible(f'Its sandbox withholds "{denied}", which Saarthi\'s might not. Add it by hand.')
    hosts = [
        each for each in lists["allowedDomains"] if not any(fnmatchcase(each, no) for no in lists["deniedDomains"])
    ]
    if denied := next((no for no in lists["deniedDomains"] if any(fnmatchcase(no, each) for each in hosts)), None):
        raise Unconvertible(f'Its sandbox excepts "{denied}" from a pattern, which Saarthi\'s cannot. Add it by hand.')
    fields["sandbox"] = ({"write": write} if write else {}) | {"network": "*" in hosts or hosts or False}
    yield 'Its sandbox is carried over. Here it also hides your home folder: list what it needs in "sandbox.read".'


def _lists(sandbox: Json) -> dict[str, list[str]]:
    for group, members in sandbox.items():
        for key in as_dict(members).keys() - set(_LISTS.get(group, ())):
            raise Unconvertible(f'Its sandbox setting "{group}.{key}" cannot be carried over. Add it by hand.')
    return {
        key: list(map(str, as_list(as_dict(sandbox.get(group)).get(key))))
        for group, keys in _LISTS.items()
        for key in keys
    }


def _place(text: str, project: Path | None) -> str:
    """As far as a pattern names a folder, and in one spelling for each."""
    path = text.replace("${userHome}", "~").partition("*")[0]
    path = path if path.startswith(("/", "~", "$")) else f"${{workspaceFolder}}/{path}"
    path = path.replace("${workspaceFolder}", project.as_posix()) if project else path
    return posixpath.normpath(with_home(path).replace("\\", "/")).rstrip("/") + "/"


def _overlap(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)
