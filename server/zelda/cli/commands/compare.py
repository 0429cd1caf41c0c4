"""`zelda compare` holds two evaluations or two runs against each other."""

from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help="An id, a start of one, or latest.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to hold against it.")],
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Add the tests behind the advice.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Compare two evaluations, or two runs.

    Of two runs it gives advice on B against A, by the trials of their working trees.
    """
    from zelda.commands.compare import compare as read_both
    from zelda.config.project import load_project
    from zelda.records.results import Results
    from zelda.report.json.results import ComparisonJson, EvaluationPairJson, RunPairJson
    from zelda.report.terminal.comparison import pair_view
    from zelda.report.terminal.decision import comparison_view

    both = read_both(Results(load_project(Path.cwd()).results_dir), first, second)
    if as_json:
        print_json(
            EvaluationPairJson.of(*both)
            if isinstance(both, tuple)
            else RunPairJson(comparisons=[ComparisonJson.of(both)])
        )
    elif isinstance(both, tuple):
        console().print(pair_view(*both))
        print_next("Two trials can differ by chance, so compare many.", "zelda run --against REF")
    else:
        console().print(comparison_view(both, in_depth=statistics))
