"""Put text in quotes, so that YAML reads it as it was written."""

import re

from zelda.config.finding import Edit, Fix, Span
from zelda.config.lines import line_around, lines_below

QUOTE_IT = "If this is text, put the whole of it in quotes."
QUOTE_TITLE = "Put the text in quotes"

# What stands before a value in block style. After a dash, all the rest is the value.
LEAD = re.compile(r"\ufeff?( *)(?:-[ \t]+|[\w-]+:[ \t]+)")
KEY_LINE = re.compile(r"[ \t]*[\w-]+:(?:\s|$)")
_COMMENT = re.compile(r"[ \t]#(?:[ \t]|$)")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def text_from(text: str, start: int, keep_until: int = 0) -> Span | None:
    """All that a person would read as the value at `start`. None in flow style, which has no end.

    A comment that begins before `keep_until` counts as text.
    """
    line = line_around(text, start)
    lead = LEAD.match(text, line.start, line.end)
    if not lead or lead.end() != start:
        return None
    last = line
    for below in lines_below(text, line, deeper_than=len(lead[1])):
        content = text[below.start : below.end].lstrip()
        if content.startswith(("#", "- ")) or (
            below.start > keep_until and KEY_LINE.match(content)
        ):
            break
        last = below
    comment = _COMMENT.search(text, max(start, last.start, keep_until), last.end)
    return Span(start, start + len(text[start : comment.start() if comment else last.end].rstrip()))


def quoting(text: str, start: int, keep_until: int = 0) -> Fix | None:
    span = text_from(text, start, keep_until)
    if span is None or span.start == span.end:
        return None
    return Fix(QUOTE_TITLE, (Edit(span, quoted(text[span.start : span.end])),))
