"""A worker's life: take up what waits in a run, and leave every evaluation with an ending."""

import asyncio
import contextlib
import gc
import signal
from collections.abc import Callable
from pathlib import Path

from zelda.errors import explain
from zelda.records.evaluation import Failure
from zelda.records.run_folder import RunFolder
from zelda.runs.control import POLL_SECONDS
from zelda.runs.plan import Plan
from zelda.worker.journal import Ledger
from zelda.worker.pace import Pace
from zelda.worker.scheduler import Evaluate, Scheduler
from zelda.workspace.places import project_key, remove_tree, seeds_folder

Place = Callable[[Ledger, Plan, Path, Path], contextlib.AbstractAsyncContextManager[Evaluate]]


def place_for(*, cluster: bool) -> Place:
    """Each is slow to import: one needs Dask, which is an extra, and the other the agent SDK."""
    if cluster:
        from zelda.worker.cluster.dispatch import on_the_cluster

        return on_the_cluster
    from zelda.worker.here import on_this_machine

    return on_this_machine


async def carry_out(run: RunFolder, project_root: Path) -> None:
    with contextlib.suppress(NotImplementedError):  # Windows has no such signal.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, run.cancel_request.touch)
    plan = Plan.load(run.plan)
    place = place_for(cluster=bool(plan.scheduler))
    gc.freeze()  # The collector has been off: imports make many objects and no garbage.
    gc.enable()
    ledger = Ledger(run)
    pace = Pace(plan.jobs, plan.budget_usd, ledger.spent_usd)

    ledger.open()
    work = asyncio.create_task(_schedule(place, ledger, plan, pace, project_root))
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


async def _schedule(
    place: Place, ledger: Ledger, plan: Plan, pace: Pace, project_root: Path
) -> None:
    if not ledger.waiting:
        return
    seeds = seeds_folder(project_key(project_root)) / ledger.run.id
    remove_tree(seeds)  # A killed worker's.
    try:
        async with place(ledger, plan, project_root, seeds) as evaluate_one:
            await Scheduler(ledger, pace, evaluate_one).run()
    finally:
        remove_tree(seeds)
