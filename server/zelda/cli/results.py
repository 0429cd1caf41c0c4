"""Commands that read stored results."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.output import JsonFlag, console, print_json


def show(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="An id, a unique start of one, or latest.")
    ] = "latest",
    diff: Annotated[bool, typer.Option("--diff", help="Add the agent's changes.")] = False,
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Add what the agent said and did.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a run or an evaluation."""
    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report import evaluation_view as views
    from zelda.report.run_view import run_view
    from zelda.report.shapes import evaluation_json, run_json
    from zelda.report.terminal import stack
    from zelda.runs.ids import find_id
    from zelda.runs.status import read_evaluation, read_run

    results, terminal = Results(load_project(Path.cwd()).results_dir), console()
    id = find_id(results, id, "run", "evaluation")
    if results.is_run(id):
        run = read_run(results, id)
        shown = [evaluation.id for evaluation in run.evaluations if evaluation.timestamp]
        if as_json:
            return print_json(run_json(run))
        terminal.print(run_view(run, results))
    else:
        evaluation, shown = read_evaluation(results, id), [id]
        if as_json:
            return print_json(evaluation.as_json() | evaluation_json(evaluation))
        view = views.evaluation_view(evaluation, results.patch(id))
        terminal.print(stack(view, views.provenance_view(evaluation)))
    for one in shown:
        if transcript and (stored := results.transcript(one)):
            terminal.print("", views.transcript_view(stored))
        if diff and (patch := results.patch(one)):
            terminal.print("", views.diff_view(patch), sep="\n", soft_wrap=True)
    return None
