"""Lists a file's keys and list items as a tree, for outlines and breadcrumbs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from zelda.yamldoc.document import Node
from zelda.yamldoc.finding import Span

# This limits each list or mapping. The editor asks after every edit, and nobody scrolls through
# more.
_MOST = 500
_WIDTH = 60


@dataclass(frozen=True)
class Symbol:
    """Describes one entry. Editors insist that `name_span` and the children lie within `span`."""

    name: str
    detail: str
    value: object
    span: Span
    name_span: Span
    children: list["Symbol"]


def outline(node: Node) -> list[Symbol]:
    return list(islice(_symbols(node), _MOST))


def _symbols(node: Node) -> Iterator[Symbol]:
    # What an alias or a merge brings in is written elsewhere, and is listed there.
    for name, (key, value) in (node.entries or {}).items():
        if node.start <= key.start:
            own = value.start >= key.end
            span = Span(key.start, value.end if own else key.end)
            children = outline(value) if own else []
            yield Symbol(
                _brief(name) or '""', _summary(value), value.value, span, key.span, children
            )
    after = node.start
    for number, item in enumerate(node.items or (), 1):
        if item.start >= after:
            after = item.end
            first = next((entry.value for entry in (item.entries or {}).values()), item)
            name = _summary(first) or str(number)
            yield Symbol(name, "", item.value, item.span, item.span, outline(item))


def _summary(node: Node) -> str:
    if node.value is None or isinstance(node.value, dict | list):
        return ""
    return str(node.value).lower() if isinstance(node.value, bool) else _brief(str(node.value))


def _brief(text: str) -> str:
    line = " ".join(text[: 10 * _WIDTH].split())
    return line if len(line) <= _WIDTH else line[: _WIDTH - 1] + "…"
