"""Places each piece of a trim by its tokens and its effect, in one plot for each measure."""

from collections.abc import Sequence
from dataclasses import dataclass

from zelda.experiment.trim.screening import Effect
from zelda.records.procedure import RATIOS
from zelda.report.decision.trials import round_up
from zelda.report.decision.trim_pieces import PieceRow

_MEASURES = {
    "passRate": ("Passes", "points more", "points fewer"),
    "time": ("Time", "faster", "slower"),
    "cost": ("Cost", "cheaper", "costlier"),
}


@dataclass(frozen=True)
class Point:
    """Places are percentages from the left and from the top."""

    number: int
    row: PieceRow
    x: float
    y: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Scatter:
    title: str
    points: list[Point]
    top: str
    bottom: str
    ticks: dict[float, str]


def scatters(rows: Sequence[PieceRow]) -> list[Scatter]:
    """Up is good in every plot, so a large piece near the middle line is the one to lose."""
    found = []
    for name, (title, good, bad) in _MEASURES.items():
        measured = [
            (number, row, _gains(effect))
            for number, row in enumerate(rows, 1)
            for effect in row.answer.effects
            if effect.measure == name
        ]
        if not measured:
            continue
        widest = round_up(max(10, *(row.answer.piece.tokens for _, row, _ in measured)))
        reach = round_up(max(0.1, *(abs(gain) for _, _, gains in measured for gain in gains)))
        reach = min(reach, 1)
        points = []
        for number, row, gains in measured:
            y, low, high = (50 - 50 * max(-1, min(gain / reach, 1)) for gain in gains)
            points.append(
                Point(number, row, 100 * row.answer.piece.tokens / widest, y, (low, high))
            )
        size = f"{100 * reach:.0f}%" if name in RATIOS else f"{100 * reach:.0f}"
        ticks = {0.0: "0", 50: f"{widest / 2:,.0f}", 100: f"{widest:,.0f} tokens"}
        found.append(Scatter(title, points, f"{size} {good}", f"{size} {bad}", ticks))
    return found


def _gains(effect: Effect) -> list[float]:
    """Returns the estimate and the ends of its interval, as shares where above zero is good."""
    values = [effect.estimate, *effect.interval]
    return [1 - value for value in values] if effect.measure in RATIOS else values
