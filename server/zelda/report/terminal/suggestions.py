"""Shows the commits that could become suites."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group

from zelda.report.terminal.blocks import grid, next_view, stack
from zelda.report.text import one_line


@dataclass(frozen=True)
class SuggestedCommit:
    commit: str
    date: str
    subject: str
    lines: int
    """This counts the lines of code that were added and removed, without those of tests."""
    tests: list[str]


def suggestions_view(found: Sequence[SuggestedCommit]) -> Group:
    rows = (
        [one.commit[:10], one.date, str(one.lines), str(len(one.tests)), one_line(one.subject, 72)]
        for one in found
    )
    return stack(
        grid(rows, ["commit", "date", "lines", "test files", "subject"], right=(2, 3)),
        next_view("Draft a suite from one.", f"zelda new --from-commit {found[0].commit[:10]}"),
    )
