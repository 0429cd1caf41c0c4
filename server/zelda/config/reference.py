"""Documents the keys from their schemas, for the editor and for the reference page.

`python -m zelda.config.reference FILE` writes that page.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.schema import (
    Schema,
    keys_of,
    schema_at,
    schema_of,
    takes_boolean_or_text,
    takes_text_or_list,
    type_of,
)
from zelda.config.validation.wording import as_yaml, example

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
    """Returns a key's default in Markdown, or an empty string if it has none."""
    if "defaultDescription" in schema:
        return str(schema["defaultDescription"])
    return "" if schema.get("default") in (None, [], {}) else f"`{as_yaml(schema['default'])}`"


def meanings_of(schema: Schema) -> dict[str, str]:
    return dict(zip(schema.get("enum", ()), schema.get("enumDescriptions", ()), strict=True))


def describe(name: str, schema: Schema) -> str:
    """Returns a key's documentation in Markdown, as hover and completion show it."""
    parts = [f"**{name}**", schema["description"]]
    if meanings := meanings_of(schema):
        parts.append("\n".join(f"- `{value}`: {meaning}" for value, meaning in meanings.items()))
    facts = [f"Default: {default}"] if (default := default_of(schema)) else []
    parts.append("  \n".join([*facts, f"Example: `{example(name, schema)}`"]))
    return "\n\n".join(parts)


def reference_page() -> str:
    parts = [_INTRODUCTION]
    # The project file and suites share sections, which are listed once.
    sections: dict[str, Schema] = {}
    for title, kind in _FILES.items():
        schema = schema_of(kind.model)
        parts.append(_table(title, schema))
        sections |= {name: key for name, key in keys_of(schema).items() if keys_of(key)}
    sections["expect"] = schema_at(schema_of(SUITE.model), ("expect", 0))
    sections["action"] = keys_of(sections["expect"])["must"]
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
            _link(name, key) or _type(key),
            "required" if name in mapping.get("required", ()) else default_of(key),
            key["description"] + meanings,
            f"`{as_yaml(key['examples'][0])}`",
        )
        if not _link(name, key):
            yield from _rows(key.get("items", {}), f"{prefix}{name}[].")


def _link(name: str, schema: Schema) -> str:
    """Returns the type of a key whose own keys have a table, as a link to that."""
    if name == "expect":
        return "list of [mappings](#expect)"
    if "run" in keys_of(schema):
        return "[action](#action)"
    return f"[mapping](#{name.lower()})" if keys_of(schema) else ""


def _type(schema: Schema) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if takes_boolean_or_text(schema):
        return "boolean or text"
    if takes_text_or_list(schema):
        return "text or list of text"
    if "items" in schema:
        return f"list of {_type(schema['items'])}".replace("mapping", "mappings")
    bounds = (f"{word} {schema[rule]}" for rule, word in _BOUNDS.items() if rule in schema)
    return " ".join([_TYPES.get(type_of(schema), type_of(schema)), *bounds])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference_page(), encoding="utf-8", newline="\n")
