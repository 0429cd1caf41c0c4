"""Compares two groups of evaluations, and says no more than they show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from zelda.experiment import statistics
from zelda.experiment.advice import Advice, advice_on_edit, advice_on_piece
from zelda.experiment.coverage import was_reached
from zelda.experiment.differences import other_differences, piece_differences
from zelda.experiment.measure import Evidence, Measure, SuitePair
from zelda.experiment.pass_rate import PassRateEvidence
from zelda.experiment.ratios import RatioEvidence, amount
from zelda.experiment.statistics import Interval, Stratum, comparable_strata
from zelda.experiment.tally import ExpectationTally, Tally
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import EXPECT, FIRST_RELEASE, Levels, MeasureName, Procedure
from zelda.records.variant import WORKING_TREE, Variant

PassRateVerdict = Literal["better", "worse", "inconclusive"]
MEASURES: tuple[MeasureName, ...] = ("passRate", "time", "cost")


@dataclass(frozen=True)
class Change:
    """Holds how a measure changed: its value with the variant, minus that with the baseline."""

    what: str
    difference: float
    interval: Interval | None


@dataclass(frozen=True)
class Side:
    variant: Variant
    trials: Sequence[Evaluation]


@dataclass(frozen=True)
class Comparison:
    """Compares a variant's trials with a baseline's. `compare_sides` makes these."""

    variant: Variant
    baseline: Variant
    variant_trials: Sequence[Evaluation]
    baseline_trials: Sequence[Evaluation]
    procedure: Procedure
    passes: PassRateEvidence
    evidence: Mapping[MeasureName, Evidence]
    alphas: Mapping[MeasureName, float]
    """The level that each measure is held to."""
    family_size: int
    """How many comparisons share those levels, as an ablation's do."""

    @cached_property
    def measures(self) -> list[Measure]:
        """There is no verdict while trials are under way, so no level or margin can be met."""
        margins = self.procedure.margins
        return [
            replace(evidence.measure(-1, 0), alpha=self.alphas[name], margin=margins.of(name))
            if self.under_way
            else evidence.measure(self.alphas[name], margins.of(name))
            for name, evidence in self.evidence.items()
        ]

    def measure(self, name: MeasureName) -> Measure:
        return next(measure for measure in self.measures if measure.name == name)

    @property
    def deciding_measures(self) -> list[Measure]:
        """Leaves out what is no open question: a script's cost, an expectation never applied."""
        return [
            measure
            for measure in self.measures
            if not (self.scripted and measure.name == "cost") and self._applied(measure.name)
        ]

    @property
    def expectations(self) -> dict[MeasureName, PassRateEvidence]:
        """Holds the counts behind each expectation's measure."""
        return {
            name: evidence
            for name, evidence in self.evidence.items()
            if name.startswith(EXPECT) and isinstance(evidence, PassRateEvidence)
        }

    def level(self, name: MeasureName, levels: Levels) -> float:
        """Returns the part of these levels that is left for one measure of this comparison."""
        tested = sum(one.can_differ for one in self.expectations.values())
        sharing = max(tested, 1) if name.startswith(EXPECT) else 1
        return levels.of(name, with_expectations=tested > 0) / sharing / self.family_size

    def _applied(self, name: MeasureName) -> bool:
        counts = self.expectations.get(name)
        return not counts or any(side.evaluations for pair in counts.pairs for side in pair)

    @cached_property
    def advice(self) -> Advice:
        if self.under_way:
            return "undecided"
        measures = self.deciding_measures
        more_flagged = self.flagged > self.baseline_flagged
        any_passed = bool(self.total.passed or self.total.baseline_passed)
        if self.piece:
            reached = was_reached(self.piece, self.baseline_trials)
            return advice_on_piece(
                measures, more_flagged=more_flagged, any_passed=any_passed, reached=reached
            )
        return advice_on_edit(measures, more_flagged=more_flagged, any_passed=any_passed)

    @property
    def verdict(self) -> PassRateVerdict:
        """This is the verdict on the pass rate alone."""
        verdict = self.measure("passRate").verdict
        return "inconclusive" if verdict == "same" else verdict

    @property
    def effect(self) -> str:
        """Returns what an ablation says of its piece and the pass rate, such as "helps"."""
        if self.verdict != "inconclusive":
            return "helps" if self.verdict == "worse" else "hurts"
        if self.advice == "untested":
            return "untested"
        if self.measure("passRate").verdict != "same":
            return "too few trials"
        return "little or no effect" if self.total.baseline_passed else "undecided"

    @property
    def p(self) -> float:
        return self.passes.p

    @property
    def alpha(self) -> float:
        return self.alphas["passRate"]

    @property
    def suites(self) -> Sequence[SuitePair]:
        return self.passes.pairs

    @property
    def total(self) -> Stratum:
        return self.passes.total

    def count(self, state: str) -> tuple[int, int]:
        """Counts the trials in this state, with the variant and with the baseline."""
        return sum(a.count(state) for a, _ in self.suites), sum(
            b.count(state) for _, b in self.suites
        )

    @property
    def flagged(self) -> int:
        return sum(a.flagged for a, _ in self.suites)

    @property
    def baseline_flagged(self) -> int:
        return sum(b.flagged for _, b in self.suites)

    @cached_property
    def under_way(self) -> bool:
        return any(e.unfinished for e in (*self.variant_trials, *self.baseline_trials))

    @property
    def stopped_early(self) -> bool:
        """Tells whether the run left out its last rounds, because it did not need them."""
        return _stopped_early(self.procedure, [*self.variant_trials, *self.baseline_trials])

    @property
    def scripted(self) -> bool:
        return any(e.scripted for e in self.variant_trials)

    @property
    def batch(self) -> int:
        return max(e.batch for e in (*self.variant_trials, *self.baseline_trials))

    @property
    def piece(self) -> str | None:
        """Returns the piece that the variant lacks, if this comparison is an ablation."""
        return self.variant.left_out_piece

    @property
    def tokens(self) -> int | None:
        """Returns the tokens that the left-out piece adds to every session, if that is known."""
        uses = (e.usage[self.piece] for e in self.baseline_trials if self.piece in e.usage)
        return next((use.tokens for use in uses), 0) or None

    @cached_property
    def change(self) -> Change | None:
        """This is the change in the pass rate, with its plain 95% interval."""
        return _rate_change("pass rate", self.passes.strata)

    @property
    def moved(self) -> list[SuitePair]:
        return [(a, b) for a, b in self.suites if a.n and b.n and a.passed * b.n != b.passed * a.n]

    @property
    def uncompared_suites(self) -> list[str]:
        """Names the suites that are not in the rates, because one side has no grade."""
        return [a.suite for a, b in self.suites if not (a.n and b.n)]

    @property
    def other_differences(self) -> list[str]:
        """Says what differed besides the set-up, in the suites that were compared."""
        compared = [(a, b) for a, b in self.suites if a.n and b.n] or self.suites
        return other_differences(
            [trial for a, _ in compared for trial in a.evaluations],
            [trial for _, b in compared for trial in b.evaluations],
        )

    @property
    def piece_differences(self) -> dict[str, str] | None:
        """Says how each piece differs from the baseline's, if both sides recorded their pieces."""
        return piece_differences(self.baseline_trials[0], self.variant_trials[0])

    @property
    def cost(self) -> Change | None:
        return self._mean_change("cost", lambda evaluation: amount(evaluation, "cost"))

    @property
    def turns(self) -> Change | None:
        return self._mean_change("turns", lambda evaluation: evaluation.turn_count)

    @property
    def criteria(self) -> list[Change]:
        """Returns the change in each criterion's pass rate, over the suites that have it."""
        strata: dict[str, list[Stratum]] = {}
        for pair in self.suites:
            of_variant, of_baseline = (_criterion_counts(side.evaluations) for side in pair)
            for text in (text for text in of_variant if text in of_baseline):
                strata.setdefault(text, []).append(Stratum(*of_variant[text], *of_baseline[text]))
        return [change for text in strata if (change := _rate_change(text, strata[text]))]

    def _mean_change(self, what: str, read: Callable[[Evaluation], float | None]) -> Change | None:
        def values(side: Tally) -> list[float]:
            done = (read(e) for e in side.evaluations if e.status == "done")
            return [value for value in done if value is not None]

        samples = [pair for a, b in self.suites if all(pair := (values(a), values(b)))]
        return Change(what, *statistics.mean_difference(samples)) if samples else None


