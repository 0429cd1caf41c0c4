"""Coverage of the set-up as a table, with the transcripts' facts apart from the judge's opinion."""

from collections.abc import Sequence

from zelda.analysis.coverage import PieceCoverage
from zelda.report.effects import Table

COVERAGE_KEY = (
    "Loaded and used count evaluations, by their transcripts. The judge's columns are its opinion, "
    "and need metrics.toolUsage. Tokens are an estimate of what a piece adds to every session."
)


def coverage_table(pieces: Sequence[PieceCoverage]) -> Table:
    judged = any(piece.judged for piece in pieces)
    opinions = ["Judge: followed", "Judge: broken", "Judge: missed"] * judged
    rows = [
        [
            piece.piece,
            f"{piece.tokens:,}" if piece.tokens else "–",
            f"{piece.loaded}/{piece.evaluations}",
            "" if piece.used is None else f"{piece.used}/{piece.evaluations}",
            *[str(count or "") for count in (piece.followed, piece.broken, piece.missed)] * judged,
            "never touched" * piece.untouched,
        ]
        for piece in pieces
    ]
    return Table(["Piece", "Tokens", "Loaded", "Used", *opinions, "Note"], rows)
