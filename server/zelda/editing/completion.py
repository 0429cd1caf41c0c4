"""What may be typed at the cursor: keys and values from the schema, paths from the project."""

from collections.abc import Callable, Iterator

from zelda.config.finding import Edit, KeyPath
from zelda.config.project import Project
from zelda.config.schema import Schema, keys_of, schema_at, schema_of, type_of
from zelda.editing.cursor import AtKey, AtValue, cursor_at
from zelda.editing.hover import describe
from zelda.editing.paths import agentbox_paths
from zelda.editing.sources import Source
from zelda.editing.suggestion import Suggestion

# Keys whose values the schema cannot list.
_FROM_THE_PROJECT: dict[KeyPath, Callable[[AtValue, Project], Iterator[Suggestion]]] = {
    ("execution", "agentboxPath"): agentbox_paths,
}


def complete(source: Source, text: str, offset: int) -> list[Suggestion]:
    """Keys and listed values are not narrowed by what is typed: editors match more loosely."""
    root = schema_of(source.kind.model)
    cursor = cursor_at(text, offset, root)
    if cursor is None or not (schema := schema_at(root, cursor.path)):
        return []
    if isinstance(cursor, AtKey):
        return list(_keys(cursor, schema))
    if cursor.path in _FROM_THE_PROJECT:
        return list(_FROM_THE_PROJECT[cursor.path](cursor, source.project))
    return list(_values(cursor, schema))


def _keys(cursor: AtKey, mapping: Schema) -> Iterator[Suggestion]:
    for name, schema in keys_of(mapping).items():
        if name in cursor.siblings:
            continue
        colon = ":" if type_of(schema) in ("object", "array") else ": "
        text = name if cursor.has_colon or cursor.quote else name + colon
        detail = "required" if name in mapping.get("required", ()) else ""
        yield Suggestion(name, "key", Edit(cursor.span, text), detail, describe(name, schema))


def _values(cursor: AtValue, schema: Schema) -> Iterator[Suggestion]:
    meanings = dict(zip(schema.get("enum", ()), schema.get("enumDescriptions", ()), strict=True))
    if type_of(schema) == "boolean" and not cursor.quote:
        meanings = {"true": "", "false": ""}
    for value, meaning in meanings.items():
        yield Suggestion(value, "value", Edit(cursor.span, value), meaning)
