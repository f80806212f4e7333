"""The names that source code assigns."""

import ast
import textwrap


def instance_attributes(class_source: str) -> set[str]:
    """What any method assigns to `self`."""
    names = set()
    for node in ast.walk(ast.parse(textwrap.dedent(class_source))):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                names.add(node.attr)
    return names


def unpacked_names(source: str) -> set[str]:
    """The names in a module's assignments of the form `a, b = ...`."""
    names = set()
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(targets=[ast.Tuple(elts=targets)]):
                names.update(each.id for each in targets if isinstance(each, ast.Name))
    return names
