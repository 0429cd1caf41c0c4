"""Commands that take up an evaluation's stored work."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.options import Id, Scripted, Yes
from zelda.cli.output import JsonFlag, console, print_json


def apply(
    id: Id,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Only show what it would do.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put an evaluation's changes into the project. It is all or none."""
    import asyncio

    from zelda.config.project import load_project
    from zelda.operations.apply import apply as apply_changes
    from zelda.process import execute
    from zelda.report.details import ignored_work
    from zelda.report.evaluation_view import changes_view
    from zelda.report.terminal import indented, plain
    from zelda.report.text import counted
    from zelda.workspace.patch import read_patch

    project = load_project(Path.cwd())
    evaluation, patch = asyncio.run(apply_changes(project, id, execute, dry_run=dry_run))
    changes, terminal = read_patch(patch), console(stderr=as_json)
    whose = f"{evaluation.id} ({evaluation.variant}, {evaluation.verdict})"
    if as_json:
        files = [{"path": change.path, "change": change.change} for change in changes]
        print_json({"id": evaluation.id, "applied": not dry_run, "files": files})
    elif changes:
        done = "Would apply" if dry_run else "Applied"
        terminal.print(plain(f"{done} {counted(len(changes), 'file')} from {whose}:"))
        terminal.print(indented(changes_view(patch, most=None)))
    else:
        terminal.print(plain(f"No changes to apply in {whose}"))
    for note in ignored_work(evaluation):
        terminal.print(plain(note, "yellow"))


def rescore(id: Id, scripted: Scripted = None, yes: Yes = False, as_json: JsonFlag = False) -> None:
    """Grade an evaluation or a run again, without running the agent.

    It uses today's criteria, commands and judge, as long as the suite's prompt is the same.
    """
    from zelda.cli.driving import drive
    from zelda.cli.watch import Ending
    from zelda.operations.rescore import rescore as grade_again
    from zelda.process import execute

    code = drive(
        lambda project, dialogue: grade_again(project, id, scripted, dialogue, execute),
        Ending(as_json),
        yes=yes,
    )
    raise typer.Exit(code)
