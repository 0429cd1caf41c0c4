"""Evaluations on the machine that the run was started on."""

import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path

from zelda.evaluation import evaluate
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.runs.plan import Plan
from zelda.worker.host import open_host
from zelda.worker.journal import Journal, Ledger
from zelda.worker.scheduler import Evaluate
from zelda.worker.trials import Trials
from zelda.workspace.places import open_store


@contextlib.asynccontextmanager
async def on_this_machine(
    ledger: Ledger, plan: Plan, project_root: Path, seeds: Path
) -> AsyncIterator[Evaluate]:
    trials = Trials(open_store(project_root, execute), seeds, ledger.starts)
    suites = [origin.resolved_suite() for origin in ledger.origins]
    folder = ledger.origins[0].project_folder
    async with open_host(ledger.run.id, plan, suites, os.environ, project_root, folder) as host:

        async def evaluate_here(record: Evaluation, journal: Journal) -> Evaluation:
            return await evaluate(await trials.of(record, journal.stored_work()), host, journal)

        yield evaluate_here
