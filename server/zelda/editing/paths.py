"""Completion of paths on disk."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from zelda.config.discovery import is_folder
from zelda.config.finding import Edit
from zelda.config.project import Project
from zelda.config.scalars import plain_value
from zelda.editing.agentbox import is_executable
from zelda.editing.cursor import AtValue
from zelda.editing.suggestion import Suggestion

_MOST = 200
_NEEDS_NO_QUOTES = re.compile(r"[\w./~]([\w./~\\+@ -]|:(?=\S))*(?<! )")


def agentbox_paths(cursor: AtValue, project: Project) -> Iterator[Suggestion]:
    """The agentbox on PATH, then the folders and executables in the folder typed so far."""
    if found := shutil.which("agentbox"):
        yield Suggestion(found, "file", _edit(cursor, found), "on PATH")
    folder, slash, begun = cursor.typed.rpartition("/")
    for entry in _entries(project.path(folder + slash), begun):
        path = folder + slash + entry.name
        if is_folder(entry):
            yield Suggestion(path + "/", "folder", _edit(cursor, path + "/"))
        elif is_executable(entry) and path != found:
            yield Suggestion(path, "file", _edit(cursor, path), "executable")


def _entries(folder: Path, begun: str) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except (OSError, ValueError):
        return []
    return [
        entry
        for entry in entries
        if entry.name.casefold().startswith(begun.casefold())
        and (begun or not entry.name.startswith("."))
    ][:_MOST]


def _edit(cursor: AtValue, path: str) -> Edit:
    if cursor.quote == "'":
        return Edit(cursor.span, path.replace("'", "''"))
    quoted = json.dumps(path, ensure_ascii=False)
    if cursor.quote:
        return Edit(cursor.span, quoted[1:-1])
    is_plain = _NEEDS_NO_QUOTES.fullmatch(path) and plain_value(path) == path
    return Edit(cursor.span, path if is_plain else quoted)
