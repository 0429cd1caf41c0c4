"""Sums up a comparison, and a run of comparisons, as plain text that every output lays out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from zelda.experiment.comparison import Comparison
from zelda.experiment.digest import Conclusion
from zelda.records.evaluation import Evaluation
from zelda.records.variant import Variant
from zelda.report import figures
from zelda.report.decision import answer
from zelda.report.decision.naming import SideNames, name_sides
from zelda.report.decision.objections import objections
from zelda.report.decision.rows import MeasureRow, Tone, largest_fall, measure_rows
from zelda.report.text import counted, listed
from zelda.report.wording import Table
from zelda.runs.status import Run

OBJECTIONS_TITLE = "Before you decide"
PIECES_KEY = (
    "Each change is what the piece does, so plus and faster are good. "
    "“No difference found” does not show that a piece is useless."
)
_FIRST_TO_LAST = ("remove", "revert", "trade-off", "keep", "undecided", "no difference")


@dataclass(frozen=True)
class Summary:
    comparison: Comparison
    conclusion: Conclusion
    names: SideNames
    answer: str
    tone: Tone
    headline: str
    rows: list[MeasureRow]
    tokens: str | None
    objections: list[str]

    @property
    def name(self) -> str:
        """Tells this comparison from the others of its run."""
        return self.conclusion.piece or f"Against {self.conclusion.baseline}"


@dataclass(frozen=True)
class Decision:
    """Holds the first lines of a run that compares. A run of ablations has several summaries."""

    headline: str
    tone: Tone
    summaries: list[Summary]
    """Those that ask for a change come first, so that a shortened list never hides them."""
    notes: list[str]
    """These sentences go under the table: the tokens, and how far the run went."""
    objections: list[str]

    @property
    def only(self) -> Summary | None:
        return self.summaries[0] if len(self.summaries) == 1 else None

    def side(self, variant: Variant) -> str:
        """Names the side that has this variant, such as "before"."""
        if only := self.only:
            return only.names.after if variant.is_working_tree else only.names.before
        if variant.is_working_tree:
            return "with the whole set-up"
        return f"without {variant.left_out_piece}" if variant.left_out_piece else f"with {variant}"


def summarise(comparison: Comparison) -> Summary:
    conclusion = Conclusion.of(comparison)
    names = name_sides(comparison.variant, comparison.baseline)
    return Summary(
        comparison,
        conclusion,
        names,
        answer.answer(conclusion),
        answer.tone(conclusion),
        answer.headline(conclusion),
        measure_rows(comparison, conclusion),
        answer.tokens_sentence(conclusion),
        objections(comparison, conclusion, names),
    )


def decision_of(run: Run) -> Decision | None:
    """A trim's comparisons are only a part of its answer, which `summarise_trim` words."""
    if run.trim or not run.comparisons:
        return None
    summaries = sorted(map(summarise, run.comparisons), key=_rank)
    if len(summaries) == 1:
        (only,) = summaries
        return decision_on(only, *_turns_of_a_script(only), _extent(run), *_not_ruled_out(only))
    # What holds for one of many pieces is shown with that piece, unless it casts doubt on advice.
    advised = [one for one in summaries if one.answer in _FIRST_TO_LAST[:4]]
    doubts = [f"{one.name}: {text}" for one in advised for text in one.objections]
    return Decision(_headline_of_many(summaries), "idle", summaries, [_extent(run)], doubts)


def decision_on(summary: Summary, *notes: str) -> Decision:
    said = [*filter(None, [summary.tokens]), *notes]
    return Decision(summary.headline, summary.tone, [summary], said, summary.objections)


def overview(summaries: Sequence[Summary]) -> Table:
    """Gives several comparisons one row each. A change without a verdict is left blank."""
    labels = list(dict.fromkeys(row.label for one in summaries for row in one.rows))
    lines = []
    for one in summaries:
        cells = {row.label: row.change for row in one.rows if row.tone != "idle"}
        passed = next(row for row in one.rows if row.label == "Passed")
        counts = f"{passed.before} → {passed.after}"
        cells["Passed"] = f"{counts}, {cells['Passed']}" if "Passed" in cells else counts
        tokens = f"{one.conclusion.tokens:,}" if one.conclusion.tokens else "–"
        lines.append([one.name, one.answer, tokens, *(cells.get(key, "–") for key in labels)])
    first = "Piece" if all(one.conclusion.piece for one in summaries) else "Compared"
    return Table([first, "Advice", "Tokens", *labels], lines)


