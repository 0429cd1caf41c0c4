"""Sums up what a run says about each piece and criterion, in a form small enough to keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from zelda.experiment.adherence import Adherence, adherence_in
from zelda.experiment.advice import Advice
from zelda.experiment.comparison import Comparison
from zelda.experiment.coverage import PieceCoverage, coverage
from zelda.experiment.measure import Measure, Verdict
from zelda.experiment.trim.conclusion import PieceAnswer, Trim
from zelda.records.evaluation import Evaluation
from zelda.records.measurements import Ruling
from zelda.records.procedure import RATIOS
from zelda.records.trim_plan import PieceFacts, TrimPlan
from zelda.records.variant import Variant

# Tokens are estimated from bytes, so a smaller change could have either sign.
_LEAST_TOKENS = 10


@dataclass(frozen=True)
class Conclusion:
    """Holds what a comparison came to, without its trials. Every output words its answer from this.

    An ablation is turned around here: its measures say what the piece does, not what its absence
    does. So `better` is good news for the edit or the piece alike.
    """

    advice: Advice
    measures: Sequence[Measure]
    variant: Variant
    baseline: Variant
    under_way: bool
    any_passed: bool
    more_flagged: bool
    """More of the variant's passes are in doubt than of the baseline's."""
    tokens: int
    """The edit or the piece adds about this many to a session. A saving is below zero."""

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        measures = [m for m in comparison.measures if not comparison.scripted or m.name != "cost"]
        return cls(
            comparison.advice,
            [_turned_around(m) for m in measures] if comparison.piece else measures,
            comparison.variant,
            comparison.baseline,
            comparison.under_way,
            bool(comparison.total.passed or comparison.total.baseline_passed),
            comparison.flagged > comparison.baseline_flagged,
            (comparison.tokens or 0) if comparison.piece else _tokens_added(comparison),
        )

    @property
    def piece(self) -> str | None:
        return self.variant.left_out_piece

    @property
    def pass_rate(self) -> Measure:
        return next(measure for measure in self.measures if measure.name == "passRate")


@dataclass(frozen=True)
class PieceEffect:
    conclusion: Conclusion
    others: int
    """This many other pieces differed too, and share in the effect."""


@dataclass(frozen=True)
class RulingSummary:
    """Sums up the judge's answers on one criterion, over a suite's trials."""

    worst: Ruling
    count: int
    """This many trials got the same answer as `worst`."""
    trials: int


@dataclass(frozen=True)
class TrimDigest:
    confirmed: bool
    answers: dict[str, PieceAnswer]
    facts: dict[str, PieceFacts]


@dataclass(frozen=True)
class RunDigest:
    run_id: str
    scripted: bool
    hashes: dict[str, str]
    effects: dict[str, PieceEffect]
    coverage: dict[str, PieceCoverage]
    rulings: dict[tuple[str, str], dict[str, RulingSummary]]
    """The outer key is a suite's name and prompt, and the inner key is a criterion."""
    adherence: Sequence[Adherence] = ()
    trim: TrimDigest | None = None
    edit: Conclusion | None = None
    """This is the answer of a comparison with the set-up at a git ref."""


def digest_run(
    run_id: str, evaluations: Sequence[Evaluation], comparisons: Sequence[Comparison]
) -> RunDigest | None:
    """Sums up a run, or returns None unless its finished trials all had the same set-up.

    A run that a person put together by hand may mix several set-ups.
    """
    own = [e for e in evaluations if e.variant.is_working_tree and e.status == "done"]
    setups = [evaluation.provenance.pieces for evaluation in own if evaluation.provenance]
    if not setups or any(setup != setups[0] for setup in setups):
        return None
    tasks: dict[tuple[str, str], list[Evaluation]] = {}
    for evaluation in own:
        tasks.setdefault((evaluation.suite, evaluation.test_suite.prompt), []).append(evaluation)
    edits = (c for c in comparisons if c.baseline.kind == "ref" and c.change and not c.under_way)
    return RunDigest(
        run_id,
        any(evaluation.scripted for evaluation in own),
        setups[0],
        {piece: effect for one in comparisons for piece, effect in _effects(one)},
        {covered.piece: covered for covered in coverage(own)},
        {task: summarise_rulings(trials) for task, trials in tasks.items()},
        adherence=[found for one in comparisons for found in adherence_in(one)],
        edit=next(map(Conclusion.of, edits), None),
    )


def digest_trim(run_id: str, trim: Trim, plan: TrimPlan) -> RunDigest:
    """Sums up a trim. Its confirmation tests many pieces at once, and is no effect of any."""
    whole = [e for e in trim.evaluations if e.variant.is_working_tree and e.status == "done"]
    return RunDigest(
        run_id,
        any(evaluation.scripted for evaluation in trim.evaluations),
        {piece: facts.sha256 for piece, facts in plan.facts.items()},
        {},
        {covered.piece: covered for covered in coverage(whole)},
        {},
        trim=TrimDigest(trim.confirmed, {one.piece.id: one for one in trim.pieces}, plan.facts),
    )


def summarise_rulings(trials: Sequence[Evaluation]) -> dict[str, RulingSummary]:
    ruled: dict[str, list[Ruling]] = {}
    for criterion in (criterion for trial in trials for criterion in trial.metrics.rulings):
        ruled.setdefault(criterion.criterion, []).append(criterion)
    found = {}
    for text, seen in ruled.items():
        worst = min(seen, key=lambda one: (one.answer == "pass", one.answer != "fail"))
        found[text] = RulingSummary(
            worst, sum(one.answer == worst.answer for one in seen), len(seen)
        )
    return found


def is_ratio(measure: Measure) -> bool:
    """Time and cost are compared as ratios. Every other measure is a rate."""
    return measure.name in RATIOS


def _effects(comparison: Comparison) -> Iterator[tuple[str, PieceEffect]]:
    if not comparison.change or comparison.under_way:
        return
    conclusion = Conclusion.of(comparison)
    if comparison.piece:
        yield comparison.piece, PieceEffect(conclusion, 0)
        return
    differing = comparison.piece_differences or {}
    for piece in differing:
        yield piece, PieceEffect(conclusion, len(differing) - 1)


def _turned_around(measure: Measure) -> Measure:
    def turn(value: float) -> float:
        return 1 / value if is_ratio(measure) else -value

    opposites: dict[Verdict, Verdict] = {"better": "worse", "worse": "better"}
    return replace(
        measure,
        verdict=opposites.get(measure.verdict, measure.verdict),
        estimate=None if measure.estimate is None else turn(measure.estimate),
        interval=measure.interval and (turn(measure.interval[1]), turn(measure.interval[0])),
        value=measure.baseline_value,
        baseline_value=measure.value,
    )


def _tokens_added(comparison: Comparison) -> int:
    """Returns 0 unless both sides recorded what they loaded."""
    if not comparison.piece_differences:
        return 0
    sizes = []
    for trials in (comparison.variant_trials, comparison.baseline_trials):
        if not (done := [trial for trial in trials if trial.status == "done"]):
            return 0
        loaded = {name: use.tokens for e in done for name, use in e.usage.items() if use.loaded}
        sizes.append(sum(loaded.values()))
    added = sizes[0] - sizes[1]
    return added if abs(added) >= _LEAST_TOKENS else 0
