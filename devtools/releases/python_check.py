"""Checks recorded Python names by importing them, so that aliases and forwarding properties count."""

import inspect
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from devtools.releases.assignments import instance_attributes

_BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_COLLECTING = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def breaks(lines: Iterable[str]) -> list[str]:
    found: list[str] = []
    gone: tuple[str, ...] = ()
    for line in lines:
        name, _, description = line.partition(" ")
        kind, _, details = description.removesuffix(")").partition("(")
        if line.startswith(gone):
            continue
        if not _exists(name, kind):
            found.append(f"{name}: is gone")
            gone += (f"{name} ", f"{name}:", f"{name}.")
        else:
            found += [f"{name}: {each}" for each in _changes(name, kind, details)]
    return found


def _exists(name: str, kind: str) -> bool:
    try:
        pkgutil.resolve_name(f"{name}:" if kind == "module" else name)
    except ModuleNotFoundError:
        return False
    except AttributeError:
        owner, member = _owner_and_member(name)
        return kind == "attribute" and inspect.isclass(owner) and member in _fields(owner)
    return True


def _owner_and_member(name: str) -> tuple[Any, str]:
    module, _, path = name.partition(":")
    owner, _, member = path.rpartition(".")
    return pkgutil.resolve_name(f"{module}:{owner}"), member


@cache
def _fields(cls: type) -> set[str]:
    """Declared fields, and what methods assign to `self`. Neither is an attribute of the class itself."""
    names: set[str] = set()
    for each in cls.__mro__:
        if _package(each) == _package(cls):
            names.update(inspect.get_annotations(each), instance_attributes(inspect.getsource(each)))
    return names


def _changes(name: str, kind: str, details: str) -> Iterator[str]:
    if kind == "module":
        return
    owner, member = _owner_and_member(name)
    value = getattr(owner, member, None)
    is_method = inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, member, None))
    if kind == "attribute":
        if is_method and member not in _fields(owner):
            yield "is now a method"
    elif kind in ("def", "async def"):
        yield from _function_changes(value, _parse(details), is_method=is_method, was_async=kind == "async def")
    elif not inspect.isclass(value):
        yield "is no longer a class"
    elif kind == "extends":
        if not _exists(details, "class") or pkgutil.resolve_name(details) not in value.__mro__:
            yield f"no longer extends {details}"
    else:
        yield from _class_changes(value, _parse(details), was_tuple=kind == "tuple")


def _function_changes(function: Any, old: Signature, *, is_method: bool, was_async: bool) -> Iterator[str]:
    if not callable(function):
        yield "is no longer a function"
        return
    layers = (function, inspect.unwrap(function))
    if any(inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each) for each in layers) != was_async:
        yield "is no longer async" if was_async else "is now async"
    parameters = list(inspect.signature(function).parameters.values())
    yield from _signature_changes(old, Signature(parameters[1:] if is_method else parameters))


def _class_changes(cls: type, old: Signature, *, was_tuple: bool) -> Iterator[str]:
    # Callers unpack a tuple, so even a field with a default is one too many.
    if was_tuple and len(getattr(cls, "_fields", ())) != len(old.parameters):
        yield f"is no longer a tuple of {len(old.parameters)}"
    # A constructor that comes from a library, such as a model's or an exception's, is not recorded.
    if old.parameters or _package(cls.__init__) == _package(cls):
        yield from _signature_changes(old, inspect.signature(cls))


def _package(defined: object) -> str:
    return getattr(defined, "__module__", "").partition(".")[0]


def _parse(parameters: str) -> Signature:
    return inspect.signature(eval(f"lambda {parameters}: None"))


def _signature_changes(old: Signature, new: Signature) -> Iterator[str]:
    by_place = [each for each in new.parameters.values() if each.kind in _BY_PLACE]
    matched = set()
    for place, was in enumerate(old.parameters.values()):
        if was.kind in _COLLECTING:
            if all(each.kind != was.kind for each in new.parameters.values()):
                yield f"no longer takes {was}"
            continue
        at_place = by_place[place] if place < len(by_place) else None
        now = at_place if was.kind == Parameter.POSITIONAL_ONLY else new.parameters.get(was.name)
        if now is None or (was.kind in _BY_NAME and now.kind not in _BY_NAME):
            yield f"no longer takes {was.name}"
            continue
        matched.add(now.name)
        if was.kind in _BY_PLACE and now is not at_place:
            yield f"no longer takes {was.name} as argument {place + 1}"
        if was.default is not Parameter.empty and now.default is Parameter.empty:
            yield f"now requires {was.name}"
        elif was.default not in (Parameter.empty, ..., now.default):
            yield f"changed the default of {was.name} from {was.default!r} to {now.default!r}"
    for each in new.parameters.values():
        if each.name not in matched and each.kind not in _COLLECTING and each.default is Parameter.empty:
            yield f"now requires {each.name}"
