"""The JSON that programs rely on. Add to it; never rename or remove."""

from zelda.analysis.summary import Tally
from zelda.records.evaluation import Evaluation
from zelda.runs.status import Run


def run_summary_json(run: Run) -> dict[str, object]:
    return {
        "id": run.id,
        "status": run.status,
        "reason": run.reason,
        "createdAt": run.file.created_at,
        "phase": run.file.phase,
        "summary": run.file.summary,
        "scripted": run.scripted,
        "costUsd": run.cost_usd,
        "durationMs": run.duration_ms,
        "eventCount": run.event_count,
    }


def run_json(run: Run) -> dict[str, object]:
    return run_summary_json(run) | {
        "evaluations": [evaluation_json(evaluation) for evaluation in run.evaluations],
        "suites": [_tally_json(tally) for tally in run.tallies],
        "comparisons": [],
    }


def _tally_json(tally: Tally) -> dict[str, object]:
    return {
        "suite": tally.suite,
        "variant": tally.variant,
        "passed": tally.passed,
        "n": tally.n,
        "interval": tally.interval,
        "passPowK": {str(k): tally.all_pass(k) for k in (1, 2, 3)},
        "ungraded": tally.count("ungraded"),
        "errors": tally.count("error"),
        "costUsd": tally.cost_usd,
        "durationMs": tally.duration_ms,
        "failingCriteria": [{"criterion": text, "failed": n} for text, n in tally.failing_criteria],
    }


def evaluation_json(evaluation: Evaluation) -> dict[str, object]:
    return {
        "id": evaluation.id,
        "timestamp": evaluation.timestamp,
        "suite": evaluation.suite,
        "variant": evaluation.variant,
        "trial": evaluation.trial,
        "status": evaluation.status,
        "outcome": evaluation.outcome,
        "requestedBackend": evaluation.requested_backend,
        "executionBackend": evaluation.execution_backend,
        "scores": {name: metric.score for name, metric in evaluation.metrics.items()},
        "costUsd": evaluation.cost_usd,
        "scripted": evaluation.scripted,
        "error": evaluation.error.as_json() if evaluation.error else None,
    }
