"""Finds the pieces of a set-up in the request that an agent really sent."""

import re
from collections.abc import Sequence

from zelda.setup.pieces import Piece
from zelda.setup.usage import INSTRUCTIONS

_LEAST_TELLING = 40  # A shorter text can stand in a request by chance.


def arrivals(known: Sequence[Piece], request: str) -> dict[str, str]:
    """Gives, by each piece's id, as much of its text as arrived. Spacing is not compared."""
    heard = _single_spaced(request)
    found: dict[str, str] = {}
    unexplained = heard
    for piece in known:
        if piece.sent and piece.reach.when == "start" and (text := _part_in(piece, request, heard)):
            found[piece.id] = text
            unexplained = unexplained.replace(_single_spaced(text), "\n")
    # What should not be there counts only if it is no copy of something that should.
    for piece in known:
        text = _single_spaced(piece.sent)
        if piece.reach.when != "start" and len(text) >= _LEAST_TELLING and text in unexplained:
            found[piece.id] = piece.sent
    return found


def _part_in(piece: Piece, request: str, heard: str) -> str:
    if _single_spaced(piece.sent) in heard:
        return piece.sent
    if piece.kind in INSTRUCTIONS:
        return ""
    # A skill's second name may be taken by one of the agent's own. And an agent that has too many
    # skills to list shortens their lines, down to the name.
    names, _, description = piece.sent.partition(": ")
    name = names.partition(" (")[0]
    if _single_spaced(f"{name}: {description}") in heard:
        return piece.sent
    line = re.search(rf"(?m)^{re.escape(name)}(?: \(.*\))?(?:: (.*)…)?$", request)
    return line[0] if line and description.startswith(line[1] or "") else ""


def _single_spaced(text: str) -> str:
    return " ".join(text.split())
