"""Sums up how often the judge agreed with what is known to be true."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelda.experiment.statistics import wilson
from zelda.records.judge_checks import JudgeCheck


@dataclass(frozen=True)
class UnclearCriterion:
    suite: str
    criterion: str
    reason: str


@dataclass(frozen=True)
class Agreement:
    checks: Sequence[JudgeCheck]

    @property
    def agreed(self) -> int:
        return sum(one.agrees for one in self.checks)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.agreed, len(self.checks))

    @property
    def bad_work(self) -> int:
        return sum(not one.should_pass for one in self.checks)

    @property
    def false_passes(self) -> int:
        return sum(one.passed and not one.should_pass for one in self.checks)

    @property
    def unclear(self) -> list[UnclearCriterion]:
        return list(self._unclear())

    def _unclear(self) -> Iterator[UnclearCriterion]:
        for solution in (one for one in self.checks if one.work == "solution"):
            bad = [c for c in self.checks if c.suite == solution.suite and not c.should_pass]
            for criterion, answer in solution.answers.items():
                others = {one.answers.get(criterion) for one in bad if one.work != "person"}
                if answer != "pass":
                    reason = f"it says {answer} to the solution"
                elif "fail" not in others:
                    reason = "it never fails it on bad work"
                else:
                    continue
                yield UnclearCriterion(solution.suite, criterion, reason)
