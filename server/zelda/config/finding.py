"""A problem in a file. Places are offsets into the text, in characters; `Lines` converts them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from zelda.errors import Code

Severity = Literal["error", "warning", "info"]
KeyPath = tuple[str | int, ...]


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str


@dataclass(frozen=True)
class Fix:
    title: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Finding:
    code: Code
    message: str
    remedy: str
    span: Span
    path: KeyPath = ()
    severity: Severity = "error"
    fix: Fix | None = None


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def replacement(span: Span, text: str) -> Fix:
    return Fix(f"Change to {text}", (Edit(span, text),))
