"""Finds what Claude Code takes out of an instruction file, and where it sees an import."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from zelda.agents.claude_code.loading.front_matter import front_matter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BOM = "\ufeff"
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_MENTION = re.compile(r"(?:^|(?<=[\s\ufeff(\"'“（]))@((?:[^\s\\]|\\ )+)")
_HEADING = re.compile(r"#{1,6} ")
_ANY_TARGET = {"href": "", "title": ""}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Mention:
    """Is an `@` with the word after it, which may or may not name a file."""

    written: str
    start: int
    """This is the offset of the word, after the `@`."""
    follows_space: bool
    """Claude Code sees no import right after a bracket or a quotation mark."""
    in_prose: bool
    """In a list item, Claude Code also searches code spans, where few words are meant as files."""


@dataclass(frozen=True)
class Markdown:
    unsent: tuple[range, ...]
    """These spans hold the front matter, and the comments that start a line outside any list."""
    mentions: tuple[Mention, ...]


@functools.lru_cache(maxsize=256)
def read_markdown(saved: str) -> Markdown:
    """Offsets do not count a byte order mark."""
    text = saved.removeprefix(BOM)
    body = front_matter(text).end
    unsent = [range(body)] if body else []
    if "@" not in text and "<!--" not in text:
        return Markdown(tuple(unsent), ())
    lines = _LINE.findall(text, body)
    starts = list(itertools.accumulate(map(len, lines), initial=body))
    if not body and text != saved:
        # The mark goes only with front matter. Otherwise it makes the first line plain text.
        lines[0] = BOM + lines[0]
    sections = list(_sections(lines))
    labels = frozenset(label for _, section in sections for label in section.labels)
    mentions: list[Mention] = []
    for first, section in sections:
        for leaf in section.leaves:
            block = range(starts[first + leaf.start], starts[min(first + leaf.stop, len(lines))])
            if leaf.kind == "unsent comment":
                comments = _COMMENT.finditer(text, block.start, block.stop)
                unsent += [range(*comment.span()) for comment in comments]
            if leaf.kind in ("comment", "unsent comment"):
                mentions += _located([_COMMENT.sub("", leaf.content)], text, block, in_prose=True)
                continue
            prose = list(_located(_prose(leaf.content, labels), text, block, in_prose=True))
            if leaf.kind == "list item":
                known = {(one.written, one.follows_space): one for one in prose}
                raw = _located([leaf.content], text, block, in_prose=False)
                prose[:0] = [known.get((one.written, True), one) for one in raw]
            mentions += dict.fromkeys(prose)
    return Markdown(tuple(unsent), tuple(mentions))


def sent_text(saved: str) -> str:
    """Returns the part of an instruction file that the model gets."""
    text, kept, position = saved.removeprefix(BOM), [], 0
    for span in read_markdown(saved).unsent:
        kept.append(text[position : span.start])
        position = span.stop
    return "".join([*kept, text[position:]]).strip()


class _Leaf(NamedTuple):
    """Is a comment, or text with an `@`, and the lines of its section that it covers."""

    kind: Literal["text", "list item", "comment", "unsent comment"]
    content: str
    start: int
    stop: int


class _Section(NamedTuple):
    leaves: tuple[_Leaf, ...]
    labels: tuple[str, ...]
    """The links that it defines, which hold in the whole file."""


def _sections(lines: list[str]) -> Iterator[tuple[int, _Section]]:
    """Yields each section with its first line, so that an edit has only its own parsed again.

    A heading at the margin closes every block, so what follows reads the same without what came
    before. Whether a line is such a heading, or lies in code or HTML, is left to the parser.
    """
    cuts = [number for number, line in enumerate(lines) if number and _HEADING.match(line)]
    first, index, step = 0, 0, 1
    while index < len(cuts):
        cut = cuts[index]
        if section := _section("".join(lines[first : cut + 1]), cut - first):
            yield first, section
            first, index, step = cut, index + 1, 1
        else:
            # Doubling keeps a long script with many comments from being parsed once for each.
            index, step = index + step, 2 * step
    if section := _section("".join(lines[first:]), None):
        yield first, section


@functools.lru_cache(maxsize=1024)
def _section(source: str, next_heading: int | None) -> _Section | None:
    """Reads up to the line `next_heading`, and returns None if that is no heading after all."""
    found: dict[str, Any] = {}
    leaves, parents, paragraph_end = list[_Leaf](), list[str](), -1
    for token in _parser(inline=False).parse(source, found):
        start, stop = token.map or (-1, -1)
        if token.type == "heading_open" and start == next_heading and not parents:
            break
        if token.type == "paragraph_open" and not parents:
            paragraph_end = stop
        if token.nesting > 0:
            parents.append(token.type)
        elif token.nesting < 0:
            parents.pop()
        elif token.type == "html_block" and _is_comment(token.content):
            # Right under a paragraph, an indented comment is a part of it.
            is_sent = parents or (start == paragraph_end and token.content.startswith(" "))
            leaves.append(
                _Leaf("comment" if is_sent else "unsent comment", token.content, start, stop)
            )
        elif token.type == "inline" and "@" in token.content:
            is_item = parents[-2:] == ["list_item_open", "paragraph_open"]
            leaves.append(_Leaf("list item" if is_item else "text", token.content, start, stop))
    else:
        if next_heading is not None:
            return None
    return _Section(tuple(leaves), tuple(found.get("references", ())))


def _is_comment(html: str) -> bool:
    return html.lstrip().startswith("<!--") and "-->" in html


@functools.lru_cache(maxsize=1024)
def _prose(inline: str, labels: frozenset[str]) -> list[str]:
    """Returns the runs of plain text. Emphasis, a link, a tag, code or an escape ends a run."""
    runs = [""]
    references = {"references": dict.fromkeys(labels, _ANY_TARGET)}
    for token in _parser(inline=True).parseInline(inline, references)[0].children or ():
        is_backslash = token.type == "text_special" and token.content == token.markup
        if token.type == "text" or is_backslash:
            runs[-1] += token.content
        else:
            runs.append("")
    return runs


def _located(runs: list[str], text: str, block: range, in_prose: bool) -> Iterator[Mention]:
    """Finds each mention again in the file, because the parser keeps no columns."""
    position = block.start
    for run in runs:
        for found in _MENTION.finditer(run):
            word = re.escape(found[0])
            place = re.compile(rf"(?<![`a-zA-Z0-9]){word}").search(text, position, block.stop)
            start = place.start() if place else text.find(found[0], block.start, block.stop)
            if start >= 0:
                position = start + 1
                follows_space = not run[found.start() - 1 : found.start()].strip(BOM).strip()
                yield Mention(found[1], start + 1, follows_space, in_prose)


@functools.cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["entity", "text_join"] if inline else ["inline"])
