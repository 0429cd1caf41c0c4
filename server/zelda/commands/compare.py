"""Compares two evaluations or two runs, for `zelda compare`."""

from zelda.errors import Code, ZeldaError
from zelda.experiment.comparison import Comparison, Side, compare_sides
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.records.variant import Variant
from zelda.report.text import counted
from zelda.runs.ids import find_id, one_evaluation
from zelda.runs.status import read_evaluation, read_run


def compare(
    results: Results, first: str, second: str
) -> Comparison | tuple[Evaluation, Evaluation]:
    """Returns the comparison of two runs, or else the two evaluations.

    The first run is the baseline. Only the trials of each run's working tree count.
    """
    ids = [find_id(results, name, "run", "evaluation") for name in (first, second)]
    if not all(map(results.is_run, ids)):
        a, b = (read_evaluation(results, one_evaluation(results, n)) for n in (first, second))
        _refuse_a_mix([a, b])
        return a, b
    baseline_trials, variant_trials = (
        [e for e in read_run(results, id).evaluations if e.variant.is_working_tree] for id in ids
    )
    _refuse_a_mix(variant_trials + baseline_trials)
    if both := {e.id for e in variant_trials} & {e.id for e in baseline_trials}:
        raise _refusal(
            f"{ids[0]} and {ids[1]} share {counted(len(both), 'evaluation')}",
            "A trial cannot be held against itself. Compare runs that share none.",
        )
    if {e.suite for e in variant_trials}.isdisjoint(e.suite for e in baseline_trials):
        raise _refusal(
            f"{ids[0]} and {ids[1]} have no suite in common",
            "Run the same suites in both. The trials of a baseline do not count.",
        )
    variant = Side(Variant("named", ids[1]), variant_trials)
    (comparison,) = compare_sides([(variant, Side(Variant("named", ids[0]), baseline_trials))])
    return comparison


def _refuse_a_mix(evaluations: list[Evaluation]) -> None:
    if len({evaluation.scripted for evaluation in evaluations if evaluation.timestamp}) > 1:
        raise _refusal(
            "One side is scripted and the other is not",
            "A script says nothing about a real model. Compare like with like.",
        )


def _refusal(message: str, remedy: str) -> ZeldaError:
    return ZeldaError(Code.NOT_COMPARABLE, message, remedy)
