"""Turns the verdicts on all measures into one piece of advice."""

from collections.abc import Sequence
from typing import Literal

from zelda.experiment.measure import Measure

Advice = Literal["keep", "revert", "remove", "trade-off", "no-difference", "undecided", "untested"]


def advice_on_edit(measures: Sequence[Measure], *, more_flagged: bool, any_passed: bool) -> Advice:
    """`more_flagged` says that more of the variant's passes are in doubt than of the baseline's."""
    verdicts = {measure.verdict for measure in measures}
    if "worse" in verdicts:
        return "trade-off" if "better" in verdicts else "revert"
    if "better" in verdicts:
        doubtful = more_flagged or any(m.looks_worse and not m.expectation for m in measures)
        return "undecided" if doubtful else "keep"
    return "no-difference" if verdicts == {"same"} and any_passed else "undecided"


def advice_on_piece(
    measures: Sequence[Measure], *, more_flagged: bool, any_passed: bool, reached: bool
) -> Advice:
    """The measures are those of the set-up without the piece, so leaving it out is the edit.

    A piece that no trial `reached` is `untested`, unless leaving it out plainly did harm. It may
    matter for tasks that no suite has, so even a saving is no reason to remove it.
    """
    advice = advice_on_edit(measures, more_flagged=more_flagged, any_passed=any_passed)
    if advice == "revert":
        return "keep"
    if not reached and advice != "trade-off":
        return "untested"
    return "remove" if advice == "keep" else advice
