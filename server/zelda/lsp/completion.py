"""Answer completion requests."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.editing.completion import complete
from zelda.editing.suggestion import Suggestion, SuggestionKind
from zelda.lsp.buffers import buffer_at
from zelda.lsp.capabilities import supports

_KINDS: dict[SuggestionKind, types.CompletionItemKind] = {
    "key": types.CompletionItemKind.Property,
    "template": types.CompletionItemKind.Snippet,
    "value": types.CompletionItemKind.EnumMember,
    "folder": types.CompletionItemKind.Folder,
    "file": types.CompletionItemKind.File,
    "command": types.CompletionItemKind.Function,
    "reference": types.CompletionItemKind.Reference,
}
# These are narrowed by what is typed, so the client has to ask again.
_NARROWED = ("folder", "file", "reference")
_SNIPPETS = "text_document.completion.completion_item.snippet_support"


def register(server: LanguageServer) -> None:
    options = types.CompletionOptions(trigger_characters=[" ", "/"])

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, options)
    def completion(params: types.CompletionParams) -> types.CompletionList:
        buffer = buffer_at(server, params.text_document.uri)
        if buffer is None:
            return types.CompletionList(is_incomplete=False, items=[])
        offered = complete(buffer.source, buffer.text, buffer.positions.offset(params.position))
        ranges = {span: buffer.positions.range(span) for span in {s.edit.span for s in offered}}
        snippets = supports(server, _SNIPPETS)
        return types.CompletionList(
            is_incomplete=any(each.kind in _NARROWED for each in offered),
            items=[
                _item(each, rank, ranges[each.edit.span], snippets)
                for rank, each in enumerate(offered)
            ],
        )


def _item(
    suggestion: Suggestion, rank: int, replaced: types.Range, snippets: bool
) -> types.CompletionItem:
    markdown = types.MarkupContent(types.MarkupKind.Markdown, suggestion.documentation)
    item = types.CompletionItem(
        label=suggestion.label,
        kind=_KINDS[suggestion.kind],
        detail=suggestion.detail or None,
        documentation=markdown if suggestion.documentation else None,
        sort_text=f"{rank:04}",
        text_edit=types.TextEdit(replaced, suggestion.edit.text),
    )
    if suggestion.snippet and snippets:
        item.text_edit = types.TextEdit(replaced, suggestion.snippet)
        item.insert_text_format = types.InsertTextFormat.Snippet
        item.insert_text_mode = types.InsertTextMode.AdjustIndentation
    elif suggestion.snippet:
        item.insert_text_mode = types.InsertTextMode.AsIs
    return item
