"""`zelda ablate` tests the set-up without each of its pieces."""

from pathlib import Path

import typer

from zelda.cli import options


def ablate(
    suites: options.SuitesArgument = None,
    pieces: options.PiecesOption = None,
    tags: options.TagsOption = None,
    trials: options.TrialsOption = None,
    jobs: options.JobsOption = None,
    budget: options.BudgetOption = None,
    scheduler: options.SchedulerOption = None,
    backend: options.BackendOption = None,
    scripted: options.ScriptedOption = None,
    junit: options.JunitOption = None,
    markdown: options.MarkdownOption = None,
    dry_run: options.DryRunOption = False,
    detach: options.DetachOption = False,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Leave out each piece of the set-up in turn, to see which help."""
    from zelda.cli.starting import start_new_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.run import RunRequest

    request = RunRequest(
        suites or [],
        Path.cwd(),
        backend,
        scripted,
        tags or [],
        trials,
        jobs,
        budget,
        dry_run=dry_run,
        ablate=pieces or [],
        scheduler=scheduler,
    )
    outputs = RunOutputs(as_json, junit=junit, markdown=markdown)
    raise typer.Exit(start_new_run(request, outputs, yes=yes, detach=detach))
