"""Compares the agent's time or cost on two sides, as a ratio: on logarithms, within suites."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from zelda.experiment.measure import Measure, SuitePair, Verdict, missing_counts
from zelda.experiment.statistics import Shift, shift_within_suites
from zelda.experiment.tally import Tally
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import RatioName

_Logs = tuple[list[float], list[float]]

# Equal values on each side must not pass for certainty. No real session repeats to within 1%.
_LEAST_SPREAD = 0.01
# A missing trial is taken to lie this far beyond the most extreme one of its suite.
_BEYOND = math.log(1.15)


def amount(evaluation: Evaluation, name: RatioName) -> float | None:
    """Returns the agent's milliseconds or dollars, without set-up, retries, checks or the judge."""
    if evaluation.status != "done" or evaluation.ended_early:
        return None
    efficiency = evaluation.metrics.efficiency
    value: float | None
    if name == "time":
        value = evaluation.session_duration_ms
        if value is None and efficiency:  # Results of the first release have only this.
            value = efficiency.details.duration_ms
    elif evaluation.cost_unknown:
        return None
    else:  # The original stored only the agent's cost, and stored it as the whole.
        value = evaluation.session_cost_usd if evaluation.format_version else evaluation.cost_usd
    return value if value and value > 0 else None


@dataclass(frozen=True)
class RatioEvidence:
    name: RatioName
    pairs: Sequence[SuitePair]
    is_ablation: bool = False
    """There a `worse` is a saving by the piece, so it too must hold among the passed trials."""

    @cached_property
    def in_tokens(self) -> bool:
        trials = (one for pair in self.pairs for side in pair for one in side.evaluations)
        return self.name == "cost" and any(one.cost_unknown for one in trials)

    @cached_property
    def shift(self) -> Shift | None:
        return _shift(self._logs)

    @cached_property
    def cautious_p(self) -> float:
        """An agent that gives up is fast and cheap, so a saving must hold among the passes too."""
        if not self.shift:
            return 1.0
        saves = self.shift.size < 0
        shifts = [self.shift, self._with_missing(against_variant=saves, skipped_rounds=False)]
        if saves or self.is_ablation:
            shifts.append(_shift([(self._passed(a), self._passed(b)) for a, b in self.pairs]))
        return max(one.p if one and (one.size < 0) == saves else 1.0 for one in shifts)

    def measure(self, alpha: float, margin: float) -> Measure:
        if not (shared := [pair for pair in self._logs if all(pair)]):
            return Measure(self.name, "inconclusive", None, None, margin, 1.0, alpha)
        weights = [len(a) * len(b) / (len(a) + len(b)) for a, b in shared]
        value, baseline = (
            math.exp(fmean([fmean(pair[side]) for pair in shared], weights)) for side in (0, 1)
        )
        verdict: Verdict = "inconclusive"
        interval, p = None, 1.0
        if self.shift:
            verdict, (low, high) = self._conclude(self.shift, alpha, margin)
            interval, p = (math.exp(max(low, -700)), math.exp(min(high, 700))), self.shift.p
        return Measure(
            self.name,
            verdict,
            value / baseline,
            interval,
            margin,
            p,
            alpha,
            value,
            baseline,
            self.in_tokens,
        )

    def is_worse_at_worst(self, alpha: float, margin: float) -> bool:
        worst = self._with_missing(against_variant=True, skipped_rounds=True)
        if not (worst and worst.size > 0 and worst.p <= alpha):
            return False
        return not _is_within(worst.interval(0.05), margin)

    def looks_worse_at_worst(self, margin: float) -> bool:
        worst = self._with_missing(against_variant=True, skipped_rounds=True)
        return bool(worst and worst.size > math.log(1 + margin))

    def _conclude(
        self, shift: Shift, alpha: float, margin: float
    ) -> tuple[Verdict, tuple[float, float]]:
        """A difference that is real, and too small to matter, is `same`."""
        low, high = seen = shift.interval(0.05)
        for against_variant in (False, True):
            if filled := self._with_missing(against_variant=against_variant, skipped_rounds=False):
                bounds = filled.interval(0.05)
                low, high = min(low, bounds[0]), max(high, bounds[1])
        if _is_within((low, high), margin):
            return "same", (low, high)
        if self.cautious_p <= alpha:
            return "better" if shift.size < 0 else "worse", seen
        # Without a verdict, the interval must not seem to rule out that nothing changed.
        return "inconclusive", (min(low, 0), max(high, 0))

    @cached_property
    def _logs(self) -> list[_Logs]:
        return [(self._logs_of(a.evaluations), self._logs_of(b.evaluations)) for a, b in self.pairs]

    def _logs_of(self, trials: Sequence[Evaluation]) -> list[float]:
        return [math.log(value) for trial in trials if (value := self._amount(trial))]

    def _amount(self, trial: Evaluation) -> float | None:
        if self.in_tokens:  # A trial whose time does not count has no cost that counts either.
            return amount(trial, "time") and trial.session_tokens
        return amount(trial, self.name)

    def _passed(self, side: Tally) -> list[float]:
        return self._logs_of([e for e in side.evaluations if e.outcome == "passed" and not e.flags])

    def _with_missing(self, *, against_variant: bool, skipped_rounds: bool) -> Shift | None:
        # A probe that Zelda cut short has no value, and yet nothing of it is missing.
        known = [
            (len(a) + _ended_early(variant), len(b) + _ended_early(baseline))
            for (a, b), (variant, baseline) in zip(self._logs, self.pairs, strict=True)
        ]
        missing = missing_counts(self.pairs, known, skipped_rounds=skipped_rounds)
        if not any(map(any, missing)):
            return self.shift
        filled = []
        for (a, b), (lacking, baseline_lacking) in zip(self._logs, missing, strict=True):
            most, least = max(a + b, default=0) + _BEYOND, min(a + b, default=0) - _BEYOND
            own, other = (most, least) if against_variant else (least, most)
            filled.append((a + [own] * lacking, b + [other] * baseline_lacking))
        return _shift(filled)


def _ended_early(side: Tally) -> int:
    return sum(one.ended_early and one.status == "done" for one in side.evaluations)


def _shift(logs: Sequence[_Logs]) -> Shift | None:
    return shift_within_suites([pair for pair in logs if all(pair)], _LEAST_SPREAD)


def _is_within(logs: tuple[float, float], margin: float) -> bool:
    lowest = math.log(1 - margin) if margin < 1 else -math.inf
    return lowest <= logs[0] and logs[1] <= math.log(1 + margin)
