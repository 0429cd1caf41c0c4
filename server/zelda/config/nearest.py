"""Finds the name that someone probably meant by a misspelt one."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


def nearest(word: str, names: Iterable[str]) -> str | None:
    by_letters = {_letters(name): name for name in names}
    matches = get_close_matches(_letters(word[:100]), by_letters, n=1, cutoff=0.7)
    return by_letters[matches[0]] if matches else None


def containing(word: str, names: Iterable[str]) -> str | None:
    """Returns the shortest name that has all the parts of `word`, unless two are equally short."""
    wanted = _parts(word[:100])
    found = sorted((len(_parts(name)), name) for name in names if wanted and wanted <= _parts(name))
    return found[0][1] if found and (len(found) == 1 or found[0][0] < found[1][0]) else None


def _parts(name: str) -> set[str]:
    return {part.casefold() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}


def _letters(word: str) -> str:
    return word.casefold().replace("_", "").replace("-", "")
