"""`zelda check` finds mistakes in the files without running anything."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE", help="Without any, the project file, every suite and the set-up."
        ),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on warnings too.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Find mistakes in the project file, the suites and the set-up. Exits 1 if any is an error."""
    from zelda.commands.check import check as check_files
    from zelda.report.terminal.findings import print_findings, shown_path, summary

    cwd = Path.cwd()
    findings = check_files(files or [], cwd)
    if as_json:
        from zelda.report.json.commands import CheckJson, FindingJson

        rows = [FindingJson.of(found, shown_path(found.file, cwd)) for found in findings]
        print_json(CheckJson(findings=rows))
    else:
        terminal = console()
        print_findings(terminal, findings, cwd)
        terminal.print(summary(findings))
        if any(found.severity != "info" for found in findings):
            again = ["zelda", "check", *map(str, files or [])]
            print_next("Fix what is marked, and check again.", shlex.join(again))
        else:
            print_next("See how often the agent followed your instructions.", "zelda audit")
    failing = ("error", "warning") if strict else ("error",)
    if any(found.severity in failing for found in findings):
        raise typer.Exit(1)
