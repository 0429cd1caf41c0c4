"""Words what a run showed as plain text and tables, so that every format says the same."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from zelda.experiment.coverage import PieceCoverage
from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.records.variant import Variant
from zelda.report import figures
from zelda.report.text import counted
from zelda.runs.status import Run

SCRIPTED = "Scripted: a script stood in for the model, so this says nothing about a real one."
TALLY_KEY = (
    "Pass rates have 95% Wilson intervals, and count only trials that passed or failed. "
    "pass^k is the chance that k trials all pass. Cost and time are sums."
)
COVERAGE_KEY = (
    "Loaded and used count evaluations, by their transcripts. The judge's columns are its opinion, "
    "and need metrics.toolUsage. Tokens are an estimate of what a piece adds to every session."
)
FLAG_KEY = "These trials passed, but something that the agent did casts doubt on that."
_BESIDE_THE_RATE = {
    "error": "Errors",
    "ungraded": "Ungraded",
    "cancelled": "Cancelled",
    "in_progress": "In progress",
    "pending": "Pending",
}
SideName = Callable[[Variant], str]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]


def totals(run: Run) -> str:
    """An error in one trial is counted, and does not become the status of the whole run."""
    cost = figures.paid_for(run.evaluations)
    count = counted(len(run.evaluations), "evaluation")
    said = f"{count}, {cost}, {figures.duration(run.duration_ms)} of work."
    if errors := sum(one.status == "error" for one in run.evaluations):
        said += f" {errors:,} ended in an error."
    return said if run.status in ("completed", "error") else f"{said} Status: {run.status}."


def has_variants(tallies: Sequence[Tally]) -> bool:
    return any(not tally.variant.is_working_tree for tally in tallies)


def _name_header(with_variant: bool) -> list[str]:
    return ["Suite", "Side"] if with_variant else ["Suite"]


def _name_cells(tally: Tally, with_variant: bool, side: SideName) -> list[str]:
    return [tally.suite, side(tally.variant)] if with_variant else [tally.suite]


def tally_table(tallies: Sequence[Tally], side: SideName = str) -> Table:
    variants = has_variants(tallies)
    ks = range(2, min(3, max((tally.n for tally in tallies), default=0)) + 1)
    beside = [
        state
        for state in _BESIDE_THE_RATE
        if state in ("error", "ungraded") or any(tally.count(state) for tally in tallies)
    ]
    header = [*_name_header(variants), "Passed", *(f"pass^{k}" for k in ks)]
    rows = [
        [
            *_name_cells(tally, variants, side),
            figures.pass_rate(tally.passed, tally.n),
            *(figures.percent(tally.all_pass(k)) for k in ks),
            *(str(tally.count(state)) for state in beside),
            figures.paid_for(tally.evaluations),
            figures.duration(tally.duration_ms),
        ]
        for tally in tallies
    ]
    return Table([*header, *(_BESIDE_THE_RATE[state] for state in beside), "Cost", "Time"], rows)


def failing_criteria(tallies: Sequence[Tally], side: SideName = str) -> Table:
    variants = has_variants(tallies)
    found = []
    for tally in tallies:
        ruled = Counter(c.criterion for e in tally.evaluations for c in e.metrics.rulings)
        for text, failed in tally.failing_criteria:
            row = [
                text,
                *_name_cells(tally, variants, side),
                f"{failed} of {ruled[text]}",
            ]
            found.append((failed, row))
    rows = [row for _, row in sorted(found, key=lambda pair: -pair[0])]
    return Table(["Criterion", *_name_header(variants), "Failed"], rows)


def flag_table(evaluations: Sequence[Evaluation], side: SideName = str) -> Table:
    """Lists each flag once, with how many passes it casts doubt on and the first of them."""
    has_sides = any(not one.variant.is_working_tree for one in evaluations)
    flagged: dict[tuple[str, str], list[Evaluation]] = {}
    for one in (one for one in evaluations if one.is_flagged_pass):
        where = f"{one.suite} ({side(one.variant)})" if has_sides else one.suite
        for flag in one.flags:
            flagged.setdefault((flag, where), []).append(one)
    rows = [[*key, str(len(passes)), passes[0].id] for key, passes in flagged.items()]
    return Table(["Flag", "Suite", "Passes", "First"], rows)


def coverage_table(pieces: Sequence[PieceCoverage]) -> Table:
    judged = any(piece.judged for piece in pieces)
    opinions = ["Judge: followed", "Judge: broken", "Judge: missed"] if judged else []
    rows = []
    for piece in pieces:
        row = [
            piece.piece,
            f"{piece.tokens:,}" if piece.tokens else "–",
            f"{piece.loaded}/{piece.evaluations}",
            "" if piece.used is None else f"{piece.used}/{piece.evaluations}",
        ]
        if judged:
            row += [str(count or "") for count in (piece.followed, piece.broken, piece.missed)]
        rows.append([*row, "never touched" if piece.untouched else ""])
    return Table(["Piece", "Tokens", "Loaded", "Used", *opinions, "Note"], rows)
