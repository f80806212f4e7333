"""Takes the workspace's folders from the client's roots."""

import asyncio
import os
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from saarthi_mcp.config.values.folders import holds_home
from saarthi_mcp.gateway.requests import ClientRequest
from saarthi_mcp.host.host import Host
from saarthi_mcp.messages.jsonrpc import RpcError
from saarthi_mcp.protocol.table import path_of
from saarthi_mcp.storage.paths import nearest_project
from saarthi_mcp.wire import Json

_ANSWER_SECONDS = 3
_NEVER_WAIT = ("server/discover", "ping")
# Since 2026-07-28, a server can ask only in its answer to one of these.
_MAY_ASK = ("tools/call", "prompts/get", "resources/read")
_INPUT_KEY = "roots"


class ClientRoots:
    """Requests wait a moment for roots that were asked for, and a later answer still counts."""

    def __init__(self, host: Host) -> None:
        self._host, self._without_roots = host, list(host.workspace.folders)
        self._began = False
        self._question: asyncio.Task[None] | None = None
        self._request_state = secrets.token_urlsafe(24)
        self._settled = asyncio.Event()
        self._settled.set()
        self._patience: asyncio.TimerHandle | None = None

    async def around(self, request: ClientRequest, serve: Callable[[ClientRequest], Awaitable[Json]]) -> Json:
        if request.method in _NEVER_WAIT:
            return await serve(request)
        if not request.is_modern:
            self.hear(request)
        elif request.params.get("requestState") == self._request_state:
            request = self._take_answer(request)
        elif question := self._question_in_reply(request):
            return question
        await self._settled.wait()
        return await serve(request)

    def hear(self, request: ClientRequest) -> None:
        """Asks a client of a handshake version for its roots, if that is due."""
        is_due = not self._began or request.method == "notifications/roots/list_changed"
        if not is_due or request.capabilities is None:
            return
        self._began = True
        if not _has_roots(request):
            self._settle()
            return
        if self._question:
            self._question.cancel()
        self._expect_answer()
        self._question = asyncio.create_task(self._ask(request))

    async def _ask(self, request: ClientRequest) -> None:
        answer = None
        with suppress(RpcError):
            answer = _addresses(await request.client.ask("roots/list", {}))
        if answer is None:
            self._host.user.tell("The client gave no roots that can be read. To name a project, add --project DIR.")
        self._settle(answer)

    def _question_in_reply(self, request: ClientRequest) -> Json | None:
        """Asks once, so that a client that cannot answer after all loses only one call."""
        if not self._began and request.method in _MAY_ASK and _has_roots(request):
            self._began = True
            self._expect_answer()
            asked = {_INPUT_KEY: {"method": "roots/list", "params": {}}}
            return {"resultType": "input_required", "inputRequests": asked, "requestState": self._request_state}
        if not self._began:
            self._settle()
        return None

    def _take_answer(self, request: ClientRequest) -> ClientRequest:
        """Gives the request as it first came."""
        params, answer = dict(request.params), None
        del params["requestState"]
        with suppress(KeyError, TypeError):
            answer = _addresses(params.pop("inputResponses")[_INPUT_KEY])
        self._settle(answer)
        return replace(request, params=params)

    def _expect_answer(self) -> None:
        if self._settled.is_set():
            self._settled.clear()
            self._patience = asyncio.get_running_loop().call_later(_ANSWER_SECONDS, self._settle)

    def _settle(self, answer: list[str] | None = None) -> None:
        """Without an answer the folders stay as they are."""
        if self._patience:
            self._patience.cancel()
        self._settled.set()
        workspace = self._host.workspace
        folders = (_folders(answer) or self._without_roots) if answer is not None else workspace.folders
        assert workspace.client
        if workspace.client.roots_are_due or folders != workspace.folders:
            workspace.client.roots_are_due = False
            self._host.move(task_dir=workspace.task_dir, folders=folders)
            if not folders:
                self._warn_of_stand_in_project()

    def _warn_of_stand_in_project(self) -> None:
        host = self._host
        names = {"projectDir", "workspaceFolder", *(() if host.workspace.task_dir else ("taskDir",))}
        for name in host.connections:
            if any(each.name in names for each in host.definitions[name].references):
                folder = host.workspace.first_folder
                host.user.tell(f'"{name}" gets {folder} as its project, as the client named none. Add --project DIR.')


def _has_roots(request: ClientRequest) -> bool:
    return request.capability("roots") is not None


def _addresses(answer: Any) -> list[str] | None:
    with suppress(KeyError, TypeError, AttributeError):
        addresses = [root["uri"] for root in answer["roots"]]
        if all(each.startswith("file:") for each in addresses):
            return addresses
    return None


def _folders(addresses: list[str]) -> list[Path]:
    named = map(path_of, addresses)
    return list(dict.fromkeys(_project_of(each) for each in named if os.path.isdir(each)))


def _project_of(root: Path) -> Path:
    project = nearest_project(root)
    return root if holds_home(project) else project
