"""`zelda-lsp`: the language server, on standard input and output."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda import __version__
from zelda.lsp import (
    commands,
    completion,
    definition,
    diagnostics,
    fixes,
    hints,
    hover,
    lens,
    symbols,
)
from zelda.lsp.session import Session


def create_server() -> LanguageServer:
    # Full sync: pygls applies incremental edits to lines that it splits at U+2028 and form feed.
    server = LanguageServer("zelda", __version__, types.TextDocumentSyncKind.Full)
    session = Session(server)
    diagnostics.register(server, session.checker)
    fixes.register(server)
    completion.register(server)
    hover.register(session)
    hints.register(session)
    definition.register(server)
    symbols.register(server)
    lens.register(session)
    commands.register(session)
    return server


def main() -> None:
    create_server().start_io()
