import math

import pytest

from tests.experiment.replay import Figures, RunInMemory, has_a_winner, replay, size
from zelda.experiment.gates import Gates
from zelda.records.variant import WORKING_TREE


def world(*, passes=(1, 1), time=1.0, cost=1.0, noise=0.05):
    """The working tree's figures are those of the baseline times `time` and `cost`."""

    def figures(random, suite, variant, share):
        own = variant.is_working_tree
        seconds, dollars = ((suite + 1) * math.exp(random.gauss(0, noise)) for _ in range(2))
        return Figures(
            random.random() < passes[0 if own else 1],
            60 * seconds * (time if own else 1),
            dollars * (cost if own else 1),
        )

    return figures


@pytest.mark.parametrize(
    ("figures", "advice"),
    [
        ({"time": 0.7}, "keep"),
        ({"cost": 1.5}, "revert"),
        ({"time": 0.7, "cost": 1.5}, "trade-off"),
        ({"passes": (1, 0)}, "keep"),
        ({"passes": (0, 1), "time": 0.5, "cost": 0.5}, "revert"),
        ({}, "undecided"),
    ],
)
async def test_a_run_stops_at_its_first_look_once_more_trials_would_tell_nothing(figures, advice):
    comparison = await RunInMemory(world(**figures), seed=1).run()
    assert (comparison.advice, size(comparison), comparison.stopped_early) == (advice, 20, True)


def test_a_saving_is_not_settled_while_the_pass_rate_is_falling():
    found = replay(world(passes=(0.5, 1), time=0.7), range(20))
    assert all(one.total.passed >= 9 for one in found if one.advice == "keep")
    assert sum(one.advice == "trade-off" for one in found) >= 15


def test_a_run_that_stopped_early_is_held_to_the_level_of_that_look():
    found = replay(world(passes=(0.8, 0.3)), range(20))
    assert {(one.stopped_early, one.alpha) for one in found} == {(True, 0.003), (False, 0.025)}


@pytest.mark.slow
def test_equal_variants_seldom_get_a_verdict_over_all_looks_and_measures():
    found = replay(world(passes=(0.5, 0.5), noise=0.3), range(150))
    assert sum(map(has_a_winner, found)) <= 0.05 * len(found)


@pytest.mark.parametrize(
    ("gates", "figures", "evaluations"),
    [
        (Gates(fail_if_worse=True), {"passes": (1, 0)}, 20),
        # After two rounds of 0/10 against 10/10, the other two could still make it a tie.
        (Gates(fail_if_worse=True), {"passes": (0, 1)}, 30),
        # At half of the run, 10/20 against 20/20 could still come.
        (Gates(fail_if_worse=True), {"time": 0.7}, 30),
        (Gates(fail_under=50), {"time": 0.7}, 20),
        (Gates(fail_under=70), {"time": 0.7}, 30),
        (Gates(fail_under=90), {"time": 0.7}, 40),
        (Gates(fail_on=("time",)), {"time": 0.7}, 40),
    ],
)
async def test_with_a_gate_it_stops_only_when_the_exit_code_is_known(gates, figures, evaluations):
    assert size(await RunInMemory(world(**figures), seed=1, gates=gates).run()) == evaluations


async def test_trials_that_resume_can_repeat_do_not_make_a_run_give_up():
    def failing(*_):
        raise KeyError

    run = RunInMemory(failing, seed=1)
    assert size(await run.run()) == 40


async def test_added_trials_all_run():
    run = RunInMemory(world(time=0.7), seed=1)
    await run.run()
    run.add_rounds(3)
    comparison = await run.run()
    assert (size(comparison), comparison.stopped_early) == (50, False)


def test_rounds_are_shuffled_by_the_seed_and_keep_a_suites_variants_together():
    def order(seed):
        run = RunInMemory(world(), seed)
        stages = run.plan.stages(run.waiting)
        assert [len(stage) for stage in stages] == [20, 10, 10]
        return [run.evaluations[id] for stage in stages for id in stage]

    first = order(1)
    assert [one.id for one in first] == [one.id for one in order(1)] != [one.id for one in order(2)]
    assert [one.trial for one in first] == sorted(one.trial for one in first)
    assert [one.suite for one in first[::2]] == [one.suite for one in first[1::2]]
    assert 4 < sum(one.variant == WORKING_TREE for one in first[::2]) < 16
