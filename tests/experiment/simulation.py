"""Seeded experiments with known pass rates, judged by the code that judges real runs.

`python -m tests.experiment.simulation` prints the tables of docs/reference/statistics.md.
"""

import functools
import random

from zelda.experiment.comparison import comparisons_within
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.procedure import Procedure

EXPERIMENTS = 10_000
UNEQUAL = [0.05, 0.3, 0.5, 0.8, 0.95]
EQUAL_VARIANTS = {
    "one suite at 50%, 20 trials": {"rates": [0.5], "trials": 20},
    "five suites from 5% to 95%, 4 trials each": {"rates": UNEQUAL, "trials": 4},
    "one suite, 10 more trials until a verdict or 80": {"rates": [0.5], "trials": 10, "batches": 8},
    "those five, 4 more until a verdict or 16": {"rates": UNEQUAL, "trials": 4, "batches": 4},
    "an ablation of 20 pieces, 40 trials": {"rates": [0.5], "trials": 40, "variants": 20},
}


def verdict_rate(rates, trials, *, gain=0.0, batches=1, variants=1, experiments=EXPERIMENTS):
    """Give the share of experiments in which any comparison is `better` or `worse`.

    `rates` has each suite's true pass rate with the working tree, and `gain` is the true lead of
    the other variants. One other variant is a git ref, and several are an ablation. Trials are
    added in batches until there is a verdict.
    """
    chance = random.Random(7).random
    others = ["ref:HEAD"] if variants == 1 else [f"without:piece-{n}" for n in range(variants)]
    leads = {"working-tree": 0.0} | dict.fromkeys(others, gain)

    def has_verdict():
        evaluations = []
        for batch in range(1, batches + 1):
            for variant, lead in leads.items():
                for suite, rate in enumerate(rates):
                    passed, failed = _both_outcomes(variant, f"suite-{suite}", batch)
                    evaluations += [
                        passed if chance() < rate + lead else failed for _ in range(trials)
                    ]
            if any(one.verdict != "inconclusive" for one in comparisons_within(evaluations)):
                return True
        return False

    return sum(has_verdict() for _ in range(experiments)) / experiments


@functools.cache
def _both_outcomes(variant, suite, batch):
    """Give a passed and a failed evaluation. Trials share them, since making millions is slow."""
    summary = SuiteSummary(name=suite)
    return [
        Evaluation(
            id="",
            timestamp="",
            test_suite=summary,
            variant=variant,
            procedure=Procedure(),
            batch=batch,
            outcome=outcome,
        )
        for outcome in ("passed", "failed")
    ]


if __name__ == "__main__":
    print("| Equal variants | False verdicts |\n|---|--:|")
    for name, design in EQUAL_VARIANTS.items():
        print(f"| {name} | {verdict_rate(**design):.1%} |")
    print("\n| True pass rates | Trials of each | Found |\n|---|--:|--:|")
    for low, high, trials in [(0.3, 0.8, 20), (0.4, 0.7, 55), (0.5, 0.7, 120), (0.6, 0.7, 440)]:
        found = verdict_rate([low], trials, gain=high - low)
        print(f"| {low:.0%} against {high:.0%} | {trials} | {found:.0%} |")
