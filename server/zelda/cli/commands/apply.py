"""`zelda apply` puts an evaluation's changes, or a trim, into the project."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def apply(
    id: options.IdArgument,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Only show what it would do.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Put an evaluation's work or a confirmed trim into the project.

    It applies all of the changes or none.
    """
    import asyncio

    from zelda.commands.apply import apply as apply_changes
    from zelda.commands.apply_trim import apply_trim, trim_named
    from zelda.config.project import load_project
    from zelda.process import execute
    from zelda.report.details import ignored_work
    from zelda.report.terminal.blocks import indented, plain
    from zelda.report.terminal.evaluation import changes_view
    from zelda.report.text import counted
    from zelda.workspace.patch import read_patch

    project = load_project(Path.cwd())
    notes: list[str] = []
    if run := trim_named(project, id):
        patch = asyncio.run(apply_trim(project, run, execute, dry_run=dry_run))
        id, whose = run.id, f"the trim of {run.id}"
    else:
        applied = asyncio.run(apply_changes(project, id, execute, dry_run=dry_run))
        evaluation, patch = applied.evaluation, applied.patch
        id, whose = evaluation.id, f"{evaluation.id} ({evaluation.variant}, {evaluation.state})"
        notes = ignored_work(evaluation)
    changes, terminal = read_patch(patch), console(stderr=as_json)
    if as_json:
        from zelda.report.json.commands import AppliedFileJson, ApplyJson

        files = [AppliedFileJson(path=change.path, change=change.change) for change in changes]
        print_json(ApplyJson(id=id, applied=not dry_run, files=files))
    elif changes:
        done = "Would apply" if dry_run else "Applied"
        terminal.print(plain(f"{done} {counted(len(changes), 'file')} from {whose}:"))
        terminal.print(indented(changes_view(patch, most=None)))
    else:
        terminal.print(plain(f"No changes to apply in {whose}"))
    for note in notes:
        terminal.print(plain(note, "yellow"))
    if as_json:
        return
    if not changes:
        print_next("See what happened in it.", f"zelda show {id}")
    elif dry_run:
        print_next("Apply the changes.", f"zelda apply {id}")
    else:
        print_next("Review the changes, and commit those that you want.")
