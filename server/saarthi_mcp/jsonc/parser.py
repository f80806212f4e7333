"""Builds the tree. It never raises: mistakes become problems, and reading goes on after them."""

import json
from typing import Any

from saarthi_mcp.jsonc.lines import indent_before, line_ending
from saarthi_mcp.jsonc.scanner import GiveUp, Scanner
from saarthi_mcp.jsonc.tree import Document, Edit, Node, SyntaxProblem
from saarthi_mcp.limits import CONFIG_DEPTH

_STARTS_VALUE = frozenset(("string", "scalar", "word", "{", "["))
_STARTS_KEY = frozenset(("string", "scalar", "word"))


def parse(text: str) -> Document:
    parser = _Parser(text)
    try:
        root = parser.document()
    except GiveUp:
        root = None
    return Document(text, root, parser.problems)


class _Parser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._open: list[str] = []
        self._unclosed_nodes: list[Node] = []

    def document(self) -> Node | None:
        self.advance()
        if self.kind == "word":
            self._text_before_json()
        if self.kind == "end":
            return None
        root = self._value()
        if self.kind == ":" and isinstance(root.value, str):
            return self._without_braces(root)
        if self._unclosed_nodes:
            self.report(_missing_closers(self.text, root, self._unclosed_nodes))
        if self.kind != "end":
            self._text_after_json()
        return root

    def _value(self) -> Node:
        if self.kind == "{" or self.kind == "[":
            return self._container()
        if self.kind not in _STARTS_VALUE:
            self._confused("A value is missing here.")
            return Node(self.previous_end, self.previous_end, None)
        return self._scalar("Text needs double quotes.")

    def _scalar(self, unquoted_message: str) -> Node:
        if self.kind == "word":
            self.replace(unquoted_message, "Add quotes", json.dumps(self.value, ensure_ascii=False))
        node = Node(self.start, self.end, self.value)
        self.advance()
        return node

    def _container(self) -> Node:
        if len(self._open) == CONFIG_DEPTH:
            self._confused(f"The file nests deeper than the limit of {CONFIG_DEPTH} levels. Flatten this value.")
            raise GiveUp
        start, closer = self.start, "}" if self.kind == "{" else "]"
        self._open.append(closer)
        self.advance()
        children = self._children(closer)
        self._open.pop()
        node = Node(start, self.previous_end, _value_of(children, closer), children)
        if self.kind == closer:
            node.end = self.end
            self.advance()
        elif self.kind == "end":
            self._unclosed_nodes.append(node)
        else:
            message = f'This "{self.text[start]}" is never closed.'
            edit = Edit(node.end, node.end, closer)
            self.report(SyntaxProblem(start, start + 1, message, f'Add "{closer}"', (edit,), confusing=True))
        return node

    def _children(self, closer: str) -> list[Node]:
        children: list[Node] = []
        in_object = closer == "}"
        starts_child = _STARTS_KEY if in_object else _STARTS_VALUE
        while self.kind != closer and self.kind != "end":
            if self.kind in starts_child:
                if children and children[-1].comma is None:
                    self._insert("A comma is missing before this.", "Add the comma", ",")
                children.append(self._member(self._scalar_key()) if in_object else self._value())
                if self.kind == ",":
                    children[-1].comma = self.start
                    self.advance()
            elif self.kind in self._open:
                break
            else:
                self._stray(children)
        return children

    def _scalar_key(self) -> Node:
        if self.kind == "scalar":
            self.kind, self.value = "word", self.text[self.start : self.end]
        return self._scalar("Keys need double quotes.")

    def _member(self, key: Node) -> Node:
        if self.kind == ":":
            self.advance()
            value = self._value()
        elif self.kind in _STARTS_VALUE:
            self._insert("A colon is missing between the key and its value.", "Add the colon", ":")
            value = self._value()
        else:
            message = 'This key has no value. Write it as "key": value.'
            self.report(SyntaxProblem(key.start, key.end, message, confusing=True))
            value = Node(key.end, key.end, None)
        value.key = key
        return value

    def _stray(self, siblings: list[Node]) -> None:
        if self.kind == ",":
            self.replace("There is one comma too many.", "Remove the comma", "")
            self.advance()
        elif self.kind == ":" and siblings and siblings[-1].key is None:
            self._confused('A list holds no keys. Close it with "]" before this key, or use { } in its place.')
            self.advance()
            self._value()
        elif self.kind in "{[":
            self._confused('This value has no key. Put "name": before it, or remove its outer brackets.')
            self._container()
            if self.kind == ",":
                self.advance()
        else:
            self.replace(f'This "{self.kind}" does not belong here.', "Remove it", "", confusing=True)
            self.advance()

    def _without_braces(self, key: Node) -> Node:
        children = [self._member(key)]
        if self.kind == ",":
            self.advance()
        children += self._children("}")
        newline = line_ending(self.text)
        edits = (Edit(key.start, key.start, "{" + newline), Edit(self.previous_end, self.previous_end, newline + "}"))
        message = "The file must be one object, but its outer { } are missing."
        self.report(SyntaxProblem(key.start, key.end, message, "Add the braces", edits[: 1 if self.kind == "}" else 2]))
        return Node(key.start, self.previous_end, _value_of(children, "}"), children)

    def _text_before_json(self) -> None:
        brace = self.text.find("{", self.end)
        if brace > 0 and ":" not in self.text[self.end : brace].rstrip(": \t\r\n"):
            self.end = self.start + len(self.text[self.start : brace].rstrip())
            comment = self.text[self.start : self.end].replace("*/", "* /")
            self.replace("This text stands before the JSON.", "Make it a comment", f"/* {comment} */")
            self.advance()

    def _text_after_json(self) -> None:
        rest = self.text[self.start :].rstrip()
        if rest.strip("]},; \t\r\n"):
            message = 'The file\'s object has already ended. Remove an extra "}" above, or move this inside it.'
            self._confused(message)
        else:
            self.end = self.start + len(rest)
            self.replace("This stands after the end of the file's object.", "Remove it", "")

    def _insert(self, message: str, remedy: str, text: str) -> None:
        edit = Edit(self.previous_end, self.previous_end, text)
        self.report(SyntaxProblem(self.start, self.end, message, remedy, (edit,)))

    def _confused(self, message: str) -> None:
        self.report(SyntaxProblem(self.start, self.end, message, confusing=True))


