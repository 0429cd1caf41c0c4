"""Keep the text of open files in step with the editor, which sends only what changed."""

from collections.abc import Generator
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, lsp_method

from zelda.lsp.buffers import Positions
from zelda.yamldoc.lines import Lines, line_around


class _LineStart(NamedTuple):
    text: str
    line: int
    offset: int


class Changes:
    """Applies changes. It remembers where the last one was, because the next is usually there."""

    def __init__(self) -> None:
        self._last = _LineStart("", 0, 0)

    def applied(
        self, text: str, change: types.TextDocumentContentChangeEvent, encoding: str | None
    ) -> str:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return change.text
        first, last = change.range.start, change.range.end
        if text is self._last.text and first.line == last.line == self._last.line:
            top, bottom = self._last.offset, line_around(text, self._last.offset).end
        else:
            lines = Lines(text)
            top, bottom = lines.span(first.line).start, lines.span(last.line).end
            if lines.position(top)[0] < first.line:
                return text + change.text
            if (final := lines.position(bottom)[0]) < last.line:
                last = types.Position(final, 4 * len(text))  # No character has more units.
        positions = Positions(text[top:bottom], encoding)
        start, end = (
            top + positions.offset(types.Position(at.line - first.line, at.character))
            for at in (first, last)
        )
        text = "".join((text[:start], change.text, text[end:]))
        # A line feed that lands behind a lone carriage return joins it, and moves the line's start.
        if not (top and text.startswith("\r\n", top - 1)):
            self._last = _LineStart(text, first.line, top)
        return text


class SyncingProtocol(LanguageServerProtocol):
    """Hands pygls whole texts, since it would also end lines at U+2028, U+0085 and form feed."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._changes = Changes()
        super().__init__(*arguments, **options)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(
        self, params: types.DidChangeTextDocumentParams
    ) -> Generator[Any, Any, None]:
        text = self.workspace.get_text_document(params.text_document.uri).source
        for change in params.content_changes:
            text = self._changes.applied(text, change, self.workspace.position_encoding)
        params.content_changes = [types.TextDocumentContentChangeWholeDocument(text)]
        yield from super().lsp_text_document__did_change(params)
