from dataclasses import replace

import pytest

from tests.experiment.replay import Figures, RunInMemory, replay, size
from zelda.experiment.comparison import comparisons_within
from zelda.experiment.gates import Gates, missed_gates
from zelda.records.evaluation import Evaluation, SuiteSummary
from zelda.records.procedure import Procedure


def trials(variant, results):
    return [
        Evaluation.model_validate(
            {
                "id": "",
                "timestamp": "now",
                "testSuite": SuiteSummary(name="a"),
                "variant": variant,
                "procedure": Procedure(),
                "outcome": "passed",
                "expectations": [{"name": "uv", "result": result}],
            }
        )
        for result, count in results.items()
        for _ in range(count)
    ]


def compared(own, baseline):
    evaluations = [*trials("working-tree", own), *trials("none", baseline)]
    (comparison,) = comparisons_within(evaluations)
    return evaluations, comparison


@pytest.mark.parametrize(
    ("own", "baseline", "verdict", "advice"),
    [
        ({"followed": 10}, {"broken": 9, "followed": 1}, "better", "keep"),
        ({"followed": 10, "not_applicable": 30}, {"broken": 10}, "better", "keep"),
        ({"followed": 10, "unknown": 30}, {"broken": 10}, "inconclusive", "undecided"),
        ({"broken": 10}, {"followed": 10}, "worse", "revert"),
        ({"followed": 60}, {"followed": 60}, "same", "undecided"),
        ({"not_applicable": 9}, {"not_applicable": 9}, "inconclusive", "undecided"),
    ],
)
def test_an_expectation_is_compared_where_it_applied(own, baseline, verdict, advice):
    _, comparison = compared(own, baseline)
    assert (comparison.measure("expect:uv").verdict, comparison.advice) == (verdict, advice)


@pytest.mark.parametrize(
    ("own", "measure", "said"),
    [
        ({"followed": 10}, "expect:uv", None),
        ({"not_applicable": 10}, "expect:uv", None),
        ({"broken": 10}, "expect:uv", "The rate of following uv is worse,"),
        ({"broken": 10}, "any", "The rate of following uv is worse,"),
        ({"followed": 1, "unknown": 9}, "expect:uv", "the trials without a result"),
        ({"followed": 10}, "expect:other", "could not be compared"),
    ],
)
def test_an_expectation_can_gate(own, measure, said):
    evaluations, comparison = compared(own, {"followed": 10})
    reasons = missed_gates(Gates(fail_on=(measure,)), evaluations, [comparison])
    assert said in " ".join(reasons) if said else not reasons


def behaving(*rates):
    """Each pair is how often an expectation is followed with the working tree, and without."""

    def world(random, suite, variant, share):
        side = 0 if variant.is_working_tree else 1
        followed = tuple(random.random() < pair[side] for pair in rates)
        return replace(Figures(True, 60, 1), followed=followed)

    return world


async def test_a_run_stops_once_an_expectation_has_settled_it():
    comparison = await RunInMemory(behaving((1, 0), (1, 1), (0, 0)), seed=1).run()
    assert (comparison.advice, size(comparison)) == ("keep", 20)


def test_all_expectations_share_one_level():
    (comparison,) = replay(behaving(*[(0.5, 0.5)] * 10, (1, 1)), [1])
    levels = comparison.procedure.levels(1, complete=not comparison.stopped_early)
    alphas = [comparison.measure(f"expect:{n}").alpha for n in range(10)]
    assert sum(alphas) == pytest.approx(levels.expectations)
    assert comparison.measure("time").alpha == levels.ratio / 2
