"""Which pieces of the set-up a run's evaluations touched."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from zelda.records.evaluation import WORKING_TREE, Evaluation, PieceUse


@dataclass(frozen=True)
class PieceCoverage:
    """`loaded` and `used` count evaluations, by their transcripts. The rest is the judge's view."""

    piece: str
    kind: str
    tokens: int
    """An estimate of what it adds to every session; 0 where that is not known."""
    evaluations: int
    loaded: int
    used: int | None
    """None for sections and rules, which are loaded and not called."""
    judged: int
    followed: int
    broken: int
    missed: int

    @property
    def untouched(self) -> bool:
        return not (self.loaded if self.used is None else self.used)


def coverage(evaluations: Iterable[Evaluation]) -> list[PieceCoverage]:
    uses: dict[str, list[PieceUse]] = {}
    opinions: Counter[tuple[str, str]] = Counter()
    for evaluation in (e for e in evaluations if e.variant == WORKING_TREE):
        judged = evaluation.details("toolUsage")
        for piece, use in evaluation.usage.items():
            uses.setdefault(piece, []).append(use)
            opinions[piece, "judged"] += bool(judged)
        for row in judged.get("ruleCompliance", []):
            opinions[row.get("piece"), "followed" if row.get("compliant") else "broken"] += 1
        opinions.update((row.get("piece"), "missed") for row in judged.get("missedTools", []))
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
