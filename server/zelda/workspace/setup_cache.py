"""Reuses what `setupCommand` made of one workspace for other trials, where that is safe."""

import asyncio
import contextlib
import mmap
import os
import shutil
from collections.abc import Awaitable, Callable, Collection, Iterator
from pathlib import Path

from zelda.concurrency import in_thread
from zelda.workspace.places import remove_tree
from zelda.workspace.workspace import Workspace

# Python's installers tie an environment, which may lie elsewhere, to the workspace's own path.
_PYTHON = ("pyproject.toml", "setup.py", "Pipfile", "environment.yml")
_PACKAGE_FOLDERS = ("node_modules", ".venv")
_Listing = dict[str, tuple[int, ...]]


class SetupCache:
    def __init__(self, folder: Path, *, one_place: bool = False, keep: bool = True) -> None:
        """With `one_place` every workspace has the same path, so even a venv can be reused.

        Installed packages are then not copied, but lent to one workspace at a time.

        Without `keep` no copy is made, and the command runs for each workspace.
        """
        self.one_place = one_place
        self._folder = folder
        self._lock = asyncio.Lock()
        self._reusable: bool | None = None if keep else False
        self._lent: dict[Path, _Listing] = {}

    @property
    def has_copy(self) -> bool:
        """Tells whether `provide` will replace all of a workspace's files."""
        return bool(self._reusable)

    async def provide(self, workspace: Workspace, set_up: Callable[[], Awaitable[bool]]) -> None:
        """Prepares a workspace. `set_up` runs the command, and is true if no process stayed."""
        async with self._lock:
            if self._reusable is None:
                before = {} if self.one_place else await asyncio.to_thread(_stamps, workspace.root)
                idle = await set_up()
                self._reusable = idle and await in_thread(self._keep, workspace, before)
                return
        if self._reusable:
            await in_thread(self._restore, workspace)
        else:
            await set_up()

    async def take_back(self, workspace: Workspace) -> None:
        """Saves the lent packages from a workspace that is about to be removed.

        If anything has altered them, the command runs again for the next workspace.
        """
        if self._lent and not await in_thread(self._shelve):
            self._lent, self._reusable = {}, None

    def _shelf(self, number: int) -> Path:
        return self._folder.with_name(f"{self._folder.name}-packages-{number}")

    def _shelve(self) -> bool:
        with contextlib.suppress(OSError):
            for number, (folder, listing) in enumerate(self._lent.items()):
                if folder.is_symlink() or not _tidy(folder, listing):
                    return False
                remove_tree(self._shelf(number))
                folder.rename(self._shelf(number))
            return True
        return False

    def _restore(self, workspace: Workspace) -> None:
        _copy(self._folder, workspace.root)
        for number, folder in enumerate(self._lent):
            self._shelf(number).rename(folder)

    def _keep(self, workspace: Workspace, before: dict[Path, int]) -> bool:
        if not (self.one_place or _can_move(workspace, before)):
            return False
        places = (workspace.root, workspace.cwd) if self.one_place else ()
        folders = {place / name for place in places for name in _PACKAGE_FOLDERS}
        folders = {folder for folder in folders if folder.is_dir() and not folder.is_symlink()}
        try:
            _copy(workspace.root, self._folder, without=folders)
            self._lent = {folder: dict(_entries(folder)) for folder in folders}
        except OSError:  # There may be a socket, or a file that cannot be read.
            return False
        return True


def _can_move(workspace: Workspace, before: dict[Path, int]) -> bool:
    """Tells whether what the command made would also work under another workspace's path."""
    folders = (workspace.root, workspace.cwd)
    if any((folder / name).exists() for folder in folders for name in _PYTHON):
        return False
    changed = [path for path, stamp in _stamps(workspace.root).items() if before.get(path) != stamp]
    place = os.fsencode(workspace.folder.name)
    # With no change here, all that the command did lies elsewhere, where no copy reaches.
    return bool(changed) and not any(_mentions(path, place) for path in changed)


def _entries(folder: Path | str) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yields each path with what an edit would change. Python checks its own caches itself."""
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            status = entry.stat(follow_symlinks=False)
            yield entry.path, (status.st_mode, status.st_size, status.st_mtime_ns)
        elif entry.name != "__pycache__":
            yield entry.path, ()
            yield from _entries(entry.path)


def _tidy(folder: Path, listing: _Listing) -> bool:
    """Removes what a folder has gained, and tells whether the rest is as it was listed."""
    now = dict(_entries(folder))
    for path in sorted(now.keys() - listing.keys(), reverse=True):
        Path(path).unlink() if now.pop(path) else remove_tree(Path(path))
    return now == listing


def _copy(source: Path, target: Path, without: Collection[Path] = ()) -> None:
    """Keeps the target folder itself, because a sandbox may already be using it."""
    target.mkdir(parents=True, exist_ok=True)
    for child in target.iterdir():
        remove_tree(child) if child.is_dir() and not child.is_symlink() else child.unlink()

    def left_out(parent: str, _: list[str]) -> list[str]:
        return [folder.name for folder in without if folder.parent == Path(parent)]

    shutil.copytree(source, target, symlinks=True, ignore=left_out, dirs_exist_ok=True)


def _stamps(root: Path) -> dict[Path, int]:
    paths = (
        Path(parent, name) for parent, folders, files in os.walk(root) for name in folders + files
    )
    return {path: path.lstat().st_mtime_ns for path in paths}


def _mentions(path: Path, place: bytes) -> bool:
    """Tells whether a file names the workspace's path, so that a copy would lead back there."""
    if path.is_symlink():
        return place in os.fsencode(path.readlink())
    if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(place) >= 0
