"""Links that a server has asked the user to visit. The server may say later that a visit is done."""

from typing import Any

from saarthi_mcp.connections.calls import Call, OnLinkDone
from saarthi_mcp.wire import Json

_MOST_REMEMBERED = 100


def required_links(error_data: Any) -> list[Json]:
    """Those of the error that says that a visit has to come first."""
    match error_data:
        case {"elicitations": list() as links}:
            return [each for each in links if isinstance(each, dict) and isinstance(each.get("url"), str)]
    return []


class OpenLinks:
    def __init__(self) -> None:
        self._waiting: dict[str, OnLinkDone] = {}

    def note(self, questions: list[Json], call: Call | None) -> None:
        for question in questions:
            if call and call.relayed.on_link_done and isinstance(link_id := question.get("elicitationId"), str):
                self._waiting[link_id] = call.relayed.on_link_done
                if len(self._waiting) > _MOST_REMEMBERED:
                    del self._waiting[next(iter(self._waiting))]

    async def report_done(self, link_id: str) -> None:
        if on_done := self._waiting.pop(link_id, None):
            await on_done(link_id)