def in_a_line(run: Run) -> str:
    """Sums up any run for a list, such as `keep: 27% faster` or `basket passed`."""
    if trim := run.trim:
        if trim.confirmed:
            saved = counted(trim.tokens_saved, "token")
            return f"trim: {counted(len(trim.removed), 'piece')} can go, {saved}"
        ending = "not confirmed" if trim.confirmations else "nothing can go"
        return f"trim: {'not finished' if run.trim_is_open else ending}"
    if len(run.evaluations) == 1:
        (only,) = run.evaluations
        return f"{only.suite} {'ended in an error' if only.error else figures.state_of(only)}"
    measured = [one for one in run.comparisons if one.change and not one.under_way]
    if not measured or run.status == "cancelled":
        return figures.state_counts(run.evaluations)
    conclusions = [Conclusion.of(one) for one in measured]
    if len(conclusions) > 1:
        counts = Counter(map(answer.answer, conclusions))
        return ", ".join(f"{word}: {count}" for word, count in counts.most_common())
    (one,), said = measured, answer.brief(conclusions[0])
    said = f"{one.piece}, {said}" if one.piece else said
    flagged = one.flagged + one.baseline_flagged
    return f"{said}, {flagged:,} flagged" if flagged else said


def side_names(decision: Decision | None) -> Callable[[Variant], str]:
    """Returns what names a variant in this run. Without a comparison, that is its own name."""
    return decision.side if decision else str


def trial_name(evaluation: Evaluation, decision: Decision | None) -> str:
    """Names a trial with its side, such as `basket #2 (before)`."""
    if not decision:
        return figures.label(evaluation)
    return f"{evaluation.suite} #{evaluation.trial} ({decision.side(evaluation.variant)})"


def title(run: Run) -> str:
    """Names and sums up a run, such as `RUN-20260131-001: basket passed (scripted)`."""
    return figures.mark_scripted(f"{run.id}: {in_a_line(run)}", run.scripted)


def _rank(summary: Summary) -> tuple[int, int]:
    known = summary.answer in _FIRST_TO_LAST
    place = _FIRST_TO_LAST.index(summary.answer) if known else len(_FIRST_TO_LAST)
    return place + (summary.answer == "untested"), -summary.conclusion.tokens


def _headline_of_many(summaries: Sequence[Summary]) -> str:
    if unfinished := [one for one in summaries if one.conclusion.under_way]:
        return unfinished[0].headline
    noun = "piece" if all(one.conclusion.piece for one in summaries) else "comparison"
    counts = Counter(one.answer for one in summaries)
    parts = []
    for word, count in counts.items():
        if word in ("keep", "remove", "revert"):
            parts.append(f"{count:,} to {word}")
        elif word.startswith("no difference"):
            parts.append(f"{count:,} with {word}")
        else:
            parts.append(counted(count, word) if word == "trade-off" else f"{count:,} {word}")
    said = f"Of {counted(len(summaries), noun)}: {listed(parts, most=len(parts))}."
    if saved := sum(one.conclusion.tokens for one in summaries if one.answer == "remove"):
        said += f" That saves about {counted(saved, 'token')} in every session."
    return said


def _turns_of_a_script(summary: Summary) -> list[str]:
    """A script has no cost to compare, and turns are what a real model would charge for."""
    comparison = summary.comparison
    if not (comparison.scripted and comparison.turns) or comparison.under_way:
        return []
    if not (added := round(comparison.turns.difference * (-1 if comparison.piece else 1))):
        return []
    turns = counted(abs(added), "more turn" if added > 0 else "fewer turn")
    return [f"A trial took {turns} {summary.names.after}. A real model charges for each turn."]


def _extent(run: Run) -> str:
    paid = figures.paid_for(run.evaluations)
    # An error that stops a run is also given to the evaluations that had not started.
    ran = sum(
        one.status == "done" or (one.status == "error" and bool(one.started_at))
        for one in run.evaluations
    )
    planned = counted(run.planned_count, "evaluation")
    if ran == run.planned_count:
        return f"Ran {planned}, {paid}."
    if any(one.unfinished for one in run.evaluations):
        return f"{ran:,} of {planned} have ended so far, {paid}."
    return f"Stopped after {ran:,} of {planned}, {paid}."


def _not_ruled_out(summary: Summary) -> list[str]:
    """A run that stops early saves money, and pays for it with wider bounds on the pass rate."""
    measure = summary.comparison.measure("passRate")
    if not summary.comparison.stopped_early or measure.verdict in ("better", "worse"):
        return []
    if not measure.interval or measure.interval[0] >= 0:
        return []
    side = summary.names.before if summary.conclusion.piece else summary.names.after
    return [f"The pass rate could still be up to {largest_fall(measure.interval[0])} lower {side}."]
