"""`zelda trim` finds the pieces that the set-up can do without."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options


def trim(
    suites: options.SuitesArgument = None,
    pieces: options.PiecesOption = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="PIECE", help="Never leave out this one. May be repeated."),
    ] = None,
    test_guard: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PIECE",
            help="Test this one although it forbids something or is a hook. May be repeated.",
        ),
    ] = None,
    model: options.ModelOption = None,
    effort: options.EffortOption = None,
    tags: options.TagsOption = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Trials of each suite and side in a confirmation."),
    ] = None,
    jobs: options.JobsOption = None,
    budget: options.BudgetOption = None,
    scheduler: options.SchedulerOption = None,
    backend: options.BackendOption = None,
    scripted: options.ScriptedOption = None,
    fail_under: options.FailUnderOption = None,
    fail_if_worse: options.FailIfWorseOption = False,
    fail_on: options.FailOnOption = None,
    junit: options.JunitOption = None,
    markdown: options.MarkdownOption = None,
    phase: options.PhaseOption = None,
    summary: options.SummaryOption = None,
    dry_run: options.DryRunOption = False,
    detach: options.DetachOption = False,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Find and confirm the pieces that the set-up can do without.

    It changes no file: `zelda apply RUN` does. A PIECE is an id, a name, a file or a folder.
    """
    from zelda.cli.starting import start_new_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.run import RunRequest
    from zelda.experiment.gates import Gates
    from zelda.experiment.trim.candidates import TrimScope

    gates = Gates(fail_under=fail_under, fail_if_worse=fail_if_worse, fail_on=fail_on or ())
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
        model=model,
        effort=effort,
        trim=TrimScope(pieces or (), keep or (), test_guard or ()),
        scheduler=scheduler,
        gates=gates,
    )
    outputs = RunOutputs(as_json, gates, junit, markdown)
    raise typer.Exit(start_new_run(request, outputs, yes=yes, detach=detach))
