"""Commands that start, continue and stop runs."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import JsonFlag, console, print_json


def run(
    suites: options.Suites = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Compare with the set-up at a git ref, or with `none`."),
    ] = None,
    tags: options.Tags = None,
    trials: options.Trials = None,
    jobs: options.Jobs = None,
    budget: options.Budget = None,
    scheduler: options.Scheduler = None,
    backend: options.Backend = None,
    scripted: options.Scripted = None,
    fail_under: options.FailUnder = None,
    fail_if_worse: options.FailIfWorse = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    phase: options.Phase = None,
    summary: options.Summary = None,
    dry_run: options.DryRun = False,
    detach: options.Detach = False,
    yes: options.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Give suites to Claude Code and grade its work.

    The agent works in a throwaway copy of the project, uncommitted edits included.
    """
    from zelda.runs.spare import start_spare

    spare = None if dry_run or detach else start_spare(cluster=bool(scheduler))

    from zelda.cli.driving import drive_run
    from zelda.cli.watch import Ending
    from zelda.operations.launch import RunRequest

    if fail_if_worse and not against:
        raise typer.BadParameter("it needs --against", param_hint="--fail-if-worse")
    request = RunRequest(
        suites=suites or [],
        cwd=Path.cwd(),
        backend=backend,
        script=scripted,
        tags=tags or [],
        trials=trials,
        jobs=jobs,
        budget_usd=budget,
        phase=phase,
        summary=summary,
        dry_run=dry_run,
        against=against,
        scheduler=scheduler,
    )
    ending = Ending(as_json, fail_under, junit, markdown, fail_if_worse)
    raise typer.Exit(drive_run(request, ending, yes=yes, detach=detach, spare=spare))


def resume(
    run: options.RunId = "latest",
    trials: Annotated[
        int, typer.Option(metavar="N", min=0, help="Add so many trials of each suite.")
    ] = 0,
    jobs: options.Jobs = None,
    budget: options.Budget = None,
    scheduler: options.Scheduler = None,
    fail_under: options.FailUnder = None,
    fail_if_worse: options.FailIfWorse = False,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    detach: options.Detach = False,
    yes: options.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Do what a run is missing, or add trials to it.

    It works from the run's own snapshot, and only grades where the agent's work is stored.
    """
    from zelda.cli.driving import drive
    from zelda.cli.watch import Ending
    from zelda.operations.resume import ResumeRequest
    from zelda.operations.resume import resume as take_up
    from zelda.process import execute

    request, ending = (
        ResumeRequest(run, trials, jobs, budget, scheduler),
        Ending(as_json, fail_under, junit, markdown, fail_if_worse),
    )
    code = drive(
        lambda project, dialogue: take_up(project, request, dialogue, execute),
        ending,
        yes=yes,
        detach=detach,
    )
    raise typer.Exit(code)


def cancel(run: options.RunId = "latest", as_json: JsonFlag = False) -> None:
    """Stop a run. Its evaluations keep what they have."""
    import asyncio

    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report.figures import tally
    from zelda.report.shapes import run_json
    from zelda.runs.ids import find_id
    from zelda.runs.status import cancel_and_wait

    results = Results(load_project(Path.cwd()).results_dir)
    stopped = asyncio.run(cancel_and_wait(results, find_id(results, run, "run")))
    if as_json:
        print_json(run_json(stopped))
    else:
        said = "is cancelled" if stopped.status == "cancelled" else "had already ended"
        console().print(f"{stopped.id} {said}: {tally(stopped.evaluations)}.")
