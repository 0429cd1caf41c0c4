"""A worker's life: take up what waits in a run, and leave every evaluation with an ending."""

import asyncio
import contextlib
import signal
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
from zelda.worker.scheduler import Scheduler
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
    trials = Trials(open_store(project_root, execute), ledger.results, seeds, ledger.starts)
    try:
        async with open_host(ledger.run.id, plan, project_root, ledger.origins) as host:

            async def here(record: Evaluation, journal: Journal) -> Evaluation:
                return await evaluate(await trials.of(record), host, journal)

            await Scheduler(ledger, pace, here).run()
    finally:
        remove_tree(seeds)
