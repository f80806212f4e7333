"""Where in a file the servers are, and what is wrong with the keys around them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from saarthi_mcp.config.checks.shape import meant_key, unknown_key, unknown_keys, wrong_type
from saarthi_mcp.config.format.models import Scope, Settings, keys_of
from saarthi_mcp.config.format.restrictions import is_tool_rule, lists_servers, restricts, restricts_all
from saarthi_mcp.config.problems import Fix, Problem, lost_restriction, problem
from saarthi_mcp.jsonc.edits import Editor, quote
from saarthi_mcp.jsonc.tree import Edit, JsonPath, Node

WRAPPER = "mcpServers"
_WRAPPERS: tuple[JsonPath, ...] = ((WRAPPER,), ("servers",), ("mcp", "servers"))
_GLOBAL_ONLY = ("settings", "profiles")
_OWN_KEYS = (WRAPPER, *_GLOBAL_ONLY, "$schema")


def looks_like_server(value: Any) -> bool:
    """A server that is itself called "command" or "url" does not make its wrapper look like one."""
    if not isinstance(value, dict):
        return False
    if "transport" in value:
        return True
    return any(key in value and not looks_like_server(value[key]) for key in ("command", "url", "serverUrl"))


def _has_only_fields(value: Any) -> bool:
    return looks_like_server(value) and not any(map(looks_like_server, value.values()))


def holds_servers(value: Any) -> bool:
    return isinstance(value, dict) and not looks_like_server(value) and any(map(looks_like_server, value.values()))


class Layout:
    def __init__(self, editor: Editor, text: str, root: Node, scope: Scope) -> None:
        self._editor, self._text, self._root, self._scope = editor, text, root, scope
        found = next((path for path in _WRAPPERS if not _is_server_or_absent(root, path)), None)
        bare = not looks_like_server(root.value) and any(map(looks_like_server, root.value.values()))
        # The path of the object that holds the servers, or would.
        self.path: JsonPath = found or (() if bare else (WRAPPER,))
        self._holder = root.find(*self.path)
        # An entry's fields, standing where a server's name should.
        self._nameless = (self._holder or root) if _has_only_fields((self._holder or root).value) else None

    def servers(self) -> list[Node]:
        members = self._holder.members().values() if self._holder and not self._nameless else ()
        if self.path:
            strays = (self._is_pasted_wrapper, _is_stray_settings, _is_stray_rule)
            return [node for node in members if not (node.name.startswith("//") or any(each(node) for each in strays))]
        return [node for node in members if self._is_bare_server(node)]

    def server_before(self, offset: int) -> Node | None:
        """The entry that ends last before a place among the servers."""
        if not (self._holder and self._holder.start <= offset < self._holder.end):
            return None
        return max((each for each in self._servers if each.end <= offset), key=lambda each: each.end, default=None)

    def names_at(self, offset: int) -> list[str]:
        return [each.name for each in (self._holder or self._root).children if each.label.start == offset]

    @cached_property
    def _servers(self) -> list[Node]:
        return self.servers()

    def problems(self) -> Iterator[Problem]:
        if node := self._nameless:
            opening = '{"server": ' if self._holder else '{"mcpServers": {"server": '
            wrap = [Edit(node.start, node.start, opening), Edit(node.end, node.end, "}" * opening.count("{"))]
            message = 'This is one server\'s entry. It needs a name, inside "mcpServers".'
            yield problem(
                "misplaced-server", node.children[0].label, message, Fix("Give it a name", wrap), severity="error"
            )
            return
        yield from self._top_level_problems()
        if self._holder is None:
            return
        if not isinstance(self._holder.value, dict):
            yield self._wrapper_type(self._holder)
        elif self.path != (WRAPPER,):
            yield self._foreign_format(self._holder)
        for node in self._holder.children if self.path else ():
            if _is_stray_settings(node):
                place = "" if node.name == "settings" else " in the global file"
                message = f'"{node.name}" has no effect among the servers. It belongs beside "{WRAPPER}"{place}.'
                if (self._scope == "global" or node.name == "settings") and restricts_all(node.value):
                    yield lost_restriction("unknown-key", node.label, message)
                else:
                    yield problem("unknown-key", node.label, message, severity="error")
            elif _is_stray_rule(node):
                yield self._misplaced_rule(self._holder, node)
            elif self._is_pasted_wrapper(node):
                inner = node.find("servers") if node.name == "mcp" else node
                message = f'A whole snippet was pasted here, so its servers do not run. Remove the inner "{node.name}".'
                yield problem("misplaced-server", node.label, message, self._move(node, self._holder, inner or node))

    def concerns_settings(self, found: Problem) -> bool:
        """Whether a problem may hide a restriction that was meant for all servers."""
        if self.server_before(found.start) or any(each.start <= found.start < each.end for each in self._servers):
            return found.code == "unknown-key" and self._text[found.start : found.end] == '"settings"'
        key = self._text[found.start : found.end].strip('"')
        misspelt = key in keys_of(Settings) or meant_key(key, _OWN_KEYS) == "settings"
        for_some = (node := self._root.find(key)) and lists_servers(key, node.value)
        # In a project, any other lost restriction holds back the servers of that file only.
        return (found.withholds and not for_some and self._scope == "global") or (
            misspelt and found.code == "unknown-key"
        )

    def _is_pasted_wrapper(self, node: Node) -> bool:
        inner = node.value.get("servers") if node.name == "mcp" and isinstance(node.value, dict) else node.value
        return node.name in (WRAPPER, "servers", "mcp") and holds_servers(inner)

    def _is_bare_server(self, node: Node) -> bool:
        if node.name in _OWN_KEYS or not isinstance(node.value, dict) or _is_stray_rule(node):
            return False
        return looks_like_server(node.value) or not meant_key(node.name, _OWN_KEYS)

    def _top_level_problems(self) -> Iterator[Problem]:
        known = {*_OWN_KEYS, *map(str, self.path[:1]), *(["inputs"] if self.path != (WRAPPER,) else [])}
        for node in self._root.members().values():
            if node.name == "profiles" and self._scope == "project":
                yield self._global_only(node)
            elif node.name in known or (not self.path and self._is_bare_server(node)):
                continue
            elif self._holder and (looks_like_server(node.value) or self._is_pasted_wrapper(node)):
                message = f'"{node.name}" is outside "{self.path[-1] if self.path else WRAPPER}", so it does not run.'
                yield problem("misplaced-server", node.label, message, self._move(node, self._root, node))
            elif node.name in keys_of(Settings):
                yield self._misplaced_setting(node)
            elif holds_servers(node.value) and not self._holder:
                yield unknown_key(self._editor, self._root, node, WRAPPER)
            elif holds_servers(node.value) or looks_like_server(node.value):
                yield unknown_key(self._editor, self._root, node, meant_key(node.name, _OWN_KEYS))
            elif restricts(node.name, node.value) and not meant_key(node.name, _OWN_KEYS):
                yield self._misplaced_rule(self._root, node)
            else:
                yield from unknown_keys(self._editor, self._root, _OWN_KEYS, only=node)

    def _global_only(self, node: Node) -> Problem:
        message = f'"{node.name}" counts only in the global file, so that a repository cannot change your rules.'
        fix = Fix(f'Remove "{node.name}"', self._editor.change(self._root, remove=[node]))
        return problem("global-only", node.label, message, fix)

    def _misplaced_setting(self, node: Node) -> Problem:
        message = f'"{node.name}" has no effect here. It belongs inside "settings".'
        if restricts_all({node.name: node.value}):
            return lost_restriction("unknown-key", node.label, message)
        return problem("unknown-key", node.label, message, severity="error" if self._scope == "global" else None)

    def _misplaced_rule(self, parent: Node, node: Node) -> Problem:
        only = self._servers[0] if len(self._servers) == 1 else None
        server, fix = self.server_before(node.label.start) or only, None
        # Anything else may be about another server, which the move would set free.
        is_entry_rule = "server" not in node.name.lower() and (node.name == "tools" or not isinstance(node.value, dict))
        if is_entry_rule and server and isinstance(server.value, dict) and node.name not in server.value:
            fix = Fix(f'Move it into "{server.name}"', self._editor.move(parent, node, [node], server))
        message = f'"{node.name}" is outside any server\'s entry, where it restricts nothing. Move it into one.'
        if lists_servers(node.name, node.value):
            message = f'Saarthi does not know "{node.name}". Set "disabled" in each of those servers\' entries instead.'
        return lost_restriction("misplaced-rule", node.label, message, fix)

    def _move(self, node: Node, parent: Node, source: Node) -> Fix | None:
        """Moves a stray server, or those of a stray wrapper, to where servers count."""
        holder = self._holder
        servers = [source] if looks_like_server(source.value) else source.children
        if not holder or not isinstance(holder.value, dict) or any(each.name in holder.value for each in servers):
            return None
        title = "Move the servers up" if parent is holder else "Move it inside"
        return Fix(title, self._editor.move(parent, node, servers, holder))

    def _wrapper_type(self, holder: Node) -> Problem:
        items = holder.children
        if not (isinstance(holder.value, list) and all(looks_like_server(item.value) for item in items)):
            return wrong_type(self._editor, holder, "dict_type", holder.name)
        names = [str(item.value.get("name", f"server{number}")) for number, item in enumerate(items, 1)]
        edits = self._editor.braces_for_brackets(holder)
        for name, item in zip(names, items, strict=True):
            edits.append(Edit(item.start, item.start, f"{quote(name)}: "))
            edits += self._editor.change(item, remove=[each for each in item.children if each.name == "name"])
        fix = Fix("Change to an object", edits) if len(set(names)) == len(items) else None
        return problem("wrong-type", holder, f'"{holder.name}" must be an object of servers by name, not a list.', fix)

    def _foreign_format(self, holder: Node) -> Problem:
        message = f"This is another product's layout. It works; Saarthi's own keeps servers under \"{WRAPPER}\"."
        rename = Fix(f'Change to "{WRAPPER}"', [self._editor.replace(holder.label, WRAPPER)])
        at = holder.label
        if not self.path and self.servers():
            at = self.servers()[0].label
        return problem("foreign-format", at, message, rename if self.path == ("servers",) else None)


def _is_stray_settings(node: Node) -> bool:
    return node.name in _GLOBAL_ONLY and isinstance(node.value, dict) and not looks_like_server(node.value)


def _is_stray_rule(node: Node) -> bool:
    """A restriction among the servers, as after one brace too many. An entry may have any name, though."""
    if not isinstance(node.value, dict):
        return restricts(node.name, node.value)
    rules = node.name in ("tools", "permissions") and not (looks_like_server(node.value) or "disabled" in node.value)
    return rules and is_tool_rule(node.name, node.value)


def _is_server_or_absent(root: Node, path: JsonPath) -> bool:
    """In a file without a wrapper, a server may itself be called "servers"."""
    node = root.find(*path)
    return node is None or (path != (WRAPPER,) and looks_like_server(node.value))
