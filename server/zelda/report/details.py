"""Picks what people should read from a result's `details`, in our results and the original's."""

from collections import Counter
from collections.abc import Sequence

from zelda.records.evaluation import Evaluation
from zelda.report.text import counted


def ignored_work(evaluation: Evaluation) -> list[str]:
    paths = ", ".join(evaluation.left_out)
    return [f"Not among the changes, because git ignores it: {paths}"] if paths else []


def failed_hooks(evaluation: Evaluation) -> list[str]:
    return [
        f"A hook on {one.hook} failed{f' {one.times} times' if one.times > 1 else ''}: {one.cause}"
        for one in evaluation.hook_failures
    ]


def failed_hooks_of_run(evaluations: Sequence[Evaluation]) -> list[str]:
    """Says which hooks failed in the most evaluations, since those lacked a part of the set-up."""
    failures = Counter(
        (one.hook, one.cause) for evaluation in evaluations for one in evaluation.hook_failures
    )
    return [
        f"A hook on {hook} failed in {count} of {counted(len(evaluations), 'evaluation')}: {cause}"
        for (hook, cause), count in failures.most_common(3)
    ]


def blanked_work(evaluation: Evaluation) -> list[str]:
    """Says which credentials are blanked in the stored changes, and what follows from that."""
    if names := ", ".join(evaluation.secrets_in_work):
        return [
            f"The agent wrote a credential into its work: {names}. It is blanked in the stored "
            "changes, so they cannot be applied or graded again."
        ]
    if evaluation.patch_seal and (names := ", ".join(evaluation.patch_seal.nearby)):
        return [
            f"The files already held a credential: {names}. It is blanked in the stored changes, "
            "so `zelda apply` can apply them and `git apply` cannot."
        ]
    return []


def notes(evaluation: Evaluation) -> list[str]:
    """Returns what a reader should not miss, though it does not decide the outcome."""
    remarks = evaluation.metrics.piece_remarks
    broken = [rule for rule in remarks.rule_compliance if not rule.compliant]
    return [
        *filter(None, [evaluation.missing_program]),
        *evaluation.flags,
        *failed_hooks(evaluation),
        *blanked_work(evaluation),
        *ignored_work(evaluation),
        *(f"Broken, says the judge: {one.name}. {one.reasoning}" for one in broken),
        *(f"Missed, says the judge: {one.name}. {one.reasoning}" for one in remarks.missed_tools),
    ]
