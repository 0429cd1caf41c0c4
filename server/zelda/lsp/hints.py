"""Answer requests for inlay hints."""

from lsprotocol import types

from zelda.editing.hints import Hint, hints
from zelda.lsp.buffers import buffer_at
from zelda.lsp.rulings import ruled
from zelda.lsp.session import Session


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    def inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
        buffer = buffer_at(session.server, params.text_document.uri)
        if buffer is None:
            return []
        start, end = map(buffer.positions.offset, (params.range.start, params.range.end))
        found = hints(buffer.source, buffer.document)
        if not session.watcher.has_views:  # There, a test's message stands in the same place.
            found += [
                Hint(item.start + len(buffer.text[item.start : item.end].rstrip()), note.brief)
                for item, note in ruled(session, buffer, start, end)
                if not note.brief.startswith("passed")
            ]
        return [
            types.InlayHint(buffer.positions.position(hint.offset), hint.label, padding_left=True)
            for hint in found
            if start <= hint.offset <= end
        ]
