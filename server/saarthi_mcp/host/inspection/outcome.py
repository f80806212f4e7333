"""What a front end shows after a change to a rule."""

from collections.abc import Iterable
from typing import Any, Literal

from typing_extensions import TypedDict

from saarthi_mcp.host.host import Host
from saarthi_mcp.wire import Json


class RequestStep(TypedDict):
    """A request to send if the user chooses it. Its result has an outcome in turn."""

    label: str
    method: str
    params: Json


class ReviewStep(TypedDict):
    """Something about a server for the user to read first: its trust prompt, or its entry."""

    label: str
    review: Literal["trust", "entry"]
    server: str


Step = RequestStep | ReviewStep


class Outcome(TypedDict):
    """`text` is plain text that says what now decides. With `outranked`, the change did not do all that it was meant
    to, and `steps` lead there.
    """

    text: str
    outranked: bool
    steps: list[Step]


def outcome(host: Host, sentences: Iterable[str], steps: Iterable[Step] = (), *, outranked: bool = False) -> Outcome:
    return {"text": host.masker.text(" ".join(filter(None, sentences))), "outranked": outranked, "steps": list(steps)}


def request(label: str, method: str, /, **params: Any) -> RequestStep:
    return {"label": label, "method": f"saarthi/{method}", "params": params}
