"""A run on the terminal."""

from rich.console import RenderableType
from rich.text import Text

from zelda.records.results import Results
from zelda.report import figures
from zelda.report.evaluation_view import evaluation_view
from zelda.report.terminal import Cell, grid, plain, problem, stack, state
from zelda.runs.status import Run


def run_view(run: Run, results: Results) -> RenderableType:
    cost = figures.cost(run.cost_usd, run.scripted)
    closing = Text.assemble(
        plain(run.id, "bold"),
        " ",
        state(run.status),
        f": {figures.tally(run.evaluations)} ({cost})",
    )
    if len(run.evaluations) == 1 and (only := run.evaluations[0]).timestamp:
        return stack(evaluation_view(only, results.patch(only.id)), closing)
    rows: list[list[Cell]] = [
        [e.id, state(e.verdict), plain(figures.circumstances(e), "dim")] for e in run.evaluations
    ]
    errors = {e.error.message: problem(e.error.as_json()) for e in run.evaluations if e.error}
    return stack(grid(rows), *errors.values(), closing)
