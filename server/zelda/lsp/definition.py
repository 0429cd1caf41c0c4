"""Answer go to definition."""

from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.document import Document
from zelda.config.loading import load_document
from zelda.editing.definition import definition
from zelda.errors import Code
from zelda.lsp.buffers import buffer_at
from zelda.lsp.capabilities import supports
from zelda.lsp.positions import Positions


def register(server: LanguageServer) -> None:
    def read(path: Path, code: Code) -> Document:
        opened = buffer_at(server, path.as_uri())
        return opened.document if opened else load_document(path, code)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def go_to_definition(
        params: types.DefinitionParams,
    ) -> list[types.Location] | list[types.LocationLink] | None:
        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return None
        offset = buffer.positions.offset(params.position)
        found = definition(buffer.source, buffer.document, offset, read)
        if found is None:
            return None
        encoding = server.workspace.position_encoding
        places = [
            types.Location(
                target.file.as_uri(), Positions(target.text, encoding).range(target.span)
            )
            for target in found.targets
        ]
        if not supports(server, "text_document.definition.link_support"):
            return places
        # A link underlines the whole path, where a location leaves that to the editor's words.
        origin = buffer.positions.range(found.origin)
        return [types.LocationLink(place.uri, place.range, place.range, origin) for place in places]
