"""Holds a YAML text as a tree that remembers where each key and value was written."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from zelda.yamldoc.finding import Finding, KeyPath, Span


@dataclass(slots=True, eq=False)
class Node:
    """Holds one value, as plain JSON data, with its place. An alias shares its anchor's node."""

    value: Any
    start: int
    end: int
    # The style is the opening sign, one of ' " | > [ {. Plain scalars and blocks have none.
    style: str = ""
    entries: "dict[str, Pair] | None" = None
    items: "list[Node] | None" = None
    # These count the subtree's nodes and levels with aliases expanded, as the limits do.
    size: int = 1
    height: int = 0

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Pair(NamedTuple):
    key: Node
    value: Node


@dataclass(frozen=True)
class Document:
    """Holds a parsed text together with the faults in its syntax.

    If there are faults, `root` is the tree of the repaired text. It lacks the `skipped` lines,
    which could not be repaired, and everything after `stopped_at`.
    """

    text: str
    root: Node
    findings: tuple[Finding, ...] = ()
    stopped_at: int | None = None
    skipped: tuple[Span, ...] = ()

    def may_hide(self, name: str) -> bool:
        """Tells whether a key that seems absent may be in text that could not be read."""
        if self.stopped_at is not None:
            return True
        return any(self.text.find(name, *span) >= 0 for span in self.skipped)

    def locate(self, path: KeyPath) -> tuple[Node | None, Node]:
        """Returns the key and the value at `path`, or at as much of the path as exists.

        The root and the items of a list have no key.
        """
        key, node = None, self.root
        for step in path:
            if node.entries and str(step) in node.entries:
                key, node = node.entries[str(step)]
            elif node.items and isinstance(step, int) and step < len(node.items):
                key, node = None, node.items[step]
        return key, node

    def get(self, *keys: str) -> Node | None:
        node = self.root
        for key in keys:
            if not node.entries or key not in node.entries:
                return None
            node = node.entries[key].value
        return node


@dataclass(frozen=True)
class NodeAtOffset:
    path: KeyPath
    node: Node
    is_key: bool


def node_at(node: Node, offset: int, path: KeyPath = ()) -> NodeAtOffset | None:
    """Returns the key or the scalar value that is written at `offset`, if there is one."""
    if node.entries is None and node.items is None:
        return NodeAtOffset(path, node, is_key=False) if path else None
    for index, item in enumerate(node.items or ()):
        if item.start <= offset <= item.end:
            return node_at(item, offset, (*path, index))
    for name, (key, value) in (node.entries or {}).items():
        if key.start <= offset <= key.end:
            return NodeAtOffset((*path, name), key, is_key=True)
        if value.start <= offset <= value.end:
            return node_at(value, offset, (*path, name))
    return None
