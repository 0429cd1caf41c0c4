"""Converts offsets to lines and back. Only LF, CRLF and CR end a line, as in YAML 1.2 and LSP."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from zelda.yamldoc.finding import Span

_BREAK = re.compile(r"\r\n?|\n")
_FILLED = re.compile(r"[\r\n]([ \t]*+)[^\r\n]+")


class Lines:
    """Indexes the lines of a text. Lines and columns count from 0, in characters."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        # Splitting is several times quicker than searching for each break, and completion waits for
        # it.
        lines = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")[:-1]
        return list(accumulate((len(line) + 1 for line in lines), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def span(self, line: int) -> Span:
        """Returns a line without its break. Past the last line, it returns the end of the text."""
        start = self._starts[line] if line < len(self._starts) else len(self.text)
        return line_around(self.text, start)


def line_around(text: str, offset: int) -> Span:
    """Returns the line that holds `offset`, without its break. It does not index the whole text."""
    start = text.rfind("\n", 0, offset) + 1
    start = max(start, text.rfind("\r", start, offset) + 1)
    found = _BREAK.search(text, offset)
    return Span(start, found.start() if found else len(text))


def lines_below(text: str, line: Span, deeper_than: int = -1) -> Iterator[Span]:
    """Yields the non-blank lines after `line`, for as long as they are indented deep enough."""
    while found := _FILLED.search(text, line.end):
        if len(found[1]) <= deeper_than:
            return
        line = Span(found.start() + 1, found.end())
        yield line


def indent_of(text: str, line: Span) -> int:
    content = text[line.start : line.end].removeprefix("\ufeff")
    return len(content) - len(content.lstrip(" \t"))


def with_break(text: str, line: Span) -> Span:
    found = _BREAK.match(text, line.end)
    return Span(line.start, found.end() if found else line.end)


def newline_of(text: str) -> str:
    found = _BREAK.search(text)
    return found[0] if found else "\n"
