"""A workspace that was handed to a person, and what they have changed in it since."""

import contextlib
import json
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
from zelda.workspace.workspace import Seed

_FILE = "handover.json"


@dataclass(frozen=True)
class _Handover:
    name: str
    seed: list[str]
    tree: str
    """The files as the person got them, the agent's patch included."""
    commits: list[str]


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[bool]:
    """Whether we have the workspace to ourselves. The system frees a lock however we end."""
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
    """The person's files. None for a workspace that only an agent has worked in."""
    handover = _load(folder)
    return folder / "work" / handover.name if handover else None


def handed_seed(folder: Path) -> Seed | None:
    handover = _load(folder)
    return Seed(Path(handover.seed[0]), *handover.seed[1:]) if handover else None


async def hand_over(folder: Path, root: Path, seed: Seed, execute: Executor) -> None:
    commits = (await read_git_state(root, execute)).unpushed
    tree = await record_tree(Store(folder / "ledger", execute, work_tree=root), root)
    handover = _Handover(root.name, [str(seed.folder), seed.commit, seed.tree], tree, commits)
    write_atomically(folder / _FILE, json.dumps(asdict(handover)).encode())


async def personal_work(folder: Path, execute: Executor) -> list[str]:
    """What would be lost with the workspace, in words. The agent's patch is in the results."""
    handover, root = _load(folder), handed_root(folder)
    if not (handover and root):
        return []
    ledger = Store(folder / "ledger", execute)
    try:
        state = await read_git_state(root, execute)
        given = await ledger.entries(handover.tree)
        now = await ledger.entries(await record_tree(ledger.over(root), root))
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
