"""`zelda shell` and `zelda clean`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.output import JsonFlag, console, print_json
from zelda.errors import Code, ZeldaError


def shell(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="An evaluation's id, a unique start, or latest.")
    ] = "latest",
) -> None:
    """Open a shell in an evaluation's workspace. It gets the same kind of sandbox."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.config.project import load_project
    from zelda.operations.shell import open_shell
    from zelda.process import execute

    dialogue = TerminalDialogue(yes=False)
    root = asyncio.run(open_shell(load_project(Path.cwd()), id, dialogue, execute))
    with contextlib.suppress(OSError):  # The terminal may have closed.
        dialogue.inform(f"The workspace stays until `zelda clean`: {root}")


def clean(
    id: Annotated[
        str | None, typer.Argument(metavar="ID", help="An evaluation or a run. Without it, all.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Remove your own changes too, without asking.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove workspaces and stray containers, never results."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.config.project import load_project
    from zelda.operations import clean as cleaning
    from zelda.process import execute
    from zelda.report.terminal import plain

    dialogue, terminal = TerminalDialogue(yes=False), console(stderr=as_json)

    def ask(loss: str) -> bool | None:
        return yes or dialogue.ask(f"{loss}\nRemove it?")

    cleaned = asyncio.run(cleaning.clean(load_project(Path.cwd()), id, ask, execute))
    for what in cleaned.removed:
        terminal.print(plain(f"Removed {what}"), soft_wrap=True)
    for what in cleaned.spared:
        terminal.print(plain(f"Spared {what}", "yellow"), soft_wrap=True)
    if cleaned.failed:
        raise ZeldaError(
            Code.CLEAN_FAILED,
            f"Could not remove {', '.join(cleaned.failed)}",
            "End what still uses it, check that you own it, and try again.",
        )
    if as_json:
        print_json({"removed": cleaned.removed, "spared": cleaned.spared})
    elif not (cleaned.removed or cleaned.spared):
        terminal.print("No workspaces to clean.")
