"""`zelda run` and `zelda demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from zelda.cli.options import Scripted, Yes
from zelda.cli.output import JsonFlag, console

if TYPE_CHECKING:
    from zelda.operations.launch import RunRequest


def run(
    suites: Annotated[
        list[str] | None,
        typer.Argument(metavar="SUITE", help="foo, test-foo or a path. Without any, all."),
    ] = None,
    backend: Annotated[
        Literal["container", "local"] | None,
        typer.Option(help="Use this backend, whatever the files say."),
    ] = None,
    scripted: Scripted = None,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Give suites to Claude Code and grade its work.

    The agent works in a throwaway copy of the project, uncommitted edits included.
    """
    from zelda.operations.launch import RunRequest

    request = RunRequest(suites or [], Path.cwd(), backend, scripted)
    raise typer.Exit(_launch_and_watch(Path.cwd(), request, yes=yes, as_json=as_json))


def demo(as_json: JsonFlag = False) -> None:
    """Try Zelda on a small project, with a scripted model and no key."""
    from zelda.operations.demo import SCRIPT, copy_demo
    from zelda.operations.launch import RunRequest

    folder, terminal = copy_demo(), console(stderr=as_json)
    terminal.print(
        "A shopping basket has a bug and a failing test. The real Claude Code will work on a copy "
        "of it, but its model is scripted, and so is the judge.\n"
    )
    code = _launch_and_watch(folder, RunRequest(script=folder / SCRIPT), yes=True, as_json=as_json)
    terminal.print(
        "\nTo look around, and to do the same with a real model:\n"
        f"  cd {folder}\n"
        "  zelda show basket --diff --transcript\n"
        "  ANTHROPIC_API_KEY=<your key> zelda run\n"
        "For a project of your own, run `zelda init` in its folder."
    )
    raise typer.Exit(code)


def _launch_and_watch(start: Path, request: "RunRequest", *, yes: bool, as_json: bool) -> int:
    import asyncio

    from zelda.cli.dialogue import TerminalDialogue
    from zelda.cli.watch import watch
    from zelda.config.project import load_project
    from zelda.operations.launch import launch
    from zelda.process import execute

    project, dialogue = load_project(start), TerminalDialogue(yes=yes)

    async def both() -> int:
        return await watch(await launch(project, request, dialogue, execute), as_json=as_json)

    return asyncio.run(both())
