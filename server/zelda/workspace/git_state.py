"""Reads a workspace's own repository, which came out of a sandbox.

Its configuration and hooks can name programs, so git is never pointed at it. Git gets a directory
of ours instead, which has a copy of its refs and index and borrows its objects.
"""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.git import Entry, Store
from zelda.process import Command, Executor

_ANSWER_SECONDS = 60


@dataclass(frozen=True)
class GitState:
    committed: dict[str, Entry] = field(default_factory=dict)
    staged: dict[str, Entry] = field(default_factory=dict)
    unpushed: list[str] = field(default_factory=list)
    stashed: bool = False
    detached: bool = False


async def read_git_state(root: Path, execute: Executor) -> GitState:
    theirs = root / ".git"
    if not os.path.lexists(theirs):
        return GitState()
    with tempfile.TemporaryDirectory(prefix="zelda-git-") as scratch:
        ours = Store(Path(scratch), execute)
        ours.create(borrow=theirs)
        _copy_state(theirs, ours.folder)
        refs = (await _git(ours, "for-each-ref", "--format=%(refname)")).split()
        head = (ours.folder / "HEAD").read_text("utf-8", errors="replace").strip()
        detached = not head.startswith("ref: ")
        born = detached or head.removeprefix("ref: ") in refs
        unpushed = await _git(
            ours, "rev-list", "--exclude=refs/stash", "--all", "--not", "--remotes"
        )
        staged = {}
        for line in (await _git(ours, "ls-files", "--stage", "-z")).split("\0")[:-1]:
            facts, path = line.split("\t", 1)
            staged[path] = Entry(*facts.split()[:2])
        committed = await ours.entries("HEAD") if born else {}
        return GitState(committed, staged, unpushed.split(), "refs/stash" in refs, detached)


def _copy_state(theirs: Path, ours: Path) -> None:
    if theirs.is_symlink() or not (theirs / "HEAD").is_file() or (theirs / "reftable").exists():
        raise _unreadable(f"{theirs} is not a plain git directory")
    files = [theirs / name for name in ("HEAD", "index", "packed-refs", "shallow")]
    if not (theirs / "refs").is_symlink():
        files += [Path(at, name) for at, _, names in os.walk(theirs / "refs") for name in names]
    for file in files:
        if file.is_file() and not file.is_symlink():
            copy = ours / file.relative_to(theirs)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


async def _git(store: Store, *arguments: str) -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {
        "GIT_DIR": str(store.folder),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    command = Command(["git", *arguments], cwd=store.folder, env=env, timeout=_ANSWER_SECONDS)
    done = await store.execute(command)
    if not done.ok:
        raise _unreadable(f"git {arguments[0]} failed: {done.stderr.strip()}")
    return os.fsdecode(done.stdout)


def _unreadable(cause: str) -> ZeldaError:
    return ZeldaError(Code.GIT_FAILED, cause, "Look at the workspace's .git, or remove it.")
