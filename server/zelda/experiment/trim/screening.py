"""Estimates what each piece does, from trials that each left out many."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from zelda.experiment.coverage import was_reached
from zelda.experiment.ratios import amount
from zelda.experiment.statistics import Interval, Shift
from zelda.experiment.tally import result_of
from zelda.experiment.trim.regression import fit
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import EXPECT, RATIOS, Margins, MeasureName
from zelda.records.trim import TrimDesign, TrimPiece

# All pieces share these chances of being falsely said to help or hurt, which add up to 5%.
_LEVELS = {"passRate": 0.025, "time": 0.008, "cost": 0.012, EXPECT: 0.005}
# Keeping a useless piece costs little, so much weaker evidence than that will do for keeping.
_DOUBT = 0.05
# After this many passes with a piece and none without, it counts as essential.
_PASSES_TO_BE_ESSENTIAL = 5


@dataclass(frozen=True)
class Effect:
    """What having one piece does to one measure."""

    measure: MeasureName
    shift: Shift
    """This is in shares of 1 for a rate, and in logarithms for time and cost."""
    verdict: Literal["helps", "hurts", "may-help", "unseen"]

    @property
    def estimate(self) -> float:
        """It is the difference for a rate, and for time and cost the ratio, with ÷ without."""
        return self._plain(self.shift.size)

    @property
    def interval(self) -> Interval:
        low, high = self.shift.interval(0.05)
        return self._plain(low), self._plain(high)

    @property
    def strength(self) -> float:
        """Counts the standard errors by which the piece seems to help."""
        return _gain(self.measure, self.shift) / self.shift.standard_error

    def _plain(self, size: float) -> float:
        return math.exp(size) if self.measure in RATIOS else size


@dataclass(frozen=True)
class Screened:
    """Holds what the screening shows of one piece."""

    piece: TrimPiece
    effects: list[Effect]
    tested: bool
    """Some trial loaded or used it, and each of its expectations applied in some trial."""
    passed_without: bool
    """Some trial passed without it."""
    needed_by: list[str]
    """These suites passed often with it, and never without."""
    is_essential: bool
    """It has proved itself, so the later trials need not leave it out."""

    def effects_that(self, verdict: str) -> list[Effect]:
        return [effect for effect in self.effects if effect.verdict == verdict]

    @property
    def can_go(self) -> bool:
        needed = self.is_essential or self.effects_that("may-help")
        return self.tested and self.passed_without and bool(self.effects) and not needed


def screen(design: TrimDesign, trials: Sequence[Evaluation], margins: Margins) -> list[Screened]:
    """Reads the screening trials. Those without a result are left out."""
    done = [trial for trial in trials if trial.status == "done"]
    names = dict.fromkeys(EXPECT + one.name for trial in done for one in trial.expectations)
    shifts = {name: _shifts(design, done, name) for name in ("passRate", *RATIOS, *names)}
    passes = [trial for trial in done if trial.outcome == "passed" and not trial.flags]
    screened = []
    for index, piece in enumerate(design.varied):
        own = {name: shift for name, column in shifts.items() if (shift := column[index])}
        effects = list(_effects(piece, own, len(design.varied), len(names), margins))
        spared = {trial.suite for trial in passes if piece.id in _left_out(trial)}
        # Passes count only from the stages in which the piece was sometimes left out.
        stages = {_stage(trial) for trial in done if piece.id in _left_out(trial)}
        owed = [one.suite for one in passes if one.suite not in spared and _stage(one) in stages]
        needed_by = [name for name in design.suites if owed.count(name) >= _PASSES_TO_BE_ESSENTIAL]
        if not spared and len(owed) >= _PASSES_TO_BE_ESSENTIAL:
            needed_by = list(dict.fromkeys(owed))
        essential = bool(needed_by) or any(effect.verdict == "helps" for effect in effects)
        tested = _was_tested(piece, done)
        screened.append(Screened(piece, effects, tested, bool(spared), needed_by, essential))
    return screened


def _effects(
    piece: TrimPiece,
    shifts: dict[MeasureName, Shift],
    pieces: int,
    expectations: int,
    margins: Margins,
) -> Iterator[Effect]:
    lifts_passes = False
    for name, shift in shifts.items():
        level, doubt = _LEVELS.get(name, 0), _DOUBT
        if name.startswith(EXPECT):
            level = _LEVELS[EXPECT] / expectations
            if name.removeprefix(EXPECT) not in piece.expectations:
                doubt /= expectations
        gain, p = _gain(name, shift), shift.p
        matters, proved = abs(gain) >= margins.of(name) / 2, p <= level / pieces
        verdict: Literal["helps", "hurts", "may-help", "unseen"] = "unseen"
        if matters and gain > 0 and p <= doubt:
            verdict = "helps" if proved else "may-help"
        # An agent that gives up is fast and cheap, so a piece that keeps it going does no harm.
        elif matters and proved and not (lifts_passes and name in RATIOS):
            verdict = "hurts"
        lifts_passes |= name == "passRate" and verdict in ("helps", "may-help")
        yield Effect(name, shift, verdict)


def _shifts(
    design: TrimDesign, trials: Sequence[Evaluation], name: MeasureName
) -> list[Shift | None]:
    """Returns the effect of each varied piece on one measure."""
    known = [(trial, value) for trial in trials if (value := _value(trial, name)) is not None]
    values, suites = [value for _, value in known], [trial.suite for trial, _ in known]
    absent = [set(_left_out(trial)) for trial, _ in known]
    columns = [[piece.id not in without for without in absent] for piece in design.varied]
    # The later stage always has the essential pieces, which must not get credit for its hour.
    stage = [_stage(trial) > 1 for trial, _ in known]
    spread = 0.01 if name in RATIOS else 0.05
    if together := fit(values, [stage, *columns], suites, spread):
        return together[1:]
    # An expectation that seldom applies has too few trials to fit all pieces at once.
    alone = (fit(values, [stage, column], suites, spread) for column in columns)
    return [one[1] if one else None for one in alone]


def _value(trial: Evaluation, name: MeasureName) -> float | None:
    if name == "passRate":
        return {"passed": float(not trial.flags), "failed": 0.0}.get(trial.state)
    if name.startswith(EXPECT):
        return {"followed": 1.0, "broken": 0.0}.get(result_of(trial, name.removeprefix(EXPECT)))
    value = amount(trial, "time" if name == "time" else "cost")
    return math.log(value) if value else None


def _was_tested(piece: TrimPiece, trials: Sequence[Evaluation]) -> bool:
    return was_reached(piece.id, trials) and all(
        any(result_of(trial, name) in ("followed", "broken") for trial in trials)
        for name in piece.expectations
    )


def _gain(name: MeasureName, shift: Shift) -> float:
    return -shift.size if name in RATIOS else shift.size


def _left_out(trial: Evaluation) -> tuple[str, ...]:
    return trial.trim.left_out if trial.trim else ()


def _stage(trial: Evaluation) -> int:
    return trial.trim.stage if trial.trim else 0
