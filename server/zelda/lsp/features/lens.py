"""Answer requests for code lenses. They call the server's own commands, so any client can."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from lsprotocol import types

from zelda.config.kinds import SUITE
from zelda.config.project import Project
from zelda.lsp.buffers import OpenFiles, buffer_at, path_of
from zelda.lsp.state import ServerState


def register(state: ServerState) -> None:
    @state.server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        if (buffer := buffer_at(state.server, uri)) and buffer.source.kind is SUITE:
            top = types.Position(0, 0)
            run = types.Command("Run suite", command="zelda.server.run", arguments=[{"uri": uri}])
            return [types.CodeLens(types.Range(top, top), run)]
        files, path, found = OpenFiles(state.server), path_of(uri), []
        if path and path in files and (projects := await state.owners(path)):
            piece_lenses = await state.watcher.load(_import_piece_lenses)
            found = await piece_lenses(state, projects, path, files.text(path))
        return found


def _import_piece_lenses() -> Callable[
    [ServerState, list[Project], Path, str], Awaitable[list[types.CodeLens]]
]:
    from zelda.lsp.results.pieces import piece_lenses

    return piece_lenses
