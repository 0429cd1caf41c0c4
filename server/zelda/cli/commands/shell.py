"""`zelda shell` opens a shell in an evaluation's workspace."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer


def shell(
    id: Annotated[
        str, typer.Argument(metavar="ID", help="An evaluation's id, a unique start, or latest.")
    ] = "latest",
) -> None:
    """Open a shell in an evaluation's workspace. It gets the same kind of sandbox."""
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.commands.shell import open_shell
    from zelda.config.project import load_project
    from zelda.process import execute

    dialogue = TerminalDialogue(yes=False)
    root = asyncio.run(open_shell(load_project(Path.cwd()), id, dialogue, execute))
    with contextlib.suppress(OSError):  # The terminal may have closed.
        dialogue.inform(f"The workspace stays until `zelda clean`: {root}")
