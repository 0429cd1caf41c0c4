"""One group of evaluations against another, with a verdict that says no more than they show."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from zelda.analysis import statistics
from zelda.analysis.statistics import Interval, Stratum, shared
from zelda.analysis.summary import Tally
from zelda.records.criteria import criteria
from zelda.records.evaluation import WITHOUT, WORKING_TREE, Evaluation

Verdict = Literal["better", "worse", "inconclusive"]
_NEGLIGIBLE = 0.10


@dataclass(frozen=True)
class Change:
    """In the variant, less in the baseline."""

    what: str
    difference: float
    interval: Interval | None


@dataclass(frozen=True)
class Comparison:
    variant: str
    baseline: str
    ours: Sequence[Evaluation]
    theirs: Sequence[Evaluation]
    alpha: float

    @cached_property
    def suites(self) -> list[tuple[Tally, Tally]]:
        """Those that both sides ran."""
        ours, theirs = _by_suite(self.ours), _by_suite(self.theirs)
        return [
            (Tally(name, self.variant, ours[name]), Tally(name, self.baseline, theirs[name]))
            for name in ours
            if name in theirs
        ]

    @cached_property
    def strata(self) -> list[Stratum]:
        return [Stratum(a.passed, a.n, b.passed, b.n) for a, b in self.suites]

    @property
    def total(self) -> Stratum:
        return Stratum(*(sum(stratum[field] for stratum in self.strata) for field in range(4)))

    def count(self, verdict: str) -> int:
        return sum(side.count(verdict) for pair in self.suites for side in pair)

    @cached_property
    def change(self) -> Change | None:
        return _rate_change("pass rate", self.strata)

    @cached_property
    def p(self) -> float:
        return statistics.permutation_p(shared(self.strata))

    @cached_property
    def cautious_p(self) -> float:
        """With every trial that has no grade counted against the side that leads."""
        unknown = [(_without_grade(a), _without_grade(b)) for a, b in self.suites]
        return cautious_p(self.strata, unknown)

    @property
    def under_way(self) -> bool:
        return any(e.unfinished for e in (*self.ours, *self.theirs))

    @property
    def verdict(self) -> Verdict:
        if self.under_way or not self.change or self.cautious_p > self.alpha:
            return "inconclusive"
        return "better" if self.change.difference > 0 else "worse"

    @property
    def piece(self) -> str | None:
        """In an ablation, the piece that the variant lacks."""
        return self.variant.removeprefix(WITHOUT) if self.variant.startswith(WITHOUT) else None

    @property
    def tokens(self) -> int | None:
        """What that piece adds to every session, where it is known."""
        return (
            next((e.usage[self.piece].tokens for e in self.theirs if self.piece in e.usage), 0)
            or None
        )

    @property
    def effect(self) -> str:
        """What an ablation says of its piece."""
        if self.verdict != "inconclusive":
            return "helps" if self.verdict == "worse" else "hurts"
        interval = self.change.interval if self.change and not self.under_way else None
        narrow = interval and max(map(abs, interval)) <= _NEGLIGIBLE
        return "little or no effect" if narrow else "too few trials"

    @property
    def moved(self) -> list[tuple[Tally, Tally]]:
        return [(a, b) for a, b in self.suites if a.n and b.n and a.passed * b.n != b.passed * a.n]

    @property
    def cost(self) -> Change | None:
        return self._mean_change("cost", lambda e: None if e.scripted else e.cost_usd)

    @property
    def turns(self) -> Change | None:
        return self._mean_change("turns", lambda evaluation: evaluation.turn_count)

    @property
    def criteria(self) -> list[Change]:
        """Each criterion's pass rate, over the suites that have it."""
        strata: dict[str, list[Stratum]] = {}
        for pair in self.suites:
            ours, theirs = (_criterion_counts(side.evaluations) for side in pair)
            for text in (text for text in ours if text in theirs):
                strata.setdefault(text, []).append(Stratum(*ours[text], *theirs[text]))
        return [change for text in strata if (change := _rate_change(text, strata[text]))]

    def _mean_change(self, what: str, read: Callable[[Evaluation], float | None]) -> Change | None:
        def values(side: Tally) -> list[float]:
            done = (read(e) for e in side.evaluations if e.status == "done")
            return [value for value in done if value is not None]

        samples = [pair for a, b in self.suites if all(pair := (values(a), values(b)))]
        return Change(what, *statistics.mean_difference(samples)) if samples else None


def cautious_p(strata: Sequence[Stratum], unknown: Sequence[tuple[int, int]]) -> float:
    """`unknown` is each suite's trials without a grade, in the variant and in the baseline."""
    p = statistics.permutation_p(shared(strata))
    if not any(map(any, unknown)):
        return p
    ahead = _lead(strata) > 0
    worst = [
        Stratum(
            s.passed + a * (not ahead), s.n + a, s.baseline_passed + b * ahead, s.baseline_n + b
        )
        for s, (a, b) in zip(strata, unknown, strict=True)
    ]
    return max(p, statistics.permutation_p(shared(worst))) if (_lead(worst) > 0) == ahead else 1.0


def comparisons_within(evaluations: Sequence[Evaluation]) -> list[Comparison]:
    """The working tree against each other set-up, and each ablation against the working tree."""
    groups: dict[str, list[Evaluation]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.variant, []).append(evaluation)
    if not (working := groups.pop(WORKING_TREE, None)):
        return []
    alpha = statistics.alpha_of(max(evaluation.batch for evaluation in evaluations))
    found = [
        Comparison(variant, WORKING_TREE, group, working, alpha)
        if variant.startswith(WITHOUT)
        else Comparison(WORKING_TREE, variant, working, group, alpha)
        for variant, group in groups.items()
    ]
    levels = statistics.holm([comparison.cautious_p for comparison in found], alpha)
    return [replace(one, alpha=level) for one, level in zip(found, levels, strict=True)]


def _lead(strata: Sequence[Stratum]) -> float:
    return sum(
        s.weight * (s.passed / s.n - s.baseline_passed / s.baseline_n) for s in shared(strata)
    )


def _without_grade(side: Tally) -> int:
    """A cancel may have come because of what the trials showed so far. A budget cannot have."""
    return sum(not e.skipped for e in side.evaluations) - side.n


def _rate_change(what: str, strata: Sequence[Stratum]) -> Change | None:
    return Change(what, *statistics.newcombe(usable)) if (usable := shared(strata)) else None


def _by_suite(evaluations: Iterable[Evaluation]) -> dict[str, list[Evaluation]]:
    groups: dict[str, list[Evaluation]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.suite, []).append(evaluation)
    return groups


def _criterion_counts(evaluations: Iterable[Evaluation]) -> dict[str, tuple[int, int]]:
    counts: dict[str, tuple[int, int]] = {}
    for criterion in (c for e in evaluations for c in criteria(e) if c.verdict != "unknown"):
        passed, n = counts.get(criterion.text, (0, 0))
        counts[criterion.text] = passed + (criterion.verdict == "pass"), n + 1
    return counts
