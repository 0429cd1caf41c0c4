"""Models what a trim stores: its design, and each trial's place in it."""

from typing import Literal

from zelda.records.files import Record

Held = Literal["pinned", "guard", "unreachable"]


class TrimPiece(Record):
    id: str
    kind: str
    tokens: int
    held: Held | None = None
    """This says why no trial leaves it out. A guard forbids something, or is a hook."""
    expectations: tuple[str, ...] = ()
    """These expectations stand for instructions in it."""


class TrimDesign(Record):
    """Holds all that decides a trim's trials, so that a resumed run makes the same ones."""

    name: Literal["balanced-halves"] = "balanced-halves"
    pieces: list[TrimPiece]
    suites: list[str]
    seed: int
    screening_rounds: tuple[int, ...]
    """Each stage of screening gives every suite this many trials."""
    confirming_rounds: int
    """Each confirmation gives every suite this many trials with either set-up."""
    confirmations: int = 2
    """A trim gives up when this many have failed."""

    @property
    def varied(self) -> list[TrimPiece]:
        return [piece for piece in self.pieces if not piece.held]

    @property
    def most_evaluations(self) -> int:
        rounds = sum(self.screening_rounds) + 2 * self.confirming_rounds * self.confirmations
        return rounds * len(self.suites)


class TrimTrial(Record):
    """Says what one evaluation of a trim was for."""

    stage: int
    """Stages count from 1. Those of the screening come before the confirmations."""
    confirms: bool = False
    left_out: tuple[str, ...] = ()
