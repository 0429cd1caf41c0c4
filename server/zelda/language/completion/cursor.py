"""Works out what is being typed at an offset, in text that is usually not valid YAML yet.

Only the cursor's line and the less indented lines that lead to it are parsed, with a marker at the
cursor. A mistake elsewhere in the file therefore changes nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zelda.config.schema import Schema, schema_at, type_of
from zelda.yamldoc.document import Document, Node
from zelda.yamldoc.finding import KeyPath, Span
from zelda.yamldoc.lines import line_around
from zelda.yamldoc.reader import read_document

_MARKER = "zeldaCursorMarker"
_KEY_CHARACTERS = re.compile(r"[\w-]*")
_PROPERTIES = re.compile(r"(?:[&!]\S*[ \t]+)+")
_COLON = re.compile(r"""["']?[ \t]*:""")
_REST_IN_QUOTES = {
    "'": re.compile(r"(?:[^'\r\n]|'')*+(?=')|[^\s,\]}]*"),
    '"': re.compile(r'(?:[^"\\\r\n]|\\[^\r\n])*+(?=")|[^\s,\]}]*'),
}
_REST_IN_BLOCK = re.compile(r"(?:[^\s#]|(?<=\S)#|[ \t]+(?=[^\s#]))*")
# This pattern stops before the next key, whose comma may not be typed yet.
_REST_IN_FLOW = re.compile(r"(?:[^\s,\]}#]|(?<=\S)#|[ \t]+(?=[^\s,\]}#])(?!\w+:\s))*")
# A flow mapping is parsed this far around the cursor for its keys. Zelda's are far shorter.
_FLOW_REACH = 1000


@dataclass(frozen=True)
class AtKey:
    """Describes a cursor in a key.

    `path` leads to the mapping, `span` is the word to replace, and `siblings` are the keys that are
    already set.
    """

    path: KeyPath
    span: Span
    quote: str
    has_colon: bool
    siblings: frozenset[str]
    in_flow: bool
    column: int


@dataclass(frozen=True)
class AtValue:
    """Describes a cursor in a value.

    `typed` is the value up to the cursor, and `span` is the whole of it, inside any quotes.
    `closing` must follow a finished value: it is a missing quote, or the space before a comment.
    """

    path: KeyPath
    span: Span
    quote: str
    typed: str
    in_flow: bool
    closing: str


@dataclass(frozen=True)
class _MarkedNode:
    path: KeyPath
    node: Node
    is_key: bool
    in_flow: bool


def cursor_at(text: str, offset: int, schema: Schema) -> AtKey | AtValue | None:
    """Describes the cursor. Returns None in a comment, a block of text or a senseless line."""
    if "\n" not in text:
        # The searches start with a literal line feed, which is several times faster than a set.
        text = text.replace("\r", "\n")
    line = line_around(text, offset)
    before = text[line.start : offset].removeprefix("\ufeff")
    parents = _parents(text, line.start, before)
    lead = _joined(text, parents)
    marked = _parse_marked(lead + before)
    if marked is None or marked.node.start < len(lead) or marked.node.style in ("|", ">"):
        return None
    quote = marked.node.style
    column = marked.node.start - len(lead)
    if properties := _PROPERTIES.match(before, column):
        column = properties.end()
    typed = before[column + len(quote) :]
    start = offset - len(typed)

    # Until its colon is typed, a key on a line of its own parses as its mapping's value.
    alone = not before[:column].strip(" -") and type_of(schema_at(schema, marked.path)) == "object"
    if not marked.is_key and not alone:
        return _at_value(text, offset, typed, marked)
    if not _KEY_CHARACTERS.fullmatch(typed):
        return None
    span = Span(start, _end_of(_KEY_CHARACTERS, text, offset))
    top = line.start if "-" in before[:column] else parents[0].start if parents else 0
    siblings = set(_flow_keys(text, parents, line, span, marked.path) if marked.in_flow else ())
    if not marked.in_flow or not before[:column].strip():
        siblings.update(_block_keys(text, top, line, column))
    has_colon = bool(_COLON.match(text, span.end))
    return AtKey(marked.path, span, quote, has_colon, frozenset(siblings), marked.in_flow, column)


