"""What a server offers. The definitions are as the server sent them."""

from dataclasses import dataclass, field
from typing import Literal

from saarthi_mcp.wire import Json

Kind = Literal["tools", "resources", "prompts"]


@dataclass(frozen=True)
class Catalog:
    tools: dict[str, Json] = field(default_factory=dict)
    resources: list[Json] = field(default_factory=list)
    templates: list[Json] = field(default_factory=list)
    prompts: list[Json] = field(default_factory=list)
    instructions: str | None = None
    # Malformed tools, each with what is wrong with it.
    set_aside: dict[str, str] = field(default_factory=dict)
    # The server reacts badly to the 2026-07-28 opening, so open with `initialize`.
    old_opening: bool = False
    # False only if the server said so. A server may serve resources that it does not list.
    serves_resources: bool = True
    # Lists that the server has and has not given yet. Whoever fills the cache may leave as soon as it has the tools.
    unlisted: list[Kind] = field(default_factory=list)
