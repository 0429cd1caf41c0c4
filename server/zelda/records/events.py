"""Writes and reads events.jsonl. The worker appends, and any terminal or editor may read along."""

import contextlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

LONGEST_TEXT = 2000  # An event's text is cut to this length. The transcript keeps all of it.
EventType = Literal[
    "run_started",
    "evaluation_started",
    "step",
    "agent_said",
    "tool_used",
    "retry",
    "warning",
    "evaluation_finished",
    "stopped_early",
    "stage_started",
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
    """This is a line for people to read. At an ending, it is the outcome or the status."""
    cost_usd: float | None = None
    cost_unknown: bool = False


def append_event(file: Path, event: Event) -> None:
    with file.open("ab") as log:
        log.write(event.model_dump_json(exclude_none=True).encode() + b"\n")


def drop_torn_line(file: Path) -> None:
    """Removes a last line that a kill cut short. Call this before appending to an old file."""
    with contextlib.suppress(FileNotFoundError), file.open("r+b") as log:
        log.truncate(sum(len(line) for line in log if line.endswith(b"\n")))


class EventReader:
    """Returns each whole line of the file once, and skips any that a kill cut short."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._position = 0

    def skip_to_last_start(self) -> None:
        """Skips everything up to the last start or end of a worker."""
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
