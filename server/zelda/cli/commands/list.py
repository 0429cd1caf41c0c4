"""`zelda list` prints the stored runs and evaluations."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next

if TYPE_CHECKING:
    from zelda.commands.listing import Listing

_NEWEST = 15


def list_(
    run: Annotated[
        str | None, typer.Argument(metavar="RUN", help="Only this run and its evaluations.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="On a terminal too, more than the newest.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """List the stored runs and evaluations, newest first."""
    from zelda.commands.listing import list_results, list_run
    from zelda.config.project import load_project
    from zelda.records.results import Results

    gc.disable()  # Every record is kept until the end, so a collection would find nothing.
    results = Results(load_project(Path.cwd()).results_dir)
    listing = list_results(results) if run is None else list_run(results, run)
    if as_json:
        _print_as_json(listing)
    else:
        _print_tables(listing, whole=bool(run or everything))
    for error in listing.damaged:
        from zelda.report.terminal.blocks import problem

        console(stderr=True).print(problem(error.as_json(), "warning"))
    if as_json:
        return
    if shown := listing.runs or listing.evaluations:
        print_next("Open a result.", f"zelda show {shown[0].id}")
    else:
        print_next("See what a first run would cost.", "zelda run --dry-run")


def _print_as_json(listing: "Listing") -> None:
    from zelda.report.json.base import ErrorJson
    from zelda.report.json.results import EvaluationJson, ListJson, RunSummaryJson

    print_json(
        ListJson(
            evaluations=[EvaluationJson.of(evaluation) for evaluation in listing.evaluations],
            runs=[RunSummaryJson.of(run) for run in listing.runs],
            damaged=[ErrorJson.of(error) for error in listing.damaged],
        )
    )


def _print_tables(listing: "Listing", *, whole: bool) -> None:
    from zelda.report.terminal import listing as list_view

    terminal = console()
    if not (listing.evaluations or listing.runs):
        terminal.print("No results yet.")
        return
    most = _NEWEST if terminal.is_terminal and not whole else None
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
