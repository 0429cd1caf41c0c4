"""What a run says of each piece and each criterion, small enough to keep for every run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zelda.analysis.comparison import Change, Comparison
from zelda.analysis.coverage import PieceCoverage, coverage
from zelda.analysis.differences import piece_differences
from zelda.records.criteria import Criterion, criteria
from zelda.records.evaluation import WORKING_TREE, Evaluation


@dataclass(frozen=True)
class Effect:
    verdict: str
    change: Change
    """The pass rate with the piece as it was, less that without it or in the baseline."""
    baseline: str | None
    """None in an ablation."""
    others: int
    """How many more pieces differed, which share in the effect."""


@dataclass(frozen=True)
class Ruling:
    """The judge's word on one criterion, over a suite's trials."""

    worst: Criterion
    count: int
    """Of the trials with that verdict."""
    trials: int


@dataclass(frozen=True)
class Takeaways:
    run_id: str
    scripted: bool
    hashes: dict[str, str]
    effects: dict[str, Effect]
    coverage: dict[str, PieceCoverage]
    rulings: dict[tuple[str, str], dict[str, Ruling]]
    """By suite and prompt, then by criterion."""


def takeaways(
    run_id: str, evaluations: Sequence[Evaluation], comparisons: Sequence[Comparison]
) -> Takeaways | None:
    """None unless the run's graded trials had one set-up, which a person's grouping may not."""
    own = [e for e in evaluations if e.variant == WORKING_TREE and e.status == "done"]
    setups = [evaluation.provenance.pieces for evaluation in own if evaluation.provenance]
    if not setups or any(setup != setups[0] for setup in setups):
        return None
    tasks: dict[tuple[str, str], list[Evaluation]] = {}
    for evaluation in own:
        tasks.setdefault((evaluation.suite, evaluation.test_suite.prompt), []).append(evaluation)
    return Takeaways(
        run_id,
        any(evaluation.scripted for evaluation in own),
        setups[0],
        {piece: effect for one in comparisons for piece, effect in _effects(one)},
        {covered.piece: covered for covered in coverage(own)},
        {task: rulings(trials) for task, trials in tasks.items()},
    )


def rulings(trials: Sequence[Evaluation]) -> dict[str, Ruling]:
    ruled: dict[str, list[Criterion]] = {}
    for criterion in (criterion for trial in trials for criterion in criteria(trial)):
        ruled.setdefault(criterion.text, []).append(criterion)
    found = {}
    for text, seen in ruled.items():
        worst = min(seen, key=lambda one: (one.verdict == "pass", one.verdict != "fail"))
        found[text] = Ruling(worst, sum(one.verdict == worst.verdict for one in seen), len(seen))
    return found


def _effects(comparison: Comparison) -> Iterator[tuple[str, Effect]]:
    if not (change := comparison.change) or comparison.under_way:
        return
    if comparison.piece:
        interval = change.interval and (-change.interval[1], -change.interval[0])
        with_it = Change(change.what, -change.difference, interval)
        yield comparison.piece, Effect(comparison.effect, with_it, None, 0)
        return
    differing = piece_differences(comparison.theirs[0], comparison.ours[0]) or {}
    for piece in differing:
        yield piece, Effect(comparison.verdict, change, comparison.baseline, len(differing) - 1)
