"""Words the answer of a comparison: as a word or two, as a short line and as a sentence."""

from collections.abc import Sequence

from zelda.experiment.digest import Conclusion, is_ratio
from zelda.experiment.measure import Measure
from zelda.report.decision.naming import name_sides
from zelda.report.decision.rows import Tone, adjective, in_order, size
from zelda.report.text import counted, listed

NOT_FOUND = "no difference found"
_TONES: dict[str, Tone] = {
    "keep": "good",
    "revert": "bad",
    "remove": "bad",
    "trade-off": "unsure",
    "undecided": "unsure",
    "not compared": "unsure",
}


def answer(conclusion: Conclusion) -> str:
    """Returns the advice, except that `undecided` is split into the cases that a reader meets."""
    if conclusion.under_way:
        return "not finished"
    if conclusion.pass_rate.estimate is None and not _with_a_verdict(conclusion):
        return "not compared"
    if conclusion.advice == "undecided" and not _with_a_verdict(conclusion):
        return NOT_FOUND
    return "no difference" if conclusion.advice == "no-difference" else conclusion.advice


def tone(conclusion: Conclusion) -> Tone:
    return _TONES.get(answer(conclusion), "idle")


def brief(conclusion: Conclusion) -> str:
    """Returns a line such as `keep: 27% faster, 32% cheaper`. It holds only Zelda's own words."""
    sizes = []
    for measure in _with_a_verdict(conclusion):
        what = "pass rate " if measure.name == "passRate" else "an expectation "
        sizes.append(size(measure) if is_ratio(measure) else what + size(measure))
    said = answer(conclusion)
    return f"{said}: {', '.join(sizes[:4])}" if sizes and said != "untested" else said


def headline(conclusion: Conclusion) -> str:
    names = name_sides(conclusion.variant, conclusion.baseline)
    subject, found = names.subject, _with_a_verdict(conclusion)
    better, worse = ([m for m in found if m.verdict == one] for one in ("better", "worse"))
    match answer(conclusion):
        case "not finished":
            return "Not finished: there is no advice until every trial has ended."
        case "not compared":
            return "Nothing could be compared: no suite has a graded trial on both sides."
        case "keep":
            return f"{names.keep}: the agent {_does(better)} with it."
        case "revert" | "remove":
            it = "it" if subject in names.drop else subject
            return f"{names.drop}: the agent {_does(worse)} with {it}."
        case "trade-off":
            loss = _does(worse).removeprefix("is ") if is_ratio(better[0]) else _does(worse)
            return f"A trade-off: with {subject} the agent {_does(better)}, but {loss}."
        case "no difference":
            return f"No difference that matters: with {subject} the agent does about the same."
        case "untested":
            return f"Untested: no trial used {subject}, which is no reason to remove it."
        case "undecided":
            return f"Undecided: with {subject} the agent {_does(found)}, but {_doubt(conclusion)}."
    if not conclusion.any_passed:
        return f"No difference found with {subject}, but no trial passed on either side."
    if hinted := hints(conclusion):
        return f"No difference found with {subject}, though the agent {may(hinted)}."
    return f"No difference found with {subject}."


def tokens_sentence(conclusion: Conclusion) -> str | None:
    if not conclusion.tokens:
        return None
    tokens = counted(abs(conclusion.tokens), "token")
    if conclusion.tokens < 0:
        return f"It saves about {tokens} in every session."
    if conclusion.advice == "remove":
        return f"Removing it saves about {tokens} in every session."
    return f"It adds about {tokens} to every session."


def hints(conclusion: Conclusion) -> list[Measure]:
    """Returns the measures that have no verdict, though their estimate is beyond the margin."""
    unsure = (m for m in in_order(conclusion) if m.verdict == "inconclusive")
    return [m for m in unsure if abs(_gain_of_variant(m, conclusion)) > m.margin + 1e-9]


def _gain_of_variant(measure: Measure, conclusion: Conclusion) -> float:
    """A margin applies to the variant against its baseline, so this undoes an ablation's turn."""
    if not conclusion.piece or measure.estimate is None:
        return measure.gain
    return 1 - 1 / measure.estimate if is_ratio(measure) else -measure.estimate


def _with_a_verdict(conclusion: Conclusion) -> list[Measure]:
    return [m for m in in_order(conclusion) if m.verdict in ("better", "worse")]


def _doubt(conclusion: Conclusion) -> str:
    """Says why a `better` did not become the advice."""
    if against := [m for m in hints(conclusion) if _gain_of_variant(m, conclusion) < 0]:
        return may(against)
    if conclusion.more_flagged:
        return f"{'fewer' if conclusion.piece else 'more'} of its passes are flagged"
    return "the other measures leave room for doubt"


def _does(measures: Sequence[Measure]) -> str:
    return _deeds(measures, "is", "passes", "follows")


def may(measures: Sequence[Measure]) -> str:
    return "may " + _deeds(measures, "be", "pass", "follow")


def _deeds(measures: Sequence[Measure], be: str, passes: str, follows: str) -> str:
    """Words the direction of each measure, as in `passes more often and is faster and cheaper`."""
    deeds = []
    for measure in (m for m in measures if not is_ratio(m)):
        verb = passes if measure.name == "passRate" else f"{follows} {measure.expectation}"
        deeds.append(f"{verb} {'more' if measure.gain > 0 else 'less'} often")
    if adjectives := [adjective(m) for m in measures if is_ratio(m)]:
        deeds.append(f"{be} {listed(adjectives)}")
    return listed(deeds, most=len(deeds))
