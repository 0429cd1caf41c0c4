"""Offsets to the client's positions and back, in the encoding that it negotiated.

pygls's own conversion also ends lines at U+2028, U+0085 and form feed, which no client does.
"""

from lsprotocol import types

from zelda.config.finding import Edit, Span
from zelda.config.lines import Lines

# The codec, and the bytes in one of the client's units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, text: str, encoding: str | None) -> None:
        self._text = text
        self._lines = Lines(text)
        self._codec, self._unit = _UNITS[encoding or "utf-16"]

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line means the end of that line."""
        start, end = self._lines.span(position.line)
        before = self._encode(start, end)[: position.character * self._unit]
        return start + len(before.decode(self._codec, "ignore"))

    def position(self, offset: int) -> types.Position:
        line, column = self._lines.position(offset)
        return types.Position(line, len(self._encode(offset - column, offset)) // self._unit)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.text)

    def _encode(self, start: int, end: int) -> bytes:
        return self._text[start:end].encode(self._codec, "replace")
