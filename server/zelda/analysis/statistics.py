"""The procedures behind every interval and verdict. docs/statistics.md states them."""

import functools
import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)
Interval = tuple[float, float]


class Stratum(NamedTuple):
    """One suite's passes and trials, with a variant and with its baseline."""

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
    """pass^k: the chance that k trials all pass."""
    return math.comb(passed, k) / math.comb(n, k) if k <= n else None


def shared(strata: Sequence[Stratum]) -> list[Stratum]:
    """A suite that one side has no graded trial of says nothing about the difference."""
    return [stratum for stratum in strata if stratum.n and stratum.baseline_n]


def newcombe(strata: Sequence[Stratum]) -> tuple[float, Interval]:
    """The difference in pass rate with its interval, stratified as by Yan and Su (2010)."""
    total = sum(stratum.weight for stratum in strata)
    weights = [stratum.weight / total for stratum in strata]
    rate, at_low, at_high = _side([s[:2] for s in strata], weights)
    baseline, baseline_at_low, baseline_at_high = _side([s[2:] for s in strata], weights)
    difference = rate - baseline
    low = difference - Z * math.sqrt(at_low + baseline_at_high)
    high = difference + Z * math.sqrt(at_high + baseline_at_low)
    return difference, (max(low, -1.0), min(high, 1.0))


def _side(
    counts: Sequence[tuple[int, int]], weights: Sequence[float]
) -> tuple[float, float, float]:
    """The weighted rate, and its variance at either end of its stratified Wilson interval."""
    spreads = [math.sqrt(k * (n - k) / n**3) for k, n in counts]
    if not any(spreads):  # Every suite always passes or always fails; only the sizes differ.
        spreads = [n**-0.5 for _, n in counts]
    parts = [weight * spread for weight, spread in zip(weights, spreads, strict=True)]
    z = Z * math.hypot(*parts) / sum(parts)
    rows = [(k / n, *wilson(k, n, z)) for k, n in counts]
    rate, low, high = (fmean(column, weights) for column in zip(*rows, strict=True))
    scale = sum(weight**2 / n for weight, (_, n) in zip(weights, counts, strict=True))
    return rate, scale * max(low * (1 - low), 0), scale * max(high * (1 - high), 0)


def permutation_p(strata: Sequence[Stratum]) -> float:
    """Exact and two-sided, on total passes, permuting within each suite. For one, Fisher's test."""
    chances, seen = [1.0], 0
    for passed, n, baseline_passed, baseline_n in strata:
        fewest, own = _hypergeometric(passed + baseline_passed, n, baseline_n)
        seen += passed - fewest
        joined = [0.0] * (len(chances) + len(own) - 1)
        for i, first in enumerate(chances):
            for j, second in enumerate(own):
                joined[i + j] += first * second
        chances = joined
    # The margin lets outcomes that are equally likely count so, whatever the rounding.
    return min(math.fsum(c for c in chances if c <= chances[seen] * (1 + 1e-9)), 1.0)


@functools.lru_cache(maxsize=4096)
def _hypergeometric(passes: int, n: int, other_n: int) -> tuple[int, tuple[float, ...]]:
    possible, ways = (
        range(max(passes - other_n, 0), min(passes, n) + 1),
        math.comb(n + other_n, passes),
    )
    return possible.start, tuple(
        math.comb(n, k) * math.comb(other_n, passes - k) / ways for k in possible
    )


def alpha_of(batch: int) -> float:
    """0.03, then 0.01, 0.005 and so on: 0.05 in all, however often trials are added."""
    return 0.03 if batch <= 1 else 0.01 / 2 ** (batch - 2)


def holm(ps: Sequence[float], alpha: float) -> list[float]:
    """The level that each p is held to. After the first that misses, the level rises no more."""
    levels, left = [alpha] * len(ps), len(ps)
    for index in sorted(range(len(ps)), key=ps.__getitem__):
        levels[index] = alpha / left
        left -= ps[index] <= levels[index]
    return levels


def mean_difference(
    samples: Sequence[tuple[Sequence[float], Sequence[float]]],
) -> tuple[float, Interval | None]:
    """Welch's interval over suites. There is none unless each side of each has two trials."""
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
    half = _student(spread**2 / sum(term**2 / df for term, df in terms)) * math.sqrt(spread)
    return difference, (difference - half, difference + half)


def _student(freedom: float) -> float:
    """The 97.5% point of t: by its expansion in 1/freedom, and below 3 rounded to the safe side."""
    if freedom < 3:
        return 12.706 if freedom < 2 else 4.303
    return Z + 2.37227 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
