"""Answer hover requests."""

from lsprotocol import types

from zelda.editing.hover import Hover, hover
from zelda.lsp.buffers import Buffer, OpenFiles, buffer_at, path_of
from zelda.lsp.rulings import ruled
from zelda.lsp.session import Session


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        if buffer := buffer_at(session.server, params.text_document.uri):
            if found := _in_yaml(session, buffer, buffer.positions.offset(params.position)):
                return types.Hover(_markup(found.markdown), buffer.positions.range(found.span))
            return None
        files, path = OpenFiles(session.server), path_of(params.text_document.uri)
        if path and path in files and (projects := await session.owners(path)):
            pieces, line = await session.watcher.module("lsp.pieces"), params.position.line
            if said := await pieces.hover(session, projects, path, files.text(path), line):
                return types.Hover(_markup(said))
        return None


def _in_yaml(session: Session, buffer: Buffer, offset: int) -> Hover | None:
    for item, note in ruled(session, buffer, offset, offset):
        return Hover(item.span, note.markdown)
    return hover(buffer.source, buffer.document, offset)


def _markup(markdown: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, markdown)
