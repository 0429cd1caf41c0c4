import pytest

from zelda.analysis.comparison import comparisons_within
from zelda.analysis.planning import trials_to_settle
from zelda.records.evaluation import Evaluation, SuiteSummary

ENDINGS = {
    "P": {"outcome": "passed"},
    "F": {"outcome": "failed"},
    "U": {"outcome": "ungraded"},
    "E": {"status": "error"},
    "C": {"status": "cancelled"},
    "B": {"status": "cancelled", "skipped": "budget"},
    ".": {"status": "pending"},
}


def trials(letters, variant="working-tree", suite="a", **more):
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
        ("PPPPP", "PFFFF", "inconclusive"),
        ("PPPP.", "FFFF.", "inconclusive"),
        ("PPPPB", "FFFFB", "better"),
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
    assert (comparison.alpha, comparison.verdict) == (0.01, "inconclusive")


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
    assert (trials_to_settle(leading, 1), trials_to_settle(level, 1)) == (2, None)
