"""Records a workspace that was handed to a person, and finds what they have changed since."""

import contextlib
import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from zelda.errors import ZeldaError
from zelda.git import Entry, Store
from zelda.process import Executor
from zelda.records.files import write_atomically
from zelda.workspace.git_state import read_git_state
from zelda.workspace.listing import record_tree
from zelda.workspace.places import remove_tree
from zelda.workspace.workspace import TRACKING_FOLDER, Seed

_FILE = "handover.json"


@dataclass(frozen=True)
class _Handover:
    name: str
    seed: list[str]
    tree: str
    """This tree holds the files as the person got them, the agent's patch included."""
    commits: list[str]


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Tries to lock a workspace, and yields whether we have it to ourselves.

    The system frees the lock however this process ends.
    """
    locks = folder.parent.with_name(f"{folder.parent.name}.locks")
    locks.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(locks / folder.name, timeout=0))
        except Timeout:
            free = False
        else:
            free = True
        yield free


def handed_root(folder: Path) -> Path | None:
    """Returns the folder of the person's files, or None if only an agent has worked here."""
    handover = _load(folder)
    return folder / "work" / handover.name if handover else None


def handed_seed(folder: Path) -> Seed | None:
    handover = _load(folder)
    return Seed(Path(handover.seed[0]), *handover.seed[1:]) if handover else None


async def hand_over(folder: Path, root: Path, seed: Seed, execute: Executor) -> None:
    commits = (await read_git_state(root, execute)).unpushed
    tree = await record_tree(Store(folder / TRACKING_FOLDER, execute, work_tree=root), root)
    handover = _Handover(root.name, [str(seed.folder), seed.commit, seed.tree], tree, commits)
    write_atomically(folder / _FILE, json.dumps(asdict(handover)).encode())


async def personal_work(folder: Path, execute: Executor) -> list[str]:
    """Says in words what would be lost with the workspace.

    The agent's patch does not count, because it is in the results.
    """
    handover, root = _load(folder), handed_root(folder)
    if not (handover and root):
        return []
    tracking_store = Store(folder / TRACKING_FOLDER, execute)
    try:
        state = await read_git_state(root, execute)
        given = await tracking_store.entries(handover.tree)
        now = await tracking_store.entries(await record_tree(tracking_store.over(root), root))
    except (ZeldaError, OSError):
        return ["a git state that cannot be read"]

    def is_new(path: str, entry: Entry | None) -> bool:
        return entry not in (given.get(path), state.committed.get(path))

    uncommitted = any(is_new(path, now.get(path)) for path in given | now) or any(
        is_new(path, entry) for path, entry in state.staged.items()
    )
    found = {
        "uncommitted changes": uncommitted,
        "stashes": state.stashed,
        "unpushed commits": not set(state.unpushed) <= set(handover.commits),
        "a detached head": state.detached,
    }
    return [what for what, present in found.items() if present]


def _load(folder: Path) -> _Handover | None:
    file = folder / _FILE
    return _Handover(**json.loads(file.read_bytes())) if file.exists() else None


def stage_folder(folder: Path) -> Path:
    """Returns the folder where a reopened workspace is prepared, apart from the person's files."""
    return folder / "stage"


def copy_to_stage(root: Path, stage: Path) -> list[str]:
    """Makes `stage` a copy of `root`, and returns the paths that this changed."""
    kept, fresh = _files(root), _files(stage)
    differing = {path for path in kept & fresh if not _same(root / path, stage / path)}
    remove_tree(stage)
    shutil.copytree(root, stage, symlinks=True)
    return [".git", *sorted(differing | (kept ^ fresh))]


def move_back_from_stage(stage: Path, root: Path) -> None:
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
