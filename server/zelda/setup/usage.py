"""Records what one session made of a piece of the set-up, without any opinion of the judge's."""

from dataclasses import dataclass

from zelda.records.evaluation import PieceUse
from zelda.setup.pieces import Piece

OPTIONAL = ("skill", "agent", "mcp")
"""The agent chooses whether to use these kinds of piece. Sections and rules are simply loaded."""

INSTRUCTIONS = ("section", "rule")


@dataclass(frozen=True)
class Usage:
    piece: Piece
    loaded: bool
    uses: int

    def as_record(self) -> PieceUse:
        uses = None if self.piece.kind in INSTRUCTIONS else self.uses
        return PieceUse(
            kind=self.piece.kind, tokens=self.piece.tokens, loaded=self.loaded, uses=uses
        )
