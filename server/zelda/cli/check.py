"""`zelda check` and `zelda config`: look at the files without running anything."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli.output import JsonFlag, console, print_json


def check(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Without any, the project file and every suite."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find mistakes in the project file and suites. Exits 1 if any is an error."""
    from zelda.operations.check import check as find
    from zelda.report.findings import finding_json, print_findings, summary

    cwd = Path.cwd()
    findings = find(files or [], cwd)
    if as_json:
        print_json({"findings": [finding_json(found, cwd) for found in findings]})
    else:
        terminal = console()
        print_findings(terminal, findings, cwd)
        terminal.print(summary(findings))
    if any(found.severity == "error" for found in findings):
        raise typer.Exit(1)


def config(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="foo, test-foo or its path.")],
    as_json: JsonFlag = False,
) -> None:
    """Show every value in force for a suite."""
    import yaml

    from zelda.config.project import load_project, load_suites
    from zelda.report.text import visible

    cwd = Path.cwd()
    (resolved,) = load_suites(load_project(cwd), [suite], cwd)
    if as_json:
        print_json(resolved.as_json())
    else:
        text = yaml.safe_dump(resolved.as_json(), sort_keys=False, allow_unicode=True, width=100)
        print(visible(text), end="")
