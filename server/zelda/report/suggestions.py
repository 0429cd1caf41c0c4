"""Commits that could become suites, for the terminal and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group

from zelda.report.terminal import grid, plain, stack
from zelda.report.text import one_line


@dataclass(frozen=True)
class Suggestion:
    commit: str
    date: str
    subject: str
    lines: int
    """Of code, added and removed. Tests don't count."""
    tests: list[str]


def suggestions_view(found: Sequence[Suggestion]) -> Group:
    rows = (
        [one.commit[:10], one.date, str(one.lines), str(len(one.tests)), one_line(one.subject, 72)]
        for one in found
    )
    return stack(
        grid(rows, ["commit", "date", "lines", "test files", "subject"], right=(2, 3)),
        plain(f"Next: `zelda new --from-commit {found[0].commit[:10]}`"),
    )
