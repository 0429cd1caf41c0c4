"""Finds the code, links and bare words in Markdown, each with its place and the words around it.

It runs on every keystroke and needs columns, which rules out a full Markdown parser.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from zelda.yamldoc.finding import Span

_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r"[\s>\ufeff]*(?:[-*+] +|\d+\. +)?(`{3,}(?!.*`)|~{3,})\s*([\w-]*)")
_COMMENT = re.compile(r"`[^`\r\n]*`|(<!--.*?-->)", re.DOTALL)
_INLINE = re.compile(
    r"\[[^\[\]]*\]\((?:<(?P<spaced>[^<>]+)>|(?P<link>(?:[^\s()]|\([^\s()]*\))+))(?: +\"[^\"]*\")?\)"
    r"|^ {0,3}\[[^\]^]+\]: +(?P<defined>\S+)$"
    r"|(?<!`)(?P<ticks>`++)(?P<code>.+?)(?P=ticks)"
    r"|(?<![^\s(*|])(?P<word>[\w.-]++/[\w./-]*[\w/])(?=[.,:;)*|]*(?:\s|$))"
)
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "fish", "powershell", "text", "txt")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+\.)\s")
_OPENS_A_BLOCK = re.compile(rf"{_ITEM.pattern}|\s*(?:#|```|~~~)")
_LONGEST_LINE = 5000
_NEAR = 200

Kind = Literal["code", "link", "word", "block"]


class Mention(NamedTuple):
    """Holds a code span, a link's target, a bare word with a slash, or a line of a shell block."""

    kind: Kind
    text: str
    start: int
    line: str
    column: int
    lead: str
    """The line that introduces the list or the block that this is in, or else the heading."""
    heading: str
    above: str = ""
    """The line before, where a paragraph or an item is wrapped."""
    below: str = ""

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.text))


@dataclass(frozen=True)
class Prose:
    mentions: list[Mention]
    blocks: list[Span]
    """Each fenced block, from the start of its first line to the end of its last."""


@lru_cache(maxsize=4)
def read_prose(text: str) -> Prose:
    if "<!--" in text:
        text = _COMMENT.sub(lambda m: re.sub(r"[^\r\n]", " ", m[0]) if m[1] else m[0], text)
    prose = Prose([], [])
    fence, fence_start, is_shell, heading, lead = "", 0, False, "", ""
    lines = list(_LINE.finditer(text))
    for number, found in enumerate(lines):
        line, start = found[0][:_LONGEST_LINE], found.start()
        mark = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if mark and mark[1].startswith(fence) and not mark[2]:
                fence = ""
                prose.blocks.append(Span(fence_start, found.end()))
            elif is_shell:
                prose.mentions.append(Mention("block", line, start, line, 0, lead, heading))
        elif mark:
            fence, fence_start, is_shell = mark[1], start, mark[2].lower() in _SHELLS
        else:
            if line.lstrip("\ufeff").startswith("#"):
                heading = lead = line
            elif not _ITEM.match(line):
                lead = ""
            if parts := _inline(line):
                above = lines[number - 1][0][-_NEAR:] if _goes_on(lines, number) else ""
                below = lines[number + 1][0][:_NEAR] if _goes_on(lines, number + 1) else ""
                prose.mentions.extend(
                    Mention(kind, words, start + column, line, column, lead, heading, above, below)
                    for kind, words, column in parts
                )
            if line.rstrip(" *").endswith(":"):
                lead = line
    return prose


def _goes_on(lines: list[re.Match[str]], number: int) -> bool:
    """Tells whether a line carries on the text of the one before it."""
    if not 0 < number < len(lines) or _OPENS_A_BLOCK.match(lines[number][0]):
        return False
    above, line = lines[number - 1], lines[number]
    is_next = line.string[above.end() : line.start()] in ("\n", "\r\n")
    return is_next and not above[0].lstrip().startswith(("#", "```", "~~~"))


@lru_cache(maxsize=4096)
def _inline(line: str) -> list[tuple[Kind, str, int]]:
    return list(_parts(line))


def _parts(line: str) -> Iterator[tuple[Kind, str, int]]:
    for found in _INLINE.finditer(line):
        group = found.lastgroup or ""
        kind: Kind = "code" if group == "code" else "word" if group == "word" else "link"
        yield kind, found[group], found.start(group)
