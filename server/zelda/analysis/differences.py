"""What differed between evaluations: the set-up, and whatever else could explain a result."""

from collections.abc import Callable, Sequence

from zelda.records.evaluation import Evaluation


def piece_differences(before: Evaluation, after: Evaluation) -> dict[str, str] | None:
    """`added`, `removed` or `changed` for each piece. None where a set-up was not recorded."""
    if not (before.provenance and after.provenance):
        return None
    old, new = before.provenance.pieces, after.provenance.pieces
    return {
        piece: "added" if piece not in old else "removed" if piece not in new else "changed"
        for piece in old | new
        if old.get(piece) != new.get(piece)
    }


def _suite(evaluation: Evaluation) -> object:
    stored = evaluation.provenance.suite if evaluation.provenance else {}
    summary, execution = evaluation.test_suite, evaluation.test_suite.execution
    graded_by = [
        stored.get(key) for key in ("buildCommand", "testCommand", "hiddenTests", "judgeModel")
    ]
    return summary.prompt, summary.acceptance_criteria, execution.get("maxTurns"), graded_by


_FACTS: dict[str, Callable[[Evaluation], object]] = {
    "The suite": _suite,
    "The code": lambda e: e.provenance and e.provenance.code,
    "The model": lambda e: (
        e.provenance.models[:1] if e.provenance else e.test_suite.execution.get("model")
    ),
    "The version of Claude Code": lambda e: e.provenance and e.provenance.claude_code_version,
    "The backend": lambda e: e.execution_backend,
}


def other_differences(first: Sequence[Evaluation], second: Sequence[Evaluation]) -> list[str]:
    def seen(evaluations: Sequence[Evaluation], fact: Callable[[Evaluation], object]) -> set[str]:
        return {repr(value) for e in evaluations if e.status == "done" and (value := fact(e))}

    sides = {name: (seen(first, fact), seen(second, fact)) for name, fact in _FACTS.items()}
    return [f"{name} differed too." for name, (a, b) in sides.items() if a and b and a != b]
