"""What `setupCommand` made of one workspace, kept for a suite's other trials where that is safe."""

import asyncio
import mmap
import os
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from zelda.workspace.places import remove_tree
from zelda.workspace.workspace import Workspace

# Python's installers tie an environment, which may lie elsewhere, to the workspace's own path.
_PYTHON = ("pyproject.toml", "setup.py", "Pipfile", "environment.yml")


class Prepared:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = asyncio.Lock()
        self._reusable: bool | None = None

    async def provide(self, workspace: Workspace, set_up: Callable[[], Awaitable[bool]]) -> None:
        """`set_up` runs the command, and says whether it left no process running."""
        async with self._lock:
            if self._reusable is None:
                before = await asyncio.to_thread(_stamps, workspace.root)
                idle = await set_up()
                self._reusable = idle and await asyncio.to_thread(self._keep, workspace, before)
                return
        if self._reusable:
            await asyncio.to_thread(_copy, self._folder, workspace.root)
        else:
            await set_up()

    def _keep(self, workspace: Workspace, before: dict[Path, int]) -> bool:
        if any(
            (folder / name).exists()
            for folder in (workspace.root, workspace.cwd)
            for name in _PYTHON
        ):
            return False
        changed = [
            path for path, stamp in _stamps(workspace.root).items() if before.get(path) != stamp
        ]
        # With no change here, all that the command did lies elsewhere, where no copy reaches.
        if not changed or any(
            _mentions(path, os.fsencode(workspace.folder.name)) for path in changed
        ):
            return False
        try:
            _copy(workspace.root, self._folder)
        except OSError:  # Such as a socket, or a file that cannot be read.
            return False
        return True


def _copy(source: Path, target: Path) -> None:
    """Into the folder as it is, which a sandbox may already have as its own."""
    target.mkdir(parents=True, exist_ok=True)
    for child in target.iterdir():
        remove_tree(child) if child.is_dir() and not child.is_symlink() else child.unlink()
    shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)


def _stamps(root: Path) -> dict[Path, int]:
    paths = (
        Path(parent, name) for parent, folders, files in os.walk(root) for name in folders + files
    )
    return {path: path.lstat().st_mtime_ns for path in paths}


def _mentions(path: Path, place: bytes) -> bool:
    """A copy of such a file would lead back to the first workspace."""
    if path.is_symlink():
        return place in os.fsencode(path.readlink())
    if not (path.is_file() and os.access(path, os.R_OK) and path.stat().st_size):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(place) >= 0
