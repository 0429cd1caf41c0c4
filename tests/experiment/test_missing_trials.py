"""Seeded experiments in which trials go missing on one side, in the way that misleads most."""

import random

import pytest

from tests.experiment.test_comparison import trials
from zelda.experiment.comparison import comparisons_within
from zelda.experiment.gates import Gates, missed_gates

EXPERIMENTS = 60


def outcomes(dice, rate):
    return "".join("P" if dice.random() < rate else "F" for _ in range(20))


def hide(dice, letters, hidden, ending):
    """Most of the trials that would have ended as `hidden` get no grade."""
    return "".join(ending if one == hidden and dice.random() < 0.8 else one for one in letters)


def judged(ours, theirs):
    run = trials(ours) + trials(theirs, "none")
    (comparison,) = comparisons = comparisons_within(run)
    gates = [Gates(fail_if_worse=True), Gates(fail_under=60)]
    return comparison.verdict, [not missed_gates(gate, run, comparisons) for gate in gates]


@pytest.mark.parametrize("ending", "EUCB")
@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.3, 0.8)])
@pytest.mark.parametrize("side", ["our failures", "their passes"])
def test_missing_trials_give_no_better_and_open_no_gate_that_the_truth_would_not(
    ending, rates, side
):
    dice, misleading = random.Random(5), 0
    for _ in range(EXPERIMENTS):
        ours, theirs = (outcomes(dice, rate) for rate in rates)
        true_verdict, truly_open = judged(ours, theirs)
        if side == "our failures":
            ours = hide(dice, ours, "F", ending)
        else:
            theirs = hide(dice, theirs, "P", ending)
        verdict, is_open = judged(ours, theirs)
        assert verdict != "better" or true_verdict == "better"
        assert all(truly or not now for truly, now in zip(truly_open, is_open, strict=True))
        graded = (letters.replace(ending, "") for letters in (ours, theirs))
        misleading += judged(*graded) != (true_verdict, truly_open)
    assert misleading, "The graded trials alone should have misled"


def test_a_probe_that_ended_early_is_neither_a_time_nor_a_missing_one():
    def time_with(early):
        sides = []
        for variant, usual in (((), 1000), (("none",), 2000)):
            for number, one in enumerate(trials("P" * (8 + early), *variant)):
                own = {"session_duration_ms": usual + number, "ended_early": number >= 8}
                sides.append(one.model_copy(update=own))
        (comparison,) = comparisons_within(sides)
        time = next(one for one in comparison.measures if one.name == "time")
        return time.verdict, time.estimate, time.interval

    assert time_with(early=6) == time_with(early=0)
    assert time_with(early=6)[0] == "better"
