"""How a runner starts a package, and what all runners' options have in common."""

from dataclasses import dataclass, field

from saarthi_mcp.config.registry.form import Form, plain
from saarthi_mcp.config.registry.records import Input, one_line

SAID_ANYWAY = {"-y", "--yes", "run", "-i", "--interactive", "--rm"}


@dataclass
class Start:
    options: list[str]
    # The package and its version, and then the program in it if that has another name.
    target: list[str]
    # What the record gives as the runner's options, and is meant for the package.
    arguments: list[Input] = field(default_factory=list)
    variables: list[Input] = field(default_factory=list)
    is_pinned: bool = True


def fixed_value(given: Input) -> str:
    return plain(given.value or given.default or "")


def flag_of(given: Input) -> str:
    """Records give a bare flag as a name, or as a value."""
    return given.name or fixed_value(given)


def leave_out(option: Input, command: str, form: Form) -> None:
    words = one_line(f"{option.name} {fixed_value(option) or option.value_hint}")
    form.left_out.append(f"Left out an option for {command}, which a registry may not set: {words}")
