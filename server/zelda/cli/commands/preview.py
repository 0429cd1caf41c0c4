"""`zelda preview` shows what the agent loads for a suite."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def preview(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="foo, test-foo or its path.")],
    backend: options.BackendOption = None,
    yes: options.YesOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show what the agent loads for a suite, at no cost. Exits 1 on errors."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.commands.preview import preview as preview_suite
    from zelda.config.project import load_project
    from zelda.process import execute

    project, dialogue = load_project(Path.cwd()), TerminalDialogue(yes=yes)
    found = asyncio.run(preview_suite(project, suite, backend, dialogue, execute))
    if as_json:
        from zelda.report.json.commands import PreviewJson

        print_json(PreviewJson.of(found))
    else:
        console().print(found.render())
        name = shlex.quote(found.suite)
        if found.problems:
            print_next("Fix these problems, and look again.", f"zelda preview {name}")
        else:
            step = "Edit your set-up, and see whether that helps."
            print_next(step, f"zelda run {name} --against HEAD")
    raise typer.Exit(1 if found.errors else 0)
