"""Shows a run's coverage, and two evaluations side by side, on the terminal."""

from rich.console import RenderableType

from zelda.records.evaluation import Evaluation
from zelda.report.pair import pair_caveats, pair_tables
from zelda.report.terminal.blocks import COLOURS, Cell, facts, grid, plain, stack, state
from zelda.report.text import counted, one_line
from zelda.report.wording import COVERAGE_KEY, coverage_table
from zelda.runs.status import Run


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
    never = f", never {one_line(', '.join(untouched), 160)}" if untouched else ""
    return plain(f"{touched}{never}. `zelda show --coverage` has each.", "dim")


def pair_view(a: Evaluation, b: Evaluation) -> RenderableType:
    scores, *others = pair_tables(a, b)
    return stack(
        facts({"A": a.id, "B": b.id}),
        grid(map(_coloured, scores.rows), scores.header, right=[1, 2, 3]),
        *(grid(map(_coloured, table.rows), table.header) for table in others),
        *(plain(caveat, "yellow") for caveat in pair_caveats(a, b)),
    )


def _coloured(row: list[str]) -> list[Cell]:
    signs = {"+": "green", "-": "red"}
    return [
        row[0],
        *(state(c) if c in COLOURS else plain(c, signs.get(c[:1], "")) for c in row[1:]),
    ]
