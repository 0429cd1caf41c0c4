"""Where Zelda keeps what is not a result."""

import contextlib
import hashlib
import os
import shutil
import stat
from pathlib import Path

import platformdirs

from zelda.git import Store
from zelda.process import Executor


def cache_folder() -> Path:
    chosen = os.environ.get("ZELDA_CACHE_DIR")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("zelda")
    ).resolve()


def project_key(root: Path) -> str:
    """A short name that tells one project's workspaces from another's."""
    return hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]


def repository_of(project_root: Path, project_folder: str) -> Path:
    root = project_root.resolve()
    return [root, *root.parents][len(Path(project_folder).parts)]


def seeds_folder(key: str) -> Path:
    return cache_folder() / "seeds" / key


def workspaces_folder(key: str) -> Path:
    return cache_folder() / "workspaces" / key


def open_store(project_root: Path, execute: Executor) -> Store:
    store = Store(project_root / ".zelda/snapshots", execute)
    store.create()
    # So that a run never shows in `git status`, with or without `zelda init`.
    if not (ignore := store.folder.parent / ".gitignore").exists():
        ignore.write_text("*\n")
    return store


def remove_tree(folder: Path) -> None:
    """Remove a folder of ours, even where a tool made parts of it read-only, as Go does."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                if not path.is_symlink():
                    with contextlib.suppress(OSError):
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)
