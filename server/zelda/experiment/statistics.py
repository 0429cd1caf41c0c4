"""Computes every interval and p-value. docs/reference/statistics.md states the procedures."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, variance
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)
Interval = tuple[float, float]


class Stratum(NamedTuple):
    """Holds one suite's passes and trials, with a variant and with its baseline."""

    passed: int
    n: int
    baseline_passed: int
    baseline_n: int

    @property
    def weight(self) -> float:
        return self.n * self.baseline_n / (self.n + self.baseline_n)


def wilson(passed: int, n: int, z: float = Z) -> Interval:
    centre = (passed + z * z / 2) / (n + z * z)
    half = z * math.sqrt(passed * (n - passed) / n + z * z / 4) / (n + z * z)
    return (centre - half if passed else 0.0), (centre + half if passed < n else 1.0)


def all_pass(passed: int, n: int, k: int) -> float | None:
    """Returns pass^k, which is the chance that k trials all pass."""
    return math.comb(passed, k) / math.comb(n, k) if k <= n else None


def comparable_strata(strata: Sequence[Stratum]) -> list[Stratum]:
    """Returns the suites with a graded trial on both sides. No other can show a difference."""
    return [stratum for stratum in strata if stratum.n and stratum.baseline_n]


def newcombe(strata: Sequence[Stratum]) -> tuple[float, Interval]:
    """Returns the difference in pass rate and its interval, stratified as by Yan and Su (2010)."""
    total = sum(stratum.weight for stratum in strata)
    weights = [stratum.weight / total for stratum in strata]
    rate, at_low, at_high = _weighted_rate([s[:2] for s in strata], weights)
    baseline, baseline_at_low, baseline_at_high = _weighted_rate([s[2:] for s in strata], weights)
    difference = rate - baseline
    low = difference - Z * math.sqrt(at_low + baseline_at_high)
    high = difference + Z * math.sqrt(at_high + baseline_at_low)
    return difference, (max(low, -1.0), min(high, 1.0))


def _weighted_rate(
    counts: Sequence[tuple[int, int]], weights: Sequence[float]
) -> tuple[float, float, float]:
    """Returns the weighted rate, and its variance at each end of its stratified Wilson interval."""
    spreads = [math.sqrt(k * (n - k) / n**3) for k, n in counts]
    if not any(spreads):  # Every suite always passes or always fails; only the sizes differ.
        spreads = [n**-0.5 for _, n in counts]
    parts = [weight * spread for weight, spread in zip(weights, spreads, strict=True)]
    z = Z * math.hypot(*parts) / sum(parts)
    rows = [(k / n, *wilson(k, n, z)) for k, n in counts]
    rate, low, high = (fmean(column, weights) for column in zip(*rows, strict=True))
    scale = sum(weight**2 / n for weight, (_, n) in zip(weights, counts, strict=True))
    return rate, scale * max(low * (1 - low), 0), scale * max(high * (1 - high), 0)


def permutation_p(strata: Sequence[Stratum], *, mid: bool = False) -> float:
    """Returns the exact, two-sided p-value of the total passes, permuting within each suite.

    For a single suite this is Fisher's exact test.
    """
    chances, seen = [1.0], 0
    for passed, n, baseline_passed, baseline_n in strata:
        fewest, own = _hypergeometric(passed + baseline_passed, n, baseline_n)
        seen += passed - fewest
        joined = [0.0] * (len(chances) + len(own) - 1)
        for i, first in enumerate(chances):
            for j, second in enumerate(own):
                joined[i + j] += first * second
        chances = joined
    # The margin keeps rounding errors from separating outcomes that are equally likely.
    at_most = math.fsum(c for c in chances if c <= chances[seen] * (1 + 1e-9))
    if not mid or len(chances) == 1:
        return min(at_most, 1.0)
    # The mid-p counts only half of the outcomes that are just as likely as the one seen.
    rarer = math.fsum(c for c in chances if c < chances[seen] * (1 - 1e-9))
    return min((rarer + at_most) / 2, 1.0)


@functools.lru_cache(maxsize=4096)
def _hypergeometric(passes: int, n: int, other_n: int) -> tuple[int, tuple[float, ...]]:
    possible, ways = (
        range(max(passes - other_n, 0), min(passes, n) + 1),
        math.comb(n + other_n, passes),
    )
    return possible.start, tuple(
        math.comb(n, k) * math.comb(other_n, passes - k) / ways for k in possible
    )


