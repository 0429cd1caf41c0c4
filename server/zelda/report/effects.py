"""What a run showed, as plain text and tables, so that HTML and Markdown say the same."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from zelda.analysis.comparison import Change, Comparison
from zelda.analysis.differences import other_differences, piece_differences
from zelda.analysis.summary import Tally
from zelda.records.criteria import criteria
from zelda.records.evaluation import WORKING_TREE, Evaluation, Failure
from zelda.report import figures
from zelda.report.text import counted
from zelda.runs.status import Run

SCRIPTED = "Scripted: a script stood in for the model, so this says nothing about a real one."
TALLY_KEY = (
    "Pass rates have 95% Wilson intervals, and count only trials that passed or failed. "
    "pass^k is the chance that k trials all pass. Cost and time are sums."
)
ABLATION_KEY = (
    "A difference is the pass rate without the piece, less that with it, so a piece that helps "
    "lies below zero. “Too few trials” is no reason to remove a piece."
)
_BESIDE_THE_RATE = {
    "error": "Errors",
    "ungraded": "Ungraded",
    "cancelled": "Cancelled",
    "in_progress": "In progress",
    "pending": "Pending",
}


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


def totals(run: Run) -> str:
    cost = "scripted" if all_scripted(run.evaluations) else figures.money(run.cost_usd)
    count = counted(len(run.evaluations), "evaluation")
    return f"{count}, {cost}, {figures.duration(run.duration_ms)} of work. Status: {run.status}."


def all_scripted(evaluations: Sequence[Evaluation]) -> bool:
    stored = [evaluation.scripted for evaluation in evaluations if evaluation.timestamp]
    return bool(stored) and all(stored)


def has_variants(tallies: Sequence[Tally]) -> bool:
    return any(tally.variant != WORKING_TREE for tally in tallies)


def tally_table(tallies: Sequence[Tally]) -> Table:
    variants = has_variants(tallies)
    ks = range(2, min(3, max((tally.n for tally in tallies), default=0)) + 1)
    beside = [
        verdict
        for verdict in _BESIDE_THE_RATE
        if verdict in ("error", "ungraded") or any(tally.count(verdict) for tally in tallies)
    ]
    header = ["Suite", *["Variant"] * variants, "Passed", *(f"pass^{k}" for k in ks)]
    rows = [
        [
            tally.suite,
            *[tally.variant] * variants,
            figures.pass_rate(tally.passed, tally.n),
            *(figures.percent(tally.all_pass(k)) for k in ks),
            *(str(tally.count(verdict)) for verdict in beside),
            figures.cost(tally.cost_usd, all_scripted(tally.evaluations)),
            figures.duration(tally.duration_ms),
        ]
        for tally in tallies
    ]
    return Table([*header, *(_BESIDE_THE_RATE[v] for v in beside), "Cost", "Time"], rows)


def failing_criteria(tallies: Sequence[Tally]) -> Table:
    variants = has_variants(tallies)
    found = []
    for tally in tallies:
        ruled = Counter(c.text for e in tally.evaluations for c in criteria(e))
        for text, failed in tally.failing_criteria:
            row = [text, tally.suite, *[tally.variant] * variants, f"{failed} of {ruled[text]}"]
            found.append((failed, row))
    rows = [row for _, row in sorted(found, key=lambda pair: -pair[0])]
    return Table(["Criterion", "Suite", *["Variant"] * variants, "Failed"], rows)


def distinct_errors(evaluations: Sequence[Evaluation]) -> list[tuple[Failure, int]]:
    """With how often each came, the most frequent first."""
    return Counter(e.error for e in evaluations if e.error).most_common()


def ranked(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Those with a verdict first, so that a cut never hides one behind those without."""
    return sorted(comparisons, key=lambda c: (c.verdict == "inconclusive", c.p))


def closest_to_a_verdict(run: Run) -> Comparison | None:
    """Of those that more trials could settle."""
    if run.status != "completed" or not run.folder.plan.exists():
        return None
    open_ones = (c for c in run.comparisons if c.effect == "too few trials" and not c.under_way)
    return min(open_ones, key=lambda comparison: comparison.p, default=None)


def subject(comparison: Comparison) -> str:
    return comparison.piece or f"{comparison.variant} against {comparison.baseline}"


def verdict(comparison: Comparison) -> str:
    if comparison.under_way:
        return "not finished"
    return comparison.effect if comparison.piece else comparison.verdict


def tokens(comparison: Comparison) -> str:
    return f"{comparison.tokens:,}" if comparison.tokens else "–"


def headline(comparison: Comparison) -> str:
    return f"{verdict(comparison).capitalize()}: {subject(comparison)}"


def meaning(comparison: Comparison) -> str:
    if comparison.under_way:
        return "There is no verdict until every trial has ended."
    if not comparison.change:
        return "No suite has a graded trial on both sides, so nothing could be compared."
    if comparison.verdict != "inconclusive":
        side = (
            "Without it, the agent"
            if comparison.piece
            else f"With {comparison.variant}, the agent".replace(WORKING_TREE, "the working tree")
        )
        often = "more" if comparison.verdict == "better" else "less"
        return f"{side} passes {often} often, by more than chance explains."
    if comparison.piece and comparison.effect == "little or no effect":
        return "The whole interval lies close to zero: on these suites, any effect is small."
    if comparison.p <= comparison.alpha:
        return (
            "One side leads, but the trials without a grade could undo that. "
            "This does not show that the two are the same."
        )
    total = comparison.total
    passes, trials = total.passed + total.baseline_passed, total.n + total.baseline_n
    if total.n and total.baseline_n and passes in (0, trials):
        happened, wanted = ("Every", "a harder") if passes else ("No", "an easier")
        return (
            f"{happened} trial passed on either side, so {wanted} suite would say more than "
            "further trials. This does not show that the two are the same."
        )
    return (
        "Too few trials to say. This does not show that the two are the same: "
        "the true difference may lie anywhere in its interval."
    )


