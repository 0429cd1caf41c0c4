"""The key or value under the pointer, in a parsed document."""

from dataclasses import dataclass

from zelda.config.document import Node
from zelda.config.finding import KeyPath


@dataclass(frozen=True)
class Pointed:
    path: KeyPath
    node: Node
    is_key: bool


def pointed_at(node: Node, offset: int, path: KeyPath = ()) -> Pointed | None:
    if node.entries is None and node.items is None:
        return Pointed(path, node, is_key=False) if path else None
    for index, item in enumerate(node.items or ()):
        if item.start <= offset <= item.end:
            return pointed_at(item, offset, (*path, index))
    for name, (key, value) in (node.entries or {}).items():
        if key.start <= offset <= key.end:
            return Pointed((*path, name), key, is_key=True)
        if value.start <= offset <= value.end:
            return pointed_at(value, offset, (*path, name))
    return None
