"""A key's documentation, in Markdown."""

from zelda.config.reference import default_of, meanings_of
from zelda.config.schema import Schema
from zelda.config.wording import example


def describe(name: str, schema: Schema) -> str:
    parts = [f"**{name}**", schema["description"]]
    if meanings := meanings_of(schema):
        parts.append("\n".join(f"- `{value}`: {meaning}" for value, meaning in meanings.items()))
    facts = [f"Default: {default}"] if (default := default_of(schema)) else []
    parts.append("  \n".join([*facts, f"Example: `{example(name, schema)}`"]))
    return "\n\n".join(parts)
