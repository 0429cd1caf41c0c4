"""Find the projects in a folder, and notice when their files change on disk."""

import os
from collections.abc import Iterable
from pathlib import Path

from zelda.config.discovery import PROJECT_FILES, find_project_file

_NOT_THE_USERS = {"node_modules", "site-packages", "__pycache__", "venv", "target", "vendor"}

Stamp = tuple[int, int] | None


def project_folders(folder: Path) -> list[Path]:
    """The project that holds a folder, and those below it."""
    found = [file.parent] if (file := find_project_file(folder)) else []
    for parent, folders, files in os.walk(folder):
        folders[:] = [n for n in folders if not n.startswith(".") and n not in _NOT_THE_USERS]
        if not set(PROJECT_FILES).isdisjoint(files):
            found.append(Path(parent))
    return list(dict.fromkeys(found))


def stamps(paths: Iterable[Path]) -> dict[Path, Stamp]:
    """A folder's stamp changes when a file comes or goes. None stands for what does not exist."""
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
