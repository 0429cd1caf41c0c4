"""Carry out a run's waiting evaluations, until they are done or something says stop.

It holds ids, not records, so that its memory does not grow with the run.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from zelda.errors import explain
from zelda.records.evaluation import Evaluation
from zelda.worker.journal import Journal, Ledger
from zelda.worker.pace import Pace, met_outage

Evaluate = Callable[[Evaluation, Journal], Awaitable[Evaluation]]
"""One evaluation in and one record out, wherever that happens. A cancel gives a record too."""

# About what it takes to store one evaluation. Those of like length that start together also end
# together, and all their slots then stand empty until the last of them is on the disk.
_SPACING_SECONDS = 0.01


class Scheduler:
    def __init__(self, ledger: Ledger, pace: Pace, evaluate: Evaluate) -> None:
        self._ledger = ledger
        self._pace = pace
        self._evaluate = evaluate
        self._waiting = deque(ledger.waiting)
        self._retried: set[str] = set()

    async def run(self) -> None:
        """What it does not start stays waiting."""
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while self._may_start() and len(running) < self._pace.width:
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
        stopped = self._pace.fatal or self._pace.over_budget or self._ledger.cancelled
        return bool(self._waiting) and not stopped

    async def _attempt(self, id: str) -> None:
        journal = self._ledger.journal(id, on_retry=self._pace.retried)
        before = journal.start()
        try:
            after = await self._evaluate(before, journal)
        except Exception as error:
            after = before.failed_with(explain(error))
        self._pace.ended(before, after)
        # An outage before the model's first word has cost nothing, so one more try is free.
        if met_outage(after) and not after.turn_count and id not in self._retried:
            self._retried.add(id)
            journal.put_back(after)
            self._waiting.append(id)
        else:
            journal.finish(after)
