"""`zelda demo`."""

import typer

from zelda.cli.output import JsonFlag, console


def demo(as_json: JsonFlag = False) -> None:
    """Test an edit to CLAUDE.md, with a scripted model and no key."""
    import asyncio

    from zelda.cli.driving import drive_run
    from zelda.cli.watch import Ending
    from zelda.operations.demo import EDIT, as_in_the_demo, make_demo
    from zelda.operations.launch import RunRequest
    from zelda.process import execute
    from zelda.report.terminal import indented, plain, stack

    folder, terminal = asyncio.run(make_demo(execute)), console(stderr=as_json)
    story = stack(
        plain(
            "A shopping basket has a bug in its discounts. Someone has added this to its CLAUDE.md:"
        ),
        indented(plain(EDIT.strip(), "green")),
        plain(
            "Did that help? Zelda has the real Claude Code fix the bug, with the edit and without. "
            "The model and the judge are scripted: they act as if it does."
        ),
    )
    terminal.print(story, "")
    request = as_in_the_demo(RunRequest(against="HEAD"), folder)
    code = drive_run(request, Ending(as_json), yes=True, folder=folder)
    terminal.print(
        "\nTo look around, and to do the same with a real model:\n"
        f"  cd {folder}\n"
        "  zelda report\n"
        "  ANTHROPIC_API_KEY=<your key> zelda run --against HEAD\n"
        "For a project of your own, run `zelda init` in its folder."
    )
    raise typer.Exit(code)