def in_brief(comparison: Comparison) -> str:
    total = comparison.total
    ours, theirs = f"{total.passed}/{total.n}", f"{total.baseline_passed}/{total.baseline_n}"
    if comparison.piece:
        return f"{theirs} passed with it, and {ours} without. {meaning(comparison)}"
    return f"{ours} passed against {theirs}. {meaning(comparison)}"


def comparison_facts(comparison: Comparison) -> list[tuple[str, str]]:
    total = comparison.total
    ours, theirs = _sides(comparison)
    test = f"p {_p(comparison.p)}, alpha {comparison.alpha:.2g}"
    if comparison.p <= comparison.alpha < comparison.cautious_p:
        test += f"; p {_p(comparison.cautious_p)} with those not graded counted against the lead"
    return [
        (ours, figures.pass_rate(total.passed, total.n)),
        (theirs, figures.pass_rate(total.baseline_passed, total.baseline_n)),
        ("Difference", rate_change(comparison.change)),
        ("Test", test),
        ("Not in the rates", _left_out(comparison)),
        *[("Its tokens", tokens(comparison))] * bool(comparison.piece),
    ]


def comparison_table(comparisons: Sequence[Comparison]) -> Table:
    ablation = all(comparison.piece for comparison in comparisons)
    header = ["Piece", "Effect", "Without", "With"]
    if not ablation:
        header = ["Comparison", "Verdict", "Passed", "Baseline"]
    rows = [
        [
            subject(c),
            verdict(c),
            figures.pass_rate(c.total.passed, c.total.n),
            figures.pass_rate(c.total.baseline_passed, c.total.baseline_n),
            rate_change(c.change),
            _p(c.p).removeprefix("= "),
            f"{c.alpha:.2g}",
            _left_out(c),
            *[tokens(c)] * ablation,
        ]
        for c in comparisons
    ]
    return Table(
        [*header, "Difference", "p", "alpha", "Not in the rates", *["Tokens"] * ablation], rows
    )


def comparison_details(comparison: Comparison) -> dict[str, Table]:
    """Each table that has rows, under its title."""
    ours, theirs = _sides(comparison)
    changes = []
    if cost := comparison.cost:
        changes.append(["Cost of a trial", _change(cost, _signed_money)])
    if turns := comparison.turns:
        changes.append(["Turns in a trial", _change(turns, lambda value: _signed(value, 1))])
    by_size = sorted(comparison.criteria, key=lambda change: -abs(change.difference))
    changes += [[f"Criterion: {change.what}", rate_change(change)] for change in by_size]
    moved = [
        [a.suite, figures.pass_rate(a.passed, a.n), figures.pass_rate(b.passed, b.n)]
        for a, b in comparison.moved
    ]
    pieces = piece_differences(comparison.theirs[0], comparison.ours[0]) or {}
    tables = {
        "Other changes, which get no verdict": Table(["Measure", "Change (95% interval)"], changes),
        "Suites that moved": Table(["Suite", ours, theirs], moved),
        "Pieces that differ": Table(["Piece", "Change"], [[*pair] for pair in pieces.items()]),
    }
    return {title: table for title, table in tables.items() if table.rows}


def caveats(comparison: Comparison) -> list[str]:
    pieces = piece_differences(comparison.theirs[0], comparison.ours[0])
    found = other_differences(comparison.ours, comparison.theirs)
    if not pieces:
        found.append("The set-up was not recorded." if pieces is None else "No piece differs.")
    return found


def rate_change(change: Change | None) -> str:
    """Such as `+40 points (+12 to +61)`."""
    if not change:
        return "–"
    unit = " point" if abs(round(100 * change.difference)) == 1 else " points"
    return _change(change, lambda share: _signed(100 * share, 0), unit)


def _change(change: Change, shown: Callable[[float], str], unit: str = "") -> str:
    bounds = " to ".join(map(shown, change.interval or ())) or "too few trials for an interval"
    return f"{shown(change.difference)}{unit} ({bounds})"


def _signed(value: float, digits: int) -> str:
    """An interval that only just crosses zero must not seem to end there."""
    digits += not round(value, digits)
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else "0"


def _signed_money(usd: float) -> str:
    return ("−" if usd < 0 else "+") + figures.money(abs(usd))


def _p(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"= {p:.2g}"


def _sides(comparison: Comparison) -> tuple[str, str]:
    if comparison.piece:
        return "Without the piece", "With the piece"
    return comparison.variant, comparison.baseline


def _left_out(comparison: Comparison) -> str:
    others = [(verdict, comparison.count(verdict)) for verdict in ("ungraded", "cancelled")]
    errors = counted(comparison.count("error"), "error")
    return ", ".join([errors, *(f"{count:,} {verdict}" for verdict, count in others if count)])
