"""`zelda init` makes a folder a project."""

import os
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def init(
    force: Annotated[
        bool, typer.Option("--force", "-f", help="Replace the project file and the example suite.")
    ] = False,
    devcontainer: Annotated[
        bool, typer.Option("--devcontainer", help="Add Zelda to the project's devcontainer too.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Make this folder a Zelda project, with an example suite."""
    from zelda.commands.authoring.init import initialise
    from zelda.report.terminal.blocks import plain

    terminal, written = console(stderr=as_json), initialise(Path.cwd(), force=force)
    for one in written:
        terminal.print(plain(f"{one.action} {os.path.relpath(one.file)}"))
    if devcontainer:
        from zelda.commands.authoring.init_devcontainer import add_to_devcontainer

        file = os.path.relpath(add_to_devcontainer(Path.cwd()))
        terminal.print(plain(f"Updated {file}, which takes effect when the container is rebuilt"))
    if as_json:
        from zelda.report.json.commands import InitJson, WrittenFileJson

        files = [WrittenFileJson(file=os.path.relpath(w.file), action=w.action) for w in written]
        print_json(InitJson(files=files))
    elif written[0].action == "Kept":
        terminal.print("\nThis was a project already. `zelda init --force` starts it afresh.")
        print_next("Check that this machine can run it.", "zelda doctor")
    else:
        print_next("Check that this machine can run the example suite.", "zelda doctor")
