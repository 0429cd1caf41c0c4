"""`zelda draft` adds expectations for the set-up's instructions to the project file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zelda.cli.output import console, print_next
from zelda.errors import ZeldaError

if TYPE_CHECKING:
    from zelda.commands.authoring.draft import Drafter
    from zelda.config.project import Project
    from zelda.language.drafting.drafts import Draft


def draft(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Also use the judge's model, without asking.")
    ] = False,
) -> None:
    """Write expectations for your instructions, for you to review."""
    from zelda.commands.authoring.draft import Drafter, setup_to_draft, write
    from zelda.config.project import load_project
    from zelda.report.text import counted

    project = load_project(Path.cwd())
    drafter = Drafter(project, setup_to_draft(project, {}), project.config.expect or [])
    if drafter.by_rule:
        write(project, drafter.by_rule)
        _show(f"Drafted {counted(len(drafter.by_rule), 'expectation')} by rule.", drafter.by_rule)
    added = len(drafter.by_rule) + (_by_model(project, drafter, yes) if drafter.rest else 0)
    file = os.path.relpath(project.file)
    if added:
        print_next(f"Review them in {file}, and check your past sessions.", "zelda audit")
    else:
        console().print("No expectation was added.")
        print_next(f"Write any that you miss under `expect` in {file}.")
    raise typer.Exit(0 if added else 1)


def _by_model(project: "Project", drafter: "Drafter", yes: bool) -> int:
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.commands.authoring.draft import BY_A_MODEL, outcome, write
    from zelda.process import execute
    from zelda.report.terminal.blocks import plain

    dialogue = TerminalDialogue(yes=yes)
    try:
        offer = drafter.offer()
    except ZeldaError as error:
        if yes:
            raise
        lines = "The other lines need" if drafter.by_rule else "No rule fits, so the lines need"
        dialogue.inform(f"{lines} a model. {error.message}.")
        return 0
    if not yes:
        dialogue.console.print(plain(offer))
        if (answer := dialogue.ask("Go on?")) is None:
            dialogue.inform("Nothing was sent. `zelda draft --yes` agrees to it.")
        if not answer:
            return 0
    dialogue.inform("The model is drafting.")
    found, cost = asyncio.run(drafter.by_model(dialogue, execute))
    for refusal in found.refusals:
        dialogue.warn(f"Left out. {refusal}")
    if found.drafts:
        write(project, found.drafts, BY_A_MODEL)
    _show(outcome(found, cost), found.drafts)
    return len(found.drafts)


def _show(title: str, drafts: "Sequence[Draft]") -> None:
    from zelda.report.terminal.blocks import grid, indented, plain
    from zelda.report.text import one_line

    console().print(plain(title, "bold"))
    rows = (
        [
            plain(one.expectation.name),
            plain(f"{one.file}:{one.line + 1}", "cyan"),
            plain(one_line(one.expectation.instruction or "")),
        ]
        for one in drafts
    )
    console().print(indented(grid(rows)))
