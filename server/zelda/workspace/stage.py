"""A second workspace, from which the container of a reopened shell starts.

A devcontainer's configuration can run commands on this machine, so no container starts from files
that an agent has worked on. They are laid over it once it runs.
"""

import filecmp
import os
import shutil
from pathlib import Path

from zelda.workspace.places import remove_tree


def stage_folder(folder: Path) -> Path:
    return folder / "stage"


def lay_over(root: Path, stage: Path) -> list[str]:
    """Make `stage` a copy of `root`, and give the paths that this changed."""
    kept, fresh = _files(root), _files(stage)
    differing = {path for path in kept & fresh if not _same(root / path, stage / path)}
    remove_tree(stage)
    shutil.copytree(root, stage, symlinks=True)
    return [".git", *sorted(differing | (kept ^ fresh))]


def take_back(stage: Path, root: Path) -> None:
    outdated = root.rename(stage.with_name(f"{stage.name}.outdated"))
    stage.rename(root)
    remove_tree(outdated)


def _files(root: Path) -> set[str]:
    found = set()
    for parent, folders, files in os.walk(root):
        if Path(parent) == root and ".git" in folders:
            folders.remove(".git")
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found |= {Path(parent, name).relative_to(root).as_posix() for name in files + links}
    return found


def _same(one: Path, other: Path) -> bool:
    if one.lstat().st_mode != other.lstat().st_mode:
        return False
    if one.is_symlink():
        return one.readlink() == other.readlink()
    return filecmp.cmp(one, other, shallow=False)
