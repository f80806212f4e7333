"""Splits text into tokens, and reads the ones that people mistype as what they meant."""

import json
import re
import unicodedata
from dataclasses import replace
from typing import Any

from saarthi_mcp.jsonc.tree import Edit, SyntaxProblem

_MOST_PROBLEMS = 200
_TOKEN = re.compile(
    r"""(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+(?:
      (?P<plain>"[^"\\\x00-\x1f]*+")
    | (?P<mark>[{}\[\]:,])
    | (?P<escaped>"(?:[^"\\\r\n]++|\\[^\r\n])*+")
    | (?P<number>-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?(?![^\s,;\]}/:]))
    | (?P<end>\Z)
    | (?P<conflict>(?:<{7}|={7}|>{7}|\|{7})[^\r\n]*)
    | (?P<fence>`{3,}[A-Za-z0-9]*)
    | (?P<quoted>'(?:[^'\\\r\n]|\\[^\r\n])*+'|`[^`\r\n]*+`|[“”„][^“”"\r\n]{0,4096}+[“”"]|[‘’][^‘’\r\n]{0,4096}+[‘’])
    | (?P<unclosed>"[^\r\n]*+)
    | (?P<open_comment>/\*.*)
    | (?P<hash_comment>\#[^\r\n]*)
    | (?P<ellipsis>(?:\.\.\.|…)(?![./\w])[ \t]*,?)
    | (?P<invisible>[\s\u200b-\u200f\u2060\ufeff\x00-\x1f]+?)
    | (?P<lookalike>[=;：，｛｝［］])
    | (?P<word>(?i:true|false|null|none)(?=/[/*])|(?:\$\{[^{}\s]*+\}|:(?=//|\\)|[^\s"{}\[\]:,=;：，])++)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(\\)')
_PATH_ENDING_IN_BACKSLASH = re.compile(r'"[A-Za-z]:\\(?!\\)[^"\r\n]*\\"(?=\s*[,\]}])')
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)")
_MARK_MEANT = {"=": ":", ";": ",", "：": ":", "，": ",", "｛": "{", "｝": "}", "［": "[", "］": "]"}
_LITERALS: dict[str, Any] = {"true": True, "false": False, "null": None}
_LITERAL_MEANT = {"true": "true", "false": "false", "null": "null", "none": "null", "undefined": "null"}


class GiveUp(Exception):
    """Reading further would only add noise."""


class Scanner:
    """The current token. `kind` is a punctuation mark, `string`, `scalar`, `word` or `end`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.problems: list[SyntaxProblem] = []
        self.kind = ""
        self.value: Any = None
        self.start = self.end = self.previous_end = 0
        # The index among the problems of a code fence that has not been closed.
        self._open_fence: int | None = None

    def advance(self) -> None:
        self.previous_end = start = self.end
        # Nearly half of all tokens, and quicker to see without the pattern.
        if (character := self.text[start : start + 1]) == ":" or character == ",":
            self.kind, self.start, self.end = character, start, start + 1
            return
        while match := _TOKEN.match(self.text, self.end):
            group = match.lastgroup or ""
            self.start, self.end = match.span(group)
            if group == "plain":
                self.kind, self.value = "string", self.text[self.start + 1 : self.end - 1]
                return
            if group == "mark":
                self.kind = self.text[self.start]
                return
            if self._read(group, match[group]):
                return

    def report(self, problem: SyntaxProblem) -> None:
        self.problems.append(problem)
        if len(self.problems) >= _MOST_PROBLEMS:
            raise GiveUp

    def replace(self, message: str, remedy: str, text: str, *, confusing: bool = False) -> None:
        """Reports the current token, with a fix that puts `text` in its place."""
        edit = Edit(self.start, self.end, text)
        self.report(SyntaxProblem(self.start, self.end, message, remedy, (edit,), confusing))

    def _read(self, group: str, source: str) -> bool:
        if group == "end":
            self.kind = "end"
        elif group == "number":
            self.kind, self.value = "scalar", json.loads(source)
        elif group in ("escaped", "unclosed"):
            self.kind, self.value = "string", self._string(source, closed=group == "escaped")
        elif group == "quoted":
            self.kind, self.value = "string", source[1:-1].replace("\\'", "'").replace("\\\\", "\\")
            self._requote("JSON strings need straight double quotes.", "Use double quotes", self.value)
        elif group == "lookalike":
            self.kind = _MARK_MEANT[source]
            self.replace(f'JSON uses "{self.kind}" here, not "{source}".', f'Use "{self.kind}"', self.kind)
        elif group == "word":
            self._word(source)
        else:
            self._skip(group, source)
            return False
        return True

    def _word(self, source: str) -> None:
        literal = _LITERAL_MEANT.get(source.lower())
        self.kind, self.value = ("scalar", _LITERALS[literal]) if literal else ("word", source)
        if literal and literal != source:
            self.replace(f"JSON spells this {literal}.", f"Change to {literal}", literal)

    def _string(self, source: str, *, closed: bool) -> str:
        if closed:
            try:
                return json.loads(source)
            except ValueError:
                pass
        if path := _PATH_ENDING_IN_BACKSLASH.match(self.text, self.start):
            self.end, source = path.end(), path.group()
        elif not closed:
            return self._unclosed(source)
        elif not any(escape[1] for escape in _ESCAPE.finditer(source)):
            value = json.loads(source, strict=False)
            return self._requote("A tab or control character in a string must be escaped.", "Escape it", value)
        message = "A backslash starts an escape in JSON, so this string cannot be read. Write each one as \\\\."
        return self._requote(message, "Double the backslashes", as_typed(source))

    def _unclosed(self, source: str) -> str:
        content = source[1:].rstrip(",]} \t")
        self.end = self.start + 1 + len(content)
        closed = f'"{content.rstrip("”“")}"'.replace("'\"", '"')
        self.replace("This string has no closing quote on its line.", "Close the string", closed, confusing=True)
        return content

    def _requote(self, message: str, remedy: str, value: str) -> str:
        self.replace(message, remedy, json.dumps(value, ensure_ascii=False))
        return value

    def _fence(self) -> None:
        """Each line of a fence offers to remove the other too."""
        line_end = _REST_OF_LINE.match(self.text, self.end)
        edits = (Edit(self.start, line_end.end() if line_end else self.end, ""),)
        if (opening := self._open_fence) is not None:
            edits = (*self.problems[opening].edits, *edits)
            self.problems[opening] = replace(self.problems[opening], edits=edits)
        self._open_fence = len(self.problems) if opening is None else None
        message = "A Markdown code fence was pasted along with the JSON."
        self.report(SyntaxProblem(self.start, self.end, message, "Remove the fence", edits))

    def _skip(self, group: str, source: str) -> None:
        if group == "conflict":
            message = "A merge conflict is unresolved. Keep one side and delete the marker lines."
            self.report(SyntaxProblem(self.start, self.end, message, confusing=True))
            if source.startswith(("=", "|")) and (other_side_end := self.text.find(">>>>>>>", self.end)) > 0:
                self.end = other_side_end
        elif group == "open_comment":
            message = "This comment is never closed. End it with */."
            self.report(SyntaxProblem(self.start, self.start + 2, message, confusing=True))
        elif group == "hash_comment":
            self.replace("Comments start with // here, not #.", "Use //", "//" + source[1:])
        elif group == "fence":
            self._fence()
        elif group == "ellipsis":
            self.replace("These dots stand for left-out text in an example.", "Remove the dots", "")
        else:
            name = unicodedata.name(source, "control character").lower()
            message = f"An invisible character (U+{ord(source):04X}, {name}) is not JSON white space."
            while self.text.startswith(source, self.end):
                self.end += 1
            self.replace(message, "Use plain spaces", " " * (self.end - self.start) if source.isspace() else "")


def as_typed(source: str) -> str:
    """What a quoted string means if its single backslashes are meant as backslashes."""
    content = source[1:-1]
    network_share = content.startswith("\\\\") and "\\\\" not in content[2:]
    return content if network_share else re.sub(r'\\([\\"])', r"\1", content)
