"""Turns runs and evaluations into the rows of an editor's tree."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from zelda.errors import ZeldaError
from zelda.experiment.tally import Tally, tallies
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.report import figures, wording
from zelda.report.decision.next_step import can_add_trials
from zelda.report.decision.summary import Decision, in_a_line, trial_name
from zelda.report.failures import reason
from zelda.report.html.plots import when
from zelda.report.text import counted, one_line
from zelda.runs.forecast import forecast_of
from zelda.runs.status import Run

NO_RUN = ""
"""This is the id of the row that holds the evaluations which are in no run."""
_MOST_UNGROUPED = 12
_STATES = {"keep": "better", "revert": "worse"}
_WORST_FIRST = ("in_progress", "pending", "failed", "error", "ungraded", "cancelled", "passed")


class Row(Record):
    id: str
    kind: Literal["run", "group", "evaluation"]
    label: str
    description: str = ""
    tooltip: str = ""
    state: str
    """This is an evaluation's outcome or status, or whether an edit is better or worse."""
    actions: list[str] = []
    progress: str | None = None
    """A run that is under way has its progress here, such as `3/8`."""
    revision: int = 0
    """This changes whenever the rows below this one may have changed."""

    def described_as(self, description: str) -> Self:
        return self._with(description=description)

    def at_revision(self, revision: int) -> Self:
        return self._with(revision=revision)


def run_row(run: Run, *, live: bool) -> Row:
    ended = sum(not evaluation.unfinished for evaluation in run.evaluations)
    total = run.planned_count if run.trim else len(run.evaluations)
    progress = f"{ended}/{total}" if live else None
    actions = ["compare", "rescore"]
    if not live and run.trim and run.trim.confirmed:
        actions.append("apply")
    if run.trim_is_open or any(evaluation.status != "done" for evaluation in run.evaluations):
        actions.append("resume")
    if not live and can_add_trials(run):
        actions.append("addTrials")
    label = one_line(f"{progress} done" if live else in_a_line(run))
    expected = forecast_of(run.evaluations) if live else None
    paid = figures.paid_for(run.evaluations) + figures.forecast(expected)
    # The cost of a second grading is added to that of the run which made the trials.
    owns_cost = not _only_grades(run)
    totals = wording.totals(run) if owns_cost else "Its cost counts in the run that it grades."
    facts = [owns_cost and not run.scripted and paid, run.id, run.file.summary]
    notes = [run.file.phase, run.file.summary, run.reason]
    return Row(
        id=run.id,
        kind="run",
        label=figures.mark_scripted(label, run.scripted),
        description=one_line(" · ".join(fact for fact in facts if fact), 300),
        tooltip="\n".join(
            one_line(line, 300)
            for line in [run.id, figures.state_counts(run.evaluations), totals, *notes]
            if line
        ),
        state="in_progress" if live else _state_of(run),
        actions=[*(["cancel"] if live else actions), "result", "report"],
        progress=progress,
    )


def _only_grades(run: Run) -> bool:
    """Tells whether a run grades the trials of another, and has none of its own."""
    return not run.trim and run.folder.plan.exists() and not can_add_trials(run)


def damaged_row(id: str, error: ZeldaError) -> Row:
    said = one_line(f"{error.message}. {error.user_message}", 500)
    return Row(id=id, kind="run", label="unreadable", description=id, tooltip=said, state="error")


def no_run_row(count: int) -> Row:
    return Row(id=NO_RUN, kind="group", label=f"{counted(count, 'evaluation')} in no run", state="")


def rows_in_no_run(evaluations: Sequence[Evaluation], group: str | None) -> list[Row]:
    """Returns the rows of the evaluations that are in no run, the newest first.

    Each shows its time, because all of the original's are first trials and would look alike.
    """
    newest = sorted(evaluations, key=lambda evaluation: evaluation.timestamp, reverse=True)
    times = {e.id: f"{one_line(when(e.timestamp))} · " for e in newest if e.timestamp}
    return [
        row.described_as(times.get(row.id, "") + row.description)
        for row in rows_below(newest, {}, group)
    ]


def rows_below(
    evaluations: Sequence[Evaluation],
    steps: Mapping[str, str],
    group: str | None,
    decision: Decision | None = None,
) -> list[Row]:
    """Returns the rows below a run or group. Many evaluations are grouped by suite and variant."""
    if len(evaluations) > _MOST_UNGROUPED:
        groups = {figures.with_variant(t.suite, t.variant): t for t in tallies(evaluations)}
        if group is None:
            return [_group_row(id, tally, decision) for id, tally in groups.items()]
        evaluations = groups[group].evaluations if group in groups else []
    return [evaluation_row(one, steps.get(one.id), decision) for one in evaluations]


def _group_row(id: str, tally: Tally, decision: Decision | None) -> Row:
    title = f"{tally.suite} ({decision.side(tally.variant)})" if decision else id
    return Row(
        id=id,
        kind="group",
        label=one_line(title),
        description=f"{figures.state_counts(tally.evaluations)} · {_cost(tally.evaluations)}",
        state=_worst(tally.evaluations),
    )


def evaluation_row(evaluation: Evaluation, step: str | None, decision: Decision | None) -> Row:
    state = figures.state_of(evaluation)
    said = f"{state} · {_cost([evaluation])} · {figures.duration(evaluation.duration_ms)}"
    lines = [
        evaluation.id,
        f"{state.partition(',')[0].capitalize()}: {figures.circumstances(evaluation)}",
    ]
    lines += evaluation.flags
    if evaluation.outcome in ("failed", "ungraded") and (why := reason(evaluation)):
        lines.insert(1, why)
        said = f"{state} · {one_line(why, 60).removesuffix('.')}{said.removeprefix(state)}"
    if evaluation.worker:
        lines.append(f"On the worker {evaluation.worker}")
    if error := evaluation.error:
        lines += [error.message, error.user_message]
    actions = ["transcript"] if evaluation.timestamp else []
    if evaluation.timestamp and not evaluation.unfinished:
        worked = evaluation.turn_count and evaluation.provenance
        actions += ["report", "compare"]
        if worked:
            actions += ["changes", "shell", "rescore"]
        if worked or not evaluation.provenance:
            actions.append("apply")
    return Row(
        id=evaluation.id,
        kind="evaluation",
        label=one_line(trial_name(evaluation, decision)),
        description=one_line(step or state) if evaluation.unfinished else said,
        tooltip="\n".join(one_line(line, 300) for line in lines),
        state=evaluation.state,
        actions=actions,
    )


def _state_of(run: Run) -> str:
    if run.status != "completed":
        return run.status
    if run.trim:
        return _STATES["keep"] if run.trim.confirmed else "compared"
    if not run.comparisons:
        return _worst(run.evaluations)
    only = run.comparisons[0]  # In a comparison, trials that fail are no bad news.
    return (
        "compared"
        if only.piece or len(run.comparisons) > 1
        else _STATES.get(only.advice, "inconclusive")
    )


def _worst(evaluations: Sequence[Evaluation]) -> str:
    states = {evaluation.state for evaluation in evaluations}
    return next((state for state in _WORST_FIRST if state in states), "")


def _cost(evaluations: Sequence[Evaluation]) -> str:
    return figures.paid_for(evaluations)
