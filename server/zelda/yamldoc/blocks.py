"""Reads the lines under a key as a person would, as prose or as a list, and makes YAML agree.

The edits change only indentation, dashes and quotes, so every word stays under its key.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from zelda.yamldoc.editing import quoted
from zelda.yamldoc.finding import Edit, Fix, Span
from zelda.yamldoc.lines import indent_of, line_around, lines_below, newline_of
from zelda.yamldoc.vocabulary import Vocabulary

_HEADER = re.compile(r"\ufeff? *(\w+):([ \t]*)")
_BLOCK_SIGN = re.compile(r"[|>][+-]?(?:[ \t]+#.*|[ \t]*)")
_FIRST_WORD = re.compile(r"[ \t]*([a-z_][\w-]*)(?:(:)(?:\s|$)|([:=]|[ \t]+=|[ \t]*[|>]?$))?")
_NO_TEXT = re.compile(r"(?:---|\.\.\.)(?:\s|$)|<{7}|={7}|>{7}")
_ITEM = re.compile(r"-(?:[ \t]|$)")
_MARKER = re.compile(r"(?:[*+•·–—]|\d{1,3}[.)])[ \t]+|-(?=[^\s-])")
_NEEDS_QUOTES = re.compile(r"^[*&!|>@`%,\[\]{}#\"']|^[-?](?:\s|$)|:(?:\s|$)")
_IN_QUOTES = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:[ \t]+#.*)?""")


@dataclass(frozen=True)
class Block:
    """Holds the lines that a person would read as the value of `key`, and the fix for them."""

    key: str
    lines: Span
    fix: Fix


def header_above(text: str, offset: int, keys: frozenset[str]) -> Span | None:
    """Returns the last line up to `offset` that starts with one of `keys`."""
    end = line_around(text, offset).end
    found = []
    for key in keys:
        at = end
        while (at := text.rfind(f"{key}:", 0, at)) >= 0:
            line = line_around(text, at)
            if not text[line.start : at].strip(" \ufeff"):
                found.append(line)
                break
    return max(found, default=None)


def prose_block(text: str, header: Span, vocabulary: Vocabulary) -> Block | None:
    """Makes one literal block of a text that runs over several lines."""
    key, margin = _HEADER.match(text, *header), indent_of(text, header)
    lines = _lines_of_prose(text, header, vocabulary)
    if not key or not lines:
        return None
    level, rest = indent_of(text, lines[0]), text[key.end() : header.end]
    shift = margin + 2 - level if level <= margin else 0
    edits, title = [], f"Keep all of it in the {key[1]}, under '{key[1]}: |'"
    if _BLOCK_SIGN.fullmatch(rest):
        title = f"Indent the lines of the {key[1]}"
    elif not rest or rest.startswith("# "):
        edits.append(Edit(Span(key.start(2), key.start(2)), " |"))
    else:
        edits.append(Edit(Span(*key.span(2)), f" |{newline_of(text)}{' ' * (level + shift)}"))
    for line in lines:
        own = indent_of(text, line)
        if (wanted := max(own, level) + shift) != own:
            edits.append(Edit(Span(line.start, line.start + own), " " * wanted))
    whole = Span(header.start, lines[-1].end)
    return Block(key[1], whole, Fix(title, tuple(edits))) if edits else None


def _lines_of_prose(text: str, header: Span, vocabulary: Vocabulary) -> list[Span]:
    margin = indent_of(text, header)
    lines = list(
        takewhile(
            lambda line: indent_of(text, line) > margin or not _ends_block(text, line, vocabulary),
            lines_below(text, header, margin - 1),
        )
    )
    while lines and indent_of(text, lines[-1]) <= margin and _is_comment(text, lines[-1]):
        lines.pop()
    # Keys of the format that close the block, with no prose after them, are only out of line.
    end, deepest = len(lines), None
    for number, line in reversed(list(enumerate(lines))):
        word, own = _FIRST_WORD.match(text, *line), indent_of(text, line)
        if word and word[2] and word[1] in vocabulary.top and (deepest is None or own < deepest):
            end, deepest = number, None
        else:
            deepest = own if deepest is None else min(own, deepest)
    return lines[:end]


def list_block(text: str, header: Span, vocabulary: Vocabulary) -> Block | None:
    """Starts each item with '- ' that has another bullet, no bullet, or no space after its dash."""
    key = _HEADER.match(text, *header)
    if not key or text[key.end() : header.end][:1] not in ("", "#"):
        return None
    lines = _lines_of_list(text, header, vocabulary)
    if not lines:
        return None
    level, above, edits = indent_of(text, lines[0]), "", []
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        start = line.start + indent_of(text, line)
        content = text[start : line.end].rstrip()
        marker = _MARKER.match(content)
        words = content[marker.end() if marker else 0 :]
        if start - line.start > level:
            continue
        if _ITEM.match(content):
            words = content[1:].lstrip()
        elif not marker and words[0].islower() and above[:1].isupper() and above[-1] not in ".!?":
            edits.append(Edit(Span(line.start, start), " " * (level + 2)))
            words = f"{above} {words}"
        else:
            end, lead = start + len(content), " " * level + "- "
            edits.append(Edit(Span(line.start, end - len(words)), lead))
            goes_on = below and indent_of(text, below) > level
            if _NEEDS_QUOTES.search(words) and not _IN_QUOTES.fullmatch(words) and not goes_on:
                edits.append(Edit(Span(end - len(words), end), quoted(words)))
        above = words
    fix = Fix("Start each item with '- '", tuple(edits))
    return Block(key[1], Span(header.start, lines[-1].end), fix) if edits else None


def _lines_of_list(text: str, header: Span, vocabulary: Vocabulary) -> list[Span]:
    margin = indent_of(text, header)
    lines: list[Span] = []
    for line in lines_below(text, header, margin - 1):
        own, word = indent_of(text, line), _FIRST_WORD.match(text, *line)
        level = indent_of(text, lines[0]) if lines else own
        if own <= margin < level or (own <= margin and _ends_block(text, line, vocabulary)):
            break
        if own <= level and word and word[2] and word[1] in vocabulary.keys:
            break
        if not _is_comment(text, line):
            lines.append(line)
    return lines


def _ends_block(text: str, line: Span, vocabulary: Vocabulary) -> bool:
    """Tells whether a line that is not indented is meant as a key, even one without its colon."""
    if _NO_TEXT.match(text, *line):
        return True
    word = _FIRST_WORD.match(text, *line)
    if not word:
        return False
    is_known = word[1] in vocabulary.keys
    return bool(word[2]) or (is_known and (word[3] is not None or not word[1].islower()))


def _is_comment(text: str, line: Span) -> bool:
    return text.startswith("#", line.start + indent_of(text, line))
