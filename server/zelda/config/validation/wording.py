"""Says in plain words what a schema wants of a value."""

import json

from zelda.config.schema import Schema, takes_boolean_or_text, takes_text_or_list, type_of

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping of keys to values",
}


def requirement(schema: Schema, keyword: str) -> str:
    """Returns what follows the key's name in a message. `keyword` is the rule that was broken."""
    if "enum" in schema:
        *others, last = (f"'{choice}'" for choice in schema["enum"])
        return f"must be {', '.join(others)} or {last}"
    if takes_boolean_or_text(schema):
        return "must be true, false or a path"
    match keyword:
        case "type" if takes_text_or_list(schema):
            return "must be text or a list"
        case "pattern":
            return str(schema["patternErrorMessage"])
        case "minItems":
            return "needs at least one item"
        case "minLength":
            return "needs a value"
        case "exclusiveMaximum":
            return "is too large"
    return f"must be {_TYPES[type_of(schema)]}{_bounds(schema)}"


def example(name: str, schema: Schema) -> str:
    """Returns the key with its example, as one line of YAML."""
    return f"{name}: {as_yaml(schema['examples'][0])}"


def as_yaml(value: object) -> str:
    """Writes one of the schema's own examples or defaults as YAML. None of them needs quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_yaml(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value)


def _bounds(schema: Schema) -> str:
    if "maximum" in schema and "minimum" in schema:
        return f" from {schema['minimum']} to {schema['maximum']}"
    if "maximum" in schema:
        above = f" above {schema['exclusiveMinimum']}" if "exclusiveMinimum" in schema else ""
        return f"{above}, at most {schema['maximum']}"
    if "minimum" in schema:
        return f", {schema['minimum']} or more"
    if "exclusiveMinimum" in schema:
        return f" above {schema['exclusiveMinimum']}"
    return ""
