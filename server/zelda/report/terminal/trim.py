"""Lays out a trim's answer on the terminal: the decision, its bounds, each piece and the edit."""

from rich.console import Group, RenderableType

from zelda.report import wording
from zelda.report.decision.trim import TrimSummary
from zelda.report.terminal import decision
from zelda.report.terminal.blocks import Cell, grid, plain, stack
from zelda.report.text import one_line


def trim_view(trim: TrimSummary, *, scripted: bool, in_depth: bool) -> RenderableType:
    lead = [plain(trim.headline, f"bold {decision.COLOURS[trim.tone]}")]
    if trim.bounds:
        lead.append(plain(trim.bounds))
    if scripted:
        lead.append(plain(wording.SCRIPTED, "dim"))
    pieces: list[list[Cell]] = [
        [
            plain(row.word, f"bold {decision.COLOURS[row.tone]}"),
            row.tokens,
            Group(plain(one_line(row.name, 200)), plain(one_line(row.why, 400), "dim")),
        ]
        for row in trim.pieces
    ]
    last = trim.confirmation
    return stack(
        Group(*lead),
        decision.measures_view(last) if last else None,
        Group(*map(plain, trim.notes)),
        grid(pieces, ["advice", "tokens", "piece"], right=[1]),
        decision.edit_view(trim.edit) if trim.edit else None,
        decision.objections_view(trim.objections, None),
        decision.statistics_view(last, named=False) if last and in_depth else None,
    )
