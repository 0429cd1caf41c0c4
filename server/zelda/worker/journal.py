"""Everything that the worker writes: events as they happen, and each evaluation's files."""

import contextlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from zelda.errors import ZeldaError
from zelda.metrics.work import Work
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.events import (
    LONGEST_TEXT,
    Event,
    EventReader,
    EventType,
    append_event,
    drop_torn_line,
)
from zelda.records.files import timestamp
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.records.transcript import Transcript
from zelda.runs.status import status_of


class Ledger:
    """A run's, read once at the worker's start."""

    def __init__(self, run: RunFolder) -> None:
        self.run = run
        self.results = Results(run.path.parent)
        self.spent_usd = 0.0
        self.starts: Counter[str] = Counter()
        """How many waiting evaluations start from each tree."""
        self.hidden_blobs: set[str] = set()
        self._ids = list(dict.fromkeys(task.task_id for task in run.load().tasks))
        self._statuses: dict[str, str] = dict.fromkeys(self._ids, "error")
        self._origins: dict[str, Provenance] = {}
        self._events: Counter[str | None] = Counter()
        self._unannounced: list[str] = []
        drop_torn_line(run.events)
        last: dict[str | None, str] = {}
        for event in EventReader(run.events).read_new():
            self._events[event.task_id] += 1
            last[event.task_id] = event.type
        for id in self._ids:
            with contextlib.suppress(ZeldaError):
                self._note(self.results.load(id), last.get(id))

    def _note(self, record: Evaluation, last_event: str | None) -> None:
        self.spent_usd += record.cost_usd
        ours = record.run_id == self.run.id
        self._statuses[record.id] = record.status if ours or not record.unfinished else "error"
        if ours and record.unfinished and record.provenance:
            self._origins.setdefault(record.suite, record.provenance)
            self.starts[record.provenance.workspace_tree] += 1
            self.hidden_blobs |= {e.blob for e in record.provenance.hidden_tests.values() if e}
        elif ours and last_event not in (None, "evaluation_finished"):
            self._unannounced.append(record.id)  # A worker was killed between record and event.

    @property
    def waiting(self) -> list[str]:
        return [id for id in self._ids if self._statuses[id] in ("pending", "in_progress")]

    @property
    def origins(self) -> list[Provenance]:
        """One for each suite that has work waiting."""
        return list(self._origins.values())

    @property
    def cancelled(self) -> bool:
        return self.run.cancel_request.exists()

    def journal(self, id: str, on_retry: Callable[[], None] = lambda: None) -> "Journal":
        record = self.results.load(id)
        # A killed worker wrote more events than its last record knows of.
        record = record.with_(event_count=max(record.event_count, self._events[id]))
        return Journal(self.results, self.run, record, self._statuses, on_retry)

    def open(self) -> None:
        for id in self._unannounced:
            journal = Journal(
                self.results, self.run, self.results.load(id), self._statuses, lambda: None
            )
            journal.announce()
        self._tell("run_started", "running")

    def close(self, **ending: Any) -> None:
        """Give those that still wait this ending."""
        for id in self.waiting:
            journal = self.journal(id)
            journal.finish(journal.record.with_(**ending))
        self._tell("run_finished", status_of(self.run, set(self._statuses.values())))

    def _tell(self, type: EventType, status: str) -> None:
        self.run.note_status(status)
        event = Event(run_id=self.run.id, timestamp=timestamp(), type=type, text=status)
        append_event(self.run.events, event)


@dataclass
class Journal:
    """One evaluation's."""

    results: Results
    run: RunFolder
    record: Evaluation
    statuses: dict[str, str]
    on_retry: Callable[[], None]

    def start(self) -> Evaluation:
        """Gives the record as it was waiting, which shows any earlier attempt."""
        self.notify("evaluation_started", "")
        return self._begin()

    def start_again(self, record: Evaluation, why: str) -> Evaluation:
        """`record` is the last that was heard of the attempt."""
        self.notify("step", why)
        self.record = self._merged(record)
        return self._begin()

    def _begin(self) -> Evaluation:
        if not self.results.has_work(self.record.id):
            self.results.drop_patch(self.record.id)  # It must not pass for the next session's.
            self.record = self.record.with_(session_cost_usd=0, turn_count=None)
        waiting = self.record
        begun = waiting.with_(status="in_progress", started_at=timestamp())
        self._save(begun, durable=bool(waiting.started_at))  # Else the plan has all that it holds.
        return waiting

    def stored_work(self) -> Work | None:
        patch = self.results.patch(self.record.id)
        transcript = None if patch is None else self.results.transcript(self.record.id)
        return Work(transcript, patch) if transcript and patch is not None else None

    def notify(self, type: EventType, text: str) -> None:
        self.record = self.record.with_(event_count=self.record.event_count + 1)
        self._append(type, text)
        if type == "retry":
            self.on_retry()

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        self.results.save_transcript(self.record.id, transcript)
        if patch is not None:
            self.results.save_patch(self.record.id, patch)

    def put_back(self, record: Evaluation) -> None:
        self.notify("retry", "The endpoint is failing. This trial goes to the end of the queue")
        self._save(self._merged(record).with_(status="pending", error=None))

    def finish(self, record: Evaluation) -> None:
        if record.regrading and record.status != "done":
            kept = {"run_id", "cost_usd", "judge_cost_usd", "duration_ms"}
            earlier = Evaluation.load(self.results.previous_file(record.id))
            record = earlier.with_(
                **{key: getattr(record, key) for key in kept}, regrading_error=record.error
            )
        record = record.with_(regrading=False)
        if warning := record.missing_program:  # Now, while the rest of the run can be saved.
            self.notify("warning", warning)
        # The record first: whoever sees the event will read it.
        self._save(self._merged(record).with_(event_count=self.record.event_count + 1))
        self.announce()

    def announce(self) -> None:
        self._append("evaluation_finished", self.record.verdict, self.record.cost_usd)

    def _merged(self, record: Evaluation) -> Evaluation:
        return record.with_(started_at=self.record.started_at, event_count=self.record.event_count)

    def _save(self, record: Evaluation, *, durable: bool = True) -> None:
        self.results.save(record, durable=durable)
        self.record, self.statuses[record.id] = record, record.status

    def _append(self, type: EventType, text: str, cost_usd: float | None = None) -> None:
        event = Event(
            run_id=self.run.id,
            timestamp=timestamp(),
            type=type,
            task_id=self.record.id,
            suite=self.record.suite,
            text=text[:LONGEST_TEXT],
            cost_usd=cost_usd,
        )
        append_event(self.run.events, event)
