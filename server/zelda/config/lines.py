"""Offsets to lines and back. Only LF, CRLF and CR end a line, as in YAML 1.2 and in LSP."""

import re
from bisect import bisect_right
from functools import cached_property

from zelda.config.finding import Span

_BREAK = re.compile(r"\r\n?|\n")


class Lines:
    """Lines and columns count from 0, in characters."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in _BREAK.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def span(self, line: int) -> Span:
        """The line without its break. Past the last line, the end of the text."""
        start = self._starts[line] if line < len(self._starts) else len(self.text)
        return line_around(self.text, start)


def line_around(text: str, offset: int) -> Span:
    """The line that holds `offset`, without its break, found without indexing the whole text."""
    start = text.rfind("\n", 0, offset) + 1
    start = max(start, text.rfind("\r", start, offset) + 1)
    found = _BREAK.search(text, offset)
    return Span(start, found.start() if found else len(text))
