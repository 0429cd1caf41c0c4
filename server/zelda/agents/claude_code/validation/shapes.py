"""Describes the values that Claude Code accepts, and finds where a JSON value departs from them."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.yamldoc.finding import Finding, KeyPath, Span, dotted, replacement
from zelda.yamldoc.jsonc import JsonNode


@dataclass(frozen=True)
class OneOf:
    values: tuple[str, ...]


@dataclass(frozen=True)
class ListOf:
    item: "Shape"


@dataclass(frozen=True)
class Object:
    """Keys that it does not list may hold anything, unless `others` gives their shape."""

    keys: Mapping[str, "Shape"] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    others: "Shape" = "anything"


@dataclass(frozen=True)
class Either:
    """The kind of the value picks the shape. If none fits, the first one words the mismatch."""

    shapes: tuple["Shape", ...]


Shape = (
    Literal["anything", "string", "boolean", "number", "null"] | OneOf | ListOf | Object | Either
)
STRINGS = ListOf("string")

_WORDS = {
    "string": "a string",
    "boolean": "true or false",
    "number": "a number",
    "null": "null",
    "list": "a list",
    "object": "an object",
}


@dataclass(frozen=True)
class Mismatch:
    path: KeyPath
    node: JsonNode
    problem: str
    """This continues a sentence that starts with the path."""
    better: str | None = None
    """This is the JSON that was probably meant."""

    def finding(self, code: Code, consequence: str, remedy: str) -> Finding:
        span = span_of(self.node)
        message = f"{dotted(self.path)} {self.problem}, so Claude Code {consequence}"
        if self.better is None:
            return Finding(code, message, remedy, span, self.path, "warning")
        fix = replacement(Span(self.node.start, self.node.end), self.better)
        return Finding(code, message, f"Write {self.better}.", span, self.path, "warning", fix)


def span_of(node: JsonNode) -> Span:
    """Returns what to underline. Of an object or a list, that is only its opening bracket."""
    return Span(node.start, node.start + 1 if node.children else node.end)


def mismatches(node: JsonNode, shape: Shape, path: KeyPath) -> Iterator[Mismatch]:
    kind = _kind_of_value(node.value)
    if isinstance(shape, Either):
        shape = next((each for each in shape.shapes if _kind(each) == kind), shape.shapes[0])
    if shape == "anything":
        return
    if isinstance(shape, OneOf):
        if node.value not in shape.values:
            meant = nearest(str(node.value), shape.values)
            choice = " or ".join(map(json.dumps, shape.values))
            yield Mismatch(path, node, f"must be {choice}", meant and json.dumps(meant))
    elif _kind(shape) != kind:
        problem = f"must be {_WORDS[_kind(shape)]}, not {_WORDS[kind]}"
        yield Mismatch(path, node, problem, _converted(node.value, shape, path))
    elif isinstance(shape, ListOf):
        for index, item in node.children.items():
            yield from mismatches(item, shape.item, (*path, index))
    elif isinstance(shape, Object):
        for key in shape.required:
            if key not in node.children:
                yield Mismatch(path, node, f'has no "{key}"')
        for name, child in node.children.items():
            yield from mismatches(child, shape.keys.get(str(name), shape.others), (*path, name))


def _kind(shape: Shape) -> str:
    if isinstance(shape, str):
        return shape
    return {ListOf: "list", Object: "object"}.get(type(shape), "string")


def _kind_of_value(value: object) -> str:
    kinds = {str: "string", bool: "boolean", list: "list", dict: "object", type(None): "null"}
    return kinds.get(type(value), "number")


def _converted(value: object, shape: Shape, path: KeyPath) -> str | None:
    if shape == "string" and isinstance(value, int | float):
        return json.dumps(json.dumps(value))
    if not isinstance(value, str):
        return None
    if shape == "boolean" and value.lower() in ("true", "false"):
        return value.lower()
    if shape == "number" and value.isascii() and value.isdigit():
        return value.lstrip("0") or "0"
    if shape == STRINGS:
        try:
            items = shlex.split(value) if path[-1] == "args" else [value]
        except ValueError:
            return None
        return json.dumps(items, ensure_ascii=False)
    return None
