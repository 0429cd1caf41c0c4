"""`zelda report` writes a run as an HTML page."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import print_json, print_next


def report(
    id: Annotated[
        str,
        typer.Argument(
            metavar="RUN", help="A run's or an evaluation's id, a start of one, or latest."
        ),
    ] = "latest",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Instead of report.html in the run's folder."
        ),
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write a run as one HTML file, and print its path."""
    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report.html.page import page_of
    from zelda.report.text import visible
    from zelda.runs.ids import find_id

    results = Results(load_project(Path.cwd()).results_dir)
    id = find_id(results, id, "run", "evaluation")
    page = page_of(results, id)
    file = output or results.path(id) / "report.html"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(page)
    if as_json:
        from zelda.report.json.commands import ReportJson

        print_json(ReportJson(file=str(file)))
    else:
        print(visible(str(file)))
        print_next("Open that file in a browser.")
