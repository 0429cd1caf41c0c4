"""What is being typed at an offset, in text that is usually not valid YAML yet.

Only the cursor's line and the less indented lines that lead to it are parsed, with a marker at
the cursor. A mistake elsewhere in the file therefore changes nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zelda.config.document import Document, Node
from zelda.config.finding import KeyPath, Span
from zelda.config.lines import line_around
from zelda.config.reader import read_document
from zelda.config.schema import Schema, schema_at, type_of

_MARKER = "zeldaCursorMarker"
_KEY_CHARACTERS = re.compile(r"[\w-]*")
_COLON = re.compile(r"""["']?[ \t]*:""")
_REST_OF_VALUE = {
    "": re.compile(r"[^\s,\]}]*"),
    "'": re.compile(r"[^'\r\n]*(?=')|"),
    '"': re.compile(r'[^"\r\n]*(?=")|'),
}


@dataclass(frozen=True)
class AtKey:
    """`path` is the mapping's, `span` the word to replace, and `siblings` the keys already set."""

    path: KeyPath
    span: Span
    quote: str
    has_colon: bool
    siblings: frozenset[str]


@dataclass(frozen=True)
class AtValue:
    """`typed` is the value up to the cursor, and `span` the whole of it, inside any quotes."""

    path: KeyPath
    span: Span
    quote: str
    typed: str


@dataclass(frozen=True)
class _Marked:
    path: KeyPath
    node: Node
    is_key: bool
    in_flow: bool


def cursor_at(text: str, offset: int, schema: Schema) -> AtKey | AtValue | None:
    """None in a comment, in a block of text, and wherever the line makes no sense."""
    line = line_around(text, offset)
    before = text[line.start : offset].removeprefix("\ufeff")
    parents = _parents(text, line.start, before)
    lead = "".join(text[start:end] + "\n" for start, end in reversed(parents))
    marked = _parse_marked(lead + before)
    if marked is None or marked.node.start < len(lead) or marked.node.style in ("|", ">"):
        return None
    quote = marked.node.style
    column = marked.node.start - len(lead)
    typed = before[column + len(quote) :]
    start = offset - len(typed)

    # Until its colon is typed, a key on a line of its own parses as its mapping's value.
    alone = not before[:column].strip(" -") and type_of(schema_at(schema, marked.path)) == "object"
    if not marked.is_key and not alone:
        span = Span(start, _end_of(_REST_OF_VALUE[quote], text, offset))
        return AtValue(marked.path, span, quote, typed)
    if not _KEY_CHARACTERS.fullmatch(typed):
        return None
    span = Span(start, _end_of(_KEY_CHARACTERS, text, offset))
    if marked.in_flow:
        whole = read_document(text[: span.start] + _MARKER + text[span.end :])
        siblings = frozenset(whole.locate(marked.path)[1].entries or ())
    else:
        top = line.start if "-" in before[:column] else parents[0].start if parents else 0
        siblings = frozenset(_block_keys(text, top, line, column))
    return AtKey(marked.path, span, quote, bool(_COLON.match(text, span.end)), siblings)


def _parents(text: str, line_start: int, line: str) -> list[Span]:
    """The lines above that enclose `line`, nearest first."""
    parents = []
    depth = _depth(line)
    while depth and line_start:
        above = line_around(text, line_start - (2 if text.endswith("\r\n", 0, line_start) else 1))
        line_start = above.start
        content = text[above.start : above.end].removeprefix("\ufeff")
        if content.strip()[:1] not in ("", "#") and _depth(content) < depth:
            parents.append(Span(above.end - len(content), above.end))
            depth = _depth(content)
    return parents


def _depth(line: str) -> float:
    """A list item may stand level with its key and still lie inside it."""
    content = line.lstrip(" ")
    return len(line) - len(content) + (0.5 if content.startswith("- ") else 0)


def _parse_marked(text: str) -> _Marked | None:
    for closing_quote in ("", '"', "'"):
        document = read_document(text + _MARKER + closing_quote)
        if marked := _find_marker(document):
            return marked
    return None


def _find_marker(document: Document) -> _Marked | None:
    """The marker ends the text, so it can only be in the last child at each level."""
    path: KeyPath = ()
    node, in_flow = document.root, False
    while node.entries or node.items:
        in_flow = bool(node.style)
        if node.items:
            path, node = (*path, len(node.items) - 1), node.items[-1]
        elif node.entries:
            name, (key, node) = next(reversed(node.entries.items()))
            if _holds_marker(key):
                return _Marked(path, key, True, in_flow)
            path = path if name == "<<" else (*path, name)
    return _Marked(path, node, False, in_flow) if _holds_marker(node) else None


def _holds_marker(node: Node) -> bool:
    return isinstance(node.value, str) and _MARKER in node.value


def _block_keys(text: str, top: int, line: Span, indent: int) -> Iterator[str]:
    """The other keys at `indent`, from `top` down to the first line that is indented less."""
    bottom = len(text)
    if indent:
        outdented = re.compile(rf"[\r\n] {{0,{indent - 1}}}[^\s#]").search(text, line.end)
        bottom = outdented.start() if outdented else bottom
    key = re.compile(rf"""[\r\n\ufeff][ -]{{{indent}}}["']?(\w+)["']?[ \t]*:""")
    for found in key.finditer("\n" + text[top : line.start] + text[line.end : bottom]):
        yield found[1]


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
