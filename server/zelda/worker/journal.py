"""Everything that the worker writes: events as they happen, and each evaluation's files."""

from dataclasses import dataclass

from zelda.records.evaluation import Evaluation
from zelda.records.events import Event, EventType, append_event
from zelda.records.files import timestamp
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.records.transcript import Transcript

_LONGEST_TEXT = 2000  # The transcript has it whole.


def note_run(run: RunFolder, type: EventType, status: str) -> None:
    run.note_status(status)
    append_event(run.events, Event(run_id=run.id, timestamp=timestamp(), type=type, text=status))


@dataclass
class Journal:
    """One evaluation's."""

    results: Results
    run: RunFolder
    record: Evaluation

    def start(self) -> Evaluation:
        self.notify("evaluation_started", "")
        self.record = self.record.with_(status="in_progress", started_at=timestamp())
        self.results.save(self.record)
        return self.record

    def notify(self, type: EventType, text: str) -> None:
        self.record = self.record.with_(event_count=self.record.event_count + 1)
        self._append(type, text)

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        self.results.save_transcript(self.record.id, transcript)
        if patch is not None:
            self.results.save_patch(self.record.id, patch)

    def finish(self, record: Evaluation) -> None:
        # The record first: whoever sees the event will read it.
        self.record = record.with_(event_count=self.record.event_count + 1)
        self.results.save(self.record)
        self._append("evaluation_finished", record.verdict, record.cost_usd)

    def _append(self, type: EventType, text: str, cost_usd: float | None = None) -> None:
        event = Event(
            run_id=self.run.id,
            timestamp=timestamp(),
            type=type,
            task_id=self.record.id,
            suite=self.record.suite,
            text=text[:_LONGEST_TEXT],
            cost_usd=cost_usd,
        )
        append_event(self.run.events, event)
