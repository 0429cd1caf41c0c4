"""Answer requests for a document's symbols."""

from collections.abc import Iterator, Sequence

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.language.outline import Symbol, outline
from zelda.lsp.buffers import Positions, buffer_at
from zelda.lsp.client import supports

_KINDS: dict[type, types.SymbolKind] = {
    dict: types.SymbolKind.Object,
    list: types.SymbolKind.Array,
    str: types.SymbolKind.String,
    bool: types.SymbolKind.Boolean,
    int: types.SymbolKind.Number,
    float: types.SymbolKind.Number,
}
_TREES = "text_document.document_symbol.hierarchical_document_symbol_support"


def register(server: LanguageServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def document_symbols(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        uri = params.text_document.uri
        buffer = buffer_at(server, uri)
        if buffer is None:
            return None
        tree = [_nested(symbol, buffer.positions) for symbol in outline(buffer.document.root)]
        return tree if supports(server, _TREES) else [*_flat(tree, uri)]


def _nested(symbol: Symbol, positions: Positions) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=symbol.name,
        detail=symbol.detail or None,
        kind=_KINDS.get(type(symbol.value), types.SymbolKind.Key),
        range=positions.range(symbol.span),
        selection_range=positions.range(symbol.name_span),
        children=[_nested(child, positions) for child in symbol.children],
    )


def _flat(
    tree: Sequence[types.DocumentSymbol], uri: str, parent: str | None = None
) -> Iterator[types.SymbolInformation]:
    for symbol in tree:
        place = types.Location(uri, symbol.range)
        yield types.SymbolInformation(place, symbol.name, symbol.kind, container_name=parent)
        yield from _flat(symbol.children or (), uri, symbol.name)
