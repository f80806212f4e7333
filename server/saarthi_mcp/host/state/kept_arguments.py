"""What the history keeps of a call's arguments, and where that differs from what was sent."""

from collections.abc import Iterator
from typing import Any

from saarthi_mcp import wire
from saarthi_mcp.limits import HISTORY_ARGUMENT_CHARACTERS
from saarthi_mcp.masking import MASK
from saarthi_mcp.wire import Json

Path = list[str | int]

_START_CHARACTERS = 200
_MOST_PATHS = 50


def shortened(arguments: Json) -> Json:
    """Keeps the shortest arguments whole, and of the others their start, while there is room."""
    sizes = {name: len(wire.encode({name: value})) for name, value in arguments.items()}
    if sum(sizes.values()) <= HISTORY_ARGUMENT_CHARACTERS:
        return arguments
    kept: Json = {}
    room = HISTORY_ARGUMENT_CHARACTERS
    for name in sorted(arguments, key=sizes.__getitem__):
        value = arguments[name] if sizes[name] <= room // 2 else _start_of(arguments[name])
        if (size := len(wire.encode({name: value}))) <= room:
            kept[name], room = value, room - size
    return {name: kept[name] for name in arguments if name in kept}


def _start_of(value: Any) -> Any:
    """A value of the same kind, so that a form can ask for it in the same field."""
    if isinstance(value, list):
        return [_start_of(wire.encode(value).decode())]
    if isinstance(value, dict):
        return {"…": _start_of(wire.encode(value).decode())}
    is_long = isinstance(value, str) and len(value) > _START_CHARACTERS
    return f"{value[:_START_CHARACTERS]}…" if is_long else value


def differences(sent: Json, kept: Json) -> list[Path]:
    """The paths in `kept` of the values that are not as they were sent."""
    return few([path for name in kept for path in _differences(sent.get(name), kept[name], [name])])


def _differences(sent: Any, kept: Any, path: Path) -> Iterator[Path]:
    if sent == kept:
        return
    if isinstance(sent, dict) and isinstance(kept, dict) and sent.keys() == kept.keys():
        for name in kept:
            yield from _differences(sent[name], kept[name], [*path, name])
    elif isinstance(sent, list) and isinstance(kept, list) and len(sent) == len(kept):
        for index, pair in enumerate(zip(sent, kept, strict=True)):
            yield from _differences(*pair, [*path, index])
    else:
        yield path


def masks_in(value: Any, path: Path) -> Iterator[Path]:
    """For a call that was recorded without its differences."""
    if (isinstance(value, str) and MASK in value) or (isinstance(value, dict) and any(MASK in key for key in value)):
        yield path
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from masks_in(item, [*path, step])


def few(paths: list[Path]) -> list[Path]:
    """Without those inside another. If there are many, whole arguments stand for their parts."""
    wanted = dict.fromkeys(tuple(path if len(paths) <= _MOST_PATHS else path[:1]) for path in paths)
    return [list(path) for path in wanted if not any(path[:length] in wanted for length in range(len(path)))]
