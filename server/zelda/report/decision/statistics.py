"""Tabulates what lies one level below the advice: the tests, the suites and the criteria."""

from collections.abc import Callable
from statistics import geometric_mean

from zelda.experiment.comparison import Change, Comparison
from zelda.experiment.digest import Conclusion
from zelda.records.procedure import RATIOS
from zelda.report import figures
from zelda.report.decision import rows
from zelda.report.decision.naming import name_sides
from zelda.report.decision.objections import amounts, suite_sides
from zelda.report.wording import Table

KEY = (
    "Time and cost are the agent's own, in a typical trial: the geometric mean, compared within "
    "each suite. Brackets hold 95% intervals. A measure is better or worse only when p is at most "
    "alpha, also with the missing trials counted against it. Turns and criteria get no verdict."
)


def statistics_tables(comparison: Comparison) -> list[Table]:
    tests = [
        [
            rows.label(measure),
            "–" if measure.estimate is None else rows.size(measure),
            measure.verdict,
            "< 0.0001" if measure.p < 0.0001 else f"{measure.p:.2g}",
            f"{measure.alpha:.2g}",
        ]
        for measure in rows.in_order(Conclusion.of(comparison))
    ]
    others = []
    if turns := comparison.turns:
        shown = _change(turns, comparison, lambda value: figures.signed(value, 1))
        others.append(["Turns in a trial", shown])
    for change in sorted(comparison.criteria, key=lambda change: -abs(change.difference)):
        shown = _change(change, comparison, lambda share: figures.signed(100 * share), " points")
        others.append([f"Criterion: {change.what}", shown])
    after = name_sides(comparison.variant, comparison.baseline).after
    tables = [
        Table(["Measure", "Estimate", "Verdict", "p", "alpha"], tests),
        Table(["Also measured", f"Change {after}"], others),
    ]
    return [table for table in tables if table.rows]


def suite_table(comparison: Comparison) -> Table:
    """Gives each suite's passes, time and cost, from the one side to the other."""
    names = [name for name in RATIOS if name == "time" or not comparison.scripted]
    lines = []
    for sides in suite_sides(comparison):
        cells = [[f"{side.passed}/{side.n}" for side in sides]]
        for name in names:
            each = (amounts(side, name) for side in sides)
            cells.append([rows.amount(name, geometric_mean(one) if one else None) for one in each])
        lines.append([sides[0].suite, *(" → ".join(pair) for pair in cells)])
    return Table(["Suite", "Passed", *(name.capitalize() for name in names)], lines)


def _change(
    change: Change, comparison: Comparison, shown: Callable[[float], str], unit: str = ""
) -> str:
    sign = -1 if comparison.piece else 1
    bounds = " to ".join(map(shown, sorted(sign * bound for bound in change.interval or ())))
    return f"{shown(sign * change.difference)}{unit} ({bounds or 'too few trials for an interval'})"
