"""The name that someone probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def nearest(word: str, names: Iterable[str]) -> str | None:
    by_letters = {_letters(name): name for name in names}
    matches = get_close_matches(_letters(word[:100]), by_letters, n=1, cutoff=0.7)
    return by_letters[matches[0]] if matches else None


def _letters(word: str) -> str:
    return word.casefold().replace("_", "").replace("-", "")
