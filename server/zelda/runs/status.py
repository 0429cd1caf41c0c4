"""Reads a run as it stands now. Its status is derived on every reading, and is not stored."""

import asyncio
import functools
import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Literal

from zelda.config.models import RunFile
from zelda.errors import Code, ZeldaError
from zelda.experiment.comparison import Comparison, comparisons_within
from zelda.experiment.coverage import PieceCoverage, coverage
from zelda.experiment.tally import Tally, tallies
from zelda.experiment.trim.conclusion import Trim
from zelda.experiment.trim.stages import next_stage
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.results import Results, suite_of
from zelda.records.run_folder import RunFolder
from zelda.records.trim_plan import TrimPlan
from zelda.runs.control import POLL_SECONDS, worker_died, worker_lives
from zelda.runs.rescue import RescueFolder

RunStatus = Literal["cancelled", "pending", "running", "error", "completed"]


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    file: RunFile
    status: RunStatus
    evaluations: list[Evaluation]
    trim_plan: TrimPlan | None = None

    @property
    def id(self) -> str:
        return self.folder.id

    @property
    def cost_usd(self) -> float:
        return sum(evaluation.cost_usd for evaluation in self.evaluations)

    @property
    def duration_ms(self) -> int:
        return sum(evaluation.duration_ms for evaluation in self.evaluations)

    @property
    def event_count(self) -> int:
        return sum(evaluation.event_count for evaluation in self.evaluations)

    @property
    def planned_count(self) -> int:
        """Counts the evaluations, with those that the run left out because it stopped early."""
        if self.trim_plan:
            return self.trim_plan.design.most_evaluations
        if not any(comparison.stopped_early for comparison in self.comparisons):
            return len(self.evaluations)
        return len(self.tallies) * (self.comparisons[0].procedure.rounds or 0)

    @property
    def reason(self) -> str | None:
        """Returns the reason why some evaluations were skipped, if any were."""
        return next(
            (evaluation.skipped for evaluation in self.evaluations if evaluation.skipped), None
        )

    @functools.cached_property
    def tallies(self) -> list[Tally]:
        return tallies(self.evaluations)

    @functools.cached_property
    def comparisons(self) -> list[Comparison]:
        """Returns the run's comparisons. There are none if it mixes scripted and real results."""
        if self.trim:
            return [one.comparison for one in self.trim.confirmations]
        mixed = len({e.scripted for e in self.evaluations if e.timestamp}) > 1
        return [] if mixed else comparisons_within(self.evaluations)

    @functools.cached_property
    def trim(self) -> Trim | None:
        return Trim(self.trim_plan.design, self.evaluations) if self.trim_plan else None

    @functools.cached_property
    def awaits_stage(self) -> bool:
        """Tells whether this is a trim whose next stage is due, and has not been added."""
        return bool(self.trim and next_stage(self.trim))

    @property
    def trim_is_open(self) -> bool:
        """Tells whether this is a trim whose answer depends on trials that have no result yet."""
        if not self.trim or self.trim.confirmed:
            return False
        if not self.trim.confirmations:
            return not self.trim.is_screened or self.awaits_stage
        last, trials = self.trim.confirmations[-1], self.trim.stages[-1]
        lacks_results = not last.worse and any(one.status != "done" for one in trials)
        return not last.is_complete or lacks_results or self.awaits_stage

    def with_evaluations(self, evaluations: list[Evaluation]) -> "Run":
        """Derives the status anew. Between two stages of a trim, only its worker can tell."""
        status = status_of(self.folder, {evaluation.status for evaluation in evaluations})
        run = replace(self, evaluations=evaluations, status=status)
        if status in ("completed", "error") and run.awaits_stage:
            return replace(run, status="running" if worker_lives(self.folder) else "error")
        return run

    @functools.cached_property
    def coverage(self) -> list[PieceCoverage]:
        """A screening leaves each piece out on purpose, so its trials are no coverage."""
        return coverage([e for e in self.evaluations if not e.trim or e.variant.is_working_tree])

    @property
    def scripted(self) -> bool:
        return any(evaluation.scripted for evaluation in self.evaluations)


