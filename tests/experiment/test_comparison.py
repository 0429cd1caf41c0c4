import pytest

from zelda.experiment.comparison import comparisons_within
from zelda.experiment.sample_size import trials_to_settle
from zelda.records.evaluation import Evaluation, PieceUse, SuiteSummary
from zelda.records.procedure import Procedure
from zelda.report.decision.summary import summarise

FLAG = "The agent weakened a test."
FLAGGED = {
    "functionalCorrectness": {
        "metric": "functionalCorrectness",
        "score": 100,
        "details": {"flags": [FLAG]},
    }
}
ENDINGS = {
    "P": {"outcome": "passed"},
    "F": {"outcome": "failed"},
    "G": {"outcome": "passed", "metrics": FLAGGED},
    "U": {"outcome": "ungraded"},
    "E": {"status": "error"},
    "C": {"status": "cancelled"},
    "B": {"status": "cancelled", "skipped": "budget"},
    ".": {"status": "pending"},
}


def trials(letters, variant="working-tree", suite="a", **more):
    """Makes a trial for each letter of ENDINGS."""
    more = {"procedure": Procedure(), "format_version": 1} | more
    summary = SuiteSummary(name=suite)
    return [
        Evaluation(id="", timestamp="1", test_suite=summary, variant=variant, **ENDINGS[c], **more)
        for c in letters
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict"),
    [
        ("PPPP", "FFFF", "better"),
        ("FFFF", "PPPP", "worse"),
        ("PPP", "FFF", "inconclusive"),
        ("PPPPF", "PFFFF", "inconclusive"),
        ("GGGG", "FFFF", "inconclusive"),
        ("P" * 9 + "G", "F" * 10, "better"),
        ("FFFF", "GGGG", "worse"),
        ("PPPPPPPP", "FFFFBBBB", "inconclusive"),
        ("PPPP.", "FFFF.", "inconclusive"),
        ("PPPPB", "FFFFB", "inconclusive"),
        ("PPPPPPPBBB", "FFFFFFFBBB", "better"),
        ("PPPPC", "FFFFC", "inconclusive"),
        ("PPPPPPPP", "FFFFEEEE", "inconclusive"),
        ("PPPPUUUU", "FFFFFFFF", "inconclusive"),
        ("PPPPPPPP", "EEEEEEEE", "inconclusive"),
        ("PPPP" + "E" * 40, "FFFF" + "E" * 40, "inconclusive"),
        ("P" * 9 + "E", "F" * 10, "better"),
    ],
)
def test_a_verdict_survives_every_trial_without_a_grade(ours, theirs, verdict):
    (comparison,) = comparisons_within(trials(ours) + trials(theirs, "none"))
    assert comparison.verdict == verdict


def test_an_easy_suite_on_one_side_is_no_lead():
    ours = trials("P" * 30, suite="easy") + trials("FF", suite="hard")
    theirs = trials("PP", "none", "easy") + trials("F" * 30, "none", "hard")
    (comparison,) = comparisons_within(ours + theirs)
    assert (comparison.change.difference, comparison.p) == (0, 1)


def test_a_later_batch_is_held_to_a_stricter_level():
    (comparison,) = comparisons_within(trials("PPPP", batch=2) + trials("FFFF", "none"))
    assert (comparison.alpha, comparison.verdict) == (0.003, "inconclusive")


def test_too_few_trials_is_never_no_effect():
    others = {"helps": "F" * 10, "little or no effect": "P" * 60, "too few trials": "P" * 10}
    evaluations = [
        e for name, letters in others.items() for e in trials(letters, f"without:{name}")
    ]
    found = comparisons_within(trials("P" * 60) + evaluations)
    assert [comparison.effect for comparison in found] == list(others)


def test_how_many_more_trials_would_settle_it():
    (leading,) = comparisons_within(trials("PPP") + trials("FFF", "none"))
    (level,) = comparisons_within(trials("PF") + trials("PF", "none"))
    assert (trials_to_settle(leading, 1), trials_to_settle(level, 1)) == (3, None)


@pytest.mark.parametrize(
    ("ours", "theirs", "verdict", "p"),
    [
        ("PPPP", "FFFF", "better", 0.0286),
        ("GGGG", "FFFF", "better", 0.0286),
        ("PPPPB", "FFFFB", "better", 0.0286),
        ("PPPPP", "PFFFF", "inconclusive", 0.0476),
    ],
)
def test_a_result_without_a_procedure_keeps_the_verdict_that_it_had(ours, theirs, verdict, p):
    run = trials(ours, procedure=None) + trials(theirs, "none", procedure=None)
    (comparison,) = comparisons_within(run)
    assert (comparison.verdict, round(comparison.p, 4), comparison.alpha) == (verdict, p, 0.03)


def use_of(kind, **facts):
    return {"usage": {"piece": PieceUse(kind=kind, tokens=9, **facts)}}


@pytest.mark.parametrize(
    ("with_it", "without", "usage", "effect", "advice"),
    [
        ("F" * 60, "F" * 60, {}, "undecided", "undecided"),
        ("P" * 60 + "U" * 30, "P" * 60 + "U" * 30, {}, "too few trials", "undecided"),
        ("P" * 60, "P" * 60, use_of("skill", loaded=True, uses=0), "untested", "untested"),
        ("P" * 60, "P" * 60, use_of("rule", loaded=False), "untested", "untested"),
        (
            "P" * 60,
            "P" * 60,
            use_of("skill", loaded=True, uses=1),
            "little or no effect",
            "undecided",
        ),
        ("P" * 8, "F" * 8, use_of("section", loaded=True), "helps", "keep"),
        ("F" * 8, "P" * 8, use_of("section", loaded=True), "hurts", "remove"),
        ("G" * 8, "F" * 8, use_of("section", loaded=True), "too few trials", "undecided"),
    ],
)
def test_an_ablation_says_only_what_its_trials_tested(with_it, without, usage, effect, advice):
    (comparison,) = comparisons_within(trials(with_it, **usage) + trials(without, "without:piece"))
    assert (comparison.effect, comparison.advice) == (effect, advice)


def test_a_suite_that_errors_on_one_side_stays_out_of_the_rates_and_is_named():
    ours = trials("PPFF") + trials("PPPP", suite="b")
    theirs = trials("PFFF", "none") + trials("EEEE", "none", "b")
    (comparison,) = comparisons_within(ours + theirs)
    assert (comparison.total, comparison.change.difference) == ((2, 4, 1, 4), 0.25)
    said = summarise(comparison).objections
    assert "Not in the rates, for lack of a grade on one side: b." in said
    assert comparison.other_differences == []
    assert "Trials without a grade: 4 errors (4 with no set-up, 0 with yours)." in said


def test_ungraded_trials_are_never_said_to_have_passed():
    (comparison,) = comparisons_within(trials("PUUUUU") + trials("PPPPPP", "none"))
    summary = summarise(comparison)
    assert (summary.rows[-1].before, summary.rows[-1].after) == ("6/6", "1/1")
    assert "5 ungraded (0 with no set-up, 5 with yours)" in summary.objections[0]


def test_the_difference_in_cost_is_the_agents_alone():
    ours = trials("PP", cost_usd=9, session_cost_usd=1, judge_cost_usd=3)
    (comparison,) = comparisons_within(ours + trials("PP", "none", cost_usd=1, session_cost_usd=1))
    assert (comparison.cost.difference, comparison.measure("cost").estimate) == (0, 1)
