"""Answer requests for inlay hints."""

from lsprotocol import types

from zelda.language.hints import Hint, hints
from zelda.lsp.buffers import OpenFiles, buffer_at, path_of
from zelda.lsp.results.instructions import instruction_notes
from zelda.lsp.results.rulings import judged_criteria
from zelda.lsp.state import ServerState
from zelda.yamldoc.lines import Lines


def register(state: ServerState) -> None:
    @state.server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
        buffer = buffer_at(state.server, params.text_document.uri)
        if buffer is None:
            return await _on_instructions(state, params)
        start, end = map(buffer.positions.offset, (params.range.start, params.range.end))
        found = hints(buffer.source, buffer.document)
        if not state.watcher.has_views:  # There, a test's message stands in the same place.
            found += [
                Hint(item.start + len(buffer.text[item.start : item.end].rstrip()), note.brief)
                for item, note in judged_criteria(state, buffer, start, end)
                if not note.brief.startswith("passed")
            ]
        return [
            types.InlayHint(buffer.positions.position(hint.offset), hint.label, padding_left=True)
            for hint in found
            if start <= hint.offset <= end
        ]


async def _on_instructions(
    state: ServerState, params: types.InlayHintParams
) -> list[types.InlayHint]:
    uri = params.text_document.uri
    notes = await instruction_notes(state, uri)
    files, path = OpenFiles(state.server), path_of(uri)
    if not notes or path is None or path not in files:
        return []
    positions, lines = files.positions(files.text(path)), Lines(files.text(path))
    return [
        types.InlayHint(
            positions.position(lines.span(line)[1]),
            note.brief,
            tooltip=types.MarkupContent(types.MarkupKind.Markdown, note.markdown),
            padding_left=True,
        )
        for line, note in sorted(notes.items())
        if params.range.start.line <= line <= params.range.end.line
    ]