def comparisons_within(evaluations: Sequence[Evaluation]) -> list[Comparison]:
    """Compares the working tree with each baseline, and each ablation with the working tree."""
    groups: dict[Variant, list[Evaluation]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.variant, []).append(evaluation)
    if not (trials := groups.pop(WORKING_TREE, None)):
        return []
    working = Side(WORKING_TREE, trials)
    others = (Side(variant, group) for variant, group in groups.items())
    return compare_sides(
        [(other, working) if other.variant.left_out_piece else (working, other) for other in others]
    )


def compare_sides(sides: Sequence[tuple[Side, Side]]) -> list[Comparison]:
    """Compares each variant with its baseline. All of them share one error budget."""
    trials = [trial for pair in sides for side in pair for trial in side.trials]
    if not trials:
        return []
    procedure = next((trial.procedure for trial in trials if trial.procedure), FIRST_RELEASE)
    complete = not (any(trial.skipped for trial in trials) or _stopped_early(procedure, trials))
    levels = procedure.levels(max(trial.batch for trial in trials), complete=complete)
    found = [_without_levels(*pair, procedure, len(sides)) for pair in sides]
    # An expectation that could show no difference, whatever the order, takes none of the level.
    tested = [
        (index, name)
        for index, one in enumerate(found)
        for name, counts in one.expectations.items()
        if counts.can_differ
    ]
    families = [[(index, name) for index in range(len(found))] for name in MEASURES]
    alphas = [dict.fromkeys(one.evidence, levels.of(EXPECT)) for one in found]
    for family in filter(None, [*families, tested]):
        level = levels.of(family[0][1], with_expectations=bool(tested))
        ps = [found[index].evidence[name].cautious_p for index, name in family]
        for (index, name), alpha in zip(family, statistics.holm(ps, level), strict=True):
            alphas[index][name] = alpha
    return [replace(one, alphas=own) for one, own in zip(found, alphas, strict=True)]


