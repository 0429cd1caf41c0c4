import itertools
import math
import random
from dataclasses import replace

import pytest
import scipy.linalg

from tests.experiment.replay import Figures
from tests.experiment.trimming import numbered, trimmed
from zelda.experiment.trim.design import balanced_halves, design_trim
from zelda.experiment.trim.regression import fit
from zelda.records.evaluation import PieceUse


def usual(chance, suite, *, passed=True, time=1.0, cost=1.0):
    seconds, dollars = ((suite + 1) * math.exp(chance.gauss(0, 0.03)) for _ in range(2))
    return Figures(passed, 60 * seconds * time, dollars * cost)


def kept(trim):
    return {one.piece.id: one.reason for one in trim.pieces if one.advice != "remove"}


def test_every_piece_is_in_half_of_each_suites_trials_and_no_two_go_together():
    pieces = [str(n) for n in range(20)]
    by_suite = balanced_halves(pieces, 5, 8, [], random.Random(1))

    assert all(sum(p in trial for trial in suite) == 4 for suite in by_suite for p in pieces)
    trials = [trial for suite in by_suite for trial in suite]
    for a, b in itertools.combinations(pieces, 2):
        assert 16 <= sum((a in trial) == (b in trial) for trial in trials) <= 24
    assert by_suite == balanced_halves(pieces, 5, 8, [], random.Random(1))


def test_three_times_the_pieces_take_less_than_twice_the_evaluations():
    few, many = (design_trim(numbered(n), list("abcde"), 1).most_evaluations for n in (20, 60))
    assert few == 140 and many < 2 * few


def test_the_regression_agrees_with_scipy():
    chance = random.Random(3)
    groups = [n % 3 for n in range(30)]
    columns = [[chance.random() < 0.5 for _ in groups] for _ in range(4)]
    values = [chance.gauss(group + columns[0][n], 1) for n, group in enumerate(groups)]
    rows = [[*(c[n] for c in columns), *(g == k for k in range(3))] for n, g in enumerate(groups)]
    wanted, squares, _, _ = scipy.linalg.lstsq(rows, values)
    inverse = scipy.linalg.pinv(rows)
    errors = [math.sqrt(squares / 23 * sum(row**2)) for row in inverse[:4]]

    *found, repeated = fit(values, [*columns, columns[0]], groups, 0)

    assert [one.size for one in found] == pytest.approx(wanted[:4])
    assert [one.standard_error for one in found] == pytest.approx(errors)
    assert (found[0].freedom, repeated) == (23, None)


def test_what_helps_stays_what_hurts_is_named_and_the_rest_goes():
    def world(chance, suite, left_out):
        time, cost = 1 + 0.4 * ("piece-1" in left_out), 1 + 0.4 * ("piece-2" not in left_out)
        return usual(chance, suite, passed="piece-0" not in left_out, time=time, cost=cost)

    trim = trimmed(world, 1)

    assert kept(trim) == {"piece-0": "helps", "piece-1": "helps"}
    assert (trim.pieces[2].reason, trim.pieces[3].reason) == ("hurts", "no-effect")
    assert (trim.confirmed, trim.tokens_saved, len(trim.evaluations)) == (True, 1800, 100)
    assert not any({"piece-0", "piece-1"} & set(one.trim.left_out) for one in trim.stages[1])


@pytest.mark.parametrize("seed", range(5))
def test_three_pieces_that_are_all_needed_are_all_kept(seed):
    needed = {"piece-0", "piece-7", "piece-9"}
    trim = trimmed(lambda chance, s, out: usual(chance, s, passed=needed.isdisjoint(out)), seed)
    assert trim.confirmed and needed <= kept(trim).keys() and len(trim.removed) >= 13


def test_a_piece_that_only_one_suite_needs_is_kept():
    def world(chance, suite, left_out):
        return usual(chance, suite, passed=suite != 2 or "piece-4" not in left_out)

    trim = trimmed(world, 1)
    assert trim.confirmed and trim.pieces[4].needed_by == ["2"] and "piece-4" in kept(trim)


def test_a_failed_confirmation_puts_pieces_back_and_is_never_called_confirmed():
    def needing(least):
        return lambda chance, s, out: usual(chance, s, time=1 if 20 - len(out) >= least else 2)

    trim = trimmed(needing(3), 1)
    first, second = trim.confirmations
    assert (first.worse, second.holds, trim.confirmed) == (["time"], True, True)
    assert set(kept(trim).values()) == {"put-back"}

    def worse_when_confirmed(chance, suite, left_out):
        calls.append(None)
        return usual(chance, suite, passed=len(calls) <= 60 or not left_out)

    calls = []
    trim = trimmed(worse_when_confirmed, 1)
    assert (len(trim.confirmations), trim.confirmed) == (2, False)


def test_nothing_is_removed_when_nothing_passes():
    trim = trimmed(lambda chance, suite, _: usual(chance, suite, passed=False), 1)
    assert (trim.removed, trim.confirmed, len(trim.stages)) == ((), False, 2)
    assert set(kept(trim).values()) == {"never-passed-without"}


def test_pieces_that_are_held_or_were_never_used_are_not_removed():
    pieces = numbered(8)
    for index, held in enumerate(["pinned", "guard", "unreachable"]):
        pieces[index] = pieces[index].model_copy(update={"held": held})
    pieces[4] = pieces[4].model_copy(update={"expectations": ("never-applies",)})
    usage = {"piece-3": PieceUse(kind="skill", tokens=9, loaded=True, uses=0)}

    trim = trimmed(lambda c, suite, _: usual(c, suite).as_fields() | {"usage": usage}, 1, pieces)

    assert [(one.advice, one.reason) for one in trim.pieces[:5]] == [
        ("keep", "pinned"),
        ("keep", "guard"),
        ("untested", "unreachable"),
        ("untested", "unused"),
        ("untested", "unused"),
    ]
    assert trim.removed == ("piece-5", "piece-6", "piece-7")
    left_out = {piece for one in trim.evaluations for piece in one.trim.left_out}
    assert left_out.isdisjoint({"piece-0", "piece-1", "piece-2"})


def test_a_piece_that_only_changes_behaviour_is_kept():
    def world(chance, suite, left_out):
        return replace(usual(chance, suite), followed=("piece-3" not in left_out,))

    assert kept(trimmed(world, 1)) == {"piece-3": "helps"}


@pytest.mark.parametrize(
    ("broken", "status", "stages"),
    [(range(5), "error", 1), (range(1), "cancelled", 1), (range(61, 67, 2), "error", 3)],
)
def test_missing_trials_stop_a_trim_short_of_being_confirmed(broken, status, stages):
    numbers = itertools.count()

    def world(chance, suite, left_out):
        return {"status": status} if next(numbers) in broken else usual(chance, suite)

    trim = trimmed(world, 1)
    assert (len(trim.stages), trim.confirmed) == (stages, False)
