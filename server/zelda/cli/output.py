"""A command's answer goes to standard output, and all else to standard error."""

import json
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from zelda.config.resolution import ResolvedSuite
    from zelda.report.json.base import PublicJson


def print_json(value: "PublicJson | ResolvedSuite") -> None:
    print(json.dumps(value.as_json(), indent=2 if sys.stdout.isatty() else None))


def print_next(text: str, command: str | None = None) -> None:
    """End a result with what to do next. It is no part of the answer, which a script may read."""
    from zelda.report.terminal.blocks import next_view

    sys.stdout.flush()
    console(stderr=True).print("", next_view(text, command), sep="\n", soft_wrap=True)


def console(*, stderr: bool = False) -> "Console":
    """Make a console that never reads markup or emoji names in the text that it is given."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 100_000  # A log or a pipe has no edge to wrap at.
    return made
