"""The rival of Zelda's group-sequential looks: a test that may stop after any round.

It stops when an e-value reaches one over its level. Both e-values mix over a prior, and the
benchmark takes the best of several priors, which no real run could do.
"""

import math
import random

ROUNDS, SUITES = 4, 5
# The same 4% of false verdicts that the planned trials get, since 1% is kept for added trials.
PASS_RATE_LEVEL, RATIO_LEVEL = 0.028, 0.006
WIDTHS = [0.5, 1, 2, 4]


def best_result(world, sides, experiments, finds):
    """Returns the share of runs in which `finds` holds, and their mean number of evaluations."""
    results = []
    for width in WIDTHS:
        runs = [_run(world, sides, random.Random(n), finds, width) for n in range(experiments)]
        results.append([sum(column) / experiments for column in zip(*runs, strict=True)])
    return max(results, key=lambda result: (result[0], -result[1]))


def _run(world, sides, chance, finds, width):
    pairs = []
    for _ in range(ROUNDS):
        pairs += [[world(chance, suite, side, 0) for side in sides] for suite in range(SUITES)]
        if finds(pairs, width):
            return True, 2 * len(pairs)
    return False, 2 * len(pairs)


def more_passes(pairs, width):
    """Bets on which side passes in the pairs that disagree, with a symmetric beta prior."""
    wins = sum(a.passed and not b.passed for a, b in pairs)
    losses = sum(b.passed and not a.passed for a, b in pairs)
    shape = 1 / width
    log_e = _log_beta(wins + shape, losses + shape) - _log_beta(shape, shape)
    return wins > losses and log_e + (wins + losses) * math.log(2) >= -math.log(PASS_RATE_LEVEL)


def a_saving(pairs, width):
    times = [math.log(a.seconds / b.seconds) for a, b in pairs]
    costs = [math.log(a.cost_usd / b.cost_usd) for a, b in pairs]
    return any(
        sum(logs) < 0 and _t_e_value(logs, width) >= 1 / RATIO_LEVEL for logs in (times, costs)
    )


def _t_e_value(values, width):
    """This is the Bayes factor of the t-test with a normal prior on the effect size."""
    n, precision = len(values), width**-2
    squares = (n + precision) * sum(value**2 for value in values)
    return math.sqrt(precision / (n + precision)) * (1 - sum(values) ** 2 / squares) ** (-n / 2)


def _log_beta(a, b):
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
