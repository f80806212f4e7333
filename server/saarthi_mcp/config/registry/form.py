"""Works out the values of a record's inputs, and notes the questions that they raise.

Only the user can refer to a secret or a variable. Until `as_written`, each reference of theirs starts with a mark that
no text of a record has, so every other "${" can then be escaped, however the pieces were joined.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, count

from saarthi_mcp.config.pasting.secret_moving import Keeper
from saarthi_mcp.config.problems import Secret
from saarthi_mcp.config.registry.records import Input, Variable
from saarthi_mcp.config.values.samples import doubtful_in, samples_in
from saarthi_mcp.config.values.secret_spotting import is_secret_name
from saarthi_mcp.config.values.variables import references
from saarthi_mcp.errors import SaarthiError
from saarthi_mcp.limits import REGISTRY_ENTRY_CHARACTERS

ONLY_TYPED = {"value": None, "default": None, "choices": []}
_MARK = "\0"
_BRACES = re.compile(r"(\$?)\{([^{}]+)\}")
_PLAIN_NAME = re.compile(r"[\w.-]+")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)


def as_written(text: str) -> str:
    return text.replace("${", "$${").replace(_MARK, "$")


def unusable(cause: str) -> SaarthiError:
    return SaarthiError("invalidConfig", f"{cause} You can add it by hand from its README.")


def plain(text: str) -> str:
    if not text.isprintable():
        raise unusable("Its record has a value with a line break or a hidden character.")
    return text


@dataclass(frozen=True)
class Question:
    key: str
    input: Variable
    required: bool
    secret: bool
    # It takes several values, one on each line.
    repeated: bool
    default: str
    example: str

    @property
    def choices(self) -> list[str]:
        return self.input.choices or (["true", "false"] if self.input.format == "boolean" else [])


@dataclass
class Form:
    answers: Mapping[str, str]
    keep: Keeper
    questions: dict[str, Question] = field(default_factory=dict)
    unanswered: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    # What the record asks for and does not get.
    left_out: list[str] = field(default_factory=list)
    # The files and folders that the user named.
    paths: list[str] = field(default_factory=list)
    _size: int = 0

    @classmethod
    def blank(cls) -> "Form":
        """For learning the questions."""
        return cls({}, lambda _secret: "unset")

    def values(self, label: str, given: Input, *, asks_for_braces: bool = False) -> list[str]:
        """Nothing if it is left out. With `asks_for_braces`, a {name} is asked for even if it was not declared."""
        if given.value is None:
            key = next(
                each for each in chain([label], (f"{label}-{n}" for n in count(2))) if each not in self.questions
            )
            return self._answered(key, given, required=given.is_required, repeated=given.is_repeated)
        is_complete = True
        undeclared = Variable.model_validate({"description": given.description, "isSecret": given.is_secret})

        def filled(found: re.Match[str]) -> str:
            nonlocal is_complete
            variable = given.variables.get(name := found[2])
            if variable is None and not ((asks_for_braces or found[1]) and _PLAIN_NAME.fullmatch(name)):
                return found[0]
            variable = variable or undeclared
            # The parts of a secret that the user types are the secret.
            is_secret = variable.is_secret or (given.is_secret and len(given.variables) == 1)
            variable = variable.model_copy(
                update={"is_secret": is_secret, "description": variable.description or given.description}
            )
            # "token" says less than the name of the variable that it is the whole value of.
            key = label if found[0] == given.value and label.isupper() else name
            values = self._answered(key, variable, required=variable.is_required or given.is_required)
            is_complete &= bool(values)
            return "".join(values)

        text = _BRACES.sub(filled, plain(given.value))
        return [text] if is_complete else []

    def require_valid(self) -> None:
        unknown = [
            f'It takes no value "{key}".' for key, value in self.answers.items() if value and key not in self.questions
        ]
        if unknown:
            unknown.append(f"It takes: {', '.join(self.questions) or 'none'}.")
        if causes := [*unknown, *self.faults]:
            raise SaarthiError("invalidArguments", " ".join(causes))

    def require_complete(self) -> None:
        self.require_valid()
        if self.unanswered:
            raise SaarthiError("invalidArguments", f"Give a value for {', '.join(self.unanswered)}.")

    def _answered(self, key: str, given: Variable, *, required: bool, repeated: bool = False) -> list[str]:
        if given.value is not None:
            return [self._counted(plain(given.value))]
        question = self.questions.setdefault(key, _question(key, given, required, repeated))
        answer = self.answers.get(key, "").strip()
        if answer:
            parts = filter(None, map(str.strip, answer.splitlines())) if question.repeated else [answer]
            return [self._counted(self._typed(question, each)) for each in parts]
        if question.default:
            return [self._counted(question.default)]
        if not required:
            return []
        if question.secret:
            return [self._reference(key, "")]
        self.unanswered += [] if key in self.unanswered else [key]
        return [f"<{key}>"]

    def _typed(self, question: Question, answer: str) -> str:
        if fault := _fault_in(answer, question):
            self.faults.append(f"{question.key} {fault}.")
            return f"<{question.key}>"
        # What the record offered is still its text, although the user picked it.
        is_offered = question.choices or answer in (question.default.strip(), question.example.strip())
        refers = not is_offered and any(references(answer))
        if question.secret and not refers:
            return self._reference(question.key, answer)
        if question.input.format == "filepath" or _is_existing_path(answer):
            self.paths.append(answer)
        return answer.replace("${", _MARK + "{") if refers else answer

    def _reference(self, key: str, secret: str) -> str:
        return f"{_MARK}{{secret:{self.keep(Secret(key, secret))}}}"

    def _counted(self, text: str) -> str:
        self._size += len(text)
        if self._size > REGISTRY_ENTRY_CHARACTERS:
            raise SaarthiError("tooLarge", f"The entry would be longer than {REGISTRY_ENTRY_CHARACTERS:,} characters.")
        return text


def _question(key: str, given: Variable, required: bool, repeated: bool) -> Question:
    # Many records do not mark their secrets.
    is_text = given.format == "string" and not given.choices
    is_secret = given.is_secret or (is_text and not given.default and is_secret_name(key))
    default = plain(given.default or "")
    is_sample = not given.choices and (is_secret or samples_in(key, default) or doubtful_in(key, default))
    for choice in given.choices:
        plain(choice)
    default, example = ("", default) if is_sample else (default, "")
    return Question(key, given, required and not default, is_secret, repeated, default, given.placeholder or example)


def _is_existing_path(text: str) -> bool:
    """Few records mark their paths. A lone "/" may well be that of an address."""
    return bool(re.match(r"~?/[^/]", text)) and os.path.exists(os.path.expanduser(text))


def _fault_in(answer: str, question: Question) -> str | None:
    if _MARK in answer:
        return "has a NUL in it. Remove that"
    if question.choices and answer not in map(str.strip, question.choices):
        return f"must be one of {', '.join(question.choices)}"
    if any(references(answer)):
        return None
    return "must be a number" if question.input.format == "number" and not _NUMBER.fullmatch(answer) else None
