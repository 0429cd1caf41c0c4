"""events.jsonl: the worker appends, and any number of terminals and editors read along."""

import contextlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

LONGEST_TEXT = 2000  # The transcript has it whole.
EventType = Literal[
    "run_started",
    "evaluation_started",
    "step",
    "agent_said",
    "tool_used",
    "retry",
    "warning",
    "evaluation_finished",
    "run_finished",
]


class Event(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    run_id: str
    timestamp: str
    type: EventType | str
    task_id: str | None = None
    suite: str | None = None
    text: str = ""
    """A line for people; at an ending, the outcome or the status."""
    cost_usd: float | None = None


def append_event(file: Path, event: Event) -> None:
    with file.open("ab") as log:
        log.write(event.model_dump_json(exclude_none=True).encode() + b"\n")


def drop_torn_line(file: Path) -> None:
    """Before appending, where a kill may have cut the last event short."""
    with contextlib.suppress(FileNotFoundError), file.open("r+b") as log:
        log.truncate(sum(len(line) for line in log if line.endswith(b"\n")))


class EventReader:
    """Gives each whole line once. One that a kill tore is passed over."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._position = 0

    def skip_to_last_start(self) -> None:
        """Pass over all that came before the last start or end of a worker."""
        position = 0
        with contextlib.suppress(FileNotFoundError), self._file.open("rb") as log:
            for line in log:
                position += len(line)
                if b'"type":"run_' in line:
                    self._position = position

    def read_new(self, containing: bytes = b"") -> list[Event]:
        events = []
        with contextlib.suppress(FileNotFoundError), self._file.open("rb") as log:
            log.seek(self._position)
            for line in log:
                if not line.endswith(b"\n"):
                    break
                self._position += len(line)
                if containing in line:
                    with contextlib.suppress(ValidationError):
                        events.append(Event.model_validate_json(line))
        return events
