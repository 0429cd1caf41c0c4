"""Commands that look into the set-up."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import JsonFlag, console, print_json


def ablate(
    suites: options.Suites = None,
    pieces: Annotated[
        list[str] | None,
        typer.Option(
            "--piece", metavar="PIECE", help="Only this piece, file or folder. May be repeated."
        ),
    ] = None,
    tags: options.Tags = None,
    trials: options.Trials = None,
    jobs: options.Jobs = None,
    budget: options.Budget = None,
    scheduler: options.Scheduler = None,
    backend: options.Backend = None,
    scripted: options.Scripted = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    dry_run: options.DryRun = False,
    detach: options.Detach = False,
    yes: options.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Leave out each piece of the set-up in turn, to see which help."""
    from zelda.cli.driving import drive_run
    from zelda.cli.watch import Ending
    from zelda.operations.launch import RunRequest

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
    ending = Ending(as_json, junit=junit, markdown=markdown)
    raise typer.Exit(drive_run(request, ending, yes=yes, detach=detach))


def preview(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="foo, test-foo or its path.")],
    backend: options.Backend = None,
    yes: options.Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what Claude Code loads for a suite, at no cost. Exits 1 on problems."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.config.project import load_project
    from zelda.operations.preview import preview as look
    from zelda.process import execute

    project, dialogue = load_project(Path.cwd()), TerminalDialogue(yes=yes)
    found = asyncio.run(look(project, suite, backend, dialogue, execute))
    if as_json:
        print_json(found.as_json())
    else:
        console().print(found.render())
    raise typer.Exit(1 if found.problems else 0)
