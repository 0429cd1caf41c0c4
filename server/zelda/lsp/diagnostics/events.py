"""Tell the checker what happens in the editor and on disk."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.lsp.buffers import path_of
from zelda.lsp.diagnostics.checker import Checker
from zelda.lsp.diagnostics.setup_files import SetUpChecker

_WATCHED = ("**/zelda.{yaml,yml}", "**/zelda.config.{yaml,yml}", "**/test-*.{yaml,yml}")


def register(server: LanguageServer, checker: Checker, setup: SetUpChecker) -> None:
    def on(method: str, *handlers: Callable[[Path], None]) -> None:
        @server.feature(method)
        def _(params: Any) -> None:
            if path := path_of(params.text_document.uri):
                for handle in handlers:
                    handle(path)

    on(types.TEXT_DOCUMENT_DID_OPEN, checker.opened, setup.opened)
    on(types.TEXT_DOCUMENT_DID_CHANGE, checker.edited, setup.edited)
    on(types.TEXT_DOCUMENT_DID_SAVE, checker.opened, setup.opened)
    on(types.TEXT_DOCUMENT_DID_CLOSE, checker.closed, setup.closed)

    @server.feature(types.INITIALIZED)
    async def initialized(params: types.InitializedParams) -> None:
        _ask_for_file_events(server)
        uris = [folder.uri for folder in server.workspace.folders.values()]
        for folder in _paths(uris or [server.workspace.root_uri or ""]):
            await checker.add_folder(folder)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    async def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in _paths(folder.uri for folder in params.event.removed):
            checker.remove_folder(folder)
        for folder in _paths(folder.uri for folder in params.event.added):
            await checker.add_folder(folder)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            if path := path_of(change.uri):
                checker.changed_on_disk(path, deleted=change.type == types.FileChangeType.Deleted)


def _paths(uris: Iterable[str]) -> list[Path]:
    return [path for uri in uris if (path := path_of(uri)) and path.is_absolute()]


def _ask_for_file_events(server: LanguageServer) -> None:
    workspace = server.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        options = types.DidChangeWatchedFilesRegistrationOptions(
            [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
        )
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([watch]))
