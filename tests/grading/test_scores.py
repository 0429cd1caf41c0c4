import json

import pytest

from tests.conformance import CONFORMANCE
from zelda.grading.score import outcome
from zelda.grading.scores.efficiency import efficiency
from zelda.records.measurements import Measurements
from zelda.records.transcript import Transcript


def efficiency_of(**metadata):
    return efficiency(Transcript.model_validate({"metadata": metadata})).score


def test_efficiency_agrees_with_the_original():
    cases = json.loads((CONFORMANCE / "efficiency.json").read_text())
    assert [efficiency_of(**case["metadata"]) for case in cases] == [
        case["score"] for case in cases
    ]


@pytest.mark.parametrize(
    ("metadata", "score"),
    [
        ({"inputTokens": 1099, "turnCount": 2, "cachedTokens": 10**6}, 100),
        ({"inputTokens": 600, "outputTokens": 600, "turnCount": 2}, 98),
        ({"inputTokens": 10**7, "turnCount": 99, "errorCount": 1}, 40),
    ],
)
def test_efficiency(metadata, score):
    assert efficiency_of(**metadata) == score


@pytest.mark.parametrize(
    ("ending", "verdicts", "expected"),
    [
        ("finished", [True, True], "passed"),
        ("finished", [True], "passed"),
        ("finished", [], "ungraded"),
        ("finished", [True, None], "ungraded"),
        ("finished", [None, False], "failed"),
        ("max_turns", [True, True], "failed"),
        ("timeout", [], "failed"),
    ],
)
def test_the_outcome_is_the_first_that_applies(ending, verdicts, expected):
    names = ["functionalCorrectness", "requirementFulfillment"]
    metrics = {
        n: {"metric": n, "score": 100, "passed": v} for n, v in zip(names, verdicts, strict=False)
    }
    assert outcome(ending, Measurements.model_validate(metrics)) == expected
