"""Matches the paths that an agent wrote against globs, which start at the project's folder."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

from zelda.config.patterns import glob
from zelda.grading.expectations.programs import ANY_WORD, ANY_WORDS, is_known

_ABSOLUTE = re.compile(r"/|~|[A-Za-z]:/")
_OPEN_PART = re.compile(f"[{ANY_WORD}{ANY_WORDS}*?]+")
_WILD = re.compile(r"[*?\[\]{}]")


def in_project(path: str, folder: str, root: str) -> str:
    """Returns a path from the project's folder. One that lies outside it stays absolute."""
    if re.match(r"[A-Za-z]:\\", root):
        path, folder, root = (one.replace("\\", "/") for one in (path, folder, root))
    if not (_ABSOLUTE.match(path) or path.startswith((ANY_WORD, ANY_WORDS))):
        path = posixpath.join(
            folder if _ABSOLUTE.match(folder) else f"{root or '.'}/{folder}", path
        )
    path = posixpath.normpath(path)
    return "." if path == root else path.removeprefix(f"{root}/") if root else path


def matches(globs: Sequence[str], path: str) -> bool | None:
    """Returns None if the path has a part that only the shell knew, and may match."""
    answers = [_matches(one, path) for one in globs]
    return True if True in answers else None if None in answers else False


@lru_cache(maxsize=8192)
def _matches(wanted: str, path: str) -> bool | None:
    is_outside = bool(_ABSOLUTE.match(path)) or path.startswith("../")
    if is_outside and not wanted.startswith(("/", "~", "../")):
        return False
    if glob(wanted)(path):
        return None if path.startswith((ANY_WORD, ANY_WORDS)) else True
    if is_known(path) and not _OPEN_PART.search(path):
        return False
    # Both have open parts. They can name one file only if their starts agree, and their ends.
    ours, theirs = _WILD.split(wanted.removeprefix("./")), _OPEN_PART.split(path)
    if is_known(path) and len(ours) == 1:
        return None if glob(f"./{path}".replace("{", "\\{"))(ours[0]) else False
    starts_agree = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    ends_agree = f"/{ours[-1]}".endswith(theirs[-1]) or theirs[-1].endswith(ours[-1])
    return None if starts_agree and ends_agree else False
