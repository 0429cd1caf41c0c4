"""A hook that failed is shown for the whole run, and what it printed stays text."""

import pytest

from tests.report.records import store, trials
from tests.report.test_flags import OUTPUTS
from zelda.records.transcript import HookFailure

FAILURE = HookFailure(hook="Stop", cause="exit code 127: <b>lint</b> was not found")


@pytest.mark.parametrize("output", ["terminal", "markdown", "html, above the evaluations"])
def test_a_run_says_in_how_many_evaluations_a_hook_failed(results, output):
    first, *others = trials("a", 3, 3)
    made = [first.model_copy(update={"hook_failures": [FAILURE]}), *others]

    shown = OUTPUTS[output](store(results, made), results)

    assert "A hook on Stop failed in 1 of 3 evaluations" in shown
    assert ("<b>lint</b>" in shown) == (output == "terminal")
