"""`zelda show` prints a run or an evaluation."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def show(
    id: options.IdArgument = "latest",
    diff: Annotated[bool, typer.Option("--diff", help="Add the agent's changes.")] = False,
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Add what the agent said and did.")
    ] = False,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="Add each piece of a run's set-up.")
    ] = False,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Add the tests behind a comparison's advice.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Follow a run to its end.")
    ] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Go through a run's events first.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show a run or an evaluation."""
    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report.decision.next_step import step_after_evaluation
    from zelda.report.json.results import RunJson, WholeEvaluationJson
    from zelda.report.terminal import evaluation as views
    from zelda.report.terminal.blocks import stack
    from zelda.report.terminal.run import run_view
    from zelda.runs.ids import find_id
    from zelda.runs.status import read_evaluation, read_run

    results, terminal = Results(load_project(Path.cwd()).results_dir), console()
    id = (
        find_id(results, id, "run")
        if follow or replay
        else find_id(results, id, "run", "evaluation")
    )
    if follow or replay:
        import asyncio

        from zelda.cli import watch

        if follow:
            raise typer.Exit(
                asyncio.run(watch.watch(results.run(id), watch.RunOutputs(as_json), owns=False))
            )
        asyncio.run(watch.replay(read_run(results, id), results))
    if results.is_run(id):
        run = read_run(results, id)
        shown = [evaluation for evaluation in run.evaluations if evaluation.timestamp]
        if as_json:
            return print_json(RunJson.of(run))
        terminal.print(run_view(run, results, coverage=coverage, statistics=statistics))
    else:
        shown = [evaluation := read_evaluation(results, id)]
        if as_json:
            return print_json(WholeEvaluationJson.of(evaluation))
        view = views.evaluation_view(evaluation, results.patch(id))
        terminal.print(stack(view, views.provenance_view(evaluation)))
    for one in shown:
        if len(shown) > 1 and (transcript or diff):
            terminal.print("", views.heading(one), sep="\n")
        if transcript and (stored := results.transcript(one.id)):
            terminal.print("", views.transcript_view(stored))
        if diff and (patch := results.patch(one.id)):
            terminal.print("", views.diff_view(patch), sep="\n", soft_wrap=True)
    if not results.is_run(id):
        has_changes = bool(results.patch(id))
        step = step_after_evaluation(shown[0], with_transcript=transcript, has_changes=has_changes)
        print_next(step.text, step.command)
    return None
