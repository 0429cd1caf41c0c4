"""A run as it stands now. Nothing here is stored: it is derived on every reading."""

import asyncio
import functools
import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Literal

from zelda.analysis.comparison import Comparison, comparisons_within
from zelda.analysis.coverage import PieceCoverage, coverage
from zelda.analysis.summary import Tally, tallies
from zelda.config.models import RunFile
from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.results import Results, suite_of
from zelda.records.run_folder import RunFolder
from zelda.runs.control import POLL_SECONDS, worker_died, worker_lives

RunStatus = Literal["cancelled", "pending", "running", "error", "completed"]


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    file: RunFile
    status: RunStatus
    evaluations: list[Evaluation]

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
    def reason(self) -> str | None:
        """Why some evaluations were skipped."""
        return next(
            (evaluation.skipped for evaluation in self.evaluations if evaluation.skipped), None
        )

    @functools.cached_property
    def tallies(self) -> list[Tally]:
        return tallies(self.evaluations)

    @functools.cached_property
    def comparisons(self) -> list[Comparison]:
        """None where scripted results are mixed with real ones."""
        mixed = len({e.scripted for e in self.evaluations if e.timestamp}) > 1
        return [] if mixed else comparisons_within(self.evaluations)

    @functools.cached_property
    def coverage(self) -> list[PieceCoverage]:
        return coverage(self.evaluations)

    @property
    def scripted(self) -> bool:
        return any(evaluation.scripted for evaluation in self.evaluations)


def read_run(results: Results, id: str, read: Mapping[str, Evaluation] | None = None) -> Run:
    """`read` holds evaluations that the caller has just read."""
    folder = results.run(id)
    file = folder.load()
    lives = functools.cache(worker_lives)
    ids = dict.fromkeys(task.task_id for task in file.tasks)
    evaluations = [(read or {}).get(task) or read_member(results, task, lives) for task in ids]
    return Run(folder, file, status_of(folder, {e.status for e in evaluations}), evaluations)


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
    """The record, corrected where it still waits for a worker that is gone."""
    evaluation = results.load(id)
    if not (evaluation.unfinished and evaluation.run_id):
        return evaluation
    run = results.run(evaluation.run_id)
    had_worker = run.worker_pid.exists()
    if had_worker and lives(run):
        return evaluation
    evaluation = results.load(id)  # The worker may have finished it since the first reading.
    if evaluation.unfinished and run.cancel_request.exists():
        return evaluation.with_(status="cancelled")
    if evaluation.unfinished and (had_worker or not run.path.exists()):
        return evaluation.failed_with(worker_died(run))
    return evaluation


def read_member(
    results: Results, id: str, lives: Callable[[RunFolder], bool] = worker_lives
) -> Evaluation:
    """One that is missing or damaged stands as an error, and hides none of the others."""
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
    """A run that has ended stays as it is."""
    run = read_run(results, id)
    if run.status in ("pending", "running"):
        run.folder.cancel_request.touch()


async def cancel_and_wait(results: Results, id: str) -> Run:
    """It gives up waiting, though not the request, where a container is slow to stop."""
    await asyncio.to_thread(request_cancel, results, id)
    give_up = time.monotonic() + 10
    while worker_lives(results.run(id)) and time.monotonic() < give_up:
        await asyncio.sleep(POLL_SECONDS)
    return await asyncio.to_thread(read_run, results, id)
