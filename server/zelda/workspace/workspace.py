"""Makes a throwaway repository for one evaluation, and takes the diff of what was done in it."""

import asyncio
import contextlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from zelda.concurrency import in_thread
from zelda.errors import Code, ZeldaError
from zelda.git import SYMLINK, Entry, Store
from zelda.process import Executor
from zelda.records.evaluation import Evaluation
from zelda.workspace.listing import BY_PRODUCTS, ignore, is_by_product, record_tree
from zelda.workspace.places import remove_tree, workspaces_folder

TRACKING_FOLDER = "ledger"
"""This folder holds the git directory with which Zelda tracks a workspace's files."""
ASIDE_SUFFIX = ".again"
"""A second workspace of an evaluation has this ending, so that the first one is left alone."""
_IDENTITY = "[user]\nname = Zelda\nemail = zelda@localhost\n"


@dataclass(frozen=True)
class Seed:
    """Names one commit in a store of its own, which holds only what a workspace is made from."""

    folder: Path
    commit: str
    tree: str


@dataclass(frozen=True)
class File:
    content: bytes
    mode: str = "100644"


@dataclass(frozen=True)
class ChangedFile:
    """Holds a file's content before and after the agent's work. None means that it is absent."""

    path: str
    before: bytes | None
    after: bytes | None


async def read_files(store: Store, entries: Mapping[str, Entry | None]) -> dict[str, File | None]:
    blobs = [entry.blob for entry in entries.values() if entry]
    contents = iter(await store.read_blobs(blobs) if blobs else ())
    return {
        path: File(next(contents), entry.mode) if entry else None for path, entry in entries.items()
    }


async def files_between(store: Store, old: str, new: str) -> dict[str, File | None]:
    """Returns the files to write, and to remove, to turn one tree into another."""
    with explain_missing_snapshot(store):
        changes = await store.changes(old, new)
    return await read_files(store, {path: entry for path, (_, entry) in changes.items()})


async def changed_files(
    store: Store, old: str, new: str, only: str | None = None
) -> list[ChangedFile]:
    pairs = {
        path: pair for path, pair in (await store.changes(old, new)).items() if only in (None, path)
    }
    blobs = list({entry.blob for pair in pairs.values() for entry in pair if entry})
    content = dict(zip(blobs, await store.read_blobs(blobs), strict=True)) if blobs else {}
    return [
        ChangedFile(path, *(content[entry.blob] if entry else None for entry in pair))
        for path, pair in pairs.items()
    ]


async def make_seed(store: Store, tree: str, folder: Path) -> Seed:
    seed = Store(folder, store.execute)
    seed.create(borrow=store.folder.resolve())  # So nothing is written to the snapshot store.
    with explain_missing_snapshot(store):
        commit = await seed.commit(tree, "Initial commit")
        await seed.pack([commit], seed.incoming_pack)
    seed.stop_borrowing()
    await seed.index_incoming_pack()
    return Seed(folder, commit, tree)


@contextlib.contextmanager
def explain_missing_snapshot(store: Store) -> Iterator[None]:
    """Gives a clear error when git cannot find the snapshot that a stored evaluation names."""
    try:
        yield
    except ZeldaError as error:
        missing = "not a valid|not a tree object|bad (tree )?object|unable to read|is corrupt"
        if not re.search(missing, error.message):
            raise
        raise ZeldaError(
            Code.SNAPSHOT_MISSING,
            f"The code that this evaluation started from is not in {store.folder}",
            "Restore that folder from where the run was made, or run the suite again.",
        ) from None


