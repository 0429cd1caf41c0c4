"""Runs whole comparisons in memory, through the product's own plan, scheduler and statistics.

Only the agent and the disk are replaced. A `world` is a function of a random generator, a suite's
number, a variant and the share of the run that has passed, and returns that trial's `Figures`.
"""

import asyncio
import functools
import random
from dataclasses import dataclass
from types import SimpleNamespace

from zelda.experiment.comparison import comparisons_within
from zelda.experiment.gates import Gates
from zelda.experiment.sample_size import trials_for_a_large_effect
from zelda.records.evaluation import EvaluationSpec, ExpectationResult, SuiteSummary
from zelda.records.procedure import Margins, Procedure
from zelda.records.variant import NO_SETUP, WORKING_TREE
from zelda.runs.plan import Plan
from zelda.worker.scheduler import Scheduler
from zelda.worker.throttle import Throttle


@dataclass(frozen=True)
class Figures:
    passed: bool
    seconds: float
    cost_usd: float
    followed: tuple[bool, ...] = ()
    """Whether each of the expectations, which are named by their numbers, was followed."""

    def as_fields(self):
        return {
            "status": "done",
            "outcome": "passed" if self.passed else "failed",
            "session_duration_ms": round(self.seconds * 1000),
            "session_cost_usd": self.cost_usd,
            "expectations": [_result(*one) for one in enumerate(self.followed)],
        }


@functools.cache
def _result(number, followed):
    return ExpectationResult(name=str(number), result="followed" if followed else "broken")


class RunInMemory:
    """Stands in for the worker's `RunWriter`."""

    cancelled = False
    net = SimpleNamespace(failure=None)

    def __init__(self, world, seed, suites=5, gates=None):
        rounds = trials_for_a_large_effect(suites, 1)
        procedure = Procedure.group_sequential(rounds, Margins())
        cells = [
            EvaluationSpec(test_suite=SuiteSummary(name=str(n)), variant=side, procedure=procedure)
            for n in range(suites)
            for side in (WORKING_TREE, NO_SETUP)
        ]
        self.plan = Plan(cells=cells, seed=seed, gates=gates or Gates())
        self.evaluations = {}
        self._world, self._random, self._ended = world, random.Random(seed), 0
        self.add_rounds(rounds)
        self._planned = len(self.evaluations)

    def add_rounds(self, rounds):
        new = self.plan.next_batch([rounds] * len(self.plan.cells))
        slots = {f"{slot.batch}-{slot.trial}-{slot.cell}": slot for slot in new}
        self.evaluations |= {id: self.plan.new_evaluation(one, id, "") for id, one in slots.items()}
        self.plan = self.plan.with_more_slots(slots)

    async def run(self):
        await Scheduler(self, Throttle(4, None, 0), self._evaluate).run(self.plan)
        (comparison,) = comparisons_within(self.records())
        return comparison

    async def _evaluate(self, record, writer):
        share = min(self._ended / self._planned, 1)
        self._ended += 1
        figures = self._world(self._random, int(record.suite), record.variant, share)
        return record.model_copy(update=figures.as_fields())

    @property
    def waiting(self):
        return [id for id, record in self.evaluations.items() if record.unfinished]

    def records(self):
        return list(self.evaluations.values())

    def writer_for(self, id, on_retry):
        return SimpleNamespace(
            start=lambda: self.evaluations[id],
            keep_traceback=lambda text: None,
            finish=lambda record: self.evaluations.update({id: record}),
        )

    def drop(self, ids):
        self.plan = self.plan.without_slots(ids)
        self.evaluations = {id: one for id, one in self.evaluations.items() if id not in ids}


def replay(world, seeds, *, additions=0, **options):
    """Runs one experiment for each seed, and returns the last comparison of each.

    With `additions`, four rounds are added up to that many times, until some measure has a verdict.
    """

    async def experiment(seed):
        run = RunInMemory(world, seed, **options)
        comparison = await run.run()
        for _ in range(additions):
            if has_a_winner(comparison):
                break
            run.add_rounds(4)
            comparison = await run.run()
        return comparison

    async def side_by_side():  # The scheduler waits a moment between starts.
        return await asyncio.gather(*map(experiment, seeds))

    return asyncio.run(side_by_side())


def has_a_winner(comparison):
    return any(measure.verdict in ("better", "worse") for measure in comparison.measures)


def size(comparison):
    return len(comparison.variant_trials) + len(comparison.baseline_trials)
