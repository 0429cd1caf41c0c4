"""The reference page, from the schemas. `python -m zelda.config.reference FILE` writes it."""

import sys
from collections.abc import Iterator
from pathlib import Path

from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.schema import Schema, keys_of, schema_of, takes_boolean_or_text, type_of
from zelda.config.wording import as_yaml

_INTRODUCTION = """\
# Reference of keys

<!-- `make schemas` writes this page from server/zelda/config/models.py. -->

Every key of Zelda's files. [configuration.md](configuration.md) explains how the files combine.
"""
_FILES = {
    "Project file: `zelda.config.yaml`": PROJECT,
    "Suite: `test-<name>.yaml`": SUITE,
    "Run: `run.yaml`": RUN,
}
_TYPES = {"string": "text", "integer": "whole number", "object": "mapping"}
_BOUNDS = {"exclusiveMinimum": "above", "minimum": "from", "maximum": "to"}


def default_of(schema: Schema) -> str:
    """In Markdown. Empty for a key that has none."""
    if "defaultDescription" in schema:
        return str(schema["defaultDescription"])
    return "" if schema.get("default") in (None, [], {}) else f"`{as_yaml(schema['default'])}`"


def meanings_of(schema: Schema) -> dict[str, str]:
    return dict(zip(schema.get("enum", ()), schema.get("enumDescriptions", ()), strict=True))


def reference_page() -> str:
    parts = [_INTRODUCTION]
    # The project file and suites share sections, which are listed once.
    sections: dict[str, Schema] = {}
    for title, kind in _FILES.items():
        schema = schema_of(kind.model)
        parts.append(_table(title, schema))
        sections |= {name: key for name, key in keys_of(schema).items() if keys_of(key)}
    parts += [_table(f"`{name}`", section) for name, section in sections.items()]
    return "\n".join(parts)


def _table(title: str, mapping: Schema) -> str:
    rows = [("Key", "Type", "Default", "Description", "Example"), ("---",) * 5, *_rows(mapping, "")]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines)


def _rows(mapping: Schema, prefix: str) -> Iterator[tuple[str, ...]]:
    for name, key in keys_of(mapping).items():
        meanings = "".join(f"<br>`{value}`: {text}" for value, text in meanings_of(key).items())
        yield (
            f"`{prefix}{name}`",
            f"[mapping](#{name.lower()})" if keys_of(key) else _type(key),
            "required" if name in mapping.get("required", ()) else default_of(key),
            key["description"] + meanings,
            f"`{as_yaml(key['examples'][0])}`",
        )
        yield from _rows(key.get("items", {}), f"{prefix}{name}[].")


def _type(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if takes_boolean_or_text(schema):
        return "boolean or text"
    if "items" in schema:
        return f"list of {_type(schema['items'])}".replace("mapping", "mappings")
    bounds = (f"{word} {schema[rule]}" for rule, word in _BOUNDS.items() if rule in schema)
    return " ".join([_TYPES.get(type_of(schema), type_of(schema)), *bounds])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference_page(), encoding="utf-8", newline="\n")
