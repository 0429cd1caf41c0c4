"""Answer requests for code lenses. They call the server's own commands, so any client can."""

from lsprotocol import types

from zelda.config.kinds import SUITE
from zelda.lsp.buffers import OpenFiles, buffer_at, path_of
from zelda.lsp.session import Session


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        if (buffer := buffer_at(session.server, uri)) and buffer.source.kind is SUITE:
            top = types.Position(0, 0)
            run = types.Command("Run suite", command="zelda.server.run", arguments=[{"uri": uri}])
            return [types.CodeLens(types.Range(top, top), run)]
        files, path, found = OpenFiles(session.server), path_of(uri), []
        if path and path in files and (projects := await session.owners(path)):
            pieces = await session.watcher.module("lsp.pieces")
            found = await pieces.lenses(session, projects, path, files.text(path))
        return found
