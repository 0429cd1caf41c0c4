"""Answer hover requests."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.editing.hover import hover
from zelda.lsp.buffers import buffer_at


def register(server: LanguageServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def on_hover(params: types.HoverParams) -> types.Hover | None:
        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return None
        found = hover(buffer.source, buffer.document, buffer.positions.offset(params.position))
        if found is None:
            return None
        markdown = types.MarkupContent(types.MarkupKind.Markdown, found.markdown)
        return types.Hover(markdown, buffer.positions.range(found.span))
