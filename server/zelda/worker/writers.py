"""Writes a run's events as they happen, and each evaluation's files."""

import contextlib
import shutil
from collections import Counter
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from zelda.errors import Code, ZeldaError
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
from zelda.records.transcript import Transcript, Work
from zelda.runs.plan import Plan
from zelda.runs.status import read_evaluation_or_error, read_run, status_of
from zelda.worker.safety_net import SafetyNet


class RunWriter:
    """Writes the files of one run, which it reads once at the worker's start."""

    def __init__(self, run: RunFolder) -> None:
        self.run = run
        self.results = Results(run.path.parent)
        self.net = SafetyNet(run)
        self.spent_usd = 0.0
        self.starts: Counter[str] = Counter()
        """This counts the waiting evaluations that start from each tree."""
        self.hidden_blobs: set[str] = set()
        self._ids = list(dict.fromkeys(task.task_id for task in run.load().tasks))
        self._statuses: dict[str, str] = dict.fromkeys(self._ids, "error")
        self._origins: dict[tuple[str, str | None], Provenance] = {}
        self._events: Counter[str | None] = Counter()
        self._missing_last_event: list[str] = []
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
            self._origins.setdefault((record.suite, record.provenance.agent), record.provenance)
            self.starts[record.provenance.workspace_tree] += 1
            self.hidden_blobs |= {e.blob for e in record.provenance.hidden_tests.values() if e}
            if record.provenance.solution_tree:
                self.hidden_blobs.add(record.provenance.solution_tree)
            if record.provenance.blinding:
                self.hidden_blobs.add(record.provenance.blinding)
        elif ours and last_event not in (None, "evaluation_finished"):
            # A worker was killed between the record and its event.
            self._missing_last_event.append(record.id)

    @property
    def waiting(self) -> list[str]:
        return [id for id in self._ids if self._statuses[id] in ("pending", "in_progress")]

    @property
    def origins(self) -> list[Provenance]:
        """Returns one provenance for each suite that has work waiting."""
        return list(self._origins.values())

    @property
    def cancelled(self) -> bool:
        return self.run.cancel_request.exists()

    def records(self) -> list[Evaluation]:
        return [read_evaluation_or_error(self.results, id) for id in self._ids]

    def add_stage(self, records: Sequence[Evaluation], said: str) -> None:
        """Takes stored evaluations into the run, once all the earlier ones have ended."""
        ids = [record.id for record in records]
        self.run.add_tasks(ids)
        self._ids += ids
        self.starts, self.hidden_blobs, self._origins = Counter(), set(), {}
        for record in records:
            self._note(record, None)
        event = Event(run_id=self.run.id, timestamp=timestamp(), type="stage_started", text=said)
        append_event(self.run.events, event)

    def drop(self, ids: Set[str]) -> None:
        """Removes evaluations that never started and are not needed, as if never planned."""
        with self.net.catching():
            self.run.remove_tasks(ids)  # This comes first, since readers go by that list.
            said = f"Stopping early: the other {len(ids)} evaluations are not needed."
            self._ids = [id for id in self._ids if id not in ids]
            for id in ids:
                del self._statuses[id]
                shutil.rmtree(self.results.path(id), ignore_errors=True)
            Plan.load(self.run.plan).without_slots(ids).save(self.run.plan)
            event = Event(
                run_id=self.run.id, timestamp=timestamp(), type="stopped_early", text=said
            )
            append_event(self.run.events, event)

    def writer_for(
        self, id: str, on_retry: Callable[[], None] = lambda: None
    ) -> "EvaluationWriter":
        record = self.results.load(id)
        # A killed worker wrote more events than its last record knows of.
        record = record.as_logged(record.started_at, max(record.event_count, self._events[id]))
        return EvaluationWriter(self.results, self.run, record, self._statuses, on_retry, self.net)

    def open(self) -> None:
        for id in self._missing_last_event:
            writer = EvaluationWriter(
                self.results,
                self.run,
                self.results.load(id),
                self._statuses,
                lambda: None,
                self.net,
            )
            writer.log_finished()
        self._tell("run_started", "running")

    def close(self, end: Callable[[Evaluation], Evaluation]) -> None:
        """Gives this ending to the evaluations that still wait."""
        for id in self.waiting:
            if self.net.failure:  # Readers then give that failure as the ending of all that wait.
                break
            writer = self.writer_for(id)
            writer.finish(end(writer.record))
        status = status_of(self.run, set(self._statuses.values()))
        if status == "completed" and self.run.trim.exists():
            status = "error" if read_run(self.results, self.run.id).awaits_stage else status
        self._tell("run_finished", "error" if self.net.failure else status)
        self.net.close()

    def _tell(self, type: EventType, status: str) -> None:
        event = Event(run_id=self.run.id, timestamp=timestamp(), type=type, text=status)
        with self.net.catching():
            self.run.note_status(status)
            append_event(self.run.events, event)


