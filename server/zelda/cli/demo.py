"""`zelda demo`."""

import typer

from zelda.cli.output import JsonFlag, console


def demo(as_json: JsonFlag = False) -> None:
    """Try Zelda on a small project, with a scripted model and no key."""
    from zelda.cli.driving import drive_run
    from zelda.cli.watch import Ending
    from zelda.operations.demo import SCRIPT, copy_demo
    from zelda.operations.launch import RunRequest

    folder, terminal = copy_demo(), console(stderr=as_json)
    terminal.print(
        "A shopping basket has a bug and a failing test. The real Claude Code will work on a copy "
        "of it, but its model is scripted, and so is the judge.\n"
    )
    code = drive_run(RunRequest(script=folder / SCRIPT), Ending(as_json), yes=True, folder=folder)
    terminal.print(
        "\nTo look around, and to do the same with a real model:\n"
        f"  cd {folder}\n"
        "  zelda show basket --diff --transcript\n"
        "  ANTHROPIC_API_KEY=<your key> zelda run\n"
        "For a project of your own, run `zelda init` in its folder."
    )
    raise typer.Exit(code)
