"""Answer completion requests."""

from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.language.completion.complete import complete
from zelda.language.completion.suggestion import Suggestion, SuggestionKind
from zelda.lsp.buffers import Positions, buffer_at
from zelda.lsp.client import supports
from zelda.lsp.diagnostics.setup_files import SetUpChecker

if TYPE_CHECKING:
    from zelda.language.setup_files.file import SetUpFile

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


def register(server: LanguageServer, setup: SetUpChecker) -> None:
    options = types.CompletionOptions(trigger_characters=[" ", "/", "@"])

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, options)
    async def completion(params: types.CompletionParams) -> types.CompletionList:
        def in_setup(file: "SetUpFile", positions: Positions) -> types.CompletionList:
            from zelda.language.setup_files import navigation

            return listed(navigation.complete(file, positions.offset(params.position)), positions)

        if buffer := buffer_at(server, params.text_document.uri):
            offset = buffer.positions.offset(params.position)
            return listed(complete(buffer.source, buffer.text, offset), buffer.positions)
        found = await setup.ask(params.text_document.uri, in_setup)
        return found or types.CompletionList(is_incomplete=False, items=[])

    def listed(offered: list[Suggestion], positions: Positions) -> types.CompletionList:
        ranges = {span: positions.range(span) for span in {s.edit.span for s in offered}}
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
