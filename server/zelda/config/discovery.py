"""Finds Zelda's files and the repository around them, by their names and places."""

import os
import re
from pathlib import Path

PROJECT_FILES = ("zelda.config.yaml", "zelda.config.yml", "zelda.yaml", "zelda.yml")
SUITE_SUFFIXES = (".yaml", ".yml")
RUN_FILE = "run.yaml"

_SUITE_FILE = re.compile(r"test-(.+)\.ya?ml")


def absolute(path: Path) -> Path:
    """Makes a path absolute and removes `..`, but keeps links.

    A linked suite belongs to the project that links it.
    """
    return Path(os.path.normpath(path.absolute()))


def locate(root: Path, text: str) -> Path:
    """Finds a path that is written in a file, relative to `root`. An unknown `~user` is kept."""
    # Path.expanduser raises for an unknown user, and the lookup for a name with a null byte.
    expanded = text if "\0" in text else os.path.expanduser(text)  # noqa: PTH111
    return absolute(root / expanded)


def is_file(path: Path) -> bool:
    """Works like `Path.is_file`, but is False for a name that is too long or a forbidden folder."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def files_in(folder: Path) -> list[Path]:
    """Lists a folder's files and folders by name, or nothing if it cannot be listed."""
    try:
        return sorted(folder.iterdir(), key=lambda file: (file.stem, file.suffix))
    except (OSError, ValueError):
        return []


def repository_root(folder: Path) -> Path:
    """Returns the nearest folder at or above `folder` that has a `.git`, or else `folder` itself.

    It starts no program, so an editor may call it. It does not resolve links: a caller that must
    agree with git passes a resolved path.
    """
    above = (folder, *folder.parents)
    return next((at for at in above if is_folder(at / ".git") or is_file(at / ".git")), folder)


def repository_folders(folder: Path) -> list[Path]:
    """Lists the folders from `folder` up to the root of its repository, both included."""
    above = [folder, *folder.parents]
    return above[: above.index(repository_root(folder)) + 1]


def find_project_file(start: Path) -> Path | None:
    """Returns the nearest project file at or above `start`, which is a file or a folder."""
    start = absolute(start)
    candidates = (folder / name for folder in (start, *start.parents) for name in PROJECT_FILES)
    return next(filter(is_file, candidates), None)


def suite_name(file: Path) -> str | None:
    found = _SUITE_FILE.fullmatch(file.name)
    return found[1] if found else None


def suite_candidates(test_dir: Path) -> list[Path]:
    """Lists every file that is named like a suite, by name, with .yaml before its .yml twin."""
    files = [file for file in test_dir.iterdir() if suite_name(file) and is_file(file)]
    return sorted(files, key=lambda file: (file.stem, file.suffix))


def competing_files(file: Path) -> list[Path]:
    """Lists the existing files that compete to be this project file or suite, the winner first."""
    if file.name in PROJECT_FILES:
        return [path for name in PROJECT_FILES if is_file(path := file.with_name(name))]
    return [path for suffix in SUITE_SUFFIXES if is_file(path := file.with_suffix(suffix))]


def is_executable(path: Path) -> bool:
    return is_file(path) and os.access(path, os.X_OK)
