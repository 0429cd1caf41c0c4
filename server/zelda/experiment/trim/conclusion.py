"""Says what a trim's trials show: which pieces can go, and whether that was confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from zelda.experiment.comparison import Comparison, Side, compare_sides
from zelda.experiment.trim.screening import Effect, Screened, screen
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import Margins, MeasureName
from zelda.records.trim import TrimDesign, TrimPiece
from zelda.records.variant import WORKING_TREE, Variant

SCREENING = Variant("named", "screening")
TRIMMED = Variant("named", "trimmed")

Reason = Literal[
    "pinned",
    "guard",
    "unreachable",
    "unused",
    "helps",
    "needed",
    "may-help",
    "never-passed-without",
    "put-back",
    "unfinished",
    "hurts",
    "no-effect",
]


@dataclass(frozen=True)
class PieceAnswer:
    piece: TrimPiece
    advice: Literal["keep", "remove", "untested"]
    reason: Reason
    effects: Sequence[Effect] = ()
    needed_by: Sequence[str] = ()
    """These suites never passed without it."""


@dataclass(frozen=True)
class Confirmation:
    """Compares the trimmed set-up with the whole one, on trials that the screening never saw."""

    removed: tuple[str, ...]
    comparison: Comparison
    is_complete: bool
    """Every planned trial was tried, though some may have ended in an error."""

    @property
    def worse(self) -> list[MeasureName]:
        """Names the measures that are worse, or look it, in the trials that have a result."""
        measures = self.comparison.deciding_measures
        return [one.name for one in measures if one.verdict == "worse" or one.looks_worse]

    @property
    def worse_at_worst(self) -> list[MeasureName]:
        """Names those that look worse once the missing and flagged trials count against it."""
        evidence, measures = self.comparison.evidence, self.comparison.deciding_measures
        return [one.name for one in measures if evidence[one.name].looks_worse_at_worst(one.margin)]

    @property
    def holds(self) -> bool:
        passed = self.comparison.total.passed > self.comparison.flagged
        return self.is_complete and passed and not (self.worse or self.worse_at_worst)


@dataclass(frozen=True)
class Trim:
    design: TrimDesign
    evaluations: Sequence[Evaluation]

    @cached_property
    def stages(self) -> list[list[Evaluation]]:
        """Groups the trials by their stage. One whose record cannot be read is in none."""
        last = max((one.trim.stage for one in self.evaluations if one.trim), default=0)
        return [
            [one for one in self.evaluations if one.trim and one.trim.stage == number]
            for number in range(1, last + 1)
        ]

    @cached_property
    def screened(self) -> list[Screened]:
        stages = self.stages[: len(self.design.screening_rounds)]
        trials = [trial for stage in stages for trial in stage]
        margins = next((one.procedure.margins for one in trials if one.procedure), Margins())
        return screen(self.design, trials, margins)

    @cached_property
    def is_screened(self) -> bool:
        rounds = self.design.screening_rounds
        return len(self.stages) >= len(rounds) and all(
            is_over(stage, count * len(self.design.suites))
            for stage, count in zip(self.stages, rounds, strict=False)
        )

    @cached_property
    def confirmations(self) -> list[Confirmation]:
        planned = 2 * self.design.confirming_rounds * len(self.design.suites)
        found = []
        for stage in filter(None, self.stages[len(self.design.screening_rounds) :]):
            trimmed = [one for one in stage if one.variant == TRIMMED]
            whole = [one for one in stage if one.variant == WORKING_TREE]
            (comparison,) = compare_sides([(Side(TRIMMED, trimmed), Side(WORKING_TREE, whole))])
            removed = next((one.trim.left_out for one in trimmed if one.trim), ())
            complete = len(stage) >= planned and all(one.status in _TRIED for one in stage)
            found.append(Confirmation(removed, comparison, complete))
        return found

    @property
    def confirmed(self) -> bool:
        return bool(self.confirmations) and self.confirmations[-1].holds

    @cached_property
    def removed(self) -> tuple[str, ...]:
        """These pieces are proposed for removal. Only `confirmed` says that it is safe."""
        if self.confirmations:  # What was compared stands, whatever a later rescore changes.
            return self.confirmations[-1].removed
        return tuple(one.piece.id for one in self.screened if one.can_go and self.is_screened)

    @property
    def tokens_saved(self) -> int:
        return sum(piece.tokens for piece in self.design.pieces if piece.id in self.removed)

    @cached_property
    def pieces(self) -> list[PieceAnswer]:
        screened = {one.piece.id: one for one in self.screened}
        answers = []
        for piece in self.design.pieces:
            if piece.held:
                unreachable = piece.held == "unreachable"
                answers.append(
                    PieceAnswer(piece, "untested" if unreachable else "keep", piece.held)
                )
            else:
                one = screened[piece.id]
                answers.append(PieceAnswer(piece, *self._advice(one), one.effects, one.needed_by))
        return answers

    def _advice(self, one: Screened) -> tuple[Literal["keep", "remove", "untested"], Reason]:
        if one.piece.id in self.removed:
            return "remove", "hurts" if one.effects_that("hurts") else "no-effect"
        if one.effects_that("helps"):
            return "keep", "helps"
        if one.needed_by:
            return "keep", "needed"
        if not (self.is_screened or self.confirmations) or not one.effects:
            return "untested", "unfinished"
        if not one.tested:
            return "untested", "unused"
        if one.effects_that("may-help"):
            return "keep", "may-help"
        return "keep", "put-back" if one.passed_without else "never-passed-without"


_TRIED = ("done", "error")


def is_over(stage: Sequence[Evaluation], planned: int) -> bool:
    """Tells whether a stage has ended. With errors in over a tenth of it, it waits for `resume`."""
    ended = all(trial.status in _TRIED for trial in stage)
    return ended and sum(trial.status == "done" for trial in stage) >= 0.9 * planned
