"""Says which trials a trim runs next. The same results always lead to the same stage."""

import math
import random
from dataclasses import dataclass

from zelda.experiment.trim.conclusion import SCREENING, TRIMMED, Confirmation, Trim, is_over
from zelda.experiment.trim.design import balanced_halves
from zelda.records.trim import TrimTrial
from zelda.records.variant import WORKING_TREE, Variant


@dataclass(frozen=True)
class PlannedTrial:
    suite: str
    round: int
    """Rounds count from 1 in each stage, and run in that order."""
    variant: Variant
    trim: TrimTrial


def next_stage(trim: Trim) -> list[PlannedTrial]:
    """Returns nothing when the trim is over, and while its last stage is not."""
    design, past = trim.design, len(trim.stages)
    rounds = design.screening_rounds
    if past < len(rounds):
        waits = past and not is_over(trim.stages[-1], rounds[past - 1] * len(design.suites))
        return [] if waits else _screening(trim, past + 1)
    if not trim.confirmations:
        return _confirmation(trim, trim.removed)
    last = trim.confirmations[-1]
    # One that falls short only through errors needs them repeated, not pieces put back.
    has_errors = any(trial.status != "done" for trial in trim.stages[-1])
    failed = last.is_complete and not last.holds and bool(last.worse or not has_errors)
    if not failed or len(trim.confirmations) >= design.confirmations:
        return []
    return _confirmation(trim, _with_some_put_back(trim, last))


def _screening(trim: Trim, stage: int) -> list[PlannedTrial]:
    design = trim.design
    halves = balanced_halves(
        [one.piece.id for one in trim.screened if not one.is_essential],
        len(design.suites),
        design.screening_rounds[stage - 1],
        [one.trim.left_out for one in trim.evaluations if one.trim],
        random.Random(f"{design.seed} {stage}"),
    )
    return [
        PlannedTrial(suite, number, SCREENING, TrimTrial(stage=stage, left_out=left_out))
        for suite, trials in zip(design.suites, halves, strict=True)
        for number, left_out in enumerate(trials, 1)
    ]


def _confirmation(trim: Trim, removed: tuple[str, ...]) -> list[PlannedTrial]:
    if not removed:
        return []
    stage = len(trim.stages) + 1
    return [
        PlannedTrial(suite, number, side, TrimTrial(stage=stage, confirms=True, left_out=left_out))
        for suite in trim.design.suites
        for number in range(1, trim.design.confirming_rounds + 1)
        for side, left_out in ((WORKING_TREE, ()), (TRIMMED, removed))
    ]


def _with_some_put_back(trim: Trim, failed: Confirmation) -> tuple[str, ...]:
    """Puts back the quarter of the pieces that came nearest to helping with what got worse."""
    worse = failed.worse or failed.worse_at_worst or ["passRate"]
    strength = {
        one.piece.id: max((e.strength for e in one.effects if e.measure in worse), default=0)
        for one in trim.screened
    }
    likeliest = sorted(failed.removed, key=strength.__getitem__, reverse=True)
    back = likeliest[: math.ceil(len(likeliest) / 4)]
    return tuple(piece for piece in failed.removed if piece not in back)
