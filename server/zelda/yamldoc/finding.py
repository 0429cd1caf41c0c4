"""Describes a problem in a file, and the edits that fix it.

Places are offsets into the text, counted in characters. `Lines` converts them to lines and columns.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from zelda.errors import Code

Severity = Literal["error", "warning", "info"]
KeyPath = tuple[str | int, ...]

# This limit applies to each severity. Nobody reads more, and wording 100,000 findings would stall
# the editor.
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
    """Applies edits to a text.

    They must not overlap, and their spans refer to the unedited text.
    """
    parts, at = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        parts += [text[at : edit.span.start], edit.text]
        at = edit.span.end
    return "".join(parts) + text[at:]
