"""A run on the terminal."""

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.analysis.summary import Tally
from zelda.errors import Code
from zelda.records.evaluation import WITHOUT, WORKING_TREE
from zelda.records.results import Results
from zelda.report import figures
from zelda.report.evaluation_view import evaluation_view
from zelda.report.terminal import Cell, grid, plain, problem, stack, state
from zelda.report.text import one_line
from zelda.report.verdict_view import coverage_view, verdicts_view
from zelda.runs.status import Run

_MOST_LISTED = 12
_OF_THE_FILES = (
    Code.SETUP_COMMAND_FAILED,
    Code.MCP_SERVER_FAILED,
    Code.CONTAINER_START_FAILED,
    Code.DEVCONTAINER_INVALID,
)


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
        notes.append(plain(_way_on(run), "dim"))
    covered = coverage_view(run, whole=coverage)
    if len(run.evaluations) == 1 and (only := run.evaluations[0]).timestamp:
        return stack(evaluation_view(only, results.patch(only.id)), covered, Group(closing, *notes))
    errors = {e.error.message: e.error for e in run.evaluations if e.error}
    doubts = dict.fromkeys(filter(None, (e.missing_program for e in run.evaluations)))
    return stack(
        tallies_view([tally for tally in run.tallies if not tally.variant.startswith(WITHOUT)]),
        _failing_criteria(run.tallies),
        _worth_a_look(run),
        covered,
        verdicts_view(run),
        *(plain(warning, "yellow") for warning in list(doubts)[:5]),
        *(problem(error.as_json()) for error in list(errors.values())[:5]),
        Group(closing, *notes),
    )


def _way_on(run: Run) -> str:
    if any(e.error and e.error.code in _OF_THE_FILES for e in run.evaluations):
        return (
            f"`zelda resume {run.id}` tries again with the project's files as they were. "
            "Once you have changed them, start a new run."
        )
    return f"`zelda resume {run.id}` does what is missing."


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
    """All of a small run. Else the first that did not pass, and one of each other kind."""
    chosen = run.evaluations
    if len(chosen) > _MOST_LISTED or run.comparisons:
        ended = [e for e in chosen if e.verdict in ("passed", "failed", "ungraded", "error")]
        ours = [e for e in ended if e.variant == WORKING_TREE and e.verdict != "passed"]
        others = [e for e in ended if not e.variant.startswith(WITHOUT)]
        kinds = {(e.variant, e.verdict): e for e in reversed(others)}
        wanted = {e.id for e in (*ours[:5], *kinds.values())}
        chosen = [e for e in ended if e.id in wanted]
    if not chosen:
        return None
    rows: list[list[Cell]] = [
        [e.id, state(e.verdict), plain(figures.label(e), "dim")] for e in chosen
    ]
    rest = plain(f"`zelda list {run.id}` has all {len(run.evaluations):,}.", "dim")
    return Group(
        grid(rows, ["evaluation", "outcome", "trial"]),
        *[rest] * (len(chosen) < len(run.evaluations)),
    )
