"""A comparison names all that differed between its sides, since any of it could be the cause."""

import pytest

from tests.records import changed
from tests.report.records import evaluation, provenance
from zelda.experiment.comparison import comparisons_within
from zelda.experiment.differences import other_differences, piece_differences
from zelda.records.evaluation import SuiteSummary
from zelda.report.decision.summary import summarise
from zelda.report.pair import pair_caveats

RECORDED = changed(provenance({"CLAUDE.md#Style": "1"}), code="c1", claude_code_version="2.0.0")


def trial(state="passed", *, variant="working-tree", backend="local", task=None, **origin):
    return evaluation(
        "basket",
        state,
        variant=variant,
        execution_backend=backend,
        test_suite=SuiteSummary(name="basket", **task or {}),
        provenance=changed(RECORDED, **origin),
    )


def of_the_original(model):
    return evaluation(test_suite=SuiteSummary(name="basket", execution={"model": model}))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"task": {"prompt": "Something else."}}, "The suite"),
        ({"task": {"acceptance_criteria": ["It is fast"]}}, "The suite"),
        ({"task": {"execution": {"maxTurns": 3}}}, "The suite"),
        ({"suite": {"buildCommand": "make"}}, "The suite"),
        ({"suite": {"testCommand": "pytest"}}, "The suite"),
        ({"suite": {"hiddenTests": {"from": "main"}}}, "The suite"),
        ({"suite": {"judgeModel": "another"}}, "The suite"),
        ({"code": "c2"}, "The code"),
        ({"models": ["another"]}, "The model"),
        ({"claude_code_version": "2.0.1"}, "The agent's version"),
        ({"backend": "container"}, "The backend"),
    ],
)
def test_a_difference_beside_the_setup_is_named_from_either_side(change, named):
    usual, other = [trial()], [trial(**change)]
    assert other_differences(usual, other) == [f"{named} differed too."]
    assert other_differences(other, usual) == [f"{named} differed too."]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"state": "failed"}, id="the outcome"),
        pytest.param({"pieces": {}, "workspace_tree": "another"}, id="the set-up"),
        pytest.param({"commit": "abc", "branch": "other"}, id="another commit of the same code"),
        pytest.param({"models": ["made-up-model", "small"]}, id="a sub-agent's model"),
        pytest.param({"code": None, "models": [], "backend": None}, id="what was not recorded"),
    ],
)
def test_no_warning_is_given_for(change):
    assert other_differences([trial()], [trial(**change)]) == []


def test_one_odd_trial_is_enough_but_the_same_mix_on_both_sides_is_fair():
    mixed = [trial(), trial(backend="container")]
    assert other_differences(mixed, [trial(), trial()]) == ["The backend differed too."]
    assert other_differences(mixed, [*reversed(mixed), trial()]) == []


@pytest.mark.parametrize("state", ["error", "cancelled", "pending"])
def test_a_trial_that_never_finished_causes_no_warning(state):
    assert other_differences([trial(), trial(state, code="c2")], [trial()]) == []


def test_the_originals_results_are_compared_by_the_model_that_they_asked_for():
    first = [of_the_original("a")]
    assert other_differences(first, [of_the_original("b")]) == ["The model differed too."]
    assert other_differences(first, [of_the_original("a")]) == []


def test_pieces_are_added_removed_or_changed():
    before = trial(pieces={"kept": "1", "edited": "1", "old": "1"})
    after = trial(pieces={"kept": "1", "edited": "2", "new": "1"})
    expected = {"edited": "changed", "old": "removed", "new": "added"}
    assert piece_differences(before, after) == expected


def test_a_setup_that_was_not_recorded_is_never_called_the_same():
    assert piece_differences(trial(), trial()) == {}
    assert piece_differences(trial(), of_the_original("a")) is None
    assert piece_differences(of_the_original("a"), trial()) is None
    assert pair_caveats(trial(), trial())[0] == "The set-up is the same."
    assert pair_caveats(trial(), of_the_original("a"))[0] == "The set-up was not recorded."


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        ({"pieces": {}}, []),
        ({}, ["No piece of the set-up differs."]),
        (
            {"pieces": {}, "code": "c2", "backend": "container"},
            ["The code differed too.", "The backend differed too."],
        ),
    ],
)
def test_a_comparison_carries_its_warnings(baseline, expected):
    [comparison] = comparisons_within([trial(), trial(variant="ref:HEAD", **baseline)])
    assert summarise(comparison).objections == expected
