"""Carry out a run's evaluations, until they are done or someone cancels."""

import asyncio
import contextlib
import signal
from pathlib import Path

from zelda.errors import Code, explain
from zelda.evaluation import evaluate
from zelda.process import execute
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.runs.control import POLL_SECONDS
from zelda.runs.plan import Plan
from zelda.runs.status import read_run
from zelda.worker.host import open_host
from zelda.worker.journal import Journal, note_run
from zelda.worker.trials import Trials
from zelda.workspace.places import cache_folder, open_store, project_key, remove_tree


async def carry_out(run: RunFolder, project_root: Path) -> None:
    results = Results(run.path.parent)
    journals = [Journal(results, run, results.load(task.task_id)) for task in run.load().tasks]
    seeds = cache_folder() / "seeds" / project_key(project_root) / run.id
    with contextlib.suppress(NotImplementedError):  # Windows has no such signal.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, run.cancel_request.touch)

    note_run(run, "run_started", "running")
    work = asyncio.create_task(_evaluate_all(run, project_root, journals, seeds))
    while not work.done() and not run.cancel_request.exists():
        await asyncio.wait([work], timeout=POLL_SECONDS)
    work.cancel()
    await asyncio.wait([work])

    failure = None if work.cancelled() else work.exception()
    for journal in journals:
        if journal.record.unfinished and isinstance(failure, Exception):
            journal.finish(journal.record.failed_with(explain(failure)))
        elif journal.record.unfinished:
            journal.finish(journal.record.with_(status="cancelled"))
    remove_tree(seeds)
    note_run(run, "run_finished", read_run(results, run.id).status)


async def _evaluate_all(
    run: RunFolder, project_root: Path, journals: list[Journal], seeds: Path
) -> None:
    origins = [journal.record.provenance for journal in journals if journal.record.provenance]
    trials = Trials(open_store(project_root, execute), Results(run.path.parent), seeds)
    async with open_host(run.id, Plan.load(run.plan), project_root, origins) as host:
        for journal in journals:
            if run.cancel_request.exists():
                return
            record = await evaluate(await trials.of(journal.start()), host, journal)
            journal.finish(record)
            if record.error and record.error.code == Code.API_KEY_REFUSED:
                raise record.error.as_error()
