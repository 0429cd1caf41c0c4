"""Builds edits that quote text, and that add, remove and move keys in the file's own style.

A function returns None where its edit would not be safe.
"""

import re

from zelda.yamldoc.document import Document, Node, Pair
from zelda.yamldoc.finding import Edit, Fix, Span
from zelda.yamldoc.lines import indent_of, line_around, lines_below, newline_of, with_break

QUOTE_IT = "If this is text, put the whole of it in quotes."
QUOTE_TITLE = "Put the text in quotes"

# This matches what precedes a value in block style. After a dash, all the rest is the value.
VALUE_PREFIX = re.compile(r"\ufeff?( *)(?:-[ \t]+|[\w-]+:[ \t]+)")
KEY_LINE = re.compile(r"[ \t]*[\w-]+:(?:\s|$)")
_COMMENT = re.compile(r"[ \t]#(?:[ \t]|$)")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def apparent_value(text: str, start: int, keep_until: int = 0) -> Span | None:
    """Returns all the text that a person would read as the value at `start`.

    It returns None in flow style, where the value has no clear end. A comment that begins before
    `keep_until` counts as text.
    """
    line = line_around(text, start)
    lead = VALUE_PREFIX.match(text, line.start, line.end)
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


def quoting_fix(text: str, start: int, keep_until: int = 0) -> Fix | None:
    """Returns a fix that quotes the value at `start`, so that YAML reads it as it was written."""
    span = apparent_value(text, start, keep_until)
    if span is None or span.start == span.end:
        return None
    return Fix(QUOTE_TITLE, (Edit(span, quoted(text[span.start : span.end])),))


_END_OF_DOCUMENT = re.compile(r"[\r\n](?:---|\.\.\.)")
_COMMA = re.compile(r"\s*,[ \t]*")
_HARMLESS = re.compile(r"[A-Za-z.][\w ./=-]*")


def as_text(value: str) -> str:
    """Spells a string for YAML, with quotes unless it is plainly harmless without them."""
    return value if _HARMLESS.fullmatch(value) else quoted(value)


def fix_if_possible(title: str, *edits: Edit | None) -> Fix | None:
    """Combines edits into one fix, or returns None if any of them could not be made."""
    made = sorted((edit for edit in edits if edit), key=lambda edit: edit.span)
    return Fix(title, tuple(made)) if len(made) == len(edits) else None


def add_entry(document: Document, section: str | None, entry: str) -> Edit | None:
    """Adds `entry`, a key with its value, to a section, or else to the file's top level."""
    text, root = document.text, document.root
    if root.entries is None or document.stopped_at is not None:
        return None
    if section is None:
        return _into_braces(text, root, entry) if root.style else _at_the_end(document, entry)
    if section not in root.entries:
        whole = f"{section}: {{{entry}}}" if root.style else f"{section}:\n{_indented(entry, 2)}"
        return add_entry(document, None, whole)
    key, node = root.entries[section]
    if node.style or root.style or node.start < key.end:
        return _into_braces(text, node, entry) if node.start >= key.end else None
    header = line_around(text, key.start)
    if node.entries:
        indent = indent_of(
            text, line_around(text, node.end - 1 if node.start < header.end else node.start)
        )
    elif node.start == node.end:
        indent = indent_of(text, header) + 2
    else:
        return None
    lines = f"\n{_indented(entry, indent)}".replace("\n", newline_of(text))
    return Edit(Span(header.end, header.end), lines)


def remove_entry(text: str, entry: Pair) -> Edit | None:
    key, value = entry
    if value.start < key.end or "&" in text[key.end : value.start + 1]:
        return None
    line = line_around(text, key.start)
    if value.start < value.end and (comma := _COMMA.match(text, value.end)):
        return Edit(Span(key.start, comma.end()), "")
    before = text[line.start : key.start].rstrip()
    if before.endswith((",", "{")):
        return Edit(Span(line.start + len(before.removesuffix(",")), value.end), "")
    last = line_around(text, len(text[: value.end].rstrip()))
    after = text[value.end : last.end].lstrip()
    if before.strip("\ufeff") or after[:1] not in ("", "#"):
        return None
    if after:  # The comment is the user's too, so it stays.
        return Edit(Span(key.start, last.end - len(after)), "")
    return Edit(Span(line.start + len(before), with_break(text, last).end), "")


def entry_text(text: str, entry: Pair, name: str) -> str:
    """Returns an entry's text under another name, as it would stand at the left margin."""
    indent = indent_of(text, line_around(text, entry.key.start))
    rest = text[entry.key.end : entry.value.end].rstrip()
    return name + re.sub(rf"(?:\r\n?|\n) {{0,{indent}}}", "\n", rest)


def _into_braces(text: str, mapping: Node, entry: str) -> Edit | None:
    if not text.startswith("{", mapping.start) or "\n" in entry:
        return None
    inside = mapping.start + 1
    return Edit(Span(inside, inside), f"{entry}, " if mapping.entries else entry)


def _at_the_end(document: Document, entry: str) -> Edit | None:
    text, root = document.text, document.root
    if root.entries and _END_OF_DOCUMENT.search(text, root.end - 1):
        return None
    indent = indent_of(text, line_around(text, root.start)) if root.entries else 0
    gap = "" if text.removeprefix("\ufeff")[-1:] in ("", "\n", "\r") else "\n"
    lines = f"{gap}{_indented(entry, indent)}\n".replace("\n", newline_of(text))
    return Edit(Span(len(text), len(text)), lines)


def _indented(lines: str, indent: int) -> str:
    return "\n".join(" " * indent + line if line else "" for line in lines.split("\n"))
