"""Comparisons, ablations and coverage on the terminal, in the words of the other reports."""

from rich.console import Group, RenderableType

from zelda.analysis.comparison import Comparison
from zelda.analysis.planning import trials_short_of_a_large_effect, trials_to_settle
from zelda.report import effects, figures
from zelda.report.coverage import COVERAGE_KEY, coverage_table
from zelda.report.terminal import Cell, facts, grid, indented, plain, stack
from zelda.report.text import counted, one_line
from zelda.runs.status import Run

_COLOURS = {"better": "green", "helps": "green", "worse": "red", "hurts": "red"}


def comparison_view(comparison: Comparison) -> RenderableType:
    details = [
        indented(grid(table.rows, [title, *table.header[1:]]))
        for title, table in effects.comparison_details(comparison).items()
    ]
    return stack(
        Group(
            plain(effects.headline(comparison), f"bold {_colour(comparison)}"),
            plain(effects.meaning(comparison)),
        ),
        indented(facts(dict(effects.comparison_facts(comparison)))),
        *details,
        *(plain(caveat, "yellow") for caveat in effects.caveats(comparison)),
    )


def verdicts_view(run: Run) -> RenderableType | None:
    if not run.comparisons:
        return None
    ablated = [comparison for comparison in run.comparisons if comparison.piece]
    return stack(
        *(comparison_view(comparison) for comparison in run.comparisons if not comparison.piece),
        _ablation_view(ablated) if ablated else None,
        _next_step(run),
    )


def _ablation_view(comparisons: list[Comparison]) -> RenderableType:
    rows: list[list[Cell]] = [
        [
            effects.subject(c),
            plain(effects.verdict(c), _colour(c)),
            f"{c.total.passed}/{c.total.n}",
            effects.rate_change(c.change),
            effects.tokens(c),
        ]
        for c in effects.ranked(comparisons)
    ]
    total = comparisons[0].total
    with_all = (
        f"With every piece, {figures.pass_rate(total.baseline_passed, total.baseline_n)} passed."
    )
    table = grid(
        rows, ["piece", "effect", "without it", "difference (95%)", "tokens"], right=[2, 4]
    )
    return stack(table, plain(f"{with_all} {effects.ABLATION_KEY}", "dim"))


def _next_step(run: Run) -> RenderableType | None:
    if not (closest := effects.closest_to_a_verdict(run)):
        return None
    what = one_line(closest.piece or "it")
    if more := trials_to_settle(closest, len(run.comparisons)):
        return plain(
            f"{counted(more, 'more trial')} of each suite would probably settle {what}: "
            f"`zelda resume {run.id} --trials {more}`."
        )
    if more := trials_short_of_a_large_effect(closest, len(run.comparisons)):
        return plain(
            "So far even a large effect could have been missed. "
            f"`zelda resume {run.id} --trials {more}` would probably find one."
        )
    return plain(
        "A lead no larger than this one would take over 100 more trials of each suite to settle. "
        f"`zelda resume {run.id} --trials N` narrows the intervals."
    )


def coverage_view(run: Run, *, whole: bool) -> RenderableType | None:
    if not run.coverage:
        return None
    if whole:
        table = coverage_table(run.coverage)
        return stack(
            grid(table.rows, table.header, right=range(1, len(table.header) - 1)),
            plain(COVERAGE_KEY, "dim"),
        )
    untouched = [piece.piece for piece in run.coverage if piece.untouched]
    pieces = counted(len(run.coverage), "piece")
    touched = (
        f"The agent loaded or used {len(run.coverage) - len(untouched)} of the set-up's {pieces}"
    )
    never = f", never {one_line(', '.join(untouched), 160)}" * bool(untouched)
    return plain(f"{touched}{never}. `zelda show {run.id} --coverage` has each.", "dim")


def _colour(comparison: Comparison) -> str:
    return _COLOURS.get(effects.verdict(comparison), "yellow")
