"""Describes one thing that completion offers, and spells its text for YAML."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from zelda.language.completion.cursor import AtValue
from zelda.yamldoc.finding import Edit
from zelda.yamldoc.scalars import plain_value

SuggestionKind = Literal["key", "template", "value", "folder", "file", "command", "reference"]

# This limits a source that can hold thousands. Such a source narrows by what is typed first.
MOST_SUGGESTIONS = 200

_PLAIN = re.compile(r"[\w./~](?:[\w./~\\+@=' -]|:(?=\S))*(?<! )")


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: SuggestionKind
    edit: Edit
    detail: str = ""
    # The documentation is Markdown.
    documentation: str = ""
    # An editor that has tab stops and indents further lines itself uses this, not the edit's text.
    snippet: str | None = None


def needs_quotes(value: str) -> bool:
    return not _PLAIN.fullmatch(value) or plain_value(value) != value


def text_value(cursor: AtValue, value: str, kind: SuggestionKind, detail: str = "") -> Suggestion:
    """Offers `value`, written so that YAML reads it back as that text."""
    quoted = json.dumps(value, ensure_ascii=False)
    if cursor.quote:
        written = value.replace("'", "''") if cursor.quote == "'" else quoted[1:-1]
    else:
        written = quoted if needs_quotes(value) else value
    # A path goes on after its folder, so an open quote stays open.
    closing = "" if kind == "folder" and cursor.quote else cursor.closing
    return Suggestion(value, kind, Edit(cursor.span, written + closing), detail)