@dataclass
class EvaluationWriter:
    """Writes the files of one evaluation."""

    results: Results
    run: RunFolder
    record: Evaluation
    statuses: dict[str, str]
    on_retry: Callable[[], None]
    net: SafetyNet

    def start(self) -> Evaluation:
        """Returns the record as it was waiting, which shows any earlier attempt."""
        self.notify("evaluation_started", "")
        return self._begin()

    def start_again(self, record: Evaluation, why: str) -> Evaluation:
        """`record` is the last that was heard of the attempt."""
        self.notify("step", why)
        self.record = self._merged(record)
        return self._begin()

    def _begin(self) -> Evaluation:
        if not self.results.has_work(self.record.id):
            with self.net.catching():
                self.results.drop_patch(self.record.id)  # It must not pass for the next session's.
            self.record = self.record.without_session()
        waiting = self.record
        begun = waiting.started()
        self._save(begun, durable=bool(waiting.started_at))  # Else the plan has all that it holds.
        return waiting

    def stored_work(self) -> Work | None:
        patch = self.results.patch(self.record.id)
        transcript = None if patch is None else self.results.transcript(self.record.id)
        return Work(transcript, patch) if transcript and patch is not None else None

    def notify(self, type: EventType, text: str) -> None:
        self._count_event()
        self._append(type, text)
        if type == "retry":
            self.on_retry()

    def keep(self, transcript: Transcript, patch: bytes | None) -> None:
        with self.net.catching():
            self.results.save_transcript(self.record.id, transcript)
            if patch is not None:
                self.results.save_patch(self.record.id, patch)
            return
        self.net.hold_work(self.record, transcript, patch)

    def keep_traceback(self, text: str) -> None:
        with (
            self.net.catching(),
            self.run.worker_log.open("a", encoding="utf-8", errors="replace") as log,
        ):
            log.write(f"{timestamp()} {self.record.id}\n{text}")

    def put_back(self, record: Evaluation) -> None:
        self.notify("retry", "The endpoint is failing. This trial goes to the end of the queue")
        self._save(self._merged(record).put_back())

    def finish(self, record: Evaluation) -> None:
        if record.error and record.error.code == Code.INTERNAL_ERROR:
            remedy = f"This is a fault in Zelda. Please report it, with {self.run.worker_log}."
            record = record.failed_with(
                ZeldaError(Code.INTERNAL_ERROR, record.error.message, remedy)
            )
        if record.regrading and record.status != "done":
            with self.net.catching():  # The earlier grades come back, and this attempt is kept.
                self.results.keep_grading(record)
        if record.regrading and not self.net.failure:
            record = record.regraded(Evaluation.load(self.results.previous_file(record.id)))
        if warning := record.missing_program:  # The rest of the run can still be saved.
            self.notify("warning", warning)
        # The record is saved first, because whoever sees the event will read it.
        self._count_event()
        self._save(self._merged(record))
        self.log_finished()

    def log_finished(self) -> None:
        state = "error" if self.net.holds(self.record.id) else self.record.state
        self._append("evaluation_finished", state, self.record.cost_usd)

    def _merged(self, record: Evaluation) -> Evaluation:
        return record.as_logged(self.record.started_at, self.record.event_count)

    def _count_event(self) -> None:
        self.record = self.record.as_logged(self.record.started_at, self.record.event_count + 1)

    def _save(self, record: Evaluation, *, durable: bool = True) -> None:
        self.record, self.statuses[record.id] = record, record.status
        # A record must not say that it is done while its work is missing from the results.
        if not self.net.holds(record.id) and not (record.regrading and self.net.failure):
            with self.net.catching():
                self.results.save(record, durable=durable)
                return
        self.net.hold_record(record)

    def _append(self, type: EventType, text: str, cost_usd: float | None = None) -> None:
        event = Event(
            run_id=self.run.id,
            timestamp=timestamp(),
            type=type,
            task_id=self.record.id,
            suite=self.record.suite,
            text=text[:LONGEST_TEXT],
            cost_usd=cost_usd,
            cost_unknown=cost_usd is not None and self.record.cost_unknown,
        )
        with self.net.catching():
            append_event(self.run.events, event)
