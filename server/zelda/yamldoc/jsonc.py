"""Reads JSON with comments and trailing commas, and keeps the place of every value."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_BLANK = re.compile(r"(?:[\s\ufeff]+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)


@dataclass(frozen=True)
class JsonNode:
    value: Any
    start: int
    end: int
    children: dict[str | int, "JsonNode"] = field(default_factory=dict)


def read_jsonc(text: str) -> JsonNode:
    """Parses a text, or raises `json.JSONDecodeError` with the line and column of the fault."""
    root = _node(text, _skip(text, 0))
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return root


def _skip(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    assert blank
    return blank.end()


def _node(text: str, start: int) -> JsonNode:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        return JsonNode(value, start, end)
    children: dict[str | int, JsonNode] = {}
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        key: str | int = len(children)
        if closer == "}":
            name = _node(text, at)
            key, at = name.value, _skip(text, name.end)
            if not isinstance(key, str) or not text.startswith(":", at):
                raise json.JSONDecodeError("Expecting a quoted name and ':'", text, name.start)
            at = _skip(text, at + 1)
        children[key] = _node(text, at)
        at = _skip(text, children[key].end)
        if text.startswith(",", at):
            at = _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
    values = {key: child.value for key, child in children.items()}
    return JsonNode(values if closer == "}" else list(values.values()), start, at + 1, children)
