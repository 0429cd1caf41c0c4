"""What `setupCommand` made of one workspace, kept for a suite's other trials where that is safe."""

import asyncio
import mmap
import os
import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from zelda.workspace.places import remove_tree
from zelda.workspace.workspace import Workspace


class Prepared:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = asyncio.Lock()
        self._reusable: bool | None = None

    async def provide(self, workspace: Workspace, set_up: Callable[[], Awaitable[bool]]) -> None:
        """`set_up` runs the command, and says whether it left no process running."""
        async with self._lock:
            if self._reusable is None:
                self._reusable = await set_up() and await asyncio.to_thread(self._keep, workspace)
                return
        if self._reusable:
            await asyncio.to_thread(_copy, self._folder, workspace.root)
        else:
            await set_up()

    def _keep(self, workspace: Workspace) -> bool:
        """A virtual environment names its own place, and a copy would lead back to the first."""
        if _mentions(workspace.root, os.fsencode(workspace.folder.name)):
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


def _mentions(root: Path, place: bytes) -> bool:
    for parent, folders, files in os.walk(root):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink():
                if place in os.fsencode(path.readlink()):
                    return True
            elif path.is_file() and os.access(path, os.R_OK) and path.stat().st_size:
                with (
                    path.open("rb") as file,
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
                ):
                    if content.find(place) >= 0:
                        return True
    return False
