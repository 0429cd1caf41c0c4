"""A run on the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.analysis.summary import Tally
from zelda.records.evaluation import WITHOUT, WORKING_TREE
from zelda.records.results import Results
from zelda.report import figures
from zelda.report.evaluation_view import evaluation_view
from zelda.report.terminal import Cell, grid, plain, problem, stack, state
from zelda.report.text import one_line
from zelda.report.verdict_view import coverage_view, verdicts_view
from zelda.runs.status import Run

_MOST_LISTED = 12


def run_view(run: Run, results: Results, *, coverage: bool = False) -> RenderableType:
    cost = figures.cost(run.cost_usd, run.scripted)
    closing = Text.assemble(
        plain(run.id, "bold"),
        " ",
        state(run.status),
        f": {figures.tally(run.evaluations)} ({cost})",
    )
    notes = [
        plain(one_line(text, 300), "dim") for text in (run.file.phase, run.file.summary) if text
    ]
    if run.reason:
        notes.append(
            plain(f"{run.reason}. `zelda resume {run.id} --budget USD` goes on.", "yellow")
        )
    elif run.status in ("error", "cancelled") and (
        run.folder.plan.exists()
        or any(e.provenance and e.status != "done" for e in run.evaluations)
    ):
        notes.append(plain(f"`zelda resume {run.id}` does what is missing.", "dim"))
    covered = coverage_view(run, whole=coverage)
    if len(run.evaluations) == 1 and (only := run.evaluations[0]).timestamp:
        return stack(evaluation_view(only, results.patch(only.id)), covered, Group(closing, *notes))
    errors = {e.error.message: e.error for e in run.evaluations if e.error}
    return stack(
        tallies_view([tally for tally in run.tallies if not tally.variant.startswith(WITHOUT)]),
        _failing_criteria(run.tallies),
        _worth_a_look(run),
        covered,
        verdicts_view(run),
        *(problem(error.as_json()) for error in list(errors.values())[:5]),
        Group(closing, *notes),
    )


def tallies_view(tallies: list[Tally]) -> RenderableType:
    columns: dict[str, list[str]] = {
        "suite": [t.suite for t in tallies],
        "variant": [t.variant for t in tallies] * any(t.variant != WORKING_TREE for t in tallies),
        "passed (95%)": [figures.pass_rate(t.passed, t.n) for t in tallies],
    }
    for k in (2, 3):
        columns[f"pass^{k}"] = [figures.percent(t.all_pass(k)) for t in tallies] * any(
            t.n >= k for t in tallies
        )
    for title, verdict in (("ungraded", "ungraded"), ("errors", "error")):
        counts = [t.count(verdict) for t in tallies]
        columns[title] = [str(count or "") for count in counts] * any(counts)
    columns["cost"] = [figures.cost(t.cost_usd, t.evaluations[0].scripted) for t in tallies]
    columns["time"] = [figures.duration(t.duration_ms) for t in tallies]
    shown = {title: cells for title, cells in columns.items() if cells}
    first_figure = 2 + ("variant" in shown)
    return grid(
        zip(*shown.values(), strict=True), list(shown), right=range(first_figure, len(shown))
    )


def _failing_criteria(tallies: list[Tally]) -> RenderableType | None:
    failing = [
        (n, t, text) for t in tallies if t.variant == WORKING_TREE for text, n in t.failing_criteria
    ]
    failing.sort(key=lambda row: -row[0])
    rows = [
        [f"{n} of {len(t.evaluations)}", t.suite, one_line(text, 200)] for n, t, text in failing[:5]
    ]
    return grid(rows, ["failed", "suite", "criterion"]) if rows else None


def _worth_a_look(run: Run) -> RenderableType | None:
    """Every evaluation of a small run, and of a large one the first that did not pass."""
    few = len(run.evaluations) <= _MOST_LISTED and not run.comparisons
    chosen = [
        e
        for e in run.evaluations
        if few or (e.verdict in ("failed", "ungraded", "error") and e.variant == WORKING_TREE)
    ]
    rows: list[list[Cell]] = [
        [e.id, state(e.verdict), plain(figures.label(e), "dim")]
        for e in chosen[: _MOST_LISTED if few else 5]
    ]
    return grid(rows, ["evaluation", "outcome", "trial"]) if rows else None
