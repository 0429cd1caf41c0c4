"""Put "Run suite" above a suite. It calls the server's own command, so any client can run it."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.kinds import SUITE
from zelda.lsp.buffers import buffer_at


def register(server: LanguageServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        buffer = buffer_at(server, uri)
        if buffer is None or buffer.source.kind is not SUITE:
            return []
        top = types.Position(0, 0)
        run = types.Command(title="Run suite", command="zelda.server.run", arguments=[{"uri": uri}])
        return [types.CodeLens(types.Range(top, top), run)]
