"""Commands that read stored results."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.options import Id
from zelda.cli.output import JsonFlag, console, print_json

_NEWEST = 15


def show(
    id: Id = "latest",
    diff: Annotated[bool, typer.Option("--diff", help="Add the agent's changes.")] = False,
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Add what the agent said and did.")
    ] = False,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="Add each piece of a run's set-up.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Follow a run to its end.")
    ] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Go through a run's events first.")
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
                asyncio.run(watch.watch(results.run(id), watch.Ending(as_json), owns=False))
            )
        asyncio.run(watch.replay(read_run(results, id), results))
    if results.is_run(id):
        run = read_run(results, id)
        shown = [evaluation for evaluation in run.evaluations if evaluation.timestamp]
        if as_json:
            return print_json(run_json(run))
        terminal.print(run_view(run, results, coverage=coverage))
    else:
        shown = [evaluation := read_evaluation(results, id)]
        if as_json:
            return print_json(evaluation.as_json() | evaluation_json(evaluation))
        view = views.evaluation_view(evaluation, results.patch(id))
        terminal.print(stack(view, views.provenance_view(evaluation)))
    for one in shown:
        if len(shown) > 1 and (transcript or diff):
            terminal.print("", views.heading(one), sep="\n")
        if transcript and (stored := results.transcript(one.id)):
            terminal.print("", views.transcript_view(stored))
        if diff and (patch := results.patch(one.id)):
            terminal.print("", views.diff_view(patch), sep="\n", soft_wrap=True)
    return None


def list_(
    run: Annotated[
        str | None, typer.Argument(metavar="RUN", help="Only this run and its evaluations.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="On a terminal too, more than the newest.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the stored runs and evaluations, newest first."""
    from zelda.config.project import load_project
    from zelda.operations.listing import list_results, list_run
    from zelda.records.results import Results
    from zelda.report import list_view
    from zelda.report.shapes import evaluation_json, run_summary_json
    from zelda.report.terminal import problem

    results, terminal = Results(load_project(Path.cwd()).results_dir), console()
    listing = list_results(results) if run is None else list_run(results, run)
    if as_json:
        print_json(
            {
                "evaluations": [evaluation_json(e) for e in listing.evaluations],
                "runs": [run_summary_json(run) for run in listing.runs],
                "damaged": [error.as_json() for error in listing.damaged],
            }
        )
    elif not (listing.evaluations or listing.runs):
        terminal.print("No results yet. `zelda run` makes some.")
    else:
        most = _NEWEST if terminal.is_terminal and not (run or everything) else None
        runs, evaluations = listing.runs[:most], listing.evaluations[:most]
        tables = [list_view.run_rows(runs), list_view.evaluation_rows(evaluations)]
        tables = [rows for rows in tables if len(rows) > 1]
        for rows in tables:
            if terminal.is_terminal and len(rows) < 500:
                lines = list_view.coloured(rows)
                terminal.print(*lines, sep="\n", no_wrap=True, overflow="ellipsis")
            else:
                print("\n".join(list_view.aligned(rows)))
            print(end="" if rows is tables[-1] else "\n")
        if (runs, evaluations) != (listing.runs, listing.evaluations):
            terminal.print("\nThese are the newest. `zelda list --all` has the rest.", style="dim")
    for error in listing.damaged:
        console(stderr=True).print(problem(error.as_json(), "warning"))


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help="An id, a start of one, or latest.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to hold against it.")],
    as_json: JsonFlag = False,
) -> None:
    """Compare two evaluations, or two runs.

    Of two runs it gives a verdict on B against A, by the trials of their working trees.
    """
    from zelda.config.project import load_project
    from zelda.operations.compare import compare as read_both
    from zelda.records.results import Results
    from zelda.report.compare_view import pair_view
    from zelda.report.pair import pair_json
    from zelda.report.shapes import comparison_json
    from zelda.report.verdict_view import comparison_view

    both = read_both(Results(load_project(Path.cwd()).results_dir), first, second)
    if as_json:
        print_json(
            pair_json(*both)
            if isinstance(both, tuple)
            else {"comparisons": [comparison_json(both)]}
        )
    else:
        console().print(pair_view(*both) if isinstance(both, tuple) else comparison_view(both))
