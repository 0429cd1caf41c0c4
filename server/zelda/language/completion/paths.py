"""Completes paths on disk, one folder at a time."""

import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from zelda.config.discovery import is_executable, is_file, is_folder
from zelda.language.completion.cursor import AtValue
from zelda.language.completion.suggestion import MOST_SUGGESTIONS, Suggestion, text_value
from zelda.language.sources import Source, names_in


def any_paths(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    return islice(_paths(cursor, source, is_file), MOST_SUGGESTIONS)


def folders(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    return islice(_paths(cursor, source, lambda _: False), MOST_SUGGESTIONS)


def agentbox_paths(cursor: AtValue, source: Source) -> Iterator[Suggestion]:
    """Suggests the agentbox on PATH first, and then folders and executables."""
    if found := shutil.which("agentbox"):
        yield text_value(cursor, found, "file", "on PATH")
    others = (each for each in _paths(cursor, source, is_executable) if each.label != found)
    yield from islice(others, MOST_SUGGESTIONS)


def _paths(cursor: AtValue, source: Source, wanted: Callable[[Path], bool]) -> Iterator[Suggestion]:
    typed = cursor.typed.replace("''", "'") if cursor.quote == "'" else cursor.typed
    above, slash, begun = typed.rpartition("/")
    folder = source.project.path(above + slash)
    for name in names_in(folder):
        hidden = name.startswith(".") and not begun
        if hidden or not name.casefold().startswith(begun.casefold()):
            continue
        if is_folder(folder / name):
            yield text_value(cursor, f"{above}{slash}{name}/", "folder")
        elif wanted(folder / name):
            yield text_value(cursor, above + slash + name, "file")