def _at_value(text: str, offset: int, typed: str, marked: _MarkedNode) -> AtValue:
    quote = marked.node.style
    plain = _REST_IN_FLOW if marked.in_flow else _REST_IN_BLOCK
    end = _end_of(_REST_IN_QUOTES.get(quote, plain), text, offset)
    if quote:
        closing = "" if text.startswith(quote, end) else quote
    else:
        closing = " " if text.startswith("#", end) else ""
    span = Span(offset - len(typed), end)
    return AtValue(marked.path, span, quote, typed, marked.in_flow, closing)


def _parents(text: str, line_start: int, line: str) -> list[Span]:
    """Returns the lines above that enclose `line`, nearest first."""
    parents = []
    while line.startswith((" ", "- ")) and line_start:
        indent = len(line) - len(line.lstrip(" "))
        # A list item may stand level with its key and still lie inside it.
        inside = f" {{{indent}}}" + ("(?: |- )" if line.startswith("- ", indent) else "")
        above = _last_line(re.compile(rf"\n(?!{inside}|---\s)[ \t]*[^\s#]"), text, line_start)
        if above is None:
            break
        parents.append(above)
        line_start, line = above.start, text[above.start : above.end]
    return parents


def _last_line(opening: re.Pattern[str], text: str, end: int) -> Span | None:
    """Returns the last line before `end` that `opening` matches from its line feed.

    It searches backwards in chunks, so that a near line costs less.
    """
    while end:
        start = max(0, text.rfind("\n", 0, max(0, end - 8192)))
        if found := [match.start() for match in opening.finditer(text, start, end)]:
            return line_around(text, found[-1] + 1)
        end = start
    first = Span(int(text.startswith("\ufeff")), line_around(text, 0).end)
    return first if opening.match(f"\n{text[first.start : first.end]}\n") else None


def _joined(text: str, parents: list[Span]) -> str:
    return "".join(text[start:end] + "\n" for start, end in reversed(parents))


def _parse_marked(text: str) -> _MarkedNode | None:
    for closing_quote in ("", '"', "'"):
        document = read_document(text + _MARKER + closing_quote)
        if marked := _find_marker(document):
            return marked
    return None


def _find_marker(document: Document) -> _MarkedNode | None:
    """Finds the marker. It ends the text, so it can only be in the last child at each level."""
    path: KeyPath = ()
    node, in_flow = document.root, False
    while node.entries or node.items:
        in_flow = bool(node.style)
        if node.items:
            path, node = (*path, len(node.items) - 1), node.items[-1]
        elif node.entries:
            name, (key, node) = next(reversed(node.entries.items()))
            if _holds_marker(key):
                return _MarkedNode(path, key, True, in_flow)
            path = path if name == "<<" else (*path, name)
    return _MarkedNode(path, node, False, in_flow) if _holds_marker(node) else None


def _holds_marker(node: Node) -> bool:
    return isinstance(node.value, str) and _MARKER in node.value


def _flow_keys(text: str, parents: list[Span], line: Span, word: Span, path: KeyPath) -> list[str]:
    start = line.start
    if parents and start - parents[0].start < _FLOW_REACH:
        start, parents = parents[0].start, parents[1:]
    near = text[start : word.start] + _MARKER + text[word.end : word.end + _FLOW_REACH]
    node = read_document(_joined(text, parents) + near).root
    for step in path:
        if node.entries and step in node.entries:
            node = node.entries[str(step)].value
        elif node.items:
            node = next((item for item in node.items if _MARKER in (item.entries or ())), node)
    return list(node.entries or ())


def _block_keys(text: str, top: int, line: Span, indent: int) -> Iterator[str]:
    """Yields the other keys at `indent`, from `top` down to the first less indented line."""
    bottom = len(text)
    if indent:
        outdented = re.compile(rf"\n {{0,{indent - 1}}}[^\s#]").search(text, line.end)
        bottom = outdented.start() if outdented else bottom
    margin = f"[ -]{{{indent}}}" if indent else ""
    key = re.compile(rf"""\n{margin}(?! )["']?(\w+)["']?[ \t]*:""")
    if top < line.start:
        first = text[top : line_around(text, top).end].removeprefix("\ufeff")
        yield from key.findall("\n" + first)
    yield from key.findall(text, top, line.start)
    yield from key.findall(text, line.end, bottom)


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