def _stopped_early(procedure: Procedure, trials: Sequence[Evaluation]) -> bool:
    rounds = procedure.rounds
    return rounds is not None and all(one.batch == 1 and one.trial < rounds for one in trials)


def _without_levels(own: Side, other: Side, procedure: Procedure, family_size: int) -> Comparison:
    of_variant, of_baseline = _by_suite(own.trials), _by_suite(other.trials)
    pairs = [
        (Tally(name, own.variant, of_variant[name]), Tally(name, other.variant, of_baseline[name]))
        for name in of_variant
        if name in of_baseline
    ]
    is_ablation = bool(own.variant.left_out_piece)
    passes = PassRateEvidence(pairs, procedure, is_ablation)
    evidence: dict[MeasureName, Evidence] = {
        "passRate": passes,
        "time": RatioEvidence("time", pairs, is_ablation),
        "cost": RatioEvidence("cost", pairs, is_ablation),
    }
    for name, having in _suites_by_expectation(pairs).items():
        counts = [(ExpectationTally.of(a, name), ExpectationTally.of(b, name)) for a, b in having]
        evidence[EXPECT + name] = PassRateEvidence(counts, procedure, is_ablation, EXPECT + name)
    return Comparison(
        own.variant,
        other.variant,
        own.trials,
        other.trials,
        procedure,
        passes,
        evidence,
        {},
        family_size,
    )


def _suites_by_expectation(pairs: Sequence[SuitePair]) -> dict[str, list[SuitePair]]:
    found: dict[str, list[SuitePair]] = {}
    for pair in pairs:
        trials = (trial for side in pair for trial in side.evaluations)
        for name in dict.fromkeys(one.name for trial in trials for one in trial.expectations):
            found.setdefault(name, []).append(pair)
    return found


def _rate_change(what: str, strata: Sequence[Stratum]) -> Change | None:
    return (
        Change(what, *statistics.newcombe(usable))
        if (usable := comparable_strata(strata))
        else None
    )


def _by_suite(evaluations: Iterable[Evaluation]) -> dict[str, list[Evaluation]]:
    groups: dict[str, list[Evaluation]] = {}
    for evaluation in evaluations:
        groups.setdefault(evaluation.suite, []).append(evaluation)
    return groups


def _criterion_counts(evaluations: Iterable[Evaluation]) -> dict[str, tuple[int, int]]:
    counts: dict[str, tuple[int, int]] = {}
    for criterion in (c for e in evaluations for c in e.metrics.rulings if c.answer != "unknown"):
        passed, n = counts.get(criterion.criterion, (0, 0))
        counts[criterion.criterion] = passed + (criterion.answer == "pass"), n + 1
    return counts
