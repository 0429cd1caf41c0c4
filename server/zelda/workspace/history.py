"""Stores the code of a commit, from this repository or another, as a tree among the snapshots."""

import contextlib
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout, Store
from zelda.setup.files import Scope
from zelda.workspace.places import cache_folder, remove_tree
from zelda.workspace.snapshot import Snapshot, record_files

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|[^/\\]{2,}:")


@dataclass(frozen=True)
class Revision:
    commit: str
    tree: str
    repository_name: str


class History:
    """Turns refs into trees. It clones each repository once, and reads each commit once."""

    def __init__(
        self, project: Project, snapshot: Snapshot, store: Store, inform: Callable[[str], None]
    ) -> None:
        self.warnings: list[str] = []
        self._project = project
        self._snapshot = snapshot
        self._store = store
        self._inform = inform
        self._clones: dict[str, Checkout] = {}
        self._trees: dict[str, str] = {}
        self._revisions: dict[tuple[str, str | None], Revision] = {}
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    async def revision(self, ref: str, repo: str | None = None) -> Revision:
        if (ref, repo) not in self._revisions:
            self._revisions[ref, repo] = await self._read(ref, repo)
        return self._revisions[ref, repo]

    async def _read(self, ref: str, repo: str | None) -> Revision:
        checkout = await self._clone(repo) if repo else self._own(ref)
        # A clone has the other branches only under origin/.
        commit = await checkout.resolve(ref) or (repo and await checkout.resolve(f"origin/{ref}"))
        if not commit:
            raise ZeldaError(
                Code.REF_NOT_FOUND,
                f"No commit, branch or tag '{ref}' in {_redact(repo or str(checkout.root))}",
                "Correct, commit or fetch it. A shallow clone, as in CI, lacks older commits.",
            )
        if commit not in self._trees:
            if repo:
                await checkout.switch(commit)
            folder = self._scratch()
            files = await self._export(checkout, commit, folder / "files")
            draft = self._store.over(folder / "files", index=folder / "index")
            scope = Scope(self._snapshot.scope.layout, "") if repo else self._snapshot.scope
            self._trees[commit] = await record_files(
                draft,
                files,
                scope,
                self._snapshot.private,
                self._snapshot.runs,
                home=None if repo else checkout.root,
            )
            remove_tree(folder)
        return Revision(commit, self._trees[commit], checkout.root.name)

    async def is_as_committed(self, path: str, commit: str) -> bool:
        """Tells whether git sees no difference between a file on disk and in one of its commits."""
        return await self._own(commit).is_as_committed(path, commit)

    def _own(self, ref: str) -> Checkout:
        if self._snapshot.head is None:
            raise ZeldaError(
                Code.REF_NOT_FOUND,
                f"'{ref}' cannot be found, because the project is not in a git repository",
                "Use the working tree, or commit the project to git.",
            )
        return Checkout(self._snapshot.root, self._store.execute)

    async def _clone(self, repo: str) -> Checkout:
        if repo not in self._clones:
            self._inform(f"Cloning {_redact(repo)}")
            source = repo if _REMOTE.match(repo) else str(self._project.path(repo))
            name = re.split(r"[/\\:]", source.rstrip("/\\"))[-1].removesuffix(".git")
            clone = Checkout(self._scratch() / (name.strip(".") or "repo"), self._store.execute)
            try:
                await clone.clone_from(source)
            except ZeldaError as error:
                raise ZeldaError(
                    Code.CLONE_FAILED,
                    f"Could not clone {_redact(repo)}\n{_redact(error.message)}",
                    "Check the address. Zelda never asks for a password: use a credential helper "
                    "or an SSH agent, so that `git clone` works without a prompt.",
                ) from None
            self._clones[repo] = clone
        return self._clones[repo]

    async def _export(self, checkout: Checkout, commit: str, folder: Path) -> list[str]:
        """Writes out a commit with the user's own filters, so LFS files arrive as content."""
        folder.mkdir(parents=True, exist_ok=True)
        files = []
        for path, entry in (
            await checkout.export(commit, folder, self._scratch() / "index")
        ).items():
            if not entry.is_submodule:
                files.append(path)
                continue
            nested = Checkout(checkout.root / path, checkout.execute)
            if (nested.root / ".git").exists() and await nested.resolve(entry.blob):
                files += [
                    f"{path}/{p}" for p in await self._export(nested, entry.blob, folder / path)
                ]
            else:
                self.warnings.append(
                    f"The submodule {path} is empty at {commit[:10]}: its commit is missing."
                )
        return files

    def _scratch(self) -> Path:
        cache_folder().mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="history-", dir=cache_folder()))
        self._cleanup.callback(remove_tree, folder)
        return folder


def _redact(text: str) -> str:
    """Removes the user name and password from each address in a text."""
    return re.sub(r"(?<=://)[^/@\s]*@", "", text)
