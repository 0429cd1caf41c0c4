"""Sums up a trim as plain text that every output lays out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from zelda.experiment.digest import Conclusion, is_ratio
from zelda.experiment.measure import Measure
from zelda.experiment.trim.conclusion import Confirmation, Trim
from zelda.records.procedure import EXPECT
from zelda.records.trim_plan import TrimPlan
from zelda.report import figures
from zelda.report.decision import rows
from zelda.report.decision.edit import Edit
from zelda.report.decision.next_step import NextStep, finish
from zelda.report.decision.summary import Summary, summarise
from zelda.report.decision.trim_pieces import PieceRow, piece_row
from zelda.report.excerpts import diff_excerpts
from zelda.report.text import counted, listed
from zelda.runs.edit import read_edit
from zelda.runs.status import Run

_ORDER = ("remove", "keep", "untested")
_NOUNS = {"passRate": "the pass rate", "time": "time", "cost": "cost"}


@dataclass(frozen=True)
class TrimSummary:
    headline: str
    tone: rows.Tone
    bounds: str | None
    """This sentence says how much worse the trimmed set-up could still be."""
    confirmation: Summary | None
    """This is the last comparison of the trimmed set-up with the whole one."""
    pieces: list[PieceRow]
    """Those that can go come first, and the largest first among them."""
    edit: Edit | None
    notes: list[str]
    objections: list[str]
    step: NextStep


def summarise_trim(run: Run, edit_lines: int = 0) -> TrimSummary | None:
    """Returns None for any run that is no trim."""
    if not (run.trim and run.trim_plan):
        return None
    trim, facts = run.trim, run.trim_plan.facts
    last = trim.confirmations[-1] if trim.confirmations else None
    summary = summarise(last.comparison) if last and last.comparison.change else None
    answers = sorted(trim.pieces, key=lambda one: (_ORDER.index(one.advice), -one.piece.tokens))
    changes = read_edit(run.folder) if trim.confirmed and edit_lines else []
    headline, tone = _headline(run, trim, run.trim_plan)
    return TrimSummary(
        headline,
        tone,
        _bounds(last) if last and trim.confirmed else None,
        summary,
        [piece_row(one, facts[one.piece.id], confirmed=trim.confirmed) for one in answers],
        Edit("The edit", diff_excerpts(changes, edit_lines, width=2000), []) if changes else None,
        list(_notes(run, trim)),
        summary.objections if summary else [],
        _step(run, trim),
    )


def _headline(run: Run, trim: Trim, plan: TrimPlan) -> tuple[str, rows.Tone]:
    if trim.confirmed:
        said = f"Remove {len(trim.removed):,} of {counted(len(trim.design.pieces), 'piece')}"
        if not trim.tokens_saved:
            return f"{said}: no harm was found in doing without them.", "good"
        always = sum(
            one.tokens
            for one in trim.design.pieces
            if one.id in trim.removed and plan.facts[one.id].at_start
        )
        said += f": that saves about {counted(always or trim.tokens_saved, 'token')}"
        if not always:
            return f"{said} in a session that loads them.", "good"
        if rest := trim.tokens_saved - always:
            return f"{said} in every session, and up to {rest:,} more in some.", "good"
        return f"{said} in every session.", "good"
    if run.trim_is_open:
        stage = "confirmation" if trim.is_screened else "screening"
        return (
            f"Not finished: nothing is safe to remove, as the {stage} has not ended.",
            "idle",
        )
    if not trim.confirmations:
        return "Keep the set-up as it is: no piece was shown to be needless.", "idle"
    last = trim.confirmations[-1]
    without = f"without {counted(len(last.removed), 'piece')}"
    if last.worse:
        cause = f"{without}, {listed(list(map(_noun, last.worse)))} looked worse"
    elif last.worse_at_worst:
        cause = f"{without}, too many trials were flagged or had no grade"
    else:
        cause = f"{without}, no trial passed beyond doubt"
    return f"Not confirmed: {cause}.", "unsure"


def _noun(name: str) -> str:
    return _NOUNS.get(name) or f"the following of {name.removeprefix(EXPECT)}"


def _bounds(confirmation: Confirmation) -> str:
    measures = rows.in_order(Conclusion.of(confirmation.comparison))
    # An expectation that never applied has nothing to bound.
    measures = [one for one in measures if one.estimate is not None or not one.expectation]
    known = [_bound(one, one.interval) for one in measures if one.interval]
    said = [f"Trimmed, with 95% confidence: {', '.join(known)}."] if known else []
    if unknown := [_noun(one.name) for one in measures if not one.interval]:
        said.append(f"These trials put no bound on {listed(unknown)}.")
    return " ".join(said)


def _bound(measure: Measure, interval: tuple[float, float]) -> str:
    """Words the bad end of an interval. It is rounded that way too, so that it stays true."""
    low, high = interval
    if is_ratio(measure):
        worse = "slower" if measure.name == "time" else "costlier"
        percent = math.ceil(round(100 * (high - 1), 6))
        return f"at most {percent:,}% {worse}" if percent > 0 else f"no {worse}"
    if name := measure.expectation:
        fall = f"at most {rows.largest_fall(low)} less" if low < 0 else "no less"
        return f"{name} followed {fall} often"
    return f"at most {rows.largest_fall(low)} fewer passes" if low < 0 else "no fewer passes"


def _notes(run: Run, trim: Trim) -> Iterator[str]:
    ran = [one for one in run.evaluations if one.status == "done"]
    confirming = sum(bool(one.trim and one.trim.confirms) for one in ran)
    yield (
        f"Ran {counted(len(ran) - confirming, 'evaluation')} to screen and {confirming:,} to "
        f"confirm, {figures.paid_for(run.evaluations)}."
    )
    if len(trim.confirmations) > 1:
        first, last = (len(trim.confirmations[at].removed) for at in (0, -1))
        yield f"A first trim did not hold, so {counted(first - last, 'piece')} went back."
    if trim.confirmed:
        yield (
            f"This holds for this model on {listed(trim.design.suites)}. "
            "A piece may still matter to work that no suite resembles."
        )


def _step(run: Run, trim: Trim) -> NextStep:
    if run.status in ("pending", "running"):
        return NextStep("Follow the run to its end.", f"zelda show {run.id} --follow")
    if trim.confirmed:
        return NextStep("Read the edit, and apply it.", f"zelda apply {run.id}")
    if run.trim_is_open:
        step = finish(run) or NextStep("Go on with the next stage.", f"zelda resume {run.id}")
        if step.command and not (trim.confirmations or run.awaits_stage):
            return replace(step, text=f"{step.text} The later stages come on top of that.")
        return step
    if not any(one.outcome == "passed" for one in run.evaluations):
        return NextStep("No trial passed. Make a suite pass before you trim.", "zelda run")
    if trim.confirmations:
        return NextStep("Pin what you believe matters, and trim again.", "zelda trim --keep PIECE")
    if any(one.reason == "unused" for one in trim.pieces):
        return NextStep("Write the suites that the untested pieces need.", "zelda new NAME")
    return NextStep("Leave the set-up as it is.")
