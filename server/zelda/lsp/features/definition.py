"""Answer go to definition."""

from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.loading import load_document
from zelda.errors import Code
from zelda.language.definition import Definition, definition
from zelda.lsp.buffers import Positions, buffer_at
from zelda.lsp.client import supports
from zelda.lsp.diagnostics.setup_files import SetUpChecker
from zelda.yamldoc.document import Document

if TYPE_CHECKING:
    from zelda.language.setup_files.file import SetUpFile

_Places = list[types.Location] | list[types.LocationLink] | None


def register(server: LanguageServer, setup: SetUpChecker) -> None:
    def read(path: Path, code: Code) -> Document:
        opened = buffer_at(server, path.as_uri())
        return opened.document if opened else load_document(path, code)

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def go_to_definition(params: types.DefinitionParams) -> _Places:
        def in_setup(file: "SetUpFile", positions: Positions) -> _Places:
            from zelda.language.setup_files import navigation

            return answer(navigation.definition(file, positions.offset(params.position)), positions)

        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return await setup.ask(params.text_document.uri, in_setup)
        offset = buffer.positions.offset(params.position)
        return answer(definition(buffer.source, buffer.document, offset, read), buffer.positions)

    def answer(found: Definition | None, positions: Positions) -> _Places:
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
        origin = positions.range(found.origin)
        return [types.LocationLink(place.uri, place.range, place.range, origin) for place in places]
