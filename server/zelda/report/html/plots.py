"""Places the marks of each plot. Places are percentages, so that a plot fits any width."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.report import figures, wording
from zelda.report.decision import rows as measures
from zelda.report.decision.objections import suite_sides
from zelda.report.decision.summary import Summary
from zelda.report.decision.trials import Mark, round_up, scales


@dataclass(frozen=True)
class PlotRow:
    label: str
    note: str
    value: str
    point: float | None = None
    interval: tuple[float, float] | None = None
    dots: Sequence[float] = ()
    muted: bool = False


@dataclass(frozen=True)
class Plot:
    rows: list[PlotRow]
    ticks: dict[float, str]


@dataclass(frozen=True)
class Strip:
    """Holds the trials of one suite on one side."""

    side: str
    marks: list[Mark]
    typical: float | None
    value: str


@dataclass(frozen=True)
class TrialPlot:
    title: str
    suites: dict[str, list[Strip]]
    ticks: dict[float, str]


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
    variants = wording.has_variants(tallies)
    rows = [
        PlotRow(
            tally.suite,
            tally.variant.name if variants else "",
            figures.pass_rate(tally.passed, tally.n) if tally.n else "no grade",
            100 * tally.passed / tally.n if tally.n else None,
            (100 * tally.interval[0], 100 * tally.interval[1]) if tally.interval else None,
            muted=not tally.variant.is_working_tree,
        )
        for tally in tallies
    ]
    return Plot(rows, {0: "0", 50: "50%", 100: "100%"})


def costs(tallies: Sequence[Tally]) -> Plot | None:
    paid = [
        [
            e.cost_usd
            for e in tally.evaluations
            if e.cost_usd > 0 and not (e.scripted or e.cost_unknown)
        ]
        for tally in tallies
    ]
    if not any(paid):
        return None
    top, variants = round_up(max(map(max, filter(None, paid)))), wording.has_variants(tallies)
    rows = [
        PlotRow(
            tally.suite,
            tally.variant.name if variants else "",
            figures.money(fmean(each)) if each else "–",
            100 * fmean(each) / top if each else None,
            dots=[100 * cost / top for cost in each],
            muted=not tally.variant.is_working_tree,
        )
        for tally, each in zip(tallies, paid, strict=True)
    ]
    return Plot(rows, {0: "0", 50: figures.money(top / 2), 100: figures.money(top)})


def trials_of(summary: Summary) -> list[TrialPlot]:
    """Plots each trial's time, and each trial's cost, with a suite's two sides together."""
    found, names = [], (summary.names.before, summary.names.after)
    for scale in scales(summary.comparison):
        suites: dict[str, list[Strip]] = {}
        for pair in suite_sides(summary.comparison):
            for name, side in zip(names, pair, strict=True):
                typical = scale.typical(side)
                place = typical and 100 * typical / scale.top
                strip = Strip(name, scale.marks(side), place, measures.amount(scale.name, typical))
                suites.setdefault(side.suite, []).append(strip)
        found.append(
            TrialPlot(scale.title, suites, {0: "0", 50: scale.label(0.5), 100: scale.label(1)})
        )
    return found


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
    """Formats a timestamp. Whatever a person wrote in place of one stays as it is."""
    found = moment(text)
    return f"{found:%Y-%m-%d %H:%M} UTC" if found else text
