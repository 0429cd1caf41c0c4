"""Sizes a trim, and chooses which pieces each screening trial leaves out."""

import itertools
import math
import random
from collections.abc import Sequence

from zelda.experiment.sample_size import trials_for_a_large_effect
from zelda.records.trim import TrimDesign, TrimPiece


def design_trim(
    pieces: Sequence[TrimPiece], suites: Sequence[str], seed: int, trials: int | None = None
) -> TrimDesign:
    """`trials` is the number for each suite and side in a confirmation, if the user gave one."""
    varied = sum(not piece.held for piece in pieces)
    # Each piece and each suite uses up a trial's worth of information. The rest shows the noise.
    rounds = math.ceil((25 + 1.5 * varied + len(suites)) / len(suites))
    # Rounds come in pairs, so that a suite has each piece exactly half of the time.
    pairs = math.ceil(rounds / 2)
    later = pairs // 3
    return TrimDesign(
        pieces=list(pieces),
        suites=list(suites),
        seed=seed,
        screening_rounds=(2 * (pairs - later), 2 * later) if later else (2 * pairs,),
        confirming_rounds=trials or trials_for_a_large_effect(len(suites), 1),
    )


def balanced_halves(
    pieces: Sequence[str],
    suites: int,
    rounds: int,
    earlier: Sequence[Sequence[str]],
    chance: random.Random,
) -> list[list[tuple[str, ...]]]:
    """Returns the pieces that each trial leaves out, by suite and then by round.

    Every piece is in half of each suite's trials. Any two pieces are apart about as often as they
    are together, counting the `earlier` trials too, which is what tells their effects apart.
    """
    blocks = [range(start, start + rounds) for start in range(0, suites * rounds, rounds)]
    before = {piece: _mask([piece in trial for trial in earlier]) for piece in pieces}
    columns: dict[str, list[int]] = {}
    for piece in chance.sample(pieces, len(pieces)):
        column = [sign for _ in blocks for sign in chance.sample([1, -1] * (rounds // 2), rounds)]
        overlaps = [
            len(earlier) - 2 * (before[piece] ^ before[other]).bit_count() for other in columns
        ]
        _decorrelate(column, list(columns.values()), overlaps, blocks)
        columns[piece] = column
    # The search favours the first rounds, and the time of day must not.
    return [
        [
            tuple(piece for piece in pieces if columns[piece][trial] < 0)
            for trial in chance.sample(block, rounds)
        ]
        for block in blocks
    ]


def _decorrelate(
    column: list[int], others: list[list[int]], earlier: list[int], blocks: Sequence[range]
) -> None:
    """Swaps signs within a suite while that lowers the squared overlaps with the other columns."""
    if not others:
        return
    rows = list(zip(*others, strict=True))
    masks = [_mask([sign < 0 for sign in row]) for row in rows]
    overlaps = [_dot(column, other) + start for other, start in zip(others, earlier, strict=True)]
    while True:
        pulls = [_dot(row, overlaps) for row in rows]
        gain, kept, dropped = max(
            (pulls[a] - pulls[b] - 4 * (masks[a] ^ masks[b]).bit_count(), a, b)
            for block in blocks
            for a, b in itertools.product(
                [trial for trial in block if column[trial] > 0],
                [trial for trial in block if column[trial] < 0],
            )
        )
        if gain <= 0:
            return
        column[kept], column[dropped] = -1, 1
        changes = zip(overlaps, rows[kept], rows[dropped], strict=True)
        overlaps = [overlap - 2 * old + 2 * new for overlap, old, new in changes]


def _mask(bits: Sequence[bool]) -> int:
    return sum(1 << index for index, bit in enumerate(bits) if bit)


def _dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(int.__mul__, first, second))
