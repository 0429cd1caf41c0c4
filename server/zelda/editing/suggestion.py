"""One thing that completion offers."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from zelda.config.finding import Edit
from zelda.config.scalars import plain_value
from zelda.editing.cursor import AtValue

SuggestionKind = Literal["key", "template", "value", "folder", "file", "command", "reference"]

# From a source that can hold thousands. Such a source narrows by what is typed first.
MOST_SUGGESTIONS = 200

_PLAIN = re.compile(r"[\w./~](?:[\w./~\\+@=' -]|:(?=\S))*(?<! )")


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: SuggestionKind
    edit: Edit
    detail: str = ""
    # Markdown.
    documentation: str = ""
    # Instead of the edit's text, for an editor that has tab stops and indents further lines itself.
    snippet: str | None = None


def needs_quotes(value: str) -> bool:
    return not _PLAIN.fullmatch(value) or plain_value(value) != value


def text_value(cursor: AtValue, value: str, kind: SuggestionKind, detail: str = "") -> Suggestion:
    """Offer `value`, written so that YAML reads it back as that text."""
    quoted = json.dumps(value, ensure_ascii=False)
    if cursor.quote:
        written = value.replace("'", "''") if cursor.quote == "'" else quoted[1:-1]
    else:
        written = quoted if needs_quotes(value) else value
    # A path goes on after its folder, so an open quote stays open.
    closing = "" if kind == "folder" and cursor.quote else cursor.closing
    return Suggestion(value, kind, Edit(cursor.span, written + closing), detail)
