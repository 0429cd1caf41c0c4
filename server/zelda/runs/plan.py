"""Plans a run, so that its evaluations have their ids and records before any of them starts."""

import random
from collections.abc import Iterator, Sequence, Set
from typing import Literal, Self

from pydantic import Field

from zelda.agents.scripted.script import Script
from zelda.config.models import RunFile, TaskRef
from zelda.experiment.gates import Gates
from zelda.records.evaluation import Evaluation, EvaluationSpec
from zelda.records.files import Record, timestamp
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.sandbox.detection import Runtime

# This is enough to overlap the waits for the model, and few enough for a new key's rate limit.
DEFAULT_JOBS = 4


class Slot(Record):
    cell: int
    trial: int
    batch: int


class Plan(Record):
    """Holds plan.json: what the worker needs, and enough to make any evaluation's record again."""

    format_version: Literal[1] = 1
    script: Script | None = None
    runtime: Runtime = Field(default_factory=lambda: Runtime(None))
    scheduler: str | None = None
    """This is the address of the cluster that evaluates in place of this machine."""
    jobs: int = DEFAULT_JOBS
    budget_usd: float | None = None
    default_model: str | None = None
    """The set-up names this model, for the suites that name none."""
    cells: list[EvaluationSpec] = []
    """There is one for each suite and variant."""
    slots: dict[str, Slot] = {}
    seed: int | None = None
    """In a comparison, this decides the order of the trials within each round."""
    gates: Gates = Gates()
    """A run stops early only if its remaining trials could not change what these gates say."""

    def new_evaluation(self, slot: Slot, id: str, run_id: str) -> Evaluation:
        return self.cells[slot.cell].new_evaluation(id, run_id, trial=slot.trial, batch=slot.batch)

    def with_cells(self, cells: list[EvaluationSpec]) -> Self:
        return self._with(cells=cells)

    def with_more_slots(self, slots: dict[str, Slot]) -> Self:
        return self._with(slots=self.slots | slots)

    def without_slots(self, ids: Set[str]) -> Self:
        return self._with(slots={id: slot for id, slot in self.slots.items() if id not in ids})

    def with_gates(self, gates: Gates) -> Self:
        return self._with(gates=gates)

    def stages(self, waiting: Sequence[str]) -> list[list[str]]:
        """Puts the waiting evaluations in the order in which they start, divided at the looks.

        Once trials have been added, the user has asked for a number, and there are no looks.
        """
        if self.seed is None or not all(id in self.slots for id in waiting):
            return [list(waiting)]
        procedure = self.cells[0].procedure
        added = any(slot.batch > 1 for slot in self.slots.values())
        looks = procedure.looks if procedure and not added else ()
        stages: list[list[str]] = [[] for _ in range(len(looks) + 1)]
        for id in sorted(waiting, key=lambda id: self._turn(self.slots[id])):
            stages[sum(self.slots[id].trial > look for look in looks)].append(id)
        return stages

    def _turn(self, slot: Slot) -> tuple[int, int, float, float]:
        """Shuffles the suites within a round, and the variants within a suite.

        A suite's variants so start side by side, and meet the same load and the same cache.
        """
        of_suite, of_cell = (
            random.Random(f"{self.seed} {slot.trial} {what}").random()
            for what in (f"suite {self.cells[slot.cell].suite}", f"cell {slot.cell}")
        )
        return slot.batch, slot.trial, of_suite, of_cell

    def resumed(
        self, runtime: Runtime, scheduler: str | None, jobs: int, budget_usd: float | None
    ) -> Self:
        return self._with(runtime=runtime, scheduler=scheduler, jobs=jobs, budget_usd=budget_usd)

    def next_batch(self, trials: Sequence[int]) -> Iterator[Slot]:
        """Yields the slots for `trials[cell]` more trials of each cell, round by round."""
        batch = max((slot.batch for slot in self.slots.values()), default=0) + 1
        made = [0] * len(self.cells)
        for slot in self.slots.values():
            made[slot.cell] = max(made[slot.cell], slot.trial)
        for number in range(1, max(trials, default=0) + 1):
            cells = [cell for cell, wanted in enumerate(trials) if number <= wanted]
            for cell in cells if number % 2 else reversed(cells):
                yield Slot(cell=cell, trial=made[cell] + number, batch=batch)


def add_batch(results: Results, run: RunFolder, plan: Plan, trials: Sequence[int]) -> list[str]:
    """Stores the new evaluations and the plan, and returns the evaluations' ids."""
    slots = {}
    for slot in plan.next_batch(trials):
        slots[id := results.new_evaluation_id(plan.cells[slot.cell].suite)] = slot
        # There is no need to wait for the disk: if a power cut damages this record, `resume` makes
        # it again from the plan.
        results.save(plan.new_evaluation(slot, id, run.id), durable=False)
    plan.with_more_slots(slots).save(run.plan)
    return list(slots)


def write_run_file(run: RunFolder, ids: Sequence[str], **notes: str | None) -> None:
    """Writes run.yaml. Call this last, because that file is what makes a folder a run."""
    file = {"id": run.id, "created_at": timestamp(), "status": "pending"}
    file |= {key: text for key, text in notes.items() if text}
    run.save(RunFile.model_validate({**file, "tasks": [TaskRef(task_id=id) for id in ids]}))
