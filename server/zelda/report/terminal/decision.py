"""Lays out a comparison's answer on the terminal: the advice, the edit, the doubts and the plot."""

from collections.abc import Iterable, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from zelda.experiment.comparison import Comparison
from zelda.experiment.tally import Tally
from zelda.report import wording
from zelda.report.decision import rows, statistics
from zelda.report.decision.edit import Edit, edit_of
from zelda.report.decision.next_step import NextStep, step_after
from zelda.report.decision.objections import suite_sides
from zelda.report.decision.summary import (
    OBJECTIONS_TITLE,
    PIECES_KEY,
    Decision,
    Summary,
    decision_on,
    summarise,
)
from zelda.report.decision.trials import Scale, scales
from zelda.report.terminal.blocks import Cell, grid, indented, next_view, plain, stack
from zelda.report.text import counted, one_line
from zelda.workspace.patch import FileChange

COLOURS = {"good": "green", "bad": "red", "unsure": "yellow", "idle": ""}
_DIFF_COLOURS = {"+": "green", "-": "red"}
_EDIT_LINES, _EDIT_FILES, _SUITES, _OBJECTIONS = 24, 12, 10, 8
_NARROWEST, _FIGURE = 18, 11


def decision_view(
    decision: Decision, changes: Sequence[FileChange] = (), *, in_depth: bool = False
) -> RenderableType:
    """With `in_depth`, the tests follow, and nothing is shortened."""
    only = decision.only
    lead = [plain(decision.headline, f"bold {COLOURS[decision.tone]}")]
    if decision.summaries[0].comparison.scripted:
        lead.append(plain(wording.SCRIPTED, "dim"))
    edit = only and edit_of(only, changes, 10_000 if in_depth else _EDIT_LINES)
    return stack(
        Group(*lead),
        measures_view(only) if only else _pieces(decision),
        Group(*map(plain, decision.notes)) if decision.notes else None,
        edit_view(edit) if edit else None,
        objections_view(decision.objections, None if in_depth else _OBJECTIONS),
        _TrialPlot(only, None if in_depth else _SUITES) if only else None,
        *(statistics_view(one, named=not only) for one in decision.summaries if in_depth),
        plain(statistics.KEY, "dim") if in_depth else None,
    )


def comparison_view(comparison: Comparison, *, in_depth: bool) -> RenderableType:
    """Shows a comparison that no run holds, such as that of two runs."""
    summary = summarise(comparison)
    view = decision_view(decision_on(summary), in_depth=in_depth)
    return stack(view, next_step_view(step_after(summary)))


def next_step_view(step: NextStep) -> RenderableType:
    return next_view(step.text, step.command)


def measures_view(summary: Summary) -> RenderableType:
    lines: list[list[Cell]] = [
        [
            row.label,
            row.before,
            row.after,
            Text.assemble(
                plain(row.change, "" if row.tone == "idle" else f"bold {COLOURS[row.tone]}"),
                plain(f" {row.bounds}".rstrip(), "dim"),
            ),
        ]
        for row in summary.rows
    ]
    return grid(lines, ["", summary.names.before, summary.names.after, ""])


def _pieces(decision: Decision) -> RenderableType:
    lines: list[list[Cell]] = []
    for one in decision.summaries:
        passed = next(row for row in one.rows if row.label == "Passed")
        changes = [row.in_brief for row in one.rows if row.tone != "idle"]
        facts = [
            *changes,
            f"passed {passed.before} {one.names.before}, {passed.after} {one.names.after}",
        ]
        tokens = f"{one.conclusion.tokens:,}" if one.conclusion.tokens else "–"
        piece = Group(plain(one.name), plain("; ".join(facts), "dim"))
        lines.append([plain(one.answer, f"bold {COLOURS[one.tone]}"), tokens, piece])
    return stack(grid(lines, ["advice", "tokens", "piece"], right=[1]), plain(PIECES_KEY, "dim"))


