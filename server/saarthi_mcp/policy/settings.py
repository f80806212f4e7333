"""The user's settings, as a project's make them stricter."""

from collections.abc import Sequence

from saarthi_mcp.config.format.models import Mode, Settings

_SWITCHES = ("enabled", "server_creation", "allow_stdio")
# "ask" and "read-only" each hold back calls that the other lets run. Where both are stated, both apply.
_MODES_THAT_ASK_MOST: tuple[Mode, ...] = ("ask", "read-only", "auto", "full")


def strictest(own: Settings, projects: Sequence[Settings]) -> Settings:
    switches = {key: all(getattr(each, key) for each in (own, *projects)) for key in _SWITCHES}
    return own.model_copy(update={**switches, "mode": min(modes(own, projects), key=_MODES_THAT_ASK_MOST.index)})


def modes(own: Settings, projects: Sequence[Settings]) -> list[Mode]:
    return [own.mode, *(each.mode for each in projects if "mode" in each.model_fields_set)]


def stated(project: Settings) -> dict[str, object]:
    """Those of a project's settings that can have an effect."""
    written = project.model_dump(by_alias=True, exclude_unset=True, include={"mode", *_SWITCHES})
    return {key: value for key, value in written.items() if value not in (True, "full")}
