"""How each suite fared with each variant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from zelda.analysis.statistics import Interval, all_pass, wilson
from zelda.records.criteria import criteria
from zelda.records.evaluation import WORKING_TREE, Evaluation


@dataclass(frozen=True)
class Tally:
    suite: str
    variant: str
    evaluations: Sequence[Evaluation]

    @cached_property
    def _verdicts(self) -> Counter[str]:
        return Counter(evaluation.verdict for evaluation in self.evaluations)

    def count(self, verdict: str) -> int:
        return self._verdicts[verdict]

    @property
    def passed(self) -> int:
        return self.count("passed")

    @property
    def n(self) -> int:
        """Errors and ungraded trials stand beside the rate, not in it."""
        return self.passed + self.count("failed")

    @property
    def interval(self) -> Interval | None:
        return wilson(self.passed, self.n) if self.n else None

    def all_pass(self, k: int) -> float | None:
        return all_pass(self.passed, self.n, k)

    @property
    def cost_usd(self) -> float:
        return sum(evaluation.cost_usd for evaluation in self.evaluations)

    @property
    def duration_ms(self) -> int:
        return sum(evaluation.duration_ms for evaluation in self.evaluations)

    @property
    def failing_criteria(self) -> list[tuple[str, int]]:
        """With how often each failed, the most frequent first."""
        ruled = (criterion for e in self.evaluations for criterion in criteria(e))
        return Counter(c.text for c in ruled if c.verdict == "fail").most_common()


def tallies(evaluations: Iterable[Evaluation]) -> list[Tally]:
    groups: dict[str, dict[str, list[Evaluation]]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.suite, {}).setdefault(evaluation.variant, []).append(
            evaluation
        )
    return [
        Tally(suite, variant, group)
        for suite, variants in groups.items()
        for variant, group in variants.items()
    ]


def gate_rate(evaluations: Iterable[Evaluation]) -> float:
    """What --fail-under looks at, in percent. Ungraded trials count against it."""
    done = [e for e in evaluations if e.variant == WORKING_TREE and e.status == "done"]
    return 100 * sum(e.outcome == "passed" for e in done) / len(done) if done else 0
