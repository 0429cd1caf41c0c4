"""Evaluations on the machine that the run was started on."""

import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path

from zelda.evaluation import evaluate
from zelda.grading.score import needs_judge
from zelda.process import execute
from zelda.records.evaluation import Evaluation
from zelda.runs.plan import Plan
from zelda.runs.project_variables import project_variables
from zelda.worker.host import open_host
from zelda.worker.scheduler import Evaluate
from zelda.worker.trials import TrialLoader
from zelda.worker.writers import EvaluationWriter, RunWriter
from zelda.workspace.places import open_store


@contextlib.asynccontextmanager
async def on_this_machine(
    run_writer: RunWriter, plan: Plan, project_root: Path, seeds: Path
) -> AsyncIterator[Evaluate]:
    trials = TrialLoader(open_store(project_root, execute), seeds, run_writer.starts)
    suites = [origin.resolved_suite() for origin in run_writer.origins]
    folder = run_writer.origins[0].project_folder
    variables = await project_variables(open_store(project_root, execute), run_writer.origins)
    run_id = run_writer.run.id
    async with open_host(
        run_id,
        plan,
        suites,
        os.environ,
        project_root,
        variables,
        folder,
        at_home=True,
        needs_model=_needs_model(run_writer),
    ) as host_for:

        async def evaluate_here(record: Evaluation, writer: EvaluationWriter) -> Evaluation:
            async with trials.open(record, writer.stored_work()) as trial:
                return await evaluate(trial, host_for(trial.plan.suite), writer)

        yield evaluate_here


def _needs_model(run_writer: RunWriter) -> bool:
    """No model is needed where the waiting work is all stored, and checks alone grade it."""
    results = run_writer.results
    # A trim starts further sessions once the waiting evaluations are done.
    return run_writer.run.trim.exists() or any(
        not results.has_work(id) or needs_judge(results.load(id).as_it_ran())
        for id in run_writer.waiting
    )
