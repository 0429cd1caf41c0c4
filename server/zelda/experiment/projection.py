"""Estimates how many more trials would give a verdict on a measure that lacks one."""

import math
from statistics import NormalDist

from zelda.experiment.comparison import Comparison
from zelda.experiment.measure import Measure
from zelda.experiment.sample_size import trials_to_settle

_MOST = 100


def trials_to_settle_any(comparison: Comparison, comparisons: int) -> int | None:
    """Returns the fewest trials of each suite that would settle a measure which leans one way."""
    needed = [
        trials_to_settle(comparison, comparisons)
        if measure.name == "passRate"
        else _by_its_p(comparison, measure)
        for measure in comparison.measures
        if measure.verdict == "inconclusive" and (measure.looks_better or measure.looks_worse)
    ]
    return min(filter(None, needed), default=None)


def _by_its_p(comparison: Comparison, measure: Measure) -> int | None:
    """As for the pass rate, it assumes that new trials show three quarters of the present lead."""
    level = comparison.level(measure.name, comparison.procedure.levels(comparison.batch + 1))
    lead, needed = (-NormalDist().inv_cdf(max(p, 1e-300) / 2) for p in (measure.p, level))
    have = min((side.n for pair in comparison.suites for side in pair if side.n), default=0)
    if not have or lead >= needed:  # Then something else than chance keeps it from a verdict.
        return None
    for more in range(1, _MOST + 1):
        if lead * (have + 0.75 * more) / math.sqrt(have * (have + more)) >= needed:
            return more
    return None
