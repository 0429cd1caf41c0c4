"""A problem in a file. Places are offsets into the text, in characters; `Lines` converts them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from zelda.errors import Code

Severity = Literal["error", "warning", "info"]
KeyPath = tuple[str | int, ...]

# Of each severity. Nobody reads more, and wording each of 100,000 would stall the editor.
MOST_FINDINGS = 200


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


def edited(text: str, edits: Iterable[Edit]) -> str:
    """`edits` do not overlap, and their spans are all in `text` as it is."""
    parts, at = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        parts += [text[at : edit.span.start], edit.text]
        at = edit.span.end
    return "".join(parts) + text[at:]