def edit_view(edit: Edit) -> RenderableType:
    lines = [plain(one_line(piece, 200)) for piece in edit.pieces[:_EDIT_FILES]]
    for file in edit.files[:_EDIT_FILES]:
        lines.append(plain(one_line(file.title, 200)))
        lines += [
            plain("…" if line[:1] == "@" else line, _DIFF_COLOURS.get(line[:1], "dim"))
            for place, line in enumerate(file.lines)
            if line[:1] != "\\" and (place or line[:1] != "@")
        ]
        if file.left_out:
            lines.append(plain(f"and {counted(file.left_out, 'more line')}", "dim"))
    if (rest := len(edit.files or edit.pieces) - _EDIT_FILES) > 0:
        lines.append(plain(f"and {rest:,} more", "dim"))
    return Group(plain(edit.title, "bold"), indented(Group(*lines)))


def objections_view(objections: Sequence[str], most: int | None) -> RenderableType | None:
    if not objections:
        return None
    lines: list[list[Cell]] = [["-", plain(one_line(o, 400), "yellow")] for o in objections[:most]]
    if rest := len(objections) - len(lines):
        lines.append(["", plain(f"and {rest:,} more", "dim")])
    return Group(plain(OBJECTIONS_TITLE, "bold"), indented(grid(lines)))


def statistics_view(summary: Summary, *, named: bool) -> RenderableType:
    title = summary.headline if named else "Statistics"
    tables = statistics.statistics_tables(summary.comparison)
    return Group(plain(title, "bold"), indented(stack(*(grid(t.rows, t.header) for t in tables))))


class _TrialPlot:
    """Draws each trial's time and cost. The strips take whatever width the names leave over."""

    def __init__(self, summary: Summary, most: int | None) -> None:
        self._summary, self._most = summary, most

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names, pairs = self._summary.names, suite_sides(self._summary.comparison)
        drawn, shown = scales(self._summary.comparison), pairs[: self._most]
        sides = [one_line(name, 20) for name in (names.before, names.after)]
        counts = [f"{side.passed}/{side.n}" for pair in shown for side in pair]
        left, passed = max(map(len, sides)) + 4, max(map(len, ["passed", *counts]))
        width = min((options.max_width - left - passed - 2) // max(len(drawn), 1) - 3, 30)

        def line(start: Text, count: str, cells: Iterable[Text]) -> Text:
            start.align("left", left)
            return Text("   ").join([Text.assemble(start, f"  {count:>{passed}}"), *cells])

        axes = (plain(_axis(scale, width), "dim") for scale in drawn)
        yield line(plain("Each trial", "bold"), "passed", axes)
        for pair in shown:
            yield plain(f"  {one_line(pair[0].suite)}")
            for side, name, style in zip(pair, sides, ("", "cyan"), strict=True):
                strips = (_strip(scale, side, width, style) for scale in drawn)
                yield line(plain(f"    {name}", style), f"{side.passed}/{side.n}", strips)
        if rest := len(pairs) - len(shown):
            yield indented(plain(f"and {counted(rest, 'more suite')}", "dim"))


def _axis(scale: Scale, width: int) -> str:
    if width < _NARROWEST:
        return scale.name.ljust(_FIGURE)
    start = f"{scale.name}: 0"
    return start + scale.label(1).rjust(width - len(start))


def _strip(scale: Scale, side: Tally, width: int, style: str) -> Text:
    """A dot is a trial that passed, and a cross one that failed. Without room it is a figure."""
    if width < _NARROWEST:
        return plain(rows.amount(scale.name, scale.typical(side)).ljust(_FIGURE))
    cells = [("·", "dim")] * width
    for mark in sorted(scale.marks(side), key=lambda mark: mark.evaluation.outcome != "passed"):
        signs = {"passed": ("●", style), "failed": ("x", "red")}
        cells[round(mark.place * (width - 1))] = signs.get(mark.evaluation.state, ("?", "yellow"))
    return Text.assemble(*cells)
