"""Plan a run: its evaluations get their ids and records before any of them starts."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from zelda.agent.script import Script
from zelda.config.models import Backend, RunFile, TaskRef
from zelda.records.evaluation import WORKING_TREE, Evaluation, Provenance, SuiteSummary
from zelda.records.files import FORMAT_VERSION, Record, timestamp
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.sandbox.detection import Runtime

# Enough to overlap the waits for the model, and few enough for a new key's rate limit.
DEFAULT_JOBS = 4


class Slot(Record):
    cell: int
    trial: int
    batch: int


class Plan(Record):
    """plan.json: what the worker needs, and what it takes to make any evaluation's record again."""

    format_version: Literal[1] = 1
    script: Script | None = None
    runtime: Runtime = Field(default_factory=lambda: Runtime(None))
    scheduler: str | None = None
    """The address of the cluster that evaluates, in place of this machine."""
    jobs: int = DEFAULT_JOBS
    budget_usd: float | None = None
    cells: list[Evaluation] = []
    """A draft for each suite and variant."""
    slots: dict[str, Slot] = {}

    def record(self, slot: Slot) -> Evaluation:
        return self.cells[slot.cell].with_(
            trial=slot.trial, batch=slot.batch, timestamp=timestamp()
        )

    def next_batch(self, trials: Sequence[int]) -> Iterator[Slot]:
        """So many more for each cell, interleaved, so that a drift hits all variants alike."""
        batch = max((slot.batch for slot in self.slots.values()), default=0) + 1
        made = [0] * len(self.cells)
        for slot in self.slots.values():
            made[slot.cell] = max(made[slot.cell], slot.trial)
        for number in range(1, max(trials, default=0) + 1):
            cells = [cell for cell, wanted in enumerate(trials) if number <= wanted]
            for cell in cells if number % 2 else reversed(cells):
                yield Slot(cell=cell, trial=made[cell] + number, batch=batch)


def draft(
    origin: Provenance, backend: Backend, variant: str = WORKING_TREE, *, scripted: bool
) -> Evaluation:
    return Evaluation(
        format_version=FORMAT_VERSION,
        id="",
        timestamp="",
        test_suite=SuiteSummary.of(origin.suite),
        variant=variant,
        status="pending",
        scripted=scripted,
        requested_backend=origin.suite["execution"]["backend"],
        execution_backend=backend,
        provenance=origin,
    )


def add_batch(results: Results, run: RunFolder, plan: Plan, trials: Sequence[int]) -> list[str]:
    """Store the new evaluations and the plan, and give their ids."""
    slots = {}
    for slot in plan.next_batch(trials):
        record = plan.record(slot)
        slots[id := results.new_evaluation_id(record.suite)] = slot
        # `resume` makes one that a power cut damaged again, from the plan.
        results.save(record.with_(id=id, run_id=run.id), durable=False)
    plan.with_(slots=plan.slots | slots).save(run.plan)
    return list(slots)


def enlist(results: Results, run: RunFolder, evaluation: Evaluation) -> None:
    """Store an evaluation as waiting for this run's worker."""
    waiting = evaluation.with_(
        run_id=run.id,
        status="pending",
        outcome=None,
        error=None,
        regrading_error=None,
        skipped=None,
        worker=None,
    )
    results.save(waiting)


def announce(run: RunFolder, ids: Sequence[str], **notes: str | None) -> None:
    """Last of all, because run.yaml is what makes a folder a run."""
    file = {"id": run.id, "created_at": timestamp(), "status": "pending"}
    file |= {key: text for key, text in notes.items() if text}
    run.save(RunFile.model_validate({**file, "tasks": [TaskRef(task_id=id) for id in ids]}))
