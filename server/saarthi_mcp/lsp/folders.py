"""The workspace folders, in the editor's order. That decides whose entry wins."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from saarthi_mcp.host.host import Host
from saarthi_mcp.lsp.rpc import Rpc
from saarthi_mcp.protocol.table import path_of


def local_folders(uris: list[str]) -> list[Path]:
    return [path_of(uri) for uri in uris if uri.startswith("file:") or Path(uri).is_absolute()]


def follow_folders(server: LanguageServer, rpc: Rpc, host: Host) -> None:
    asking: set[asyncio.Task[None]] = set()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = local_folders([each.uri for each in params.event.removed])
        added = local_folders([each.uri for each in params.event.added])
        kept = [folder for folder in host.workspace.folders if folder not in removed]
        host.move(task_dir=host.workspace.task_dir, folders=kept + added)
        workspace = server.client_capabilities.workspace
        if workspace and workspace.workspace_folders:
            asking.add(task := asyncio.create_task(adopt_order()))
            task.add_done_callback(asking.discard)

    async def adopt_order() -> None:
        """The notification says neither where a folder was put, nor that one was moved."""
        match await rpc.ask(types.WORKSPACE_WORKSPACE_FOLDERS, None):
            case {"result": list() as listed}:
                folders = local_folders([str(each.get("uri")) for each in listed if isinstance(each, dict)])
                # An answer with other folders is out of date, and the next change asks again.
                if folders != host.workspace.folders and set(folders) == set(host.workspace.folders):
                    host.move(task_dir=host.workspace.task_dir, folders=folders)
