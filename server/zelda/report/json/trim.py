"""The JSON of a trim."""

from typing import Literal, Self

from pydantic import Field

from zelda.experiment.trim.conclusion import Trim
from zelda.records.trim_plan import TrimPlan
from zelda.report.decision.trim_pieces import piece_row
from zelda.report.json.base import PublicJson


class TrimPieceJson(PublicJson):
    """This is a trim's answer on one piece of the set-up."""

    piece: str = Field(description="The piece's id.")
    tokens: int = Field(description="About how many tokens it adds to a session that loads it.")
    advice: Literal["keep", "remove", "untested"] = Field(
        description="`remove` is only a proposal until the trim is confirmed."
    )
    reason: str = Field(description="Why, in a sentence for people.")


class TrimJson(PublicJson):
    """This says which pieces the set-up can do without."""

    pieces: list[TrimPieceJson] = Field(description="One row for each piece.")
    removed: list[str] = Field(description="The ids of the pieces that are proposed for removal.")
    tokens_saved: int = Field(description="The sum of their tokens.")
    confirmed: bool = Field(description="Whether the last of `comparisons` bore the removal out.")

    @classmethod
    def of(cls, trim: Trim, plan: TrimPlan) -> Self:
        pieces = [
            TrimPieceJson(
                piece=one.piece.id,
                tokens=one.piece.tokens,
                advice=one.advice,
                reason=piece_row(one, plan.facts[one.piece.id], confirmed=trim.confirmed).why,
            )
            for one in trim.pieces
        ]
        return cls(
            pieces=pieces,
            removed=list(trim.removed),
            tokens_saved=trim.tokens_saved,
            confirmed=trim.confirmed,
        )
