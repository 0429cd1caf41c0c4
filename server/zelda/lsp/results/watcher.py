"""Notice what happens in the projects' results, whoever caused it, and tell the client.

Results are read on a thread of their own, so that typing never waits for them.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pygls.lsp.server import LanguageServer

from zelda.config.discovery import is_folder
from zelda.config.project import Project
from zelda.lsp.client import supports
from zelda.lsp.diagnostics.checker import Checker

if TYPE_CHECKING:
    from zelda.commands.catalog import Catalog
    from zelda.experiment.digest import RunDigest

T = TypeVar("T")
RunFollower = Callable[["Watcher", Project, str], Awaitable[None]]
_POLL_SECONDS = 1


class Watcher:
    def __init__(self, server: LanguageServer, checker: Checker) -> None:
        self.server = server
        self.has_views = False
        """This is true if the client draws runs itself, from the `zelda/…` notifications."""
        self.checker = checker
        self._catalogs: dict[Path, Catalog] = {}
        self._loader = ThreadPoolExecutor(1)
        self._reader = ThreadPoolExecutor(1)
        self._followed: set[tuple[Path, str]] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, *, has_views: bool) -> None:
        self.has_views = has_views
        self._tasks.add(asyncio.create_task(self._poll()))

    async def load(self, importer: Callable[[], T]) -> T:
        """Call a function that imports part of Zelda, on a thread so that typing never waits."""
        return await asyncio.get_running_loop().run_in_executor(self._loader, importer)

    async def read(self, job: Callable[[], T]) -> T:
        """Run a job on the reading thread, which alone may call a catalog's methods."""
        return await asyncio.get_running_loop().run_in_executor(self._reader, job)

    def digests(self, project: Project) -> "list[RunDigest]":
        """Give what the runs showed at the last look."""
        catalog = self._catalogs.get(project.results_dir)
        return catalog.digests if catalog else []

    async def look(self, project: Project) -> "Catalog":
        if (folder := project.results_dir) not in self._catalogs:
            made = (await self.load(_import_catalog))(folder)
            self._catalogs.setdefault(folder, made)
        catalog = self._catalogs[folder]
        before = catalog.digests
        if await self.read(catalog.refresh):
            for sharing in {project.root} | {
                other.root for other in self.checker.projects if other.results_dir == folder
            }:
                self.tell("runsChanged", uri=sharing.as_uri())
            if catalog.digests != before:
                self.redraw()
            for id, entry in catalog.entries.items():
                if entry.row.progress:
                    await self.follow(project, id)
        return catalog

    async def follow(self, project: Project, id: str) -> None:
        show_progress, announce = await self.load(_import_following)
        if (key := (project.results_dir, id)) in self._followed:
            return
        self._followed.add(key)
        self.tell("runStarted", uri=project.root.as_uri(), id=id)

        async def to_its_end() -> None:
            try:
                await show_progress(self, project, id)
            finally:
                self._followed.discard(key)
            await announce(self, project, id)

        self._tasks.add(task := asyncio.create_task(to_its_end()))
        task.add_done_callback(self._tasks.discard)

    def tell(self, what: str, **facts: str) -> None:
        if self.has_views:
            self.server.protocol.notify(f"zelda/{what}", facts)

    def redraw(self) -> None:
        if supports(self.server, "workspace.code_lens.refresh_support"):
            self.server.workspace_code_lens_refresh(None)
        if supports(self.server, "workspace.inlay_hint.refresh_support"):
            self.server.workspace_inlay_hint_refresh(None)

    async def _poll(self) -> None:
        known: object = {}
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if known != (known := self.checker.file_stamps):
                self.tell("projectsChanged")
            for project in self.checker.projects:
                if project.results_dir in self._catalogs or is_folder(project.results_dir):
                    try:
                        await self.look(project)
                    except Exception:  # One project's trouble must not end all watching.
                        logging.getLogger(__name__).exception("The results could not be read")


def _import_catalog() -> "type[Catalog]":
    from zelda.commands.catalog import Catalog

    return Catalog


def _import_following() -> tuple[RunFollower, RunFollower]:
    from zelda.lsp.results.following import announce, show_progress

    return show_progress, announce
