"""The method table, which each handler joins by its decorator."""

import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from typing_extensions import TypedDict

from saarthi_mcp.host.host import Host
from saarthi_mcp.host.state.caller import Caller
from saarthi_mcp.protocol.editor_words import errors_worded_for, result_worded_for

REQUEST_FAILED = -32803


class Params(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)


class NoParams(Params):
    pass


class ServerParams(Params):
    server: str


class Done(TypedDict):
    pass


class Endpoint(TypedDict):
    url: str
    token: str


@dataclass
class GatewayOptions:
    profile: str | None = None
    search: bool = False
    leave_ask_to_client: bool = False
    # The id of the agent that it serves.
    agent: str | None = None
    # Over HTTP, entered for as long as a request or an event stream is open.
    attending: Callable[[], AbstractContextManager[None]] = nullcontext
    # How long a call waits for an answer from the inbox. None goes by the client.
    ask_seconds: float | None = None


class FrontEnd(Protocol):
    """What a few methods need from the editor's side."""

    def notify(self, method: str, params: Any) -> None: ...
    async def open_url(self, url: str) -> None: ...
    async def serve_gateway(self, *, search: bool, leave_ask_to_client: bool) -> Endpoint: ...


@dataclass(frozen=True)
class Request:
    host: Host
    caller: Caller
    editor: FrontEnd | None = None

    @property
    def front_end(self) -> FrontEnd:
        assert self.editor, "this method is only for the language server"
        return self.editor


Handler = Callable[[Request, Any], Awaitable[Any]]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Method:
    name: str
    params: type[Params]
    result: Any
    description: str
    handler: Handler = field(repr=False)


METHODS: dict[str, Method] = {}


def method(handler: H) -> H:
    """`list_servers` becomes `saarthi/listServers`, typed by its annotations and described by its docstring."""
    short_name, types = to_camel(handler.__name__), handler.__annotations__

    async def answer(request: Request, params: Any) -> Any:
        with errors_worded_for(request.host):
            return result_worded_for(request.host, short_name, await handler(request, params))

    name = f"saarthi/{short_name}"
    METHODS[name] = Method(name, types["params"], types["return"], handler.__doc__ or "", answer)
    return handler


def path_of(text: str) -> Path:
    """Takes a path or a file URI."""
    if not text.startswith("file:"):
        return Path(text).expanduser().absolute()
    # urllib.request brings an HTTP client along, and only Windows needs more of it than unquoting.
    if sys.platform == "win32":
        from urllib.request import url2pathname
    else:
        url2pathname = partial(unquote, errors="surrogateescape")
    parts = urlsplit(text)
    share = f"//{parts.netloc}" if parts.netloc not in ("", "localhost") else ""
    return Path(url2pathname(share + parts.path.replace("%3A", ":").replace("%3a", ":")))
