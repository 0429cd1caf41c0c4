"""How a run's verdicts are reached. Its evaluations store this, so no later Zelda rewrites them.

docs/reference/statistics.md explains the numbers.

Between equal variants, they allow a false `better` or `worse` in 5% of runs: 4% for the planned
trials, and 1% for all that are ever added.
"""

import math
from typing import Literal

from zelda.config.models import SameWithin
from zelda.records.files import Record

MeasureName = str
"""This is `passRate`, `time`, `cost`, or `expect:` and the name of an expectation."""
EXPECT = "expect:"
RatioName = Literal["time", "cost"]
RATIOS: tuple[RatioName, ...] = ("time", "cost")


class Levels(Record):
    """The significance levels of one look at the results."""

    pass_rate: float
    ratio: float
    """Time and cost are each held to this level."""
    expectations: float | None = None
    """All expectations share this level. By default it is the same as `ratio`."""

    def of(self, measure: MeasureName, *, with_expectations: bool = False) -> float:
        """Where expectations are tested, time and cost give up half of their level for them."""
        if measure == "passRate":
            return self.pass_rate
        if measure in RATIOS:
            return self.ratio / 2 if with_expectations else self.ratio
        return self.ratio if self.expectations is None else self.expectations


class Margins(Record):
    """Two variants are the same in a measure when they differ by no more than this."""

    pass_rate: float = 0.10
    time: float = 0.15
    cost: float = 0.15

    @classmethod
    def set_by(cls, written: SameWithin | None) -> "Margins":
        """Turns the percentages of a project's `margins` into shares of 1."""
        written = written or SameWithin()
        return cls(
            pass_rate=written.pass_rate / 100, time=written.time / 100, cost=written.cost / 100
        )

    def of(self, measure: MeasureName) -> float:
        return {"time": self.time, "cost": self.cost}.get(measure, self.pass_rate)


class Procedure(Record):
    name: Literal["three-measures", "group-sequential", "first-release"] = "three-measures"
    mid_p: bool = False
    """Whether the exact test of the pass rate takes its less conservative mid-p form."""
    final: Levels = Levels(pass_rate=0.03, ratio=0.005)
    """These hold once all the planned trials have ended."""
    early: Levels = Levels(pass_rate=0.002, ratio=0.0025)
    """These hold for a run that stopped before that."""
    added: Levels = Levels(pass_rate=0.003, ratio=0.001)
    """These hold when trials have been added once. They halve each further time."""
    margins: Margins = Margins()
    rounds: int | None = None
    """A run that may stop early has at most this many rounds. Any other run has None."""
    looks: tuple[int, ...] = ()
    """It may stop after each of these rounds."""

    @classmethod
    def group_sequential(cls, rounds: int, margins: Margins) -> "Procedure":
        """Returns the procedure of a run that may stop at half and at three quarters of its size.

        Those looks use up a part of the error budget, so the last look is held to a lower level
        than a run of a fixed size. The mid-p form wins back the power that this costs.
        """
        looks = {math.ceil(rounds / 2), math.ceil(rounds * 3 / 4)} - {rounds}
        return cls(
            name="group-sequential",
            mid_p=True,
            early=Levels(pass_rate=0.003, ratio=0.004, expectations=0.0005),
            final=Levels(pass_rate=0.025, ratio=0.002, expectations=0.009),
            added=Levels(pass_rate=0.002, ratio=0.0005),
            margins=margins,
            rounds=rounds,
            looks=tuple(sorted(looks)),
        )

    def levels(self, batch: int, *, complete: bool = True) -> Levels:
        if batch <= 1:
            return self.final if complete else self.early
        share = 0.5 ** (batch - 2)
        return Levels(pass_rate=self.added.pass_rate * share, ratio=self.added.ratio * share)


FIRST_RELEASE = Procedure(
    name="first-release",
    early=Levels(pass_rate=0.03, ratio=0.0025),
    added=Levels(pass_rate=0.01, ratio=0.001),
)
"""Results without a procedure keep the verdicts that they had, which took no notice of flags
or of trials that the budget skipped."""
