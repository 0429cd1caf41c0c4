"""Seeded experiments with known pass rates, judged by Zelda's own procedure.

`python -m tests.analysis.simulation` prints the tables of docs/statistics.md.
"""

import functools
import random

from zelda.analysis.statistics import Stratum, alpha_of, holm, permutation_p

EXPERIMENTS = 10_000
UNEQUAL = [0.05, 0.3, 0.5, 0.8, 0.95]
EQUAL_VARIANTS = {
    "one suite at 50%, 20 trials": {"rates": [0.5], "trials": 20},
    "five suites from 5% to 95%, 4 trials each": {"rates": UNEQUAL, "trials": 4},
    "one suite, 10 more trials until a verdict or 80": {"rates": [0.5], "trials": 10, "batches": 8},
    "those five, 4 more until a verdict or 16": {"rates": UNEQUAL, "trials": 4, "batches": 4},
    "an ablation of 20 pieces, 40 trials": {"rates": [0.5], "trials": 40, "variants": 20},
}
_p = functools.lru_cache(maxsize=200_000)(permutation_p)


def verdict_rate(rates, trials, *, gain=0.0, batches=1, variants=1, experiments=EXPERIMENTS):
    """The share of experiments with any verdict. `gain` is the variants' true lead."""
    chance = random.Random(7).random

    def passes(rate):
        return sum(chance() < rate for _ in range(trials))

    def has_verdict():
        baseline, others = [0] * len(rates), [[0] * len(rates) for _ in range(variants)]
        for batch in range(1, batches + 1):
            n = batch * trials
            baseline = [k + passes(rate) for k, rate in zip(baseline, rates, strict=True)]
            others = [
                [k + passes(rate + gain) for k, rate in zip(one, rates, strict=True)]
                for one in others
            ]
            ps = [
                _p(tuple(Stratum(a, n, b, n) for a, b in zip(one, baseline, strict=True)))
                for one in others
            ]
            if any(p <= level for p, level in zip(ps, holm(ps, alpha_of(batch)), strict=True)):
                return True
        return False

    return sum(has_verdict() for _ in range(experiments)) / experiments


if __name__ == "__main__":
    print("| Equal variants | False verdicts |\n|---|--:|")
    for name, design in EQUAL_VARIANTS.items():
        print(f"| {name} | {verdict_rate(**design):.1%} |")
    print("\n| True pass rates | Trials of each | Found |\n|---|--:|--:|")
    for low, high, trials in [(0.3, 0.8, 20), (0.4, 0.7, 55), (0.5, 0.7, 120), (0.6, 0.7, 440)]:
        found = verdict_rate([low], trials, gain=high - low)
        print(f"| {low:.0%} against {high:.0%} | {trials} | {found:.0%} |")
