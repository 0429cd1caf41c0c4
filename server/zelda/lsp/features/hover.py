"""Answer hover requests."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from lsprotocol import types

from zelda.config.project import Project
from zelda.language.hover import Hover, hover
from zelda.lsp.buffers import Buffer, OpenFiles, buffer_at, path_of
from zelda.lsp.results.instructions import instruction_notes
from zelda.lsp.results.rulings import judged_criteria
from zelda.lsp.state import ServerState


def register(state: ServerState) -> None:
    @state.server.feature(types.TEXT_DOCUMENT_HOVER)
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        if buffer := buffer_at(state.server, params.text_document.uri):
            if found := _in_yaml(state, buffer, buffer.positions.offset(params.position)):
                return types.Hover(_markup(found.markdown), buffer.positions.range(found.span))
            return None
        files, path = OpenFiles(state.server), path_of(params.text_document.uri)
        line, said = params.position.line, ""
        if path and path in files and (projects := await state.owners(path)):
            piece_hover = await state.watcher.load(_import_piece_hover)
            said = await piece_hover(state, projects, path, files.text(path), line)
        if note := (await instruction_notes(state, params.text_document.uri)).get(line):
            said = f"{note.markdown}\n\n{said}".rstrip()
        return types.Hover(_markup(said)) if said else None


def _in_yaml(state: ServerState, buffer: Buffer, offset: int) -> Hover | None:
    for item, note in judged_criteria(state, buffer, offset, offset):
        return Hover(item.span, note.markdown)
    return hover(buffer.source, buffer.document, offset)


def _markup(markdown: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, markdown)


def _import_piece_hover() -> Callable[[ServerState, list[Project], Path, str, int], Awaitable[str]]:
    from zelda.lsp.results.pieces import piece_hover

    return piece_hover
