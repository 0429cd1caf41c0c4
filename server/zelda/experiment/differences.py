"""Finds what differed between evaluations: the set-up, and all else that could explain a result."""

from collections.abc import Callable, Sequence

from zelda.config.agents import DEFAULT_AGENT_NAME
from zelda.records.evaluation import Evaluation
from zelda.records.variant import WORKING_TREE


def piece_differences(before: Evaluation, after: Evaluation) -> dict[str, str] | None:
    """Returns `added`, `removed` or `changed` for each piece that differs.

    The result is None if either set-up was not recorded.
    """
    if not (before.provenance and after.provenance):
        return None
    old, new = before.provenance.pieces, after.provenance.pieces
    return {
        piece: "added" if piece not in old else "removed" if piece not in new else "changed"
        for piece in old | new
        if old.get(piece) != new.get(piece)
    }


def _task_and_grading(evaluation: Evaluation) -> object:
    stored = evaluation.provenance.suite if evaluation.provenance else {}
    summary, execution = evaluation.test_suite, evaluation.test_suite.execution
    graded_by = [
        stored.get(key)
        for key in ("buildCommand", "testCommand", "hiddenTests", "judgeModel", "expect")
    ]
    return summary.prompt, summary.acceptance_criteria, execution.get("maxTurns"), graded_by


_CONDITIONS: dict[str, Callable[[Evaluation], object]] = {
    "The suite": _task_and_grading,
    "The code": lambda e: e.provenance and e.provenance.code,
    "The model": lambda e: (
        e.provenance.models[:1] if e.provenance else e.test_suite.execution.get("model")
    ),
    "The effort": lambda e: e.test_suite.execution.get("effort") or "the default",
    "The agent": lambda e: e.test_suite.execution.get("agent") or DEFAULT_AGENT_NAME,
    "The agent's version": lambda e: e.provenance and e.provenance.claude_code_version,
    "The backend": lambda e: e.execution_backend,
}
_UNDER_TEST = {
    "model": "The model",
    "effort": "The effort",
    "version": "The agent's version",
    "agent": "The agent",
}


def other_differences(first: Sequence[Evaluation], second: Sequence[Evaluation]) -> list[str]:
    def seen(evaluations: Sequence[Evaluation], read: Callable[[Evaluation], object]) -> set[str]:
        return {repr(value) for e in evaluations if e.status == "done" and (value := read(e))}

    sides = {name: (seen(first, read), seen(second, read)) for name, read in _CONDITIONS.items()}
    sides = {name: (a, b) for name, (a, b) in sides.items() if a and b}
    asked = _under_test(first, second)
    if asked == "The agent":  # Each agent has its own models and versions.
        sides = {k: v for k, v in sides.items() if k not in ("The model", "The agent's version")}
    found = [f"{name} differed too." for name, (a, b) in sides.items() if a != b and name != asked]
    if asked == "The model":  # Sub-agents can use one model on both sides, so all of them count.
        sides[asked] = (seen(first, _models), seen(second, _models))
    if asked in sides and sides[asked][0] and sides[asked][0] == sides[asked][1]:
        found.append(f"{asked} turned out to be the same on both sides.")
    return found


def _models(evaluation: Evaluation) -> object:
    return evaluation.provenance and evaluation.provenance.models


def _under_test(first: Sequence[Evaluation], second: Sequence[Evaluation]) -> str:
    """Names the condition that one run was asked to vary between these sides, if there is one."""
    ours, theirs = {e.variant for e in first}, {e.variant for e in second}
    if ours != {WORKING_TREE} or len(theirs) != 1:
        return ""
    return _UNDER_TEST.get(theirs.pop().kind, "")
