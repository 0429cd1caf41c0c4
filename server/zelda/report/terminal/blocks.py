"""Provides building blocks for the terminal. Whatever text they are given is shown as text."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from zelda.report.text import visible

COLOURS = {
    "passed": "green",
    "pass": "green",
    "completed": "green",
    "failed": "red",
    "fail": "red",
    "followed": "green",
    "broken": "red",
    "error": "magenta",
    "passed, flagged": "yellow",
    "ungraded": "yellow",
    "unknown": "yellow",
    "cancelled": "yellow",
}
_LONGEST_NAME = 36
Cell = str | RenderableType


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def state(word: str) -> Text:
    return plain(word.replace("_", " "), f"bold {colour_of(word)}")


def colour_of(state: str) -> str:
    return COLOURS.get(state, "cyan")


def stack(*parts: RenderableType | None) -> Group:
    """Puts the parts one under the other, with a blank line between them."""
    spaced = [line for part in parts if part is not None for line in (Text(), part)]
    return Group(*spaced[1:])


def indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def grid(
    rows: Iterable[Sequence[Cell]], header: Sequence[str] = (), right: Iterable[int] = ()
) -> Table:
    """Lays out columns without rules. Long cells fold, so that an id is never cut short."""
    table = Table(box=None, pad_edge=False, show_header=bool(header), header_style="dim")
    for title in header:
        table.add_column(plain(title))
    rows = list(rows)
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    for index, column in enumerate(table.columns):
        column.overflow = "fold"
        column.justify = "right" if index in right else "left"
    # Names come first. If they are short enough, the other columns wrap between their words.
    if rows and all(isinstance(row[0], str) and len(row[0]) <= _LONGEST_NAME for row in rows):
        table.columns[0].no_wrap = True
    return table


def facts(rows: Mapping[str, Cell]) -> Table:
    return grid([plain(name, "dim"), value] for name, value in rows.items())


def next_view(text: str, command: str | None = None) -> RenderableType:
    """Shows the one step to take next. A command is to be copied, so it has a line of its own."""
    said = Text.assemble(("Next: ", "bold"), plain(text))
    return Group(said, plain(f"  {command}", "cyan")) if command else said


def problem(error: Mapping[str, str], label: str = "error") -> Group:
    first, *more = error["message"].split("\n", 1)
    return Group(
        Text.assemble((f"{label}[{visible(error['code'])}]: ", "bold red"), plain(first)),
        *(indented(indented(plain(output, "dim"))) for output in more),
        indented(plain(error["userMessage"])),
    )