def read_run(results: Results, id: str, read: Mapping[str, Evaluation] | None = None) -> Run:
    """Reads a run with its evaluations. Those that the caller passes in `read` are not reread."""
    folder = results.run(id)
    file = folder.load()
    lives = functools.cache(worker_lives)
    ids = dict.fromkeys(task.task_id for task in file.tasks)
    evaluations = [
        (read or {}).get(task) or read_evaluation_or_error(results, task, lives) for task in ids
    ]
    if not all(one.timestamp for one in evaluations) and folder.load().tasks != file.tasks:
        return read_run(results, id, read)  # The run has just dropped the trials it does not need.
    trim_plan = TrimPlan.load(folder.trim) if folder.trim.exists() else None
    run = Run(folder, file, "pending", [], trim_plan).with_evaluations(evaluations)
    if run.status == "error" and trim_plan and folder.load().tasks != file.tasks:
        return read_run(results, id, read)  # A worker that has just ended added a stage.
    return run


def status_of(run: RunFolder, statuses: Set[str]) -> RunStatus:
    if run.cancel_request.exists():
        return "cancelled"
    if statuses == {"pending"}:
        return "pending"
    if statuses & {"pending", "in_progress"}:
        return "running"
    return "error" if "error" in statuses else "completed"


def read_evaluation(
    results: Results, id: str, lives: Callable[[RunFolder], bool] = worker_lives
) -> Evaluation:
    """Reads an evaluation, and corrects its status if it still waits for a worker that is gone."""
    evaluation = results.load(id)
    if not (evaluation.unfinished and evaluation.run_id):
        return evaluation
    run = results.run(evaluation.run_id)
    had_worker = run.worker_pid.exists()
    if had_worker and lives(run):
        return evaluation
    evaluation = results.load(id)  # The worker may have finished it since the first reading.
    rescue = RescueFolder.of(run) if evaluation.unfinished else None
    if rescue and (rescued := rescue.ending_of(evaluation)):
        return rescued
    if evaluation.unfinished and run.cancel_request.exists():
        return evaluation.cancelled()
    if evaluation.unfinished and (had_worker or not run.path.exists()):
        return evaluation.failed_with(worker_died(run))
    return evaluation


def read_evaluation_or_error(
    results: Results, id: str, lives: Callable[[RunFolder], bool] = worker_lives
) -> Evaluation:
    """Reads one of a run's evaluations.

    One that is missing or damaged is returned as an error, so that it hides none of the others.
    """
    try:
        return read_evaluation(results, id, lives)
    except ZeldaError as error:
        cause = error
        if error.code == Code.RESULT_DAMAGED and not results.is_evaluation(id):
            cause = ZeldaError(
                Code.ID_NOT_FOUND,
                f"run.yaml names an evaluation that is not in {results.folder}: {id}",
                "Correct or remove its task_id. `zelda resume` repeats a planned one.",
            )
    return Evaluation(id=id, timestamp="", test_suite=SuiteSummary(name=suite_of(id))).failed_with(
        cause
    )


def request_cancel(results: Results, id: str) -> None:
    """Asks the run's worker to stop. A run that has already ended stays as it is."""
    run = read_run(results, id)
    if run.status in ("pending", "running"):
        run.folder.cancel_request.touch()


async def cancel_and_wait(results: Results, id: str) -> Run:
    """Cancels a run, and waits up to ten seconds for its worker to end.

    If a container is slow to stop, the waiting ends but the request stays in force.
    """
    await asyncio.to_thread(request_cancel, results, id)
    give_up = time.monotonic() + 10
    while worker_lives(results.run(id)) and time.monotonic() < give_up:
        await asyncio.sleep(POLL_SECONDS)
    return await asyncio.to_thread(read_run, results, id)
