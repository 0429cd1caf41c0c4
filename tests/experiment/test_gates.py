import pytest

from tests.experiment.test_comparison import trials
from tests.records import changed
from zelda.experiment.comparison import comparisons_within
from zelda.experiment.gates import Gates, missed_gates

NOTHING = "Nothing was compared, so --fail-if-worse cannot pass."
WORSE = "The pass rate is worse, so --fail-if-worse does not pass."


def missed(evaluations, **gates):
    return missed_gates(Gates(**gates), evaluations, comparisons_within(evaluations))


def test_without_gates_any_result_passes():
    assert missed(trials("FFFF") + trials("PPPP", "none")) == []


@pytest.mark.parametrize(
    ("ours", "least", "rate"),
    [("PF", 50, None), ("F", 0, None), ("PPF", 70, "66.67"), ("", 1, "0")],
)
def test_fail_under_looks_at_the_working_tree(ours, least, rate):
    expected = [f"{rate}% passed, which is under --fail-under {least}."] if rate else []
    assert missed(trials(ours) + trials("PPPP", "none"), fail_under=least) == expected


@pytest.mark.parametrize(
    ("ours", "theirs", "variant", "reasons"),
    [
        ("PPPP", "FFFF", "none", []),
        ("FFF", "PPP", "none", []),
        ("FFFF", "PPPP", "none", [WORSE]),
        ("PPPP", "", "none", [NOTHING]),
        ("PPPP", "UUUU", "none", [NOTHING]),
        ("PPPP", "FFFF", "without:CLAUDE.md", [NOTHING]),
    ],
)
def test_fail_if_worse_needs_a_comparison_that_is_not_worse(ours, theirs, variant, reasons):
    assert missed(trials(ours) + trials(theirs, variant), fail_if_worse=True) == reasons


def test_each_missed_gate_has_its_reason():
    run = trials("FFFF") + trials("PPPP", "none")
    assert missed(run, fail_under=1, fail_if_worse=True) == [
        "0% passed, which is under --fail-under 1.",
        WORSE,
    ]


@pytest.mark.parametrize("letter", "UECB")
def test_every_trial_without_a_grade_counts_against_a_gate(letter):
    assert missed(trials("P" + letter * 9), fail_under=80) == [
        "10% passed, which is under --fail-under 80. "
        "Trials without a grade count as failed: 9 of 10."
    ]
    for ours, theirs in [("P" + letter * 5, "P" * 6), ("P" + letter * 9, "P" + letter * 9)]:
        assert missed(trials(ours) + trials(theirs, "none"), fail_if_worse=True) == [
            "The pass rate is worse with the trials without a result counted against the working "
            "tree, so --fail-if-worse does not pass."
        ]


def test_flagged_passes_count_against_a_gate():
    (reason,) = missed(trials("GGGG") + trials("PPPP", "none"), fail_if_worse=True)
    assert "the flagged passes" in reason


def timed(letters, seconds, variant="working-tree"):
    return [
        changed(trial, session_duration_ms=1000 * seconds + 100 * n, session_cost_usd=1 + n / 100)
        for n, trial in enumerate(trials(letters, variant))
    ]


@pytest.mark.parametrize(
    ("ours", "seconds", "measure", "cause"),
    [
        ("PPPPPP", 60, "time", None),
        ("PPPPPP", 90, "time", "The time is worse,"),
        ("PPPPPP", 90, "any", "The time is worse,"),
        ("PPPPPP", 90, "cost", None),
        ("PPPPPP", 90, "passRate", None),
        ("PPPPPP", 63, "time", None),
        ("P" + "B" * 19, 60, "time", "The time is worse with the trials without a result"),
    ],
)
def test_fail_on_looks_at_one_measure_or_at_all(ours, seconds, measure, cause):
    theirs = ours if "B" in ours else "P" * len(ours)
    reasons = missed(timed(ours, seconds) + timed(theirs, 60, "none"), fail_on=[measure])
    assert [reason[: len(cause or "")] for reason in reasons] == ([cause] if cause else [])


def test_a_measure_that_was_never_taken_opens_no_gate():
    assert missed(trials("PP") + trials("PP", "none"), fail_on=["cost"]) == [
        "The cost could not be compared, so --fail-on cost does not pass."
    ]
