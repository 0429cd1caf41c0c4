"""Generates JSON Schemas from the models. `python -m zelda.config.schema schemas` writes them."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any, Literal

from zelda.config.kinds import KINDS
from zelda.config.models import Section
from zelda.yamldoc.finding import KeyPath

Schema = dict[str, Any]
Completes = Literal[
    "path",
    "folder",
    "agentbox",
    "command",
    "model",
    "ref",
    "evaluation",
    "server",
    "helper",
    "instruction",
]


@cache
def schema_of(model: type[Section]) -> Schema:
    """Returns a schema without references or unions, so that a key's path leads to its rules."""
    generated = model.model_json_schema()
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **_flatten(generated, generated.pop("$defs", {})),
    }


def schema_at(schema: Schema, path: KeyPath) -> Schema:
    """Returns the rules for the value at `path`. They are empty for a path outside the format."""
    for step in path:
        below = schema.get("items") if isinstance(step, int) else keys_of(schema).get(step)
        schema = below or {}
    return schema


def keys_of(schema: Schema) -> dict[str, Schema]:
    keys: dict[str, Schema] = schema.get("properties", {})
    return keys


def type_of(schema: Schema) -> str:
    """Returns the type that a value has when it is not left empty."""
    kind = schema.get("type", "")
    return str(kind[0] if isinstance(kind, list) else kind)


def takes_boolean_or_text(schema: Schema) -> bool:
    return schema.get("type") == ["boolean", "string"]


def takes_text_or_list(schema: Schema) -> bool:
    return schema.get("type") == ["string", "array"]


def completes(schema: Schema) -> Completes | None:
    """Returns what the text of a value refers to, where the schema cannot list the choices."""
    kind: Completes | None = schema.get("completes")
    return kind


def schema_files() -> dict[str, str]:
    return {
        f"{kind.name}.schema.json": json.dumps(schema_of(kind.model), indent=2) + "\n"
        for kind in KINDS
    }


def _flatten(schema: Schema, definitions: dict[str, Schema], *, optional: bool = False) -> Schema:
    flat = {word: value for word, value in schema.items() if value is not None}
    if "anyOf" in flat:
        # In a model None means "absent". In a file, a key without a value is a mistake.
        filled, *others = (choice for choice in flat.pop("anyOf") if choice != {"type": "null"})
        if others:
            # Each rule holds for one type only, so those of all the choices can stand together.
            rules = {word: rule for choice in (filled, *others) for word, rule in choice.items()}
            filled = rules | {"type": [choice["type"] for choice in (filled, *others)]}
        flat = filled | flat
    if "$ref" in flat:
        flat = definitions[flat.pop("$ref").rpartition("/")[2]] | flat
    flat.pop("title", None)
    if "items" in flat:
        flat["items"] = _flatten(flat["items"], definitions)
        if "completes" in flat:
            flat["items"]["completes"] = flat["completes"]
            if not takes_text_or_list(flat):
                del flat["completes"]
    if "properties" in flat:
        flat["additionalProperties"] = False
        flat["properties"] = {
            name: _flatten(key, definitions, optional=name not in flat.get("required", ()))
            for name, key in flat["properties"].items()
        }
    if optional and flat["type"] in ("object", "array") and "minItems" not in flat:
        flat["default"] = {} if flat["type"] == "object" else []
        flat["type"] = [flat["type"], "null"]
    return flat


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, content in schema_files().items():
        (folder / file_name).write_text(content, encoding="utf-8", newline="\n")
