"""Counts how each suite fared with each variant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from zelda.experiment.statistics import Interval, all_pass, wilson
from zelda.records.evaluation import Evaluation
from zelda.records.variant import Variant


@dataclass(frozen=True)
class Tally:
    suite: str
    variant: Variant
    evaluations: Sequence[Evaluation]

    @cached_property
    def _states(self) -> Counter[str]:
        return Counter(evaluation.state for evaluation in self.evaluations)

    def count(self, state: str) -> int:
        return self._states[state]

    @property
    def passed(self) -> int:
        return self.count("passed")

    @property
    def n(self) -> int:
        """Counts the trials that passed or failed. Errors and ungraded ones are not in the rate."""
        return self.passed + self.count("failed")

    @cached_property
    def flagged(self) -> int:
        """Counts the passes that a flag casts doubt on."""
        return sum(evaluation.is_flagged_pass for evaluation in self.evaluations)

    @cached_property
    def skipped(self) -> int:
        """Counts the trials that the budget kept from starting."""
        return sum(bool(evaluation.skipped) for evaluation in self.evaluations)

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
        """Returns each criterion that failed and how often it did, the most frequent first."""
        ruled = (criterion for e in self.evaluations for criterion in e.metrics.rulings)
        return Counter(c.criterion for c in ruled if c.answer == "fail").most_common()


@dataclass(frozen=True)
class ExpectationTally(Tally):
    """Counts one expectation in place of the outcome: `passed` means that it was followed.

    Trials in which it did not apply are not among the evaluations. Those in which it is unknown
    are, and count as missing.
    """

    expectation: str

    @classmethod
    def of(cls, tally: Tally, name: str) -> "ExpectationTally":
        applied = [e for e in tally.evaluations if result_of(e, name) != "not_applicable"]
        return cls(tally.suite, tally.variant, applied, name)

    @cached_property
    def _states(self) -> Counter[str]:
        results = Counter(result_of(one, self.expectation) for one in self.evaluations)
        return Counter(passed=results["followed"], failed=results["broken"])

    @cached_property
    def flagged(self) -> int:
        return 0


def result_of(evaluation: Evaluation, expectation: str) -> str:
    """Only a trial that is done has a result, since one that broke off may not have had time."""
    if evaluation.status != "done":
        return "unknown"
    found = (one.result for one in evaluation.expectations if one.name == expectation)
    return next(found, "unknown")


def tallies(evaluations: Iterable[Evaluation]) -> list[Tally]:
    groups: dict[str, dict[Variant, list[Evaluation]]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.suite, {}).setdefault(evaluation.variant, []).append(
            evaluation
        )
    return [
        Tally(suite, variant, group)
        for suite, variants in groups.items()
        for variant, group in variants.items()
    ]
