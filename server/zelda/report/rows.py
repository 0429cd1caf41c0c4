"""Runs and evaluations as the rows of an editor's tree."""

from collections.abc import Mapping, Sequence
from typing import Literal

from zelda.analysis.summary import Tally, tallies
from zelda.errors import ZeldaError
from zelda.records.evaluation import WORKING_TREE, Evaluation
from zelda.records.files import Record
from zelda.report import effects, figures
from zelda.report.html.plots import when
from zelda.report.text import counted, one_line
from zelda.runs.plan import Plan
from zelda.runs.status import Run

LOOSE = ""
"""The id of the row that holds the evaluations which are in no run."""
_MOST_UNGROUPED = 12
_WORST_FIRST = ("in_progress", "pending", "failed", "error", "ungraded", "cancelled", "passed")


class Row(Record):
    id: str
    kind: Literal["run", "group", "evaluation"]
    label: str
    description: str = ""
    tooltip: str = ""
    state: str
    """An evaluation's outcome or status, or a comparison's verdict."""
    actions: list[str] = []
    progress: str | None = None
    """Of a run that is under way, such as `3/8`."""
    revision: int = 0
    """Changes whenever the rows below it may have."""


def run_row(run: Run, *, live: bool) -> Row:
    ended = sum(not evaluation.unfinished for evaluation in run.evaluations)
    progress = f"{ended}/{len(run.evaluations)}" if live else None
    resumable = any(evaluation.status != "done" for evaluation in run.evaluations)
    planned = not live and takes_trials(run)
    actions = ["compare", "rescore", *["resume"] * resumable, *["addTrials"] * planned]
    facts = [not run.scripted and figures.money(run.cost_usd), run.id, run.file.summary]
    notes = [run.file.phase, run.file.summary, run.reason]
    return Row(
        id=run.id,
        kind="run",
        label=one_line(f"{progress} done" if live else figures.result(run))
        + " (scripted)" * run.scripted,
        description=one_line(" · ".join(fact for fact in facts if fact), 300),
        tooltip="\n".join(
            one_line(line, 300)
            for line in [run.id, figures.tally(run.evaluations), effects.totals(run), *notes]
            if line
        ),
        state="in_progress" if live else _state_of(run),
        actions=[*(["cancel"] if live else actions), "result", "report"],
        progress=progress,
    )


def takes_trials(run: Run) -> bool:
    """Not one that grades again, or that a person put together."""
    try:
        return run.folder.plan.exists() and bool(Plan.load(run.folder.plan).cells)
    except ZeldaError:
        return False


def damaged_row(id: str, error: ZeldaError) -> Row:
    said = one_line(f"{error.message}. {error.user_message}", 500)
    return Row(id=id, kind="run", label="unreadable", description=id, tooltip=said, state="error")


def loose_row(count: int) -> Row:
    return Row(id=LOOSE, kind="group", label=f"{counted(count, 'evaluation')} in no run", state="")


def loose_rows(evaluations: Sequence[Evaluation], group: str | None) -> list[Row]:
    """Newest first and with their time, because each of the original's is a first trial."""
    newest = sorted(evaluations, key=lambda evaluation: evaluation.timestamp, reverse=True)
    times = {e.id: f"{one_line(when(e.timestamp))} · " for e in newest if e.timestamp}
    return [
        row.with_(description=times.get(row.id, "") + row.description)
        for row in rows_below(newest, {}, group)
    ]


def rows_below(
    evaluations: Sequence[Evaluation], steps: Mapping[str, str], group: str | None
) -> list[Row]:
    """Many evaluations come in a group for each suite and variant."""
    if len(evaluations) > _MOST_UNGROUPED:
        groups = {_title(tally): tally for tally in tallies(evaluations)}
        if group is None:
            return [_group_row(title, tally) for title, tally in groups.items()]
        evaluations = groups[group].evaluations if group in groups else []
    return [_evaluation_row(evaluation, steps.get(evaluation.id)) for evaluation in evaluations]


def _title(tally: Tally) -> str:
    return tally.suite + f" ({tally.variant})" * (tally.variant != WORKING_TREE)


def _group_row(title: str, tally: Tally) -> Row:
    return Row(
        id=title,
        kind="group",
        label=one_line(title),
        description=f"{figures.tally(tally.evaluations)} · {_cost(tally.evaluations)}",
        state=_worst(tally.evaluations),
    )


def _evaluation_row(evaluation: Evaluation, step: str | None) -> Row:
    verdict = evaluation.verdict.replace("_", " ")
    said = f"{verdict} · {_cost([evaluation])} · {figures.duration(evaluation.duration_ms)}"
    lines = [evaluation.id, f"{verdict.capitalize()}: {figures.circumstances(evaluation)}"]
    lines += [f"On the worker {evaluation.worker}"] * bool(evaluation.worker)
    if error := evaluation.error:
        lines += [error.message, error.user_message]
    actions = ["transcript"] * bool(evaluation.timestamp)
    if evaluation.timestamp and not evaluation.unfinished:
        worked = evaluation.turn_count and evaluation.provenance
        actions += ["report", "compare", *["changes", "shell", "rescore"] * bool(worked)]
        actions += ["apply"] * bool(worked or not evaluation.provenance)
    return Row(
        id=evaluation.id,
        kind="evaluation",
        label=one_line(figures.label(evaluation)),
        description=one_line(step or verdict) if evaluation.unfinished else said,
        tooltip="\n".join(one_line(line, 300) for line in lines),
        state=evaluation.verdict,
        actions=actions,
    )


def _state_of(run: Run) -> str:
    if run.status != "completed":
        return run.status
    if not run.comparisons:
        return _worst(run.evaluations)
    only = run.comparisons[0]  # In a comparison, trials that fail are no bad news.
    return "compared" if only.piece or len(run.comparisons) > 1 else only.verdict


def _worst(evaluations: Sequence[Evaluation]) -> str:
    verdicts = {evaluation.verdict for evaluation in evaluations}
    return next((verdict for verdict in _WORST_FIRST if verdict in verdicts), "")


def _cost(evaluations: Sequence[Evaluation]) -> str:
    return figures.cost(sum(e.cost_usd for e in evaluations), effects.all_scripted(evaluations))
