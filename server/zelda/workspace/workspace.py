"""A throwaway repository for one evaluation, and the diff of what was done in it."""

import asyncio
import contextlib
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.git import Entry, Store
from zelda.process import Executor
from zelda.records.evaluation import Evaluation
from zelda.workspace.listing import BY_PRODUCTS, ignore, is_by_product, record_tree
from zelda.workspace.places import remove_tree, workspaces_folder
from zelda.workspace.trees import edit_tree

ASIDE = ".again"
_IDENTITY = "[user]\nname = Zelda\nemail = zelda@localhost\n"


@dataclass(frozen=True)
class Seed:
    """One commit in a store of its own: all that a workspace is made from, and no more."""

    folder: Path
    commit: str
    tree: str


@dataclass(frozen=True)
class File:
    content: bytes
    mode: str = "100644"


@dataclass(frozen=True)
class Changed:
    """A file's content on either side of the agent's work; None where it does not exist."""

    path: str
    before: bytes | None
    after: bytes | None


async def read_files(store: Store, entries: Mapping[str, Entry | None]) -> dict[str, File | None]:
    blobs = [entry.blob for entry in entries.values() if entry]
    contents = iter(await store.read_blobs(blobs) if blobs else ())
    return {
        path: File(next(contents), entry.mode) if entry else None for path, entry in entries.items()
    }


async def changed_files(store: Store, old: str, new: str, only: str | None = None) -> list[Changed]:
    pairs = {
        path: pair for path, pair in (await store.changes(old, new)).items() if only in (None, path)
    }
    blobs = list({entry.blob for pair in pairs.values() for entry in pair if entry})
    content = dict(zip(blobs, await store.read_blobs(blobs), strict=True)) if blobs else {}
    return [
        Changed(path, *(content[entry.blob] if entry else None for entry in pair))
        for path, pair in pairs.items()
    ]


async def make_seed(store: Store, tree: str, folder: Path) -> Seed:
    seed = Store(folder, store.execute)
    seed.create()
    with from_snapshots(store):
        commit = await store.commit(tree, "Initial commit")
    await store.pack([commit], seed.inbox)
    await seed.take_in()
    return Seed(folder, commit, tree)


@contextlib.contextmanager
def from_snapshots(store: Store) -> Iterator[None]:
    """Explains git's failure to find what a stored evaluation names."""
    try:
        yield
    except ZeldaError as error:
        if not re.search("not a valid|bad object", error.message):
            raise
        raise ZeldaError(
            Code.SNAPSHOT_MISSING,
            f"The code that this evaluation started from is not in {store.folder}",
            "Restore that folder from where the run was made, or run the suite again.",
        ) from None


class Workspace:
    """Zelda reads the files through its own git directory, the ledger, kept outside them.

    So an agent that commits, resets or removes `.git` changes nothing about its diff.
    """

    def __init__(self, folder: Path, name: str, project_folder: str, execute: Executor) -> None:
        self.folder = folder
        self.root = folder / "work" / (name or "project")
        self.project_folder = project_folder
        self._ledger = Store(folder / "ledger", execute, work_tree=self.root)
        self._baseline = self._latest = ""
        self.left_out: list[str] = []
        """What the last `diff` found new in ignored paths."""
        self._ignored: set[str] = set()

    @property
    def cwd(self) -> Path:
        return self.root / self.project_folder

    async def create(self, seed: Seed) -> None:
        await self.remove()
        self.cwd.mkdir(parents=True)
        self._ledger.create(borrow=seed.folder)
        ignore(self._ledger, list(BY_PRODUCTS))
        await self._ledger.check_out(seed.tree)
        self._baseline = self._latest = seed.tree

        own = Store(self.root / ".git", self._ledger.execute)
        own.create(config=_IDENTITY)
        ignore(own, list(BY_PRODUCTS))
        packs = "objects/pack"
        await asyncio.to_thread(
            shutil.copytree, seed.folder / packs, own.folder / packs, dirs_exist_ok=True
        )
        shutil.copy2(self._ledger.folder / "index", own.folder / "index")
        (own.folder / "refs/heads/main").write_text(f"{seed.commit}\n")

    async def mark_baseline(self) -> None:
        """From here on, changes are the agent's. What is ignored now stays ignored."""
        self._ignored = {path for path in await self._ledger.ignored() if "\n" not in path}
        literal = ["/" + re.sub(r"([*?\[\\ ])", r"\\\1", path) for path in self._ignored]
        ignore(self._ledger, [*BY_PRODUCTS, *literal])
        self._baseline = await self._record()

    async def diff(self, even_if_ignored: Callable[[str], bool] | None = None) -> bytes:
        """`even_if_ignored` picks new files that an edit of .gitignore must not be able to hide."""
        new = set(await self._ledger.ignored()) - self._ignored if self.root.is_dir() else set()
        if shown := set(filter(even_if_ignored, new)) if even_if_ignored else set():
            await self._ledger.add(shown)
        self.left_out = sorted(
            path for path in new - shown if not _only_by_products(self.root / path)
        )
        return await self._ledger.diff(self._baseline, await self._record())

    async def changes(self) -> list[Changed]:
        """The files of the last `diff` or `apply`, with their content."""
        return await changed_files(self._ledger, self._baseline, self._latest)

    async def lay(self, files: Mapping[str, File | None]) -> None:
        """Through git, which replaces a link in the way rather than write through it."""
        entries = {
            path: Entry(file.mode, await self._ledger.write_blob(file.content)) if file else None
            for path, file in files.items()
        }
        await self._ledger.check_out(await edit_tree(self._ledger, await self._record(), entries))

    async def apply(self, patch: bytes) -> list[str]:
        """Lay an agent's stored changes over the files, and give the paths that they touch."""
        if not patch:
            return []
        before = await self._record()
        await self._ledger.apply(patch)
        return list(await self._ledger.changes(before, await self._record()))

    async def _record(self) -> str:
        self._latest = await record_tree(self._ledger, self.root)
        return self._latest

    async def remove(self) -> None:
        await asyncio.to_thread(remove_tree, self.folder)


def _only_by_products(path: Path) -> bool:
    if is_by_product(path.name):
        return True
    return path.is_dir() and not path.is_symlink() and all(map(_only_by_products, path.iterdir()))


def workspace_of(
    evaluation: Evaluation, project: str, execute: Executor, *, aside: bool = False
) -> Workspace:
    """Where an evaluation of the project with this key works."""
    origin = evaluation.provenance
    assert origin
    folder = workspaces_folder(project) / (evaluation.id + ASIDE * aside)
    return Workspace(folder, origin.repository_name, origin.project_folder, execute)
