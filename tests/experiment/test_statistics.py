import itertools
import random

import pytest
import scipy.stats
from scipy import stats

from tests.experiment.simulation import EQUAL_VARIANTS, verdict_rate
from zelda.experiment import statistics
from zelda.experiment.sample_size import can_reach_a_verdict, trials_for_a_large_effect
from zelda.experiment.statistics import Stratum, shift_within_suites, t_quantile, t_tail
from zelda.records.procedure import FIRST_RELEASE, Procedure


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
    looks = [Procedure().levels(batch) for batch in range(1, 60)]
    assert sum(look.pass_rate + 2 * look.ratio for look in looks) == pytest.approx(0.05)
    assert sum(look.pass_rate for look in looks) >= 0.025
    assert [FIRST_RELEASE.levels(batch).pass_rate for batch in (1, 2, 3)] == [0.03, 0.01, 0.005]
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
    assert verdict_rate(**EQUAL_VARIANTS[design], experiments=500) <= 0.05


def test_a_large_effect_is_found():
    assert verdict_rate([0.3], 20, gain=0.5, experiments=2000) >= 0.8


@pytest.mark.parametrize("freedom", [1, 2, 3.5, 10, 38, 2000])
@pytest.mark.parametrize("alpha", [0.05, 0.0025, 1e-6])
def test_students_t_agrees_with_scipy(freedom, alpha):
    t = scipy.stats.t.isf(alpha / 2, freedom)
    assert t_quantile(alpha, freedom) == pytest.approx(t, rel=1e-6)
    assert t_tail(t, freedom) == pytest.approx(alpha, rel=1e-6)


def test_a_shift_is_a_t_test_in_one_suite_and_a_paired_one_over_single_trials():
    a, b = [1.0, 1.4, 1.1, 1.9], [2.0, 1.7, 2.6, 2.1]
    assert shift_within_suites([(a, b)], 0).p == pytest.approx(scipy.stats.ttest_ind(a, b).pvalue)
    singles = [([x], [y]) for x, y in zip(a, b, strict=True)]
    assert shift_within_suites(singles, 0).p == pytest.approx(scipy.stats.ttest_rel(a, b).pvalue)
    assert shift_within_suites(singles[:1], 0) is None


def test_the_mid_p_counts_half_of_the_outcomes_that_are_as_likely():
    assert statistics.permutation_p([Stratum(4, 4, 0, 4)], mid=True) == pytest.approx(1 / 70)
