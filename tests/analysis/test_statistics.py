import itertools
import random

import pytest
from scipy import stats

from tests.analysis.simulation import EQUAL_VARIANTS, verdict_rate
from zelda.analysis import statistics
from zelda.analysis.planning import can_reach_a_verdict, trials_for_a_large_effect
from zelda.analysis.statistics import Stratum


def test_wilson_and_fisher_agree_with_scipy():
    for n, m in [(1, 1), (3, 3), (5, 9), (12, 7)]:
        for k, j in itertools.product(range(n + 1), range(m + 1)):
            interval = stats.binomtest(k, n).proportion_ci(method="wilson")
            assert statistics.wilson(k, n) == pytest.approx(tuple(interval), abs=1e-12)
            fisher = stats.fisher_exact([[k, n - k], [j, m - j]]).pvalue
            assert statistics.permutation_p([Stratum(k, n, j, m)]) == pytest.approx(fisher)


def test_the_stratified_p_is_that_of_every_permutation():
    suites = [([1, 1, 0], [0, 0]), ([1, 1], [0, 1, 0]), ([1], [0])]
    each = [[sum(c) for c in itertools.combinations(a + b, len(a))] for a, b in suites]
    totals = [sum(choice) for choice in itertools.product(*each)]
    no_likelier = sum(totals.count(total) <= totals.count(5) for total in totals) / len(totals)

    strata = [Stratum(sum(a), len(a), sum(b), len(b)) for a, b in suites]
    assert statistics.permutation_p(strata) == pytest.approx(no_likelier)


def test_one_suite_gives_newcombes_hybrid_interval():
    (low, high), (other_low, other_high) = statistics.wilson(9, 10), statistics.wilson(3, 10)
    below, above = (
        abs(complex(0.9 - low, other_high - 0.3)),
        abs(complex(high - 0.9, 0.3 - other_low)),
    )
    difference, interval = statistics.newcombe([Stratum(9, 10, 3, 10)])
    assert (difference, *interval) == pytest.approx((0.6, 0.6 - below, 0.6 + above))


def test_the_stratified_interval_covers_the_truth():
    chance, covered = random.Random(1).random, 0
    for _ in range(1000):
        counts = [
            [sum(chance() < p for _ in range(4)) for p in (rate + 0.2, rate)]
            for rate in (0.05, 0.4, 0.7)
        ]
        low, high = statistics.newcombe([Stratum(a, 4, b, 4) for a, b in counts])[1]
        covered += low <= 0.2 <= high
    assert covered >= 940


def test_means_have_welchs_interval():
    a, b = [1.0, 4, 5, 9, 2], [2.0, 2.5, 1, 3]
    expected = stats.ttest_ind(a, b, equal_var=False).confidence_interval()
    assert statistics.mean_difference([(a, b)])[1] == pytest.approx(tuple(expected), abs=0.02)
    assert statistics.mean_difference([([1], [3, 5])]) == (-3, None)


def test_levels():
    assert [statistics.alpha_of(batch) for batch in (1, 2, 3)] == [0.03, 0.01, 0.005]
    assert sum(map(statistics.alpha_of, range(1, 60))) == pytest.approx(0.05)
    assert statistics.holm([0.025, 0.001, 0.02], 0.03) == [0.015, 0.01, 0.015]


def test_planning():
    assert [
        trials_for_a_large_effect(*design) for design in [(1, 1), (5, 1), (30, 1), (1, 20)]
    ] == [20, 4, 2, 36]
    assert not can_reach_a_verdict([3], 1) and can_reach_a_verdict([4], 1)
    assert not can_reach_a_verdict([4], 2)


@pytest.mark.flow
@pytest.mark.parametrize("design", EQUAL_VARIANTS)
def test_equal_variants_seldom_get_a_verdict(design):
    assert verdict_rate(**EQUAL_VARIANTS[design]) <= 0.05


def test_a_large_effect_is_found():
    assert verdict_rate([0.3], 20, gain=0.5) >= 0.8
