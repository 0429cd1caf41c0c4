"""Where a command's output goes: the answer to standard output, all else to standard error."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def console(*, stderr: bool = False) -> "Console":
    """A console that never reads markup or emoji names in the text that it is given."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 100_000  # A log or a pipe has no edge to wrap at.
    return made
