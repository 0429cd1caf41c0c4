"""One thing that completion offers."""

from dataclasses import dataclass
from typing import Literal

from zelda.config.finding import Edit

SuggestionKind = Literal["key", "value", "folder", "file"]


@dataclass(frozen=True)
class Suggestion:
    label: str
    kind: SuggestionKind
    edit: Edit
    detail: str = ""
    # Markdown.
    documentation: str = ""
