"""Plan a run: its evaluations get their ids and records before any of them starts."""

from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Planned:
    provenance: Provenance
    backend: Backend


def write_run(results: Results, plan: Plan, planned: Sequence[Planned]) -> RunFolder:
    run = results.new_run()
    records = [_record(results, run, plan, one) for one in planned]
    for record in records:
        results.save(record)
    plan.save(run.plan)
    # Last, because run.yaml is what makes the folder a run.
    tasks = [TaskRef(task_id=record.id) for record in records]
    run.save(RunFile(id=run.id, created_at=timestamp(), status="pending", tasks=tasks))
    return run


def _record(results: Results, run: RunFolder, plan: Plan, planned: Planned) -> Evaluation:
    suite = planned.provenance.resolved_suite()
    return Evaluation(
        format_version=FORMAT_VERSION,
        id=results.new_evaluation_id(suite.name),
        timestamp=timestamp(),
        test_suite=SuiteSummary.model_validate({"name": suite.name, **suite.as_json()}),
        run_id=run.id,
        status="pending",
        scripted=plan.script is not None,
        requested_backend=suite.execution.backend,
        execution_backend=planned.backend,
        provenance=planned.provenance,
    )
