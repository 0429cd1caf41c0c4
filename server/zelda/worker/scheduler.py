"""Carries out a run's waiting evaluations, until they are done or something says stop.

It holds ids, not records, so that its memory does not grow with the run.
"""

import asyncio
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Set

from zelda.errors import ZeldaError, explain
from zelda.experiment.stopping import can_stop
from zelda.records.evaluation import Evaluation
from zelda.runs.plan import Plan
from zelda.worker.throttle import Throttle, met_outage
from zelda.worker.writers import EvaluationWriter, RunWriter

Evaluate = Callable[[Evaluation, EvaluationWriter], Awaitable[Evaluation]]
"""Turns one evaluation into its record, wherever that happens. A cancel gives a record too."""

# Storing one evaluation takes about this long. Those of like length that start together also end
# together, and all their slots then stand empty until the last of them is on the disk.
_SPACING_SECONDS = 0.01


class Scheduler:
    def __init__(self, run_writer: RunWriter, throttle: Throttle, evaluate: Evaluate) -> None:
        self._run_writer = run_writer
        self._throttle = throttle
        self._evaluate = evaluate
        self._waiting: deque[str] = deque()
        self._retried: set[str] = set()

    async def run(self, plan: Plan) -> None:
        """Goes through the plan's stages, and looks at the results after each.

        What a budget, a failure or a cancel keeps from starting stays waiting.
        """
        stages = plan.stages(self._run_writer.waiting)
        while stages:
            self._waiting.extend(stages.pop(0))
            await self._run_waiting()
            if self._waiting or self._throttle.fatal:
                return
            later = {id for stage in stages for id in stage}
            if later and self._can_do_without(later, plan):
                self._run_writer.drop(later)
                return

    def _can_do_without(self, ids: Set[str], plan: Plan) -> bool:
        records = self._run_writer.records()
        ended = [record for record in records if record.id not in ids]
        remaining = [record for record in records if record.id in ids]
        # An earlier worker of a resumed run may have taken this look already, and gone on.
        last_round = max((record.trial for record in ended), default=0)
        if any(one.started_at or one.trial <= last_round for one in remaining):
            return False
        return can_stop(ended, remaining, plan.gates)

    async def _run_waiting(self) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while self._may_start() and len(running) < self._throttle.width:
                    running.add(asyncio.create_task(self._attempt(self._waiting.popleft())))
                    await asyncio.sleep(_SPACING_SECONDS)
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()  # A record that cannot be stored ends the run.
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _may_start(self) -> bool:
        stopped = self._throttle.fatal or self._throttle.over_budget or self._run_writer.cancelled
        return bool(self._waiting) and not stopped and not self._run_writer.net.failure

    async def _attempt(self, id: str) -> None:
        writer = self._run_writer.writer_for(id, on_retry=self._throttle.retried)
        before = writer.start()
        try:
            after = await self._evaluate(before, writer)
        except Exception as error:
            if not isinstance(error, ZeldaError):
                writer.keep_traceback(traceback.format_exc())
            after = before.failed_with(explain(error))
        self._throttle.ended(before, after)
        # An outage before the model's first word has cost nothing, so one more try is free.
        if met_outage(after) and not after.turn_count and id not in self._retried:
            self._retried.add(id)
            writer.put_back(after)
            self._waiting.append(id)
        else:
            writer.finish(after)
