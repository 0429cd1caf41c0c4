"""What an editor shows after a value: `taskSize` as turns."""

from dataclasses import dataclass

from zelda.config.document import Document
from zelda.config.kinds import RUN
from zelda.config.models import TURNS
from zelda.editing.in_force import MAX_TURNS, TASK_SIZE, settings
from zelda.editing.sources import Source


@dataclass(frozen=True)
class Hint:
    offset: int
    label: str


def hints(source: Source, document: Document) -> list[Hint]:
    size = document.get(*TASK_SIZE)
    if source.kind is RUN or size is None or size.value not in list(TURNS):
        return []
    limit = settings(source, document, MAX_TURNS)[0]
    label = f"{TURNS[size.value]} turns"
    if not limit.origin.startswith("taskSize"):
        label = f"ignored: maxTurns is {limit.value}"
    return [Hint(size.end, label)]
