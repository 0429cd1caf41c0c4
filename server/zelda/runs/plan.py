"""Plan a run: its evaluations get their ids and records before any of them starts."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from zelda.agent.script import Script
from zelda.config.models import Backend, RunFile, TaskRef
from zelda.records.evaluation import Evaluation, Provenance, SuiteSummary
from zelda.records.files import FORMAT_VERSION, Record, timestamp
from zelda.records.results import Results
from zelda.records.run_folder import RunFolder
from zelda.sandbox.detection import Runtime


class Plan(Record):
    """plan.json: what the worker needs to know that no single evaluation's record says."""

    format_version: Literal[1] = 1
    script: Script | None = None
    runtime: Runtime = Field(default_factory=lambda: Runtime(None))


def draft(origin: Provenance, backend: Backend, *, scripted: bool) -> Evaluation:
    """An evaluation that has no id yet."""
    return Evaluation(
        format_version=FORMAT_VERSION,
        id="",
        timestamp="",
        test_suite=SuiteSummary.of(origin.suite),
        status="pending",
        scripted=scripted,
        requested_backend=origin.suite["execution"]["backend"],
        execution_backend=backend,
        provenance=origin,
    )


def write_run(
    results: Results, plan: Plan, evaluations: Sequence[Evaluation], **notes: str | None
) -> RunFolder:
    run = results.new_run()
    tasks = [TaskRef(task_id=enlist(results, run, evaluation)) for evaluation in evaluations]
    plan.save(run.plan)
    # Last, because run.yaml is what makes the folder a run.
    file = {"id": run.id, "created_at": timestamp(), "status": "pending", "tasks": tasks}
    run.save(RunFile.model_validate(file | {key: text for key, text in notes.items() if text}))
    return run


def enlist(results: Results, run: RunFolder, evaluation: Evaluation) -> str:
    """Store an evaluation as waiting for this run's worker, and give its id."""
    if not evaluation.id:
        evaluation = evaluation.with_(
            id=results.new_evaluation_id(evaluation.suite), timestamp=timestamp()
        )
    results.save(evaluation.with_(run_id=run.id, status="pending", outcome=None, error=None))
    return evaluation.id
