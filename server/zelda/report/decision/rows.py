"""Words each measure of a comparison as one row: both values, the change and its bounds."""

import math
from dataclasses import dataclass
from typing import Literal

from zelda.experiment.comparison import Comparison
from zelda.experiment.digest import Conclusion, is_ratio
from zelda.experiment.measure import Measure
from zelda.report import figures

Tone = Literal["good", "bad", "unsure", "idle"]
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad"}
_LABELS = {"time": "Time", "cost": "Cost", "passRate": "Passed"}
_ADJECTIVES = {"time": ("faster", "slower"), "cost": ("cheaper", "costlier")}


@dataclass(frozen=True)
class MeasureRow:
    label: str
    before: str
    after: str
    change: str
    bounds: str
    """This is the 95% interval in brackets. It is empty where `change` says it all."""
    tone: Tone

    @property
    def in_brief(self) -> str:
        """Words the change so that it can stand without the label."""
        if self.label in ("Time", "Cost"):
            return self.change
        if self.label == "Passed":
            return f"pass rate {self.change}"
        return f"{self.label[0].lower()}{self.label[1:]} {self.change}"


def measure_rows(comparison: Comparison, conclusion: Conclusion) -> list[MeasureRow]:
    rates = {"passRate": comparison.passes, **comparison.expectations}
    rows = []
    for measure in in_order(conclusion):
        before, after = (amount(measure.name, v) for v in (measure.baseline_value, measure.value))
        if measure.in_tokens:
            before, after = (f"{v or 0:,.0f}" for v in (measure.baseline_value, measure.value))
        if measure.name in rates:
            total = rates[measure.name].total
            counts = [f"{total.baseline_passed}/{total.baseline_n}", f"{total.passed}/{total.n}"]
            before, after = reversed(counts) if conclusion.piece else counts
        change, bounds = change_and_bounds(measure, conclusion)
        tone = _TONES.get(measure.verdict, "idle")
        rows.append(MeasureRow(label(measure), before, after, change, bounds, tone))
    return rows


def in_order(conclusion: Conclusion) -> list[Measure]:
    """Time and cost come first, because they are what most edits move."""
    return sorted(conclusion.measures, key=lambda measure: not is_ratio(measure))


def label(measure: Measure) -> str:
    if measure.in_tokens:
        return "Tokens"
    return _LABELS.get(measure.name) or f"Followed {measure.expectation}"


def amount(name: str, value: float | None) -> str:
    if value is None:
        return "–"
    return {"time": figures.duration, "cost": figures.money}.get(name, figures.percent)(value)


def adjective(measure: Measure) -> str:
    good, bad = _ADJECTIVES[measure.name]
    return good if measure.gain > 0 else bad


def size(measure: Measure) -> str:
    """Words the estimate, such as `27% faster` or `+40 points`."""
    assert measure.estimate is not None
    if is_ratio(measure):
        return ratio_in_words(measure.name, measure.estimate)
    return figures.points(measure.estimate)


def largest_fall(low: float) -> str:
    """Words the lower bound of a rate. It is rounded away from zero, so that it stays true."""
    fall = math.ceil(round(-100 * low, 6))
    return "1 point" if fall == 1 else f"{fall} points"


def change_and_bounds(measure: Measure, conclusion: Conclusion) -> tuple[str, str]:
    if measure.estimate is None:
        return "not measured", ""
    if conclusion.under_way:
        return "not finished", ""
    if measure.interval is None:
        return "too few trials to tell", ""
    low, high = measure.interval
    if measure.verdict in ("better", "worse"):
        return size(measure), f"({_range(measure, low, high)})"
    reassures = measure.name == "passRate" and conclusion.advice in ("keep", "trade-off")
    if reassures and -0.99 < low < 0:
        return f"a fall of over {largest_fall(low)} is ruled out", ""
    change = "about the same" if measure.verdict == "same" else "unclear"
    if is_ratio(measure) and (high < 1 or 1 < low <= high < 2):
        return change, f"({_range(measure, low, high)} {adjective(measure)})"
    if is_ratio(measure):
        return (
            change,
            f"({ratio_in_words(measure.name, low)} to {ratio_in_words(measure.name, high)})",
        )
    return change, f"({figures.signed(100 * low)} to {figures.signed(100 * high)} points)"


def _range(measure: Measure, low: float, high: float) -> str:
    """Words an interval that lies on one side of no change, in the unit of the estimate."""
    if not is_ratio(measure):
        return f"{figures.signed(100 * low)} to {figures.signed(100 * high)}"
    if measure.estimate and measure.estimate >= 2:
        return f"{low:,.1f} to {high:,.1f}"
    least, most = sorted(100 * abs(1 - bound) for bound in (low, high))
    return f"{least:.0f} to {most:.0f}%"


def ratio_in_words(name: str, ratio: float) -> str:
    if ratio >= 100:
        return f"over 100 times the {name}"
    if ratio >= 2:
        return f"{ratio:.1f} times the {name}"
    good, bad = _ADJECTIVES[name]
    return f"{100 * abs(1 - ratio):.0f}% {good if ratio < 1 else bad}"
