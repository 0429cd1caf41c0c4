"""Say in plain words what a schema wants of a value, and what to write instead."""

import json

from zelda.config.document import Node
from zelda.config.finding import KeyPath
from zelda.config.nearest import nearest
from zelda.config.scalars import plain_value
from zelda.config.schema import Schema, type_of

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping of keys to values",
}
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "y", "1"), "true"),
    **dict.fromkeys(("false", "no", "off", "n", "0"), "false"),
}
_ENGINES = ("docker", "podman")


def requirement(schema: Schema, keyword: str) -> str:
    """What follows the key's name in a message. `keyword` is the rule that was broken."""
    if "enum" in schema:
        *others, last = (f"'{choice}'" for choice in schema["enum"])
        return f"must be {', '.join(others)} or {last}"
    match keyword:
        case "pattern":
            return str(schema["patternErrorMessage"])
        case "minItems":
            return "needs at least one item"
        case "minLength":
            return "needs a value"
        case "exclusiveMaximum":
            return "is too large"
    return f"must be {_TYPES[type_of(schema)]}{_bounds(schema)}"


def correction(schema: Schema, node: Node, written: str) -> str | None:
    """The YAML that was meant, where that is certain. `written` is the value's source."""
    if node.value is None or "\n" in written or written.startswith(("&", "!")):
        return None
    word, wanted = str(node.value).strip(), type_of(schema)
    if "enum" in schema:
        if word.casefold() in _ENGINES and "container" in schema["enum"]:
            return "container"
        return nearest(word, schema["enum"])
    if wanted == "boolean":
        return _BOOLEANS.get(word.casefold())
    if wanted in ("integer", "number") and isinstance(node.value, str):
        return word if type(plain_value(word)) in (int, float) else None
    if wanted == "string" and not isinstance(node.value, str) and not node.style:
        return None if node.items is not None else json.dumps(written, ensure_ascii=False)
    return None


def advice(schema: Schema, path: KeyPath, node: Node, corrected: str | None) -> str:
    if corrected == "container" and str(node.value).strip().casefold() in _ENGINES:
        return "Use 'container'. Zelda finds Docker or Podman by itself."
    if type_of(schema) == "string" and node.entries and not node.style:
        return "YAML reads ': ' as the end of a key. Put the whole text in quotes."
    if corrected:
        return f"Write {corrected}."
    if path and "examples" in schema:
        return f"For example: {example(str(path[-1]), schema)}"
    return "Fill it in or remove it." if path else "Write one 'key: value' on each line."


def example(name: str, schema: Schema) -> str:
    """The key with its example, as one line of YAML."""
    return f"{name}: {as_yaml(schema['examples'][0])}"


def as_yaml(value: object) -> str:
    """One of the schema's own examples or defaults, none of which needs quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value)


def _bounds(schema: Schema) -> str:
    if "maximum" in schema:
        return f" from {schema['minimum']} to {schema['maximum']}"
    if "minimum" in schema:
        return f", {schema['minimum']} or more"
    if "exclusiveMinimum" in schema:
        return f" above {schema['exclusiveMinimum']}"
    return ""
