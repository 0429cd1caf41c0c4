"""Which files are Zelda's, by their names and places."""

import os
import re
from pathlib import Path

PROJECT_FILES = ("zelda.config.yaml", "zelda.config.yml", "zelda.yaml", "zelda.yml")
SUITE_SUFFIXES = (".yaml", ".yml")
RUN_FILE = "run.yaml"

_SUITE_FILE = re.compile(r"test-(.+)\.ya?ml")


def absolute(path: Path) -> Path:
    """Without `..`, but with links kept: a linked suite belongs to the project that links it."""
    return Path(os.path.normpath(path.absolute()))


def locate(root: Path, text: str) -> Path:
    """A path as written in a file. An unknown `~user` stays as it is."""
    # Path.expanduser raises for an unknown user, and the lookup for a name with a null byte.
    expanded = text if "\0" in text else os.path.expanduser(text)  # noqa: PTH111
    return absolute(root / expanded)


def is_file(path: Path) -> bool:
    """False too for a name that is too long or lies in a forbidden folder, where Path raises."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def files_in(folder: Path) -> list[Path]:
    """A folder's files and folders, by name. Empty where it cannot be listed."""
    try:
        return sorted(folder.iterdir(), key=lambda file: (file.stem, file.suffix))
    except (OSError, ValueError):
        return []


def repository_folders(root: Path) -> list[Path]:
    """From a project's folder up to the root of its repository. Without one, only the first."""
    folders = [root, *root.parents]
    tops = (n for n, at in enumerate(folders) if is_folder(at / ".git") or is_file(at / ".git"))
    return folders[: next(tops, 0) + 1]


def find_project_file(start: Path) -> Path | None:
    """The nearest project file at or above `start`, a file or a folder."""
    start = absolute(start)
    candidates = (folder / name for folder in (start, *start.parents) for name in PROJECT_FILES)
    return next(filter(is_file, candidates), None)


def suite_name(file: Path) -> str | None:
    found = _SUITE_FILE.fullmatch(file.name)
    return found[1] if found else None


def suite_candidates(test_dir: Path) -> list[Path]:
    """Every file named like a suite, by name, with .yaml before its .yml twin."""
    files = [file for file in test_dir.iterdir() if suite_name(file) and is_file(file)]
    return sorted(files, key=lambda file: (file.stem, file.suffix))


def rivals(file: Path) -> list[Path]:
    """The existing files that compete for the role of a project file or suite, winner first."""
    if file.name in PROJECT_FILES:
        return [path for name in PROJECT_FILES if is_file(path := file.with_name(name))]
    return [path for suffix in SUITE_SUFFIXES if is_file(path := file.with_suffix(suffix))]
