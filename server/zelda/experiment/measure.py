"""A measure is something that two variants are compared on. Each gets a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from zelda.experiment.statistics import Interval
from zelda.experiment.tally import Tally
from zelda.records.procedure import EXPECT, RATIOS, MeasureName

Verdict = Literal["better", "worse", "same", "inconclusive"]
SuitePair = tuple[Tally, Tally]
"""One suite's trials with the variant, and with its baseline."""


@dataclass(frozen=True)
class Measure:
    """What a comparison found for one measure, for the variant against its baseline."""

    name: MeasureName
    verdict: Verdict
    estimate: float | None
    """It is the difference for a rate, and the ratio for time and cost."""
    interval: Interval | None
    margin: float
    p: float
    alpha: float
    value: float | None = None
    """The variant's rate, or its typical milliseconds or dollars."""
    baseline_value: float | None = None
    in_tokens: bool = False
    """Tokens stand in for dollars, because a model's price is unknown."""

    @property
    def expectation(self) -> str | None:
        """Names the expectation, if this measure is how often one was followed."""
        return self.name.removeprefix(EXPECT) if self.name.startswith(EXPECT) else None

    @property
    def gain(self) -> float:
        """The estimate as a share, where above zero is good for every measure."""
        if self.estimate is None:
            return 0
        return 1 - self.estimate if self.name in RATIOS else self.estimate

    @property
    def looks_worse(self) -> bool:
        """Tells whether the estimate is worse by more than the margin, whatever the verdict."""
        return self.gain < -self.margin - 1e-9

    @property
    def looks_better(self) -> bool:
        return self.gain > self.margin + 1e-9


class Evidence(Protocol):
    """What the trials of two sides say about one measure, before a level is chosen."""

    @property
    def cautious_p(self) -> float:
        """The largest p-value of the tests that a `better` or `worse` has to pass."""

    def measure(self, alpha: float, margin: float) -> Measure: ...

    def is_worse_at_worst(self, alpha: float, margin: float) -> bool:
        """Tells whether the variant is worse once every missing trial counts against it."""

    def looks_worse_at_worst(self, margin: float) -> bool:
        """Tells whether the estimate then lies beyond the margin, however uncertain it is."""


def missing_counts(
    pairs: Sequence[SuitePair], known: Sequence[tuple[int, int]], *, skipped_rounds: bool
) -> list[tuple[int, int]]:
    """Counts each suite's trials that have no value, on either side. `known` counts the others.

    Rounds that a budget skipped on both sides favour neither, so they count only with
    `skipped_rounds`.
    """
    missing = []
    for pair, (n, baseline_n) in zip(pairs, known, strict=True):
        spared = 0 if skipped_rounds else min(side.skipped for side in pair)
        planned, baseline_planned = (len(side.evaluations) - spared for side in pair)
        missing.append((planned - n, baseline_planned - baseline_n))
    return missing
