"""Edits that add, remove and move keys in the file's own style. None where that is not safe."""

import re

from zelda.config.document import Document, Entry, Node
from zelda.config.finding import Edit, Fix, Span
from zelda.config.lines import indent_of, line_around, newline_of, with_break
from zelda.config.quoting import quoted

_END_OF_DOCUMENT = re.compile(r"[\r\n](?:---|\.\.\.)")
_COMMA = re.compile(r"\s*,[ \t]*")
_HARMLESS = re.compile(r"[A-Za-z.][\w ./=-]*")


def as_text(value: str) -> str:
    return value if _HARMLESS.fullmatch(value) else quoted(value)


def fix_of(title: str, *edits: Edit | None) -> Fix | None:
    made = sorted((edit for edit in edits if edit), key=lambda edit: edit.span)
    return Fix(title, tuple(made)) if len(made) == len(edits) else None


def addition(document: Document, section: str | None, entry: str) -> Edit | None:
    """Add `entry`, a key with its value, to a section, or to the top of the file without one."""
    text, root = document.text, document.root
    if root.entries is None or document.stopped_at is not None:
        return None
    if section is None:
        return _into_braces(text, root, entry) if root.style else _at_the_end(document, entry)
    if section not in root.entries:
        whole = f"{section}: {{{entry}}}" if root.style else f"{section}:\n{_indented(entry, 2)}"
        return addition(document, None, whole)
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


def removal(text: str, entry: Entry) -> Edit | None:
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
    if before.strip("\ufeff") or text[value.end : last.end].strip()[:1] not in ("", "#"):
        return None
    return Edit(Span(line.start + len(before), with_break(text, last).end), "")


def entry_text(text: str, entry: Entry, name: str) -> str:
    """The entry under another name, as it would stand at the left margin."""
    indent = indent_of(text, line_around(text, entry.key.start))
    rest = text[entry.key.end : entry.value.end].rstrip()
    return name + re.sub(rf"(?:\r\n?|\n) {{0,{indent}}}", "\n", rest)


def _into_braces(text: str, mapping: Node, entry: str) -> Edit | None:
    if not text.startswith("{", mapping.start) or "\n" in entry:
        return None
    inside = mapping.start + 1
    return Edit(Span(inside, inside), entry + ", " * bool(mapping.entries))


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
