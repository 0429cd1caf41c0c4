"""Provides the hint that an editor shows after `taskSize`: its number of turns."""

from dataclasses import dataclass

from zelda.config.kinds import RUN
from zelda.config.models import TURNS
from zelda.language.effective_values import MAX_TURNS, TASK_SIZE, effective_values
from zelda.language.sources import Source
from zelda.yamldoc.document import Document


@dataclass(frozen=True)
class Hint:
    offset: int
    label: str


def hints(source: Source, document: Document) -> list[Hint]:
    size = document.get(*TASK_SIZE)
    if source.kind is RUN or size is None or size.value not in list(TURNS):
        return []
    limit = effective_values(source, document, MAX_TURNS)[0]
    label = f"{TURNS[size.value]} turns"
    if not limit.origin.startswith("taskSize"):
        label = f"ignored: maxTurns is {limit.value}"
    return [Hint(size.end, label)]
