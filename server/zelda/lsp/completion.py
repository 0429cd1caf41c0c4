"""Answer completion requests."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.editing.completion import complete
from zelda.editing.suggestion import Suggestion
from zelda.lsp.buffers import buffer_at
from zelda.lsp.positions import Positions

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "folder": types.CompletionItemKind.Folder,
    "file": types.CompletionItemKind.File,
}


def register(server: LanguageServer) -> None:
    options = types.CompletionOptions(trigger_characters=[" ", "/"])

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, options)
    def completion(params: types.CompletionParams) -> types.CompletionList:
        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return types.CompletionList(is_incomplete=False, items=[])
        offered = complete(buffer.source, buffer.text, buffer.positions.offset(params.position))
        return types.CompletionList(
            # Paths are narrowed by what is typed, so the client has to ask again.
            is_incomplete=any(each.kind in ("folder", "file") for each in offered),
            items=[_item(each, rank, buffer.positions) for rank, each in enumerate(offered)],
        )


def _item(suggestion: Suggestion, rank: int, positions: Positions) -> types.CompletionItem:
    markdown = types.MarkupContent(types.MarkupKind.Markdown, suggestion.documentation)
    return types.CompletionItem(
        label=suggestion.label,
        kind=_KINDS[suggestion.kind],
        detail=suggestion.detail or None,
        documentation=markdown if suggestion.documentation else None,
        sort_text=f"{rank:04}",
        text_edit=positions.edit(suggestion.edit),
    )
