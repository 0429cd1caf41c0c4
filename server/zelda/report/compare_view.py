"""Two evaluations side by side, on the terminal."""

from rich.console import RenderableType

from zelda.records.evaluation import Evaluation
from zelda.report.pair import pair_caveats, pair_tables
from zelda.report.terminal import COLOURS, Cell, facts, grid, plain, stack, state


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
