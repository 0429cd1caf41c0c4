"""Finds the projects in a folder, and notices when their files change on disk."""

import os
from collections.abc import Iterable
from pathlib import Path

from zelda.config.discovery import PROJECT_FILES, find_project_file

GENERATED_FOLDERS = {"node_modules", "site-packages", "__pycache__", "venv", "target", "vendor"}

FileStamp = tuple[int, int] | None


def project_folders(folder: Path) -> list[Path]:
    """Lists the project that holds a folder, and the projects below that folder."""
    found = [file.parent] if (file := find_project_file(folder)) else []
    for parent, folders, files in os.walk(folder):
        folders[:] = [n for n in folders if not n.startswith(".") and n not in GENERATED_FOLDERS]
        if not set(PROJECT_FILES).isdisjoint(files):
            found.append(Path(parent))
    return list(dict.fromkeys(found))


def stamps(paths: Iterable[Path]) -> dict[Path, FileStamp]:
    """Returns the time and size of each path, or None for one that does not exist.

    A folder's stamp changes when a file comes or goes.
    """
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> FileStamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
