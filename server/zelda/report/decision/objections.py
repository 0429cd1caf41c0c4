"""Finds whatever speaks against a comparison's advice, or limits what it shows."""

from collections.abc import Iterator
from statistics import geometric_mean

from zelda.experiment.comparison import Comparison
from zelda.experiment.digest import Conclusion, is_ratio
from zelda.experiment.measure import SuitePair
from zelda.experiment.ratios import amount
from zelda.experiment.tally import Tally
from zelda.records.procedure import RATIOS, RatioName
from zelda.report import figures
from zelda.report.decision import answer, rows
from zelda.report.decision.naming import SideNames
from zelda.report.text import counted, listed

# One suite has few trials, so only a change this large is worth a reader's attention.
_SHARE_OF_PASSES, _PASSES, _FACTOR = 0.3, 2, 2
_MOST_SUITES = 3


def objections(comparison: Comparison, conclusion: Conclusion, names: SideNames) -> list[str]:
    if comparison.under_way:
        return []
    return [
        *_gains_without_a_verdict(conclusion, names),
        *_suites_that_disagree(comparison, conclusion, names),
        *_doubtful_trials(comparison, names),
        *comparison.other_differences,
        *_unknown_edit(comparison, names),
    ]


def suite_sides(comparison: Comparison) -> list[SuitePair]:
    """Returns each suite's trials before and after, as `SideNames` has them."""
    return [(a, b) if comparison.piece else (b, a) for a, b in comparison.suites]


def amounts(side: Tally, name: RatioName) -> list[float]:
    return [value for trial in side.evaluations if (value := amount(trial, name))]


def _gains_without_a_verdict(conclusion: Conclusion, names: SideNames) -> Iterator[str]:
    """One `worse` is enough for the advice to revert, however good another measure looks."""
    gains = [measure for measure in answer.hints(conclusion) if measure.gain > 0]
    if gains and conclusion.advice in ("revert", "remove"):
        yield f"The agent {answer.may(gains)} {names.after}, though these trials do not show it."


def _suites_that_disagree(
    comparison: Comparison, conclusion: Conclusion, names: SideNames
) -> Iterator[str]:
    """Names the suites that went the other way. With one suite, the rows already show it."""
    if len(comparison.suites) < 2:
        return
    against_it = conclusion.advice in ("revert", "remove")
    explained = {m.name for m in conclusion.measures if m.verdict == "worse" and is_ratio(m)}
    found = []
    for before, after in suite_sides(comparison):
        favoured, other = (before, after) if against_it else (after, before)
        if _passes_far_less(favoured, other):
            found.append(
                f"{after.suite} passed {before.passed}/{before.n} {names.before}, "
                f"and {after.passed}/{after.n} {names.after}."
            )
    for before, after in suite_sides(comparison):
        for name in (name for name in RATIOS if name not in explained):
            old, new = amounts(before, name), amounts(after, name)
            if min(len(old), len(new)) < 2:
                continue
            typical = geometric_mean(old), geometric_mean(new)
            if (typical[0] / typical[1] if against_it else typical[1] / typical[0]) >= _FACTOR:
                then, now = (rows.amount(name, value) for value in typical)
                verb = "took" if name == "time" else "cost"
                found.append(
                    f"{after.suite} {verb} {then} {names.before}, and {now} {names.after}."
                )
    yield from found[:_MOST_SUITES]
    if rest := found[_MOST_SUITES:]:
        yield f"The table of suites has {counted(len(rest), 'more change')} of that size."


def _passes_far_less(side: Tally, other: Tally) -> bool:
    if not (side.n and other.n):
        return False
    fall = other.passed / other.n - side.passed / side.n
    return fall >= _SHARE_OF_PASSES and fall * min(side.n, other.n) >= _PASSES - 1e-9


def _doubtful_trials(comparison: Comparison, names: SideNames) -> Iterator[str]:
    def by_side(own: int, other: int) -> str:
        before, after = (own, other) if comparison.piece else (other, own)
        return f"{before:,} {names.before}, {after:,} {names.after}"

    if comparison.flagged or comparison.baseline_flagged:
        yield f"Flagged passes: {by_side(comparison.flagged, comparison.baseline_flagged)}."
    missing = [
        f"{figures.in_words([(state, sum(counts))])} ({by_side(*counts)})"
        for state in ("error", "ungraded", "cancelled")
        if any(counts := comparison.count(state))
    ]
    if missing:
        yield f"Trials without a grade: {listed(missing)}."
    if comparison.change and (suites := comparison.uncompared_suites):
        yield f"Not in the rates, for lack of a grade on one side: {listed(suites)}."
    if comparison.verdict == "inconclusive" and comparison.p <= comparison.alpha:
        if comparison.passes.p_with_missing <= comparison.alpha:
            yield "One side passes more often, but only by passes that are flagged."
        else:
            yield "One side passes more often, but the trials without a grade could undo that."


def _unknown_edit(comparison: Comparison, names: SideNames) -> Iterator[str]:
    pieces = comparison.piece_differences
    if names.in_setup and not comparison.piece and not pieces:
        yield (
            "The set-up was not recorded." if pieces is None else "No piece of the set-up differs."
        )
