"""A worker's life: take up what waits in a run, and leave every evaluation with an ending."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator
from pathlib import Path

from zelda.errors import explain
from zelda.evaluation import evaluate
from zelda.process import execute
from zelda.records.evaluation import Evaluation, Failure
from zelda.records.run_folder import RunFolder
from zelda.runs.control import POLL_SECONDS
from zelda.runs.plan import Plan
from zelda.worker.host import open_host
from zelda.worker.journal import Journal, Ledger
from zelda.worker.pace import Pace
from zelda.worker.scheduler import Evaluate, Scheduler
from zelda.worker.trials import Trials
from zelda.workspace.places import open_store, project_key, remove_tree, seeds_folder


async def carry_out(run: RunFolder, project_root: Path) -> None:
    with contextlib.suppress(NotImplementedError):  # Windows has no such signal.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, run.cancel_request.touch)
    ledger, plan = Ledger(run), Plan.load(run.plan)
    pace = Pace(plan.jobs, plan.budget_usd, ledger.spent_usd)

    ledger.open()
    work = asyncio.create_task(_schedule(ledger, plan, pace, project_root))
    while not work.done() and not ledger.cancelled:
        await asyncio.wait([work], timeout=POLL_SECONDS)
    work.cancel()
    await asyncio.wait([work])

    crash = None if work.cancelled() else work.exception()
    failure = Failure.of(explain(crash)) if isinstance(crash, Exception) else pace.fatal
    if failure:
        ledger.close(status="error", error=failure)
    else:
        ledger.close(status="cancelled", skipped=None if ledger.cancelled else pace.over_budget)


async def _schedule(ledger: Ledger, plan: Plan, pace: Pace, project_root: Path) -> None:
    if not ledger.waiting:
        return
    seeds = seeds_folder(project_key(project_root)) / ledger.run.id
    remove_tree(seeds)  # A killed worker's.
    place = _here
    if plan.scheduler:
        from zelda.worker.cluster.dispatch import on_the_cluster as place  # Dask is an extra.
    try:
        async with place(ledger, plan, project_root, seeds) as evaluate_one:
            await Scheduler(ledger, pace, evaluate_one).run()
    finally:
        remove_tree(seeds)


@contextlib.asynccontextmanager
async def _here(
    ledger: Ledger, plan: Plan, project_root: Path, seeds: Path
) -> AsyncIterator[Evaluate]:
    trials = Trials(open_store(project_root, execute), seeds, ledger.starts)
    suites = [origin.resolved_suite() for origin in ledger.origins]
    folder = ledger.origins[0].project_folder
    async with open_host(ledger.run.id, plan, suites, os.environ, project_root, folder) as host:

        async def evaluate_here(record: Evaluation, journal: Journal) -> Evaluation:
            return await evaluate(await trials.of(record, journal.stored_work()), host, journal)

        yield evaluate_here
