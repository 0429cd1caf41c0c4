"""`zelda demo` runs a scripted comparison in a project of its own."""

import os
from pathlib import Path

import typer

from zelda.cli import options
from zelda.cli.output import console, print_next


def demo(as_json: options.JsonOption = False) -> None:
    """Test an edit to CLAUDE.md, with a scripted model and no key."""
    import asyncio

    from rich.console import Group

    from zelda.cli.starting import start_new_run
    from zelda.cli.watch import RunOutputs
    from zelda.commands.authoring.demo import AFTER, BEFORE, make_demo, with_demo_defaults
    from zelda.commands.run import RunRequest
    from zelda.process import execute
    from zelda.report.terminal.blocks import indented, plain, stack

    folder, terminal = asyncio.run(make_demo(execute)), console(stderr=as_json)
    story = stack(
        plain("A shopping basket has a bug in its discounts. Someone has edited its CLAUDE.md:"),
        indented(Group(plain(f"-{BEFORE}", "red"), plain(f"+{AFTER}", "green"))),
        plain(
            "Did that help? Zelda has the real agent fix the bug, with the edit and without. "
            "The model and the judge are scripted: both sides fix it, and one takes a detour."
        ),
    )
    terminal.print(story, "")
    request = with_demo_defaults(RunRequest(against="HEAD"), folder)
    code = start_new_run(request, RunOutputs(as_json), yes=True, folder=folder)
    if code == 0 and not as_json:
        _show_audit(folder)
    terminal.print(
        "\nTo look around, and to do the same with a real model:\n"
        f"  cd {folder}\n"
        "  zelda report\n"
        "  ANTHROPIC_API_KEY=<your key> zelda run --against HEAD"
    )
    if not as_json:
        print_next("In a repository of your own, look for mistakes in the set-up.", "zelda check")
    raise typer.Exit(code)


def _show_audit(folder: Path) -> None:
    import asyncio

    from zelda.agents.registry import DEFAULT_AGENT
    from zelda.commands.audit import Auditor
    from zelda.commands.authoring.demo_sessions import have_sessions
    from zelda.process import execute
    from zelda.report.terminal.audit import findings_view

    console().print(
        "\nDoes the agent follow the rest of CLAUDE.md? `zelda audit` reads that from the sessions "
        "that you already had, with no key. These are scripted too:\n"
    )
    logs = asyncio.run(have_sessions(folder, DEFAULT_AGENT, execute))
    audit = Auditor(folder, DEFAULT_AGENT, os.environ, logs).audit()
    console().print(findings_view(audit, folder))