class Workspace:
    """Holds the files that one agent works on.

    Zelda tracks them with a git directory of its own, which lies outside them. So an agent that
    commits, resets or removes `.git` changes nothing about its diff.
    """

    def __init__(self, folder: Path, name: str, project_folder: str, execute: Executor) -> None:
        self.folder = folder
        self.root = folder / "work" / (name or "project")
        self.project_folder = project_folder
        self._tracking_store = Store(folder / TRACKING_FOLDER, execute, work_tree=self.root)
        self._baseline = self._latest = ""
        self.left_out: list[str] = []
        """These are the new paths that the last `diff` left out because they are ignored."""
        self.ignored_at_start: set[str] = set()
        """These are the ignored paths that were there before the agent's work."""

    @property
    def cwd(self) -> Path:
        return self.root / self.project_folder

    async def create(self, seed: Seed) -> None:
        await self.remove()
        self.cwd.mkdir(parents=True)
        self._tracking_store.create(borrow=seed.folder)
        ignore(self._tracking_store, list(BY_PRODUCTS))
        await self._tracking_store.check_out(seed.tree)
        self._baseline = self._latest = seed.tree

        own = Store(self.root / ".git", self._tracking_store.execute)
        own.create(config=_IDENTITY)
        ignore(own, list(BY_PRODUCTS))
        packs = "objects/pack"
        await asyncio.to_thread(
            shutil.copytree, seed.folder / packs, own.folder / packs, dirs_exist_ok=True
        )
        shutil.copy2(self._tracking_store.folder / "index", own.folder / "index")
        (own.folder / "refs/heads/main").write_text(f"{seed.commit}\n")

    async def mark_baseline(self) -> None:
        """Marks the point from which changes are the agent's. What is ignored now stays ignored."""
        self.ignored_at_start = {
            path for path in await self._tracking_store.ignored() if "\n" not in path
        }
        literal = ["/" + re.sub(r"([*?\[\\ ])", r"\\\1", path) for path in self.ignored_at_start]
        ignore(self._tracking_store, [*BY_PRODUCTS, *literal])
        self._baseline = await self._record()

    async def diff(self, even_if_ignored: Callable[[str], bool] | None = None) -> bytes:
        """Returns the changes since the baseline as a patch.

        `even_if_ignored` picks new files that an edit of .gitignore must not be able to hide.
        """
        new = (
            set(await self._tracking_store.ignored()) - self.ignored_at_start
            if self.root.is_dir()
            else set()
        )
        if shown := set(filter(even_if_ignored, new)) if even_if_ignored else set():
            await self._tracking_store.add(shown)
        self.left_out = sorted(
            path for path in new - shown if not _only_by_products(self.root / path)
        )
        return await self._tracking_store.diff(self._baseline, await self._record())

    async def discard(self, folders: Iterable[str]) -> list[str]:
        """Removes those of these folders that exist, and returns them. It follows no link."""
        root = self.root.resolve()
        found = [
            name
            for name in folders
            if (root / name).is_dir() and (root / name).resolve() == root / name
        ]
        for name in found:
            await asyncio.to_thread(remove_tree, root / name)
        return found

    async def changes(self) -> list[ChangedFile]:
        """Returns the changed files of the last `diff` or `apply`, with their content."""
        return await changed_files(self._tracking_store, self._baseline, self._latest)

    async def lay(self, files: Mapping[str, File | None]) -> None:
        """Writes files into the workspace, and removes those given as None."""

        def lay_all() -> None:
            # Removals come first, so that a file can take the place of a folder.
            for path, file in sorted(files.items(), key=lambda item: item[1] is not None):
                _lay(self.root, Path(path), file)

        await in_thread(lay_all)

    def changes_by(self, files: Mapping[str, File | None]) -> list[ChangedFile]:
        """Returns what laying these files would change."""
        changes = (
            ChangedFile(path, _content(self.root / path), file.content if file else None)
            for path, file in files.items()
        )
        return [change for change in changes if change.before != change.after]

    async def apply(self, patch: bytes) -> list[str]:
        """Applies an agent's stored changes, and returns the paths that they touch."""
        if not patch:
            return []
        before = await self._record()
        await self._tracking_store.apply(patch)
        return list(await self._tracking_store.changes(before, await self._record()))

    async def _record(self) -> str:
        self._latest = await record_tree(self._tracking_store, self.root)
        return self._latest

    async def remove(self) -> None:
        await asyncio.to_thread(remove_tree, self.folder)


def _lay(root: Path, path: Path, file: File | None) -> None:
    """Replaces a link that is in the way, instead of writing through it."""
    folders = [root / folder for folder in reversed(path.parents[:-1])]
    if obstacle := next((one for one in folders if one.is_symlink() or one.is_file()), None):
        if file is None:
            return
        obstacle.unlink()
    target = root / path
    if target.is_dir() and not target.is_symlink():
        remove_tree(target)
    target.unlink(missing_ok=True)
    if file is None:
        with contextlib.suppress(OSError):  # As in git, a folder goes with its last file.
            for folder in reversed(folders):
                folder.rmdir()
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.mode == SYMLINK:
        target.symlink_to(os.fsdecode(file.content))
    else:
        with target.open("xb") as written:
            written.write(file.content)
        target.chmod(int(file.mode[-3:], 8))


def _content(path: Path) -> bytes | None:
    """As in git, a link's content is its target."""
    if path.is_symlink():
        return os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else None


def _only_by_products(path: Path) -> bool:
    if is_by_product(path.name):
        return True
    return path.is_dir() and not path.is_symlink() and all(map(_only_by_products, path.iterdir()))


def workspace_of(
    evaluation: Evaluation, project: str, execute: Executor, *, aside: bool = False
) -> Workspace:
    """Returns the workspace of an evaluation. `project` is the project's key."""
    origin = evaluation.provenance
    assert origin
    folder = workspaces_folder(project) / (evaluation.id + ASIDE_SUFFIX if aside else evaluation.id)
    return Workspace(folder, origin.repository_name, origin.project_folder, execute)
