"""Lists a package's importable names from its source, one a line, such as `package.module:Class.method def(a, b=1)`.

A line has the name, its kind and its parameters. A default that is not a literal is written `...`. A class is followed
by a line of the kind `extends` for each base that a caller could test for or catch.
"""

import ast
import builtins
from collections.abc import Iterator
from inspect import Parameter, Signature
from pathlib import Path

import griffe

from devtools.releases.assignments import instance_attributes, unpacked_names

_KINDS = {
    griffe.ParameterKind.positional_only: Parameter.POSITIONAL_ONLY,
    griffe.ParameterKind.positional_or_keyword: Parameter.POSITIONAL_OR_KEYWORD,
    griffe.ParameterKind.var_positional: Parameter.VAR_POSITIONAL,
    griffe.ParameterKind.keyword_only: Parameter.KEYWORD_ONLY,
    griffe.ParameterKind.var_keyword: Parameter.VAR_KEYWORD,
    None: Parameter.POSITIONAL_OR_KEYWORD,
}
# These say how a class or module is built, not what it offers.
_MACHINERY = ("__all__", "__init__", "__post_init__", "__slots__", "model_config")


def record(package: str, folder: Path) -> list[str]:
    module = griffe.load(package, search_paths=[folder], allow_inspection=False, try_relative_path=False)
    assert isinstance(module, griffe.Module)
    return list(_module_lines(module))


def _module_lines(module: griffe.Module) -> Iterator[str]:
    yield f"{module.path} module"
    yield from _member_lines(module, f"{module.path}:")
    for _, member in sorted(module.members.items()):
        if isinstance(member, griffe.Module):
            yield from _module_lines(member)


def _member_lines(owner: griffe.Module | griffe.Class, prefix: str) -> Iterator[str]:
    for name, member in owner.members.items():
        is_private = name.startswith("_") and not name.endswith("__")
        if is_private or name in _MACHINERY or not member.runtime:
            continue
        if isinstance(member, griffe.Class):
            yield from _class_lines(member, prefix + name)
        elif isinstance(member, griffe.Function):
            kind = "async def" if "async" in member.labels else "def"
            yield f"{prefix}{name} {kind}{_signature(member)}"
        elif isinstance(member, griffe.Attribute) or (isinstance(member, griffe.Alias) and member.is_exported):
            yield f"{prefix}{name} attribute"
    # griffe overlooks `a, b = ...`, and attributes that are first assigned outside `__init__`.
    assigned = instance_attributes(owner.source) if owner.is_class else unpacked_names(owner.source)
    for name in sorted(assigned - owner.members.keys()):
        if not name.startswith("_"):
            yield f"{prefix}{name} attribute"


def _class_lines(cls: griffe.Class, name: str) -> Iterator[str]:
    bases = [base if isinstance(base, str) else base.canonical_path for base in cls.bases]
    constructor = cls.all_members.get("__init__")
    if "typing.NamedTuple" in bases:
        fields = [each for each in cls.attributes.values() if "property" not in each.labels]
        parameters = [Parameter(each.name, _KINDS[None], default=_default(each.value)) for each in fields]
        yield f"{name} tuple{_written(parameters)}"
    elif constructor:
        function = constructor.final_target if isinstance(constructor, griffe.Alias) else constructor
        assert isinstance(function, griffe.Function)
        yield f"{name} class{_signature(function)}"
    else:
        yield f"{name} class"
    for base in bases:
        module, _, base_name = base.rpartition(".")
        if hasattr(builtins, base):
            yield f"{name} extends(builtins:{base})"
        elif module.partition(".")[0] == cls.package.name and not base_name.startswith("_"):
            yield f"{name} extends({module}:{base_name})"
    yield from _member_lines(cls, f"{name}.")


def _signature(function: griffe.Function) -> str:
    parameters = []
    for each in function.parameters:
        kind = _KINDS[each.kind]
        collects = kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
        parameters.append(Parameter(each.name, kind, default=Parameter.empty if collects else _default(each.default)))
    takes_self = isinstance(function.parent, griffe.Class) and "staticmethod" not in function.labels
    return _written(parameters[1:] if takes_self else parameters)


def _written(parameters: list[Parameter]) -> str:
    return str(Signature(parameters)).replace("=Ellipsis", "=...")


def _default(source: str | griffe.Expr | None) -> object:
    if source is None:
        return Parameter.empty
    # `set()` would pass for a literal, though it may stand for a dataclass's default factory.
    if isinstance(source, griffe.ExprCall):
        return ...
    try:
        return ast.literal_eval(str(source))
    except ValueError:
        return ...
