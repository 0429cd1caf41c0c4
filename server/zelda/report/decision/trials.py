"""Places each trial's time and cost on a scale, suite by suite, for the plots."""

import math
from dataclasses import dataclass
from statistics import geometric_mean

from zelda.experiment import ratios
from zelda.experiment.comparison import Comparison
from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import RATIOS, RatioName
from zelda.report.decision import rows
from zelda.report.decision.objections import amounts, suite_sides

_SECONDS = (1, 2, 4, 6, 10, 20, 30, 60, 120, 240, 360, 480, 600, 720, 960, 1200, 1800, 2400, 3600)


@dataclass(frozen=True)
class Mark:
    evaluation: Evaluation
    value: float
    place: float
    """This is the share of the scale, from 0 to 1."""


@dataclass(frozen=True)
class Scale:
    """A scale starts at zero, and all suites share it."""

    name: RatioName
    top: float

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def label(self, share: float) -> str:
        text = rows.amount(self.name, share * self.top)
        return text.removesuffix(" 0 s").removesuffix(" 0 min").replace(".0 s", " s")

    def marks(self, side: Tally) -> list[Mark]:
        values = ((trial, ratios.amount(trial, self.name)) for trial in side.evaluations)
        return [Mark(trial, value, value / self.top) for trial, value in values if value]

    def typical(self, side: Tally) -> float | None:
        return geometric_mean(values) if (values := amounts(side, self.name)) else None


def scales(comparison: Comparison) -> list[Scale]:
    """Returns a scale for time and one for cost, leaving out one that nothing would be on."""
    found = []
    for name in (name for name in RATIOS if name == "time" or not comparison.scripted):
        sides = (side for pair in suite_sides(comparison) for side in pair)
        if most := max((value for side in sides for value in amounts(side, name)), default=0):
            tops = (1000 * seconds for seconds in _SECONDS if 1000 * seconds >= most)
            top = next(tops, math.ceil(most / 3.6e6) * 3.6e6) if name == "time" else round_up(most)
            found.append(Scale(name, top))
    return found


def round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next((step * unit for step in (1, 2, 3, 4, 6, 8) if step * unit >= value), 10 * unit)
