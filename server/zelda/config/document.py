"""A YAML text as a tree that remembers where everything was written."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from zelda.config.finding import Finding, KeyPath, Span


@dataclass(slots=True, eq=False)
class Node:
    """`value` is plain JSON data. An alias shares the node of its anchor."""

    value: Any
    start: int
    end: int
    # Empty for plain scalars and block collections, else the opening sign: ' " | > [ {
    style: str = ""
    entries: "dict[str, Entry] | None" = None
    items: "list[Node] | None" = None
    # Nodes and levels in this subtree with aliases expanded, which is what the limits count.
    size: int = 1
    height: int = 0

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Entry(NamedTuple):
    key: Node
    value: Node


@dataclass(frozen=True)
class Document:
    """After faults in the syntax, `root` holds the text as it reads with them mended.

    It lacks the `skipped` lines, which had no repair, and all that follows `stopped_at`.
    """

    text: str
    root: Node
    findings: tuple[Finding, ...] = ()
    stopped_at: int | None = None
    skipped: tuple[Span, ...] = ()

    def may_hide(self, name: str) -> bool:
        """Whether a key that seems absent may stand in text that could not be read."""
        if self.stopped_at is not None:
            return True
        return any(self.text.find(name, *span) >= 0 for span in self.skipped)

    def locate(self, path: KeyPath) -> tuple[Node | None, Node]:
        """The key, if it has one, and the value at `path`, or at as much of it as exists."""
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
