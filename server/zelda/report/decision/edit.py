"""Picks what to show of the edit that a comparison tested."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.report.decision.summary import Summary
from zelda.report.excerpts import FileExcerpt, diff_excerpts
from zelda.workspace.patch import FileChange

_TITLES = {"ref": "The edit", "none": "Your set-up"}


@dataclass(frozen=True)
class Edit:
    title: str
    files: list[FileExcerpt]
    pieces: list[str]
    """Where the text was not kept, these say which pieces differ and how."""


def edit_of(summary: Summary, changes: Sequence[FileChange], lines: int) -> Edit | None:
    comparison = summary.comparison
    title = _TITLES.get(comparison.baseline.kind, "What differs in the set-up")
    if comparison.piece:
        return Edit("The piece", diff_excerpts(changes, lines, width=2000), []) if changes else None
    if comparison.baseline.kind == "ref":
        title += f", since {comparison.baseline.subject}"
    if changes:
        return Edit(title, diff_excerpts(changes, lines, width=2000), [])
    pieces = comparison.piece_differences or {}
    named = [f"{piece} ({change})" for piece, change in pieces.items()]
    return Edit(title, [], named) if named else None
