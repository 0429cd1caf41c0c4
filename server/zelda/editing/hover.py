"""What the key under the pointer means."""

from dataclasses import dataclass

from zelda.config.document import Document, Node
from zelda.config.finding import KeyPath, Span
from zelda.config.schema import Schema, schema_at, schema_of
from zelda.config.wording import as_yaml, example
from zelda.editing.sources import Source


@dataclass(frozen=True)
class Hover:
    span: Span
    markdown: str


def hover(source: Source, document: Document, offset: int) -> Hover | None:
    found = _key_at(document.root, offset, ())
    if found is None:
        return None
    path, span = found
    schema = schema_at(schema_of(source.kind.model), path)
    return Hover(span, describe(str(path[-1]), schema)) if schema else None


def describe(name: str, schema: Schema) -> str:
    """A key's documentation, in Markdown."""
    parts = [f"**{name}**", schema["description"]]
    if "enum" in schema:
        meanings = zip(schema["enum"], schema["enumDescriptions"], strict=True)
        parts.append("\n".join(f"- `{value}`: {meaning}" for value, meaning in meanings))
    if "defaultDescription" in schema:
        parts.append(f"Default: {schema['defaultDescription']}")
    elif schema.get("default") not in (None, [], {}):
        parts.append(f"Default: `{as_yaml(schema['default'])}`")
    parts.append(f"Example: `{example(name, schema)}`")
    return "\n\n".join(parts)


def _key_at(node: Node, offset: int, path: KeyPath) -> tuple[KeyPath, Span] | None:
    """The key at `offset`, or the one whose value is there. Blocks of prose are left in peace."""
    for index, item in enumerate(node.items or ()):
        if item.start <= offset <= item.end:
            return _key_at(item, offset, (*path, index))
    for name, (key, value) in (node.entries or {}).items():
        if key.start <= offset <= key.end:
            return (*path, name), key.span
        if value.start <= offset <= value.end:
            if value.entries is not None or value.items is not None:
                return _key_at(value, offset, (*path, name))
            return None if value.style in ("|", ">") else ((*path, name), value.span)
    return None
