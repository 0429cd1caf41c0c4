"""Works out the value that a run would use for a key, and where that value comes from."""

from dataclasses import dataclass
from typing import Any

import jsonschema_rs

from zelda.config.kinds import SUITE
from zelda.config.models import TURNS
from zelda.config.schema import schema_at, schema_of
from zelda.language.sources import Source
from zelda.yamldoc.document import Document

MAX_TURNS = ("execution", "maxTurns")
TASK_SIZE = ("execution", "taskSize")


@dataclass(frozen=True)
class Setting:
    value: Any
    # The origin is a phrase such as "this suite". It is empty for the default.
    origin: str


def effective_values(source: Source, document: Document, path: tuple[str, ...]) -> list[Setting]:
    """Returns the valid values for `path`: first the one in force, then those that it overrides."""
    rules = schema_at(schema_of(source.kind.model), path)
    found = []
    for origin, values in _levels(source, document):
        if (value := _valid(source, values, path)) is not None:
            found.append(Setting(value, origin))
        if path == MAX_TURNS and (size := _valid(source, values, TASK_SIZE)):
            found.append(Setting(TURNS[size], f"taskSize in {origin}"))
    if not found and rules.get("default") not in (None, [], {}):
        found.append(Setting(rules["default"], ""))
    return found


def _levels(source: Source, document: Document) -> list[tuple[str, Any]]:
    if source.kind is not SUITE:
        return [("this file", document.root.value)]
    written = source.project.config.model_dump(by_alias=True, exclude_unset=True)
    return [("this suite", document.root.value), (source.project.file.name, written)]


def _valid(source: Source, values: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        values = values.get(key) if isinstance(values, dict) else None
    rules = schema_at(schema_of(source.kind.model), path)
    return values if values is not None and jsonschema_rs.is_valid(rules, values) else None
