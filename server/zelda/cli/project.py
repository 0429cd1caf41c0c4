"""`zelda init` and `zelda doctor`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.output import JsonFlag, console, print_json


def init(
    force: Annotated[
        bool, typer.Option("--force", "-f", help="Replace the project file and the example suite.")
    ] = False,
    devcontainer: Annotated[
        bool, typer.Option("--devcontainer", help="Add Zelda to the project's devcontainer too.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make this folder a Zelda project, with an example suite."""
    from zelda.operations.init import initialise
    from zelda.report.terminal import plain

    terminal, written = console(stderr=as_json), initialise(Path.cwd(), force=force)
    for one in written:
        terminal.print(plain(f"{one.action} {os.path.relpath(one.file)}"))
    if devcontainer:
        from zelda.operations.init_devcontainer import add_to_devcontainer

        file = os.path.relpath(add_to_devcontainer(Path.cwd()))
        terminal.print(plain(f"Updated {file}, which takes effect when the container is rebuilt"))
    if as_json:
        print_json(
            {"files": [{"file": os.path.relpath(w.file), "action": w.action} for w in written]}
        )
    elif written[0].action == "Kept":
        terminal.print("\nThis was a project already. `zelda init --force` starts it afresh.")
    else:
        terminal.print("\nNext: `zelda doctor` checks this machine, then `zelda run example`.")


def doctor(as_json: JsonFlag = False) -> None:
    """Check that this machine can run the project. Exits 1 on problems."""
    import asyncio

    from zelda.operations.doctor import diagnose
    from zelda.process import execute

    diagnosis = asyncio.run(diagnose(Path.cwd(), execute))
    if as_json:
        print_json(diagnosis.as_json())
    else:
        console().print(diagnosis.render())
    raise typer.Exit(1 if diagnosis.problems else 0)