def holm(ps: Sequence[float], alpha: float) -> list[float]:
    """Returns the level that each p-value is held to, by Holm's method.

    After the first p-value that misses its level, the level stops rising.
    """
    levels, left = [alpha] * len(ps), len(ps)
    for index in sorted(range(len(ps)), key=ps.__getitem__):
        levels[index] = alpha / left
        if ps[index] <= levels[index]:
            left -= 1
    return levels


def mean_difference(
    samples: Sequence[tuple[Sequence[float], Sequence[float]]],
) -> tuple[float, Interval | None]:
    """Returns the difference of the means over all suites, with Welch's interval.

    There is no interval unless both sides of every suite have at least two trials.
    """
    sizes = [len(a) * len(b) / (len(a) + len(b)) for a, b in samples]
    difference = fmean([fmean(a) - fmean(b) for a, b in samples], sizes)
    if any(len(side) < 2 for pair in samples for side in pair):
        return difference, None
    terms = [
        ((size / sum(sizes)) ** 2 * variance(side) / len(side), len(side) - 1)
        for size, pair in zip(sizes, samples, strict=True)
        for side in pair
    ]
    spread = sum(term for term, _ in terms)
    if spread < 1e-24:
        return difference, (difference, difference)
    half = t_quantile(0.05, spread**2 / sum(term**2 / df for term, df in terms)) * math.sqrt(spread)
    return difference, (difference - half, difference + half)


@dataclass(frozen=True)
class Shift:
    """How far one side's mean lies from the other's, with what a t-test needs."""

    size: float
    standard_error: float
    freedom: float

    @property
    def p(self) -> float:
        return t_tail(abs(self.size) / self.standard_error, self.freedom)

    def interval(self, alpha: float) -> Interval:
        half = t_quantile(alpha, self.freedom) * self.standard_error
        return self.size - half, self.size + half


def shift_within_suites(
    samples: Sequence[tuple[Sequence[float], Sequence[float]]], least_spread: float
) -> Shift | None:
    """Estimates the shift between two sides from each suite's values on both.

    Each suite has a variance of its own, and Satterthwaite's rule gives the degrees of freedom.
    Where suites have too few trials for that, the differences between them supply the variance.
    It is at least `least_spread` squared. One pair of values alone gives no answer.
    """
    weights = [len(a) * len(b) / (len(a) + len(b)) for a, b in samples]
    shifts = [fmean(a) - fmean(b) for a, b in samples]
    freedoms = [len(a) + len(b) - 2 for a, b in samples]
    squares = [_squared_deviations(a) + _squared_deviations(b) for a, b in samples]
    if sum(freedoms) + len(samples) < 2:
        return None
    total, size = sum(weights), fmean(shifts, weights)
    if min(freedoms) < 2:
        between = sum(w * (shift - size) ** 2 for w, shift in zip(weights, shifts, strict=True))
        freedom = sum(freedoms) + len(samples) - 1
        pooled = max((sum(squares) + between) / freedom, least_spread**2)
        return Shift(size, math.sqrt(pooled / total), freedom)
    terms = [
        weight * max(square / freedom, least_spread**2) / total**2
        for weight, square, freedom in zip(weights, squares, freedoms, strict=True)
    ]
    rests = sum(term**2 / freedom for term, freedom in zip(terms, freedoms, strict=True))
    return Shift(size, math.sqrt(sum(terms)), sum(terms) ** 2 / rests)


def _squared_deviations(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values)


def t_tail(t: float, freedom: float) -> float:
    """Returns the chance that Student's t lies further from zero than `t`, on either side."""
    return _incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t))


def t_quantile(alpha: float, freedom: float) -> float:
    """Returns the `t` whose `t_tail` is `alpha`."""
    # Rounding down widens an interval by a hair, and lets most calls find their answer cached.
    return _t_quantile(alpha, math.floor(freedom * 100 + 1e-6) / 100)


@functools.lru_cache(maxsize=65536)
def _t_quantile(alpha: float, freedom: float) -> float:
    low, high = 1e-3, 1e15
    while high > low * (1 + 1e-9):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if t_tail(middle, freedom) > alpha else (low, middle)
    return high


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """Evaluates the regularised incomplete beta function, by its hypergeometric series."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # The series converges quickly only below this point.
        return 1 - _incomplete_beta(b, a, 1 - x)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    total = term = 1.0
    for n in itertools.count():
        term *= x * (a + b + n) / (a + 1 + n)
        total += term
        if term < 1e-14 * total:
            break
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) * total / a
