"""The commands and flags of an argparse parser, as shapes."""

import argparse

from devtools.releases.shapes import Interface, Shape


def commands_and_flags(name: str, parser: argparse.ArgumentParser) -> Interface:
    """A positional is named by its place, such as `<1>`, which is all that a user sees of it."""
    interface: Interface = {name: {}}
    place = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, command in action.choices.items():
                interface |= commands_and_flags(f"{name} {word}", command)
        elif not action.option_strings:
            place += 1
            interface[f"{name} <{place}>"] = _shape(action)
        elif not isinstance(action, argparse._HelpAction):
            interface |= {f"{name} {flag}": _shape(action) for flag in action.option_strings}
    return interface


def _shape(action: argparse.Action) -> Shape:
    if action.nargs == 0:
        return {"words": 0}
    shape: Shape = {"words": action.nargs if action.nargs in ("*", "+") else 1}
    if action.choices:
        shape["values"] = list(action.choices)
    else:
        shape["types"] = ["integer" if action.type is int else "any"]
    # Before Python 3.12, argparse marks a positional as required even if it may have no words.
    if action.required and action.nargs != "*":
        shape["required"] = True
    if isinstance(action, argparse._AppendAction):
        shape["action"] = "append"
    if action.default:
        shape["default"] = action.default
    return shape
