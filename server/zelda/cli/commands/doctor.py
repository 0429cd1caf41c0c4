"""`zelda doctor` checks that this machine can run the project."""

from pathlib import Path

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def doctor(as_json: options.JsonOption = False) -> None:
    """Check that this machine can run the project. Exits 1 on problems."""
    import asyncio

    from zelda.commands.doctor import diagnose
    from zelda.process import execute

    diagnosis = asyncio.run(diagnose(Path.cwd(), execute))
    if as_json:
        from zelda.report.json.commands import DoctorJson

        print_json(DoctorJson.of(diagnosis))
    else:
        console().print(diagnosis.render())
        if diagnosis.problems:
            print_next("Fix these problems, and check again.", "zelda doctor")
        else:
            print_next("See what a run would cost.", "zelda run --dry-run")
    raise typer.Exit(1 if diagnosis.problems else 0)
