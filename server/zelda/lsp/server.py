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


def create_server() -> LanguageServer:
    # Full sync: pygls applies incremental edits to lines that it splits at U+2028 and form feed.
    server = LanguageServer("zelda", __version__, types.TextDocumentSyncKind.Full)
    diagnostics.register(server)
    fixes.register(server)
    completion.register(server)
    hover.register(server)
    hints.register(server)
    definition.register(server)
    symbols.register(server)
    lens.register(server)
    commands.register(server)
    return server


def main() -> None:
    create_server().start_io()
