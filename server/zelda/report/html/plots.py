"""Where the marks of each plot go. Places are percentages, so that a plot fits any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from zelda.analysis.comparison import Change, Comparison
from zelda.analysis.summary import Tally
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.report import effects, figures

_CRITERIA = 12


@dataclass(frozen=True)
class Row:
    label: str
    note: str
    value: str
    point: float | None = None
    interval: tuple[float, float] | None = None
    dots: Sequence[float] = ()
    muted: bool = False


@dataclass(frozen=True)
class Plot:
    rows: list[Row]
    ticks: dict[float, str]
    zero: float | None = None


@dataclass(frozen=True)
class Bar:
    evaluation: Evaluation
    start: float
    width: float


@dataclass(frozen=True)
class Timeline:
    lanes: list[list[Bar]]
    ticks: dict[float, str]
    began: str


def pass_rates(tallies: Sequence[Tally]) -> Plot:
    variants = effects.has_variants(tallies)
    rows = [
        Row(
            tally.suite,
            tally.variant * variants,
            figures.pass_rate(tally.passed, tally.n) if tally.n else "no grade",
            100 * tally.passed / tally.n if tally.n else None,
            (100 * tally.interval[0], 100 * tally.interval[1]) if tally.interval else None,
            muted=tally.variant != WORKING_TREE,
        )
        for tally in tallies
    ]
    return Plot(rows, {0: "0", 50: "50%", 100: "100%"})


def costs(tallies: Sequence[Tally]) -> Plot | None:
    paid = [
        [e.cost_usd for e in tally.evaluations if e.cost_usd > 0 and not e.scripted]
        for tally in tallies
    ]
    if not any(paid):
        return None
    top, variants = _round_up(max(map(max, filter(None, paid)))), effects.has_variants(tallies)
    rows = [
        Row(
            tally.suite,
            tally.variant * variants,
            figures.money(fmean(each)) if each else "–",
            100 * fmean(each) / top if each else None,
            dots=[100 * cost / top for cost in each],
            muted=tally.variant != WORKING_TREE,
        )
        for tally, each in zip(tallies, paid, strict=True)
    ]
    return Plot(rows, {0: "0", 50: figures.money(top / 2), 100: figures.money(top)})


def effects_of(comparisons: Sequence[Comparison]) -> Plot:
    return _around_zero(
        [
            _effect(effects.subject(c), effects.verdict(c), c.change, c.verdict == "inconclusive")
            for c in comparisons
        ]
    )


def changes_in(comparison: Comparison) -> Plot:
    """The pass rate, then the criteria that moved most."""
    moved = sorted(comparison.criteria, key=lambda change: -abs(change.difference))[:_CRITERIA]
    rate = _effect("Pass rate", "", comparison.change, muted=False)
    return _around_zero([rate, *(_effect(c.what, "", c, muted=True) for c in moved)])


def timeline(evaluations: Sequence[Evaluation]) -> Timeline | None:
    timed = [(start, e) for e in evaluations if (start := moment(e.started_at))]
    if not timed:
        return None
    began = min(start for start, _ in timed)
    spans = [((start - began).total_seconds() * 1000, e) for start, e in timed]
    whole = max(1, *(start + e.duration_ms for start, e in spans))
    lanes: list[list[Bar]] = []
    for offset, evaluation in sorted(spans, key=lambda span: span[0]):
        bar = Bar(evaluation, 100 * offset / whole, 100 * evaluation.duration_ms / whole)
        free = (lane for lane in lanes if lane[-1].start + lane[-1].width <= bar.start)
        if lane := next(free, None):
            lane.append(bar)
        else:
            lanes.append([bar])
    ticks = {0.0: "0", 50: figures.duration(whole / 2), 100: figures.duration(whole)}
    return Timeline(lanes, ticks, when(began.isoformat()))


def moment(text: str | None) -> datetime | None:
    try:
        found = datetime.fromisoformat(text or "")
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def when(text: str) -> str:
    """What a person wrote in place of a time stays as it is."""
    found = moment(text)
    return f"{found:%Y-%m-%d %H:%M} UTC" if found else text


def _effect(label: str, note: str, change: Change | None, muted: bool) -> Row:
    if not (change and change.interval):
        return Row(label, note, "no grade")
    point, low, high = (50 + 50 * share for share in (change.difference, *change.interval))
    return Row(label, note, effects.rate_change(change), point, (low, high), muted=muted)


def _around_zero(rows: list[Row]) -> Plot:
    return Plot(rows, {0: "−100", 25: "−50", 50: "0", 75: "+50", 100: "+100"}, zero=50)


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next((step * unit for step in (1, 2, 3, 4, 6, 8) if step * unit >= value), 10 * unit)
