"""`zelda overrule` gives a person's answer on one criterion."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from zelda.cli import options
from zelda.cli.output import console, print_next


def overrule(
    id: options.IdArgument,
    criterion: Annotated[
        int, typer.Argument(metavar="CRITERION", help="Its place in the list, from 1.")
    ],
    answer: Annotated[
        Literal["pass", "fail"], typer.Argument(metavar="pass|fail", help="Your answer.")
    ],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Say why.")] = "",
) -> None:
    """Give your own answer on a criterion of an evaluation.

    It counts in place of the judge's, which is kept, and tells how often the judge is right.
    """
    from zelda.commands.overrule import overrule as store_answer
    from zelda.config.project import load_project
    from zelda.report.terminal.evaluation import evaluation_view

    evaluation = store_answer(load_project(Path.cwd()), id, criterion, answer, reason)
    console().print(evaluation_view(evaluation, None))
    print_next("See what that changes.", f"zelda show {evaluation.run_id or evaluation.id}")