def _value_of(children: list[Node], closer: str) -> Any:
    if closer == "]":
        return [child.value for child in children]
    return {child.key.value: child.value for child in children if child.key}


def _missing_closers(text: str, root: Node, unclosed: list[Node]) -> SyntaxProblem:
    """The text ran out, but the indentation usually shows which bracket was really left open."""
    node, offset = unclosed[0], unclosed[0].end
    closers = "".join("}" if isinstance(each.value, dict) else "]" for each in unclosed)
    if closers == "}" and (guess := _left_open_by_indent(text, root)):
        node, offset = guess
    message = f'This "{text[node.start]}" is never closed.'
    return SyntaxProblem(
        node.start, node.start + 1, message, f'Add "{closers}"', (Edit(offset, offset, closers),), True
    )


def _left_open_by_indent(text: str, node: Node) -> tuple[Node, int] | None:
    indent = indent_before(text, node.label.start)
    opened = indent is not None and node.key is not None and isinstance(node.value, dict)

    def outdent(offset: int) -> int:
        found = indent_before(text, offset)
        return len(indent) - len(found) if opened and indent and found is not None else -1

    end = node.start + 1
    for child in node.children:
        if outdent(child.label.start) >= 0:
            return node, end
        if inner := _left_open_by_indent(text, child):
            return inner
        end = child.end
    return (node, end) if outdent(node.end - 1) > 0 else None
