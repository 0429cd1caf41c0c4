"""Compares how often two sides pass, or follow an expectation, within suites."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from zelda.experiment.measure import Measure, SuitePair, Verdict, missing_counts
from zelda.experiment.statistics import (
    Interval,
    Stratum,
    comparable_strata,
    newcombe,
    permutation_p,
)
from zelda.records.procedure import MeasureName, Procedure


@dataclass(frozen=True)
class PassRateEvidence:
    pairs: Sequence[SuitePair]
    procedure: Procedure
    is_ablation: bool = False
    """There a `worse` is a claim for the piece, so it too must survive the flags."""
    name: MeasureName = "passRate"

    @cached_property
    def strata(self) -> list[Stratum]:
        return [Stratum(a.passed, a.n, b.passed, b.n) for a, b in self.pairs]

    @cached_property
    def total(self) -> Stratum:
        """Sums the suites that have a grade on both sides, which the difference is about."""
        strata = comparable_strata(self.strata) or self.strata
        return Stratum(*(sum(stratum[field] for stratum in strata) for field in range(4)))

    @cached_property
    def p(self) -> float:
        return self.p_of(self.strata)

    @cached_property
    def p_with_missing(self) -> float:
        """This counts every trial without a grade against the side that leads."""
        return self._p_of_lead(self.strata)

    @cached_property
    def cautious_p(self) -> float:
        p = max(self.p, self.p_with_missing)
        heeds_flags = self.procedure.name != "first-release" and (self._leads or self.is_ablation)
        if heeds_flags and self._unflagged != self.strata:
            p = max(p, self._p_of_lead(self._unflagged))
        return p

    def p_of(self, strata: Sequence[Stratum]) -> float:
        return permutation_p(comparable_strata(strata), mid=self.procedure.mid_p)

    def measure(self, alpha: float, margin: float) -> Measure:
        if not (graded := comparable_strata(self.strata)):
            return Measure(self.name, "inconclusive", None, None, margin, self.p, alpha)
        difference, (low, high) = newcombe(graded)
        verdict: Verdict
        if self.cautious_p <= alpha:
            verdict = "better" if self._leads else "worse"
            # The test is exact and the interval is not, so the test has the last word.
            low, high = (max(low, 1e-9), high) if self._leads else (low, min(high, -1e-9))
        else:
            low, high = self._widened((min(low, 0), max(high, 0)))
            verdict = "same" if -margin <= low and high <= margin else "inconclusive"
        passed, n, baseline_passed, baseline_n = self.total
        rates = passed / n, baseline_passed / baseline_n
        return Measure(self.name, verdict, difference, (low, high), margin, self.p, alpha, *rates)

    def is_worse_at_worst(self, alpha: float, margin: float) -> bool:
        missing = self._missing(skipped_rounds=True)
        tested = (
            _filled(one, missing, for_variant=False) for one in (self.strata, self._unflagged)
        )
        return any(_lead(strata) < 0 and self.p_of(strata) <= alpha for strata in tested)

    def looks_worse_at_worst(self, margin: float) -> bool:
        missing = self._missing(skipped_rounds=True)
        cases = (_filled(one, missing, for_variant=False) for one in (self.strata, self._unflagged))
        compared = filter(None, map(comparable_strata, cases))
        return any(newcombe(strata)[0] < -margin - 1e-9 for strata in compared)

    @property
    def can_differ(self) -> bool:
        """No order of the trials shows a difference if, in each suite, all went the same way."""
        return any(
            0 < one.passed + one.baseline_passed < one.n + one.baseline_n
            for one in comparable_strata(self.strata)
        )

    @cached_property
    def _leads(self) -> bool:
        return _lead(self.strata) > 0

    @cached_property
    def _unflagged(self) -> list[Stratum]:
        """These are the counts when every flagged pass is a failure."""
        return [
            Stratum(a.passed - a.flagged, a.n, b.passed - b.flagged, b.n) for a, b in self.pairs
        ]

    def _missing(self, *, skipped_rounds: bool) -> list[tuple[int, int]]:
        known = [(a.n, b.n) for a, b in self.pairs]
        if self.procedure.name == "first-release" and not skipped_rounds:
            known = [(a.n + a.skipped, b.n + b.skipped) for a, b in self.pairs]
            return missing_counts(self.pairs, known, skipped_rounds=True)
        return missing_counts(self.pairs, known, skipped_rounds=skipped_rounds)

    def _p_of_lead(self, strata: Sequence[Stratum]) -> float:
        worst = _filled(strata, self._missing(skipped_rounds=False), for_variant=not self._leads)
        if worst == self.strata:
            return self.p
        lead = _lead(worst)
        return self.p_of(worst) if lead and (lead > 0) == self._leads else 1.0

    def _widened(self, interval: Interval) -> Interval:
        """Stretches an interval over whatever the missing and the flagged trials might hide."""
        low, high = interval
        missing = self._missing(skipped_rounds=False)
        cases = {
            tuple(_filled(strata, missing, for_variant=for_variant))
            for strata in (self.strata, self._unflagged)
            for for_variant in (False, True)
        }
        for strata in cases - {tuple(self.strata)}:
            _, bounds = newcombe(comparable_strata(strata))
            low, high = min(low, bounds[0]), max(high, bounds[1])
        return low, high


def _filled(
    strata: Sequence[Stratum], missing: Sequence[tuple[int, int]], *, for_variant: bool
) -> list[Stratum]:
    """Counts the missing trials as passes on one side, and as failures on the other."""
    return [
        Stratum(
            one.passed + (lacking if for_variant else 0),
            one.n + lacking,
            one.baseline_passed + (0 if for_variant else baseline_lacking),
            one.baseline_n + baseline_lacking,
        )
        for one, (lacking, baseline_lacking) in zip(strata, missing, strict=True)
    ]


def _lead(strata: Sequence[Stratum]) -> float:
    lead = sum(
        s.weight * (s.passed / s.n - s.baseline_passed / s.baseline_n)
        for s in comparable_strata(strata)
    )
    return round(lead, 12)
