"""The JSON that programs rely on. Add to it; never rename or remove."""

from zelda.analysis.comparison import Change, Comparison
from zelda.analysis.coverage import PieceCoverage
from zelda.analysis.differences import other_differences, piece_differences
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
        "comparisons": [comparison_json(comparison) for comparison in run.comparisons],
        "coverage": [_coverage_json(piece) for piece in run.coverage],
    }


def comparison_json(comparison: Comparison) -> dict[str, object]:
    total, change = comparison.total, comparison.change
    before, after = comparison.theirs[0], comparison.ours[0]
    ablation = {"piece": comparison.piece, "effect": comparison.effect, "tokens": comparison.tokens}
    return {
        "variant": comparison.variant,
        "baseline": comparison.baseline,
        "passed": total.passed,
        "n": total.n,
        "baselinePassed": total.baseline_passed,
        "baselineN": total.baseline_n,
        "errors": comparison.count("error"),
        "ungraded": comparison.count("ungraded"),
        "difference": change and change.difference,
        "interval": change and change.interval,
        "p": comparison.p,
        "alpha": comparison.alpha,
        "verdict": comparison.verdict,
        **(ablation if comparison.piece else {}),
        "costUsd": _change_json(comparison.cost),
        "turns": _change_json(comparison.turns),
        "criteria": [{"criterion": c.what, **(_change_json(c) or {})} for c in comparison.criteria],
        "movedSuites": [ours.suite for ours, _ in comparison.moved],
        "pieces": piece_differences(before, after),
        "warnings": other_differences(comparison.ours, comparison.theirs),
    }


def _change_json(change: Change | None) -> dict[str, object] | None:
    return {"difference": change.difference, "interval": change.interval} if change else None


def _coverage_json(piece: PieceCoverage) -> dict[str, object]:
    opinion = {"followed": piece.followed, "broken": piece.broken, "missed": piece.missed}
    return {
        "piece": piece.piece,
        "kind": piece.kind,
        "tokens": piece.tokens,
        "evaluations": piece.evaluations,
        "loaded": piece.loaded,
        "used": piece.used,
        "untouched": piece.untouched,
        "judge": {"evaluations": piece.judged, **opinion} if piece.judged else None,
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
