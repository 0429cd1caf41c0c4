"""Knows which paths a repository has, ignores and once had. It asks git for each fact only once."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from zelda.git.past import Past

_GENERATED = frozenset(
    ("node_modules", ".venv", "venv", "__pycache__", "dist", "build", "target", "coverage", ".git")
)
_MOST_FILES_WITHOUT_GIT = 100_000
_MOST_RENAMES = 10


class Paths:
    """Holds files and their folders, and finds them by their last parts."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._endings: dict[str, list[str]] = {}
        self.all: set[str] = set()
        for file in files:
            path = file.rstrip("/")
            while path and path not in self.all:
                self.all.add(path)
                folder, _, name = path.rpartition("/")
                self._by_name[name].append(path)
                path = folder

    def ending_in(self, parts: str) -> list[str]:
        if parts not in self._endings:
            named, tail = self._by_name.get(parts.rpartition("/")[2], ()), f"/{parts}"
            self._endings[parts] = [p for p in named if p == parts or p.endswith(tail)]
        return self._endings[parts]


class History:
    """Holds what git's commits and its index say. It outlives a listing, being slower to read."""

    def __init__(self, past: Past) -> None:
        self._root = past.root
        self._past = past
        self._renames = cache(self._past.renames)
        self.earlier_lines = cache(self._past.earlier_lines)

    @cached_property
    def removed(self) -> Paths:
        """These were deleted or moved at some time. One may have come back since."""
        return Paths(self._removals)

    @cached_property
    def _removals(self) -> dict[str, str]:
        return self._past.removals()

    def renamed_to(self, path: str) -> str | None:
        """Follows a file or a folder through git's renames, to where it is today."""
        for _ in range(_MOST_RENAMES):
            moved = self._next_name(path)
            if moved is None or (self._root / moved).exists():
                return moved
            path = moved
        return None

    def _next_name(self, path: str) -> str | None:
        if commit := self._removals.get(path):
            return self._renames(commit).get(path)
        # A folder has moved if most of the files that left it last went to one place.
        prefix = f"{path}/"
        inside = [file for file in self._removals if file.startswith(prefix)]
        if not inside:
            return None
        commit = self._removals[inside[0]]
        last = [file for file in inside if self._removals[file] == commit]
        places = [
            new.removesuffix(tail)
            for file in last
            if (new := self._renames(commit).get(file, "")).endswith(tail := file[len(path) :])
        ]
        return next((p for p in set(places) if 2 * places.count(p) > len(last)), None)


class Repository:
    """Paths are relative to `root`, with forward slashes.

    Whether a path exists is always read from the disk. All else is as it was when first asked, so
    an editor takes a new `Repository` when git's state changes.
    """

    def __init__(self, root: Path, history: History | None = None, *, use_git: bool = True) -> None:
        self.root = root
        self._past = Past(root, use_git)
        self.history = history or History(self._past)
        self._prefix = f"{root}{os.sep}"
        self._ignored: dict[str, bool] = {}

    @cached_property
    def files(self) -> list[str]:
        listed = self._past.files()
        return list(islice(self._walk(), _MOST_FILES_WITHOUT_GIT)) if listed is None else listed

    @cached_property
    def listed(self) -> Paths:
        return Paths(self.files)

    def exists(self, path: str) -> bool:
        return "\0" not in path and os.access(self._prefix + path, os.F_OK)

    def find(self, parts: str) -> Iterator[str]:
        """Yields the existing paths that end in these parts."""
        return filter(self.exists, self.listed.ending_in(parts))

    def once_had(self, path: str) -> bool:
        return path in self.listed.all or path in self.history.removed.all

    def is_ignored(self, path: str) -> bool:
        """Tells whether a path is one that a build or a person makes, and git leaves out."""
        self.ask_if_ignored([path])
        return self._ignored[path]

    def ask_if_ignored(self, paths: Iterable[str]) -> None:
        """Asks git about many paths at once, so that `is_ignored` need not ask about each."""
        new = [path for path in dict.fromkeys(paths) if path not in self._ignored]
        if not new:
            return
        # A rule such as `dist/` matches a missing path only if that is written as a folder.
        found = self._past.ignored([spelt for path in new for spelt in (path, f"{path}/")])
        for path in new:
            is_generated = not _GENERATED.isdisjoint(path.split("/")) and not self.once_had(path)
            matches = path in found or f"{path}/" in found
            self._ignored[path] = is_generated or (matches and path not in self.listed.all)

    def is_in_submodule(self, path: str) -> bool:
        """Tells whether a path lies in a submodule, which may not be checked out."""
        while path := posixpath.dirname(path):
            if path in self.listed.all:
                return path in self._file_set and (self.root / path).is_dir()
        return False

    @cached_property
    def _file_set(self) -> set[str]:
        return {file.rstrip("/") for file in self.files}

    def _walk(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _GENERATED]
            folder = Path(parent).relative_to(self.root)
            yield from ((folder / name).as_posix() for name in files)
