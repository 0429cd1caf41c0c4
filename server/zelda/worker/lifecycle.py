"""Takes up what waits in a run, and leaves every evaluation with an ending."""

import asyncio
import contextlib
import gc
import os
import signal
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path

from zelda.agents.registry import agent_named
from zelda.errors import explain
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.records.run_folder import RunFolder
from zelda.runs.control import POLL_SECONDS
from zelda.runs.plan import Plan
from zelda.runs.trim import add_stage, stage_sentence
from zelda.worker.scheduler import Evaluate, Scheduler
from zelda.worker.throttle import Throttle
from zelda.worker.writers import EvaluationWriter, RunWriter
from zelda.workspace.places import open_store, project_key, remove_tree, seeds_folder

# This much of the cache's disk is set aside during a run. If that disk fills, giving it up at the
# end makes room for the sessions that could not be stored.
_RESERVE_BYTES = 4 << 20

Evaluator = Callable[
    [RunWriter, Plan, Path, Path], contextlib.AbstractAsyncContextManager[Evaluate]
]


def load_evaluator(*, cluster: bool, agents: Iterable[str | None] = (None,)) -> Evaluator:
    """Imports only the evaluator that is needed, because Dask and the agent SDK are slow."""
    if cluster:
        from zelda.worker.cluster.dispatch import on_the_cluster

        return on_the_cluster
    from zelda.worker.here import on_this_machine

    for name in agents:
        agent_named(name).load()
    return on_this_machine


async def execute_run(run: RunFolder, project_root: Path) -> None:
    with contextlib.suppress(NotImplementedError):  # Windows has no such signal.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, run.cancel_request.touch)
    plan = Plan.load(run.plan)
    agents = {cell.provenance.agent for cell in plan.cells if cell.provenance}
    evaluator = load_evaluator(cluster=bool(plan.scheduler), agents=agents or (None,))
    gc.freeze()  # The collector has been off: imports make many objects and no garbage.
    gc.enable()
    await carry_out(run, plan, project_root, evaluator)


async def carry_out(run: RunFolder, plan: Plan, project_root: Path, evaluator: Evaluator) -> None:
    run_writer = RunWriter(run)
    throttle = Throttle(plan.jobs, plan.budget_usd, run_writer.spent_usd)

    run_writer.open()
    work = asyncio.create_task(_all_stages(evaluator, run_writer, plan, throttle, project_root))
    while not work.done() and not run_writer.cancelled:
        await asyncio.wait([work], timeout=POLL_SECONDS)
    work.cancel()
    await asyncio.wait([work])

    crash = None if work.cancelled() else work.exception()
    if isinstance(crash, Exception):
        with contextlib.suppress(OSError):  # The log lies among the results, which may be full.
            traceback.print_exception(crash)
        run_writer.close(lambda record: record.failed_with(explain(crash)))
    elif fatal := throttle.fatal:
        run_writer.close(lambda record: record.failed_with(fatal.as_error()))
    else:
        reason = None if run_writer.cancelled else throttle.over_budget
        run_writer.close(lambda record: record.cancelled(reason))


async def _all_stages(
    evaluator: Evaluator, run_writer: RunWriter, plan: Plan, throttle: Throttle, project_root: Path
) -> None:
    """Only a trim has several stages. Each opens the evaluator anew, because its trees are new."""
    run = run_writer.run
    await _schedule(evaluator, run_writer, plan, throttle, project_root)
    while run.trim.exists():
        if run_writer.waiting or run_writer.cancelled or run_writer.net.failure or throttle.fatal:
            return
        store = open_store(project_root, execute)
        if not (stage := await add_stage(run, run_writer.records(), store, project_root)):
            return
        run_writer.add_stage(stage, stage_sentence(stage))
        await _schedule(evaluator, run_writer, Plan.load(run.plan), throttle, project_root)


async def _schedule(
    evaluator: Evaluator, run_writer: RunWriter, plan: Plan, throttle: Throttle, project_root: Path
) -> None:
    if not run_writer.waiting:
        return
    seeds = seeds_folder(project_key(project_root)) / run_writer.run.id
    remove_tree(seeds)  # A killed worker may have left some.
    try:
        seeds.mkdir(parents=True)
        (seeds / "reserve").write_bytes(os.urandom(_RESERVE_BYTES))
        async with evaluator(run_writer, plan, project_root, seeds) as evaluate_one:

            async def if_it_can_be_stored(
                record: Evaluation, writer: EvaluationWriter
            ) -> Evaluation:
                if failure := run_writer.net.failure:
                    return record.failed_with(failure)
                return await evaluate_one(record, writer)

            await Scheduler(run_writer, throttle, if_it_can_be_stored).run(plan)
    finally:
        remove_tree(seeds)
