"""Names the folders in which Zelda keeps everything but results."""

import contextlib
import hashlib
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from zelda.git import Store
from zelda.process import Executor
from zelda.records.files import write_atomically

INDEX_CACHE = "index"
"""This file of the store holds the last snapshot's file times. It may be deleted at any time."""


def cache_folder() -> Path:
    chosen = os.environ.get("ZELDA_CACHE_DIR")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("zelda")
    ).resolve()


def project_key(root: Path) -> str:
    """Returns a short name that tells one project's workspaces from another's."""
    return hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:12]


def repository_of(project_root: Path, project_folder: str) -> Path:
    """Returns the root that a snapshot was taken from, given the project's folder within it.

    This is no search for `.git`: a stored patch is relative to the root that the run recorded.
    """
    root = project_root.resolve()
    return [root, *root.parents][len(Path(project_folder).parts)]


def seeds_folder(key: str) -> Path:
    return cache_folder() / "seeds" / key


def workspaces_folder(key: str) -> Path:
    return cache_folder() / "workspaces" / key


def store_folder(project_root: Path) -> Path:
    return project_root / ".zelda/snapshots"


def open_store(project_root: Path, execute: Executor) -> Store:
    folder = store_folder(project_root)
    # Some git commands read the index without needing it, and would fail on a damaged one.
    store = Store(folder, execute, index=folder / "no-index")
    store.create()
    # This keeps a run out of `git status`, with or without `zelda init`.
    ignore = folder.parent / ".gitignore"
    if not (ignore.exists() and ignore.stat().st_size):
        ignore.write_text("*\n")
    return store


@contextlib.contextmanager
def using_store(project_root: Path, execute: Executor) -> Iterator[Store]:
    """Opens the store, and keeps `zelda clean` from dropping objects that no result names yet."""
    store = open_store(project_root, execute)
    mark = store.folder / "users" / uuid.uuid4().hex
    mark.parent.mkdir(exist_ok=True)
    with contextlib.ExitStack() as held:
        held.callback(_remove_mark, mark)
        with FileLock(store.folder / "clean.lock"):
            held.enter_context(FileLock(mark))
        yield store


@contextlib.contextmanager
def lock_store(project_root: Path) -> Iterator[bool]:
    """Makes new users of the store wait, and yields whether it has none now."""
    folder = store_folder(project_root)
    with FileLock(folder / "clean.lock"):
        alone = True
        for mark in list(folder.glob("users/*")):
            try:
                with FileLock(mark, timeout=0):
                    pass
            except Timeout:
                alone = False
            else:
                _remove_mark(mark)  # Its user was killed.
        yield alone


def _remove_mark(mark: Path) -> None:
    with contextlib.suppress(OSError):
        mark.unlink()


@contextlib.contextmanager
def throwaway_store(project_root: Path, execute: Executor) -> Iterator[Store]:
    """Yields a store that can read the project's, and that is removed with all that it gains."""
    with using_store(project_root, execute) as lasting:
        folder = Path(tempfile.mkdtemp(dir=lasting.folder))
        try:
            store = replace(lasting, folder=folder, index=folder / "no-index")
            store.create(borrow=lasting.folder.resolve())
            with contextlib.suppress(OSError):
                shutil.copy2(lasting.folder / INDEX_CACHE, folder / INDEX_CACHE)
            yield store
        finally:
            remove_tree(folder)


def note_results_folder(project_root: Path, folder: Path) -> None:
    """Remembers where results lie, because they still need the store after `resultsDir` changes."""
    root, folder = project_root.resolve(), folder.resolve()
    path = os.fsencode(folder.relative_to(root) if folder.is_relative_to(root) else folder)
    note = store_folder(root) / "results" / hashlib.sha256(path).hexdigest()[:12]
    note.parent.mkdir(exist_ok=True)
    write_atomically(note, path)


def results_folders(project_root: Path, current: Path) -> set[Path]:
    """Returns every folder that may hold results which need the project's store."""
    root = project_root.resolve()
    notes = store_folder(root).glob("results/[!.]*")
    earlier = {root / os.fsdecode(note.read_bytes()) for note in notes}
    return {current.resolve(), root / ".zelda/runs", *earlier}


def remove_tree(folder: Path) -> None:
    """Removes a folder of ours, even where a tool made parts of it read-only, as Go does."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                if not path.is_symlink():
                    with contextlib.suppress(OSError):
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)
