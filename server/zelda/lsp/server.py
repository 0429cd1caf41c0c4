"""`zelda-lsp` starts the language server on standard input and output."""

from pygls.lsp.server import LanguageServer

from zelda import __version__
from zelda.lsp.diagnostics import events
from zelda.lsp.features import completion, definition, fixes, hints, hover, lens, symbols
from zelda.lsp.requests import dispatch
from zelda.lsp.state import ServerState
from zelda.lsp.stdio import serve
from zelda.lsp.sync import SyncingProtocol


def create_server() -> LanguageServer:
    server = LanguageServer("zelda", __version__, protocol_cls=SyncingProtocol)
    state = ServerState(server)
    events.register(server, state.checker, state.setup_checker)
    fixes.register(state)
    completion.register(server, state.setup_checker)
    hover.register(state)
    hints.register(state)
    definition.register(server, state.setup_checker)
    symbols.register(server)
    lens.register(state)
    dispatch.register(state)
    return server


def main() -> None:
    serve(create_server())
