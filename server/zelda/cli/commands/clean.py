"""`zelda clean` removes workspaces and stray containers."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next
from zelda.errors import Code, ZeldaError


def clean(
    id: Annotated[
        str | None, typer.Argument(metavar="ID", help="An evaluation or a run. Without it, all.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Remove your own changes too, without asking.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Remove workspaces, stray containers and unused snapshots.

    It never removes results.
    """
    import asyncio

    from rich.filesize import decimal

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.commands import clean as cleaning
    from zelda.config.project import load_project
    from zelda.process import execute
    from zelda.report.terminal.blocks import plain

    dialogue, terminal = TerminalDialogue(yes=False), console(stderr=as_json)

    def ask(loss: str) -> bool | None:
        return yes or dialogue.ask(f"{loss}\nRemove it?")

    cleaned = asyncio.run(cleaning.clean(load_project(Path.cwd()), id, ask, execute))
    for what in cleaned.removed:
        terminal.print(plain(f"Removed {what}"), soft_wrap=True)
    if cleaned.freed_bytes:
        terminal.print(
            plain(f"Freed {decimal(cleaned.freed_bytes)} of snapshots that no result needs")
        )
    for what in cleaned.spared:
        terminal.print(plain(f"Spared {what}", "yellow"), soft_wrap=True)
    if cleaned.failed:
        raise ZeldaError(
            Code.CLEAN_FAILED,
            f"Could not remove {', '.join(cleaned.failed)}",
            "End what still uses it, check that you own it, and try again.",
        )
    if as_json:
        from zelda.report.json.commands import CleanJson

        print_json(
            CleanJson(
                removed=cleaned.removed, spared=cleaned.spared, freed_bytes=cleaned.freed_bytes
            )
        )
        return
    if not (cleaned.removed or cleaned.spared):
        terminal.print("No workspaces to clean.")
    print_next("See the stored results, which are all kept.", "zelda list")
