"""Models a run's trim.json, from which any worker can make the trim's next stage."""

from typing import Literal, Self

from zelda.records.files import Record
from zelda.records.trim import TrimDesign


class PieceFacts(Record):
    """Holds what reports say of a piece, beside what the trials show."""

    sha256: str
    at_start: bool
    """Every session loads it."""
    why_held: str | None = None
    """This sentence says why no trial leaves it out."""
    needs: str
    """This describes the task of a suite that would load or use it."""


class TrimPlan(Record):
    format_version: Literal[1] = 1
    design: TrimDesign
    facts: dict[str, PieceFacts]
    snapshot: str
    project_folder: str
    setup_paths: tuple[str, ...]
    """These three lead to the whole set-up, as it was at the launch."""
    blinding: str
    """This blob has the whole set-up's text, which the judge of no trial may see."""
    trimmed: dict[int, str] = {}
    """Each confirmation's stage has the tree of the snapshot without the pieces that it tests."""

    def with_trimmed(self, stage: int, tree: str) -> Self:
        return self._with(trimmed=self.trimmed | {stage: tree})
