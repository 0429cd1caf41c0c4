"""Leaves out the findings that a `zelda-ignore` comment covers."""

import re
from collections.abc import Iterable

from zelda.language.setup_files.prose import read_prose
from zelda.yamldoc.finding import Finding, Span
from zelda.yamldoc.lines import line_around

# JSON has no comments, so there it is the start of a string.
_COMMENT = re.compile(r'(?:<!--|#|")\s*zelda-ignore(-file)?(?![\w-])((?:[ ,:]+[A-Z]+_[A-Z_]+)*)')
_ALONE = re.compile(
    r'[\s\ufeff]*(?:<!--(?:(?!-->).)*-->\s*$|#\s*zelda-ignore|"[^"]*"\s*:\s*"zelda-)'
)
_FILLED = re.compile(r"\S")


def unsilenced(findings: Iterable[Finding], text: str) -> list[Finding]:
    comments = [
        (_reach(found, text), re.findall(r"\w+", found[2]))
        for found in (_COMMENT.finditer(text) if "zelda-ignore" in text else ())
    ]
    return [
        finding
        for finding in findings
        if not any(
            span.start <= finding.span.start <= span.end and (not codes or finding.code in codes)
            for span, codes in comments
        )
    ]


def _reach(comment: re.Match[str], text: str) -> Span:
    """A comment covers its line. Alone on a line, it covers the next line or fenced block too."""
    if comment[1]:
        return Span(0, len(text))
    line = line_around(text, comment.start())
    following = _FILLED.search(text, line.end)
    if not following or not _ALONE.match(text[line.start : line.end]):
        return line
    below = line_around(text, following.start())
    blocks = (block for block in read_prose(text).blocks if block.start == below.start)
    return Span(line.start, next(blocks, below).end)
