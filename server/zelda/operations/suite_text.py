"""The text of a new suite. Whatever goes into it comes back unchanged when it is read."""

import json
from collections.abc import Mapping, Sequence

Value = str | Sequence[str] | Mapping[str, bool]


def suite_text(*sections: tuple[str, Mapping[str, Value | None]]) -> str:
    """Each section is a comment and the keys below it. Keys without a value are left out."""
    blocks = []
    for comment, keys in sections:
        lines = [f"# {line}" for line in comment.splitlines()]
        lines += [f"{key}:{_value(key, value)}" for key, value in keys.items() if value]
        blocks += ["\n".join(lines)] * bool(lines)
    return "\n\n".join(blocks) + "\n"


def _value(key: str, value: Value) -> str:
    if isinstance(value, Mapping):
        return "".join(f"\n  {name}: {json.dumps(on)}" for name, on in value.items())
    if not isinstance(value, str):
        return "".join(f"\n  - {_quoted(item)}" for item in value)
    lines = value.split("\n")
    is_plain = value == value.strip() and "".join(lines).replace("\t", "").isprintable()
    if key == "prompt" and is_plain:
        return " |-\n" + "\n".join(f"  {line}" if line else "" for line in lines)
    return f" {_quoted(value)}"


def _quoted(text: str) -> str:
    """JSON's escapes are YAML's too, but JSON lets through characters that YAML forbids."""
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in escaped)
