"""Counts which pieces of the set-up a run's evaluations loaded or used."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from zelda.records.evaluation import Evaluation, PieceUse


@dataclass(frozen=True)
class PieceCoverage:
    """Holds how many evaluations touched one piece.

    `loaded` and `used` come from the transcripts. The counts after them are the judge's opinion.
    """

    piece: str
    kind: str
    tokens: int
    """This estimates what the piece adds to every session. It is 0 if that is not known."""
    evaluations: int
    loaded: int
    used: int | None
    """This is None for sections and rules, which are loaded but never called."""
    judged: int
    followed: int
    broken: int
    missed: int

    @property
    def untouched(self) -> bool:
        return not (self.loaded if self.used is None else self.used)


def coverage(evaluations: Iterable[Evaluation]) -> list[PieceCoverage]:
    uses: dict[str, list[PieceUse]] = {}
    opinions: Counter[tuple[str | None, str]] = Counter()
    for evaluation in (e for e in evaluations if e.variant.is_working_tree):
        judged = evaluation.metrics.piece_remarks
        for piece, use in evaluation.usage.items():
            uses.setdefault(piece, []).append(use)
            opinions[piece, "judged"] += bool(judged.model_fields_set)
        for row in judged.rule_compliance:
            opinions[row.piece, "followed" if row.compliant else "broken"] += 1
        opinions.update((row.piece, "missed") for row in judged.missed_tools)
    return [
        PieceCoverage(
            piece,
            seen[0].kind,
            seen[0].tokens,
            len(seen),
            sum(use.loaded for use in seen),
            None if seen[0].uses is None else sum(bool(use.uses) for use in seen),
            *(opinions[piece, word] for word in ("judged", "followed", "broken", "missed")),
        )
        for piece, seen in uses.items()
    ]


def was_reached(piece: str, trials: Iterable[Evaluation]) -> bool:
    """Tells whether a trial used the piece. Without any record of that, it may have."""
    uses = [trial.usage[piece] for trial in trials if piece in trial.usage]
    return not uses or any(use.loaded if use.uses is None else use.uses for use in uses)
