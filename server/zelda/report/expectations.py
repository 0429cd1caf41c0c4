"""Words how often a run's expectations were followed, and what broke them."""

from collections import Counter
from collections.abc import Callable, Sequence

from zelda.records.evaluation import Evaluation, ExpectationResult
from zelda.records.variant import Variant
from zelda.report.text import one_line
from zelda.report.wording import Table

SideName = Callable[[Variant], str]

_LABELS = {"broken": "Broke", "unknown": "Unknown whether it followed"}


def remark(result: ExpectationResult) -> str:
    """Says in one line what became of an expectation that was broken or unknown."""
    return f"{_LABELS[result.result]} {result.name}: {result.evidence}"


def causes(evaluation: Evaluation, result: str) -> list[str]:
    """Returns a remark on each of the suite's own expectations that has this result."""
    own = [one for one in evaluation.own_expectations if one.result == result]
    if own and result == "broken" and (skill := _skill_of(evaluation)):
        verb = "Did not use" if _should_trigger(evaluation) else "Used"
        return [f"{verb} {skill} for: {one_line(evaluation.test_suite.prompt, 200)}"]
    return [remark(one) for one in own]


def asides(evaluation: Evaluation) -> list[str]:
    """Returns a remark on each expectation that was broken, and decides nothing."""
    own = evaluation.own_expectations
    return [remark(e) for e in evaluation.expectations if e.result == "broken" and e not in own]


def applied(evaluation: Evaluation) -> list[ExpectationResult]:
    """Returns the results of the expectations that applied, the broken ones first."""
    order = ("broken", "unknown", "followed")
    return [one for result in order for one in evaluation.expectations if one.result == result]


def adherence_table(evaluations: Sequence[Evaluation], side: SideName) -> Table:
    """Has a row for each expectation and variant. Those that were broken come first."""
    groups: dict[str, dict[Variant, list[ExpectationResult]]] = {}
    for evaluation in evaluations:
        left_out = evaluation.own_expectations if _skill_of(evaluation) else []
        for one in evaluation.expectations:
            if one not in left_out:
                groups.setdefault(one.name, {}).setdefault(evaluation.variant, []).append(one)
    compared = len({evaluation.variant for evaluation in evaluations}) > 1
    rows = []
    for name, sides in sorted(groups.items(), key=lambda group: -_times_broken(group[1])):
        for variant in sorted(sides, key=lambda one: (one.is_working_tree, one.name)):
            broke = Counter(one.evidence for one in sides[variant] if one.result == "broken")
            example = broke.most_common(1)[0][0] if broke else ""
            rows.append(
                [name, *([side(variant)] if compared else []), _rate(sides[variant]), example]
            )
    return Table(["Expectation", *(["Variant"] if compared else []), "Followed", "Broken by"], rows)


def trigger_rates(evaluations: Sequence[Evaluation], side: SideName) -> list[str]:
    """Says of each skill how often it was used where it should be, and where it should not."""
    counts: dict[tuple[str, Variant], Counter[tuple[bool, str]]] = {}
    for evaluation in evaluations:
        if skill := _skill_of(evaluation):
            counted = counts.setdefault((skill, evaluation.variant), Counter())
            counted[_should_trigger(evaluation), _probe_result(evaluation)] += 1
    compared = len({variant for _, variant in counts}) > 1
    sentences = []
    for (skill, variant), n in counts.items():
        rates = [
            f"{n[should, used]} of {total} {words}"
            for should, used, words in (
                (True, "followed", "that should trigger it"),
                (False, "broken", "that should not trigger it"),
            )
            if (total := n[should, "followed"] + n[should, "broken"])
        ]
        sentence = f"{skill}{f' ({side(variant)})' if compared else ''}:"
        if rates:
            sentence += f" used in {', and in '.join(rates).replace(' that', ' trials that', 1)}."
        if unknown := n[True, "unknown"] + n[False, "unknown"]:
            sentence += f" {unknown} gave no result."
        sentences.append(sentence)
    return sentences


def wrong_prompts(evaluations: Sequence[Evaluation], side: SideName) -> Table:
    """Names each prompt that triggered a skill when it should not have, or the other way round."""
    trials: dict[tuple[str, Variant], list[Evaluation]] = {}
    for evaluation in filter(_skill_of, evaluations):
        trials.setdefault((evaluation.suite, evaluation.variant), []).append(evaluation)
    compared = len({variant for _, variant in trials}) > 1
    rows = []
    for (_, variant), group in trials.items():
        if wrong := sum(_probe_result(one) == "broken" for one in group):
            first = group[0]
            what = f"{'missed' if _should_trigger(first) else 'used'} {_skill_of(first)}"
            prompt = one_line(first.test_suite.prompt, 200)
            rows.append(
                [what, *([side(variant)] if compared else []), f"{wrong} of {len(group)}", prompt]
            )
    return Table(
        ["Went wrong", *(["Variant"] if compared else []), "Trials", "Prompt"], sorted(rows)
    )


def is_trigger_probe(evaluation: Evaluation) -> bool:
    return bool(_skill_of(evaluation))


def _times_broken(sides: dict[Variant, list[ExpectationResult]]) -> int:
    return sum(one.result == "broken" for results in sides.values() for one in results)


def _rate(results: Sequence[ExpectationResult]) -> str:
    n = Counter(one.result for one in results)
    total = n["followed"] + n["broken"]
    parts = [f"{n['followed']} of {total}"] if total else []
    if n["unknown"]:
        parts.append(f"{n['unknown']} unknown")
    return ", ".join(parts) or "never applied"


def _probe_result(evaluation: Evaluation) -> str:
    return next((one.result for one in evaluation.own_expectations), "unknown")


def _skill_of(evaluation: Evaluation) -> str:
    suite = evaluation.provenance.suite if evaluation.provenance else {}
    return str(suite.get("triggerOf", ""))


def _should_trigger(evaluation: Evaluation) -> bool:
    assert evaluation.provenance
    return "must" in evaluation.provenance.suite["expect"][0]
