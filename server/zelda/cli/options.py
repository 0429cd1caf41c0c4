"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Id = Annotated[str, typer.Argument(metavar="ID", help="An id, a unique start of one, or latest.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask no questions.")]
Scripted = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Answer from this script, with no key and no cost."),
]
