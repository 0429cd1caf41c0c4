"""What `zelda compare` was given: two evaluations, or two runs."""

from zelda.analysis.comparison import Comparison
from zelda.analysis.statistics import alpha_of
from zelda.errors import Code, ZeldaError
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.records.results import Results
from zelda.report.text import counted
from zelda.runs.ids import find_id, one_evaluation
from zelda.runs.status import read_evaluation, read_run


def compare(
    results: Results, first: str, second: str
) -> Comparison | tuple[Evaluation, Evaluation]:
    """Of two runs, the second is held against the first, each with its working tree's trials."""
    ids = [find_id(results, name, "run", "evaluation") for name in (first, second)]
    if not all(map(results.is_run, ids)):
        a, b = (read_evaluation(results, one_evaluation(results, n)) for n in (first, second))
        _refuse_a_mix([a, b])
        return a, b
    theirs, ours = (
        [e for e in read_run(results, id).evaluations if e.variant == WORKING_TREE] for id in ids
    )
    _refuse_a_mix(ours + theirs)
    if both := {e.id for e in ours} & {e.id for e in theirs}:
        raise _refusal(
            f"{ids[0]} and {ids[1]} share {counted(len(both), 'evaluation')}",
            "A trial cannot be held against itself. Compare runs that share none.",
        )
    if {e.suite for e in ours}.isdisjoint(e.suite for e in theirs):
        raise _refusal(
            f"{ids[0]} and {ids[1]} have no suite in common",
            "Run the same suites in both. The trials of a baseline do not count.",
        )
    alpha = alpha_of(max(evaluation.batch for evaluation in ours + theirs))
    return Comparison(ids[1], ids[0], ours, theirs, alpha)


def _refuse_a_mix(evaluations: list[Evaluation]) -> None:
    if len({evaluation.scripted for evaluation in evaluations if evaluation.timestamp}) > 1:
        raise _refusal(
            "One side is scripted and the other is not",
            "A script says nothing about a real model. Compare like with like.",
        )


def _refusal(message: str, remedy: str) -> ZeldaError:
    return ZeldaError(Code.NOT_COMPARABLE, message, remedy)
