"""Answer requests for inlay hints."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.editing.hints import hints
from zelda.lsp.buffers import buffer_at


def register(server: LanguageServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    def inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return []
        start, end = map(buffer.positions.offset, (params.range.start, params.range.end))
        return [
            types.InlayHint(buffer.positions.position(hint.offset), hint.label, padding_left=True)
            for hint in hints(buffer.source, buffer.document)
            if start <= hint.offset <= end
        ]
