"""Decide what to check next: what is being typed in, then the rest of its project.

One task does all the checking, a file at a time and between two messages. A check always reads the
file as it is at that moment, so none can publish stale findings, and a request never waits for more
than one file.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pygls.lsp.server import LanguageServer

from zelda.config.discovery import PROJECT_FILES, find_project_file, is_file
from zelda.config.project import Project
from zelda.language.projects import FileStamp, project_folders, stamps
from zelda.language.sources import Source, identify, sources_of
from zelda.lsp.buffers import OpenFiles
from zelda.lsp.diagnostics.publishing import Publisher

_PAUSE_SECONDS = 0.001  # Waiting messages are read in this pause between two checks.
# Not every client watches files, and those that do say nothing of a renamed folder's content.
_POLL_SECONDS = 1


@dataclass
class _CheckedProject:
    sources: dict[Path, Source] = field(default_factory=dict)
    stamps: dict[Path, FileStamp] = field(default_factory=dict)

    @property
    def config(self) -> Project:
        return next(iter(self.sources.values())).project


class Checker:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._publisher = Publisher(server)
        self._projects: dict[Path, _CheckedProject] = {}
        self._edited: dict[Path, None] = {}
        self._to_scan: dict[Path, None] = {}
        self._to_check: dict[Path, Source] = {}
        self._deleted: set[Path] = set()
        self._quiet_at = 0.0
        self._last_cost = 0.0
        self._walks = 0
        self._wake = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def projects(self) -> list[Project]:
        return [project.config for _, project in sorted(self._projects.items())]

    @property
    def file_stamps(self) -> dict[Path, FileStamp]:
        return {path: p.stamps[path] for p in self._projects.values() for path in p.sources}

    async def wait_for_projects(self) -> None:
        """Wait until `projects` has all that there are."""
        while self._walks or self._to_scan:
            await asyncio.sleep(10 * _PAUSE_SECONDS)

    def adopt(self, root: Path) -> None:
        """Start checking a project, which may lie outside the workspace."""
        if root not in self._projects:
            self._scan(root)
            self._start()

    def edited(self, path: Path) -> None:
        self._deleted.discard(path)
        self._edited[path] = None
        # A keystroke that is already on its way would make this check useless. The slower the
        # last check was, the longer it pays to wait for one.
        self._quiet_at = time.monotonic() + 2 * _PAUSE_SECONDS + min(self._last_cost / 10, 0.05)
        if path.name in PROJECT_FILES:
            self._to_scan[path.parent] = None
        self._start()

    def opened(self, path: Path) -> None:
        self.edited(path)
        self._adopt_owner(path)

    def closed(self, path: Path) -> None:
        """Check the file on disk from now on."""
        self._edited.pop(path, None)
        if not any(path in project.sources for project in self._projects.values()):
            self._publisher.clear(path)
        self.changed_on_disk(path, deleted=not is_file(path))

    def changed_on_disk(self, path: Path, *, deleted: bool) -> None:
        if deleted:
            self._deleted.add(path)
            self._edited.pop(path, None)
            self._publisher.clear(path)
        else:
            self._deleted.discard(path)
        known = [p.sources[path] for p in self._projects.values() if path in p.sources]
        if known and not deleted and path.name not in PROJECT_FILES:
            self._to_check[path] = known[0]
        else:
            self._to_scan |= {
                root: None
                for root, project in self._projects.items()
                if path in project.stamps or path.parent in project.stamps
            }
            if not deleted:
                self._adopt_owner(path)
        self._start()

    async def add_folder(self, folder: Path) -> None:
        self._walks += 1
        try:
            roots = await asyncio.to_thread(project_folders, folder)
        finally:
            self._walks -= 1
        self._to_scan |= dict.fromkeys(roots)
        self._start()

    def remove_folder(self, folder: Path) -> None:
        for root in [root for root in self._projects if root.is_relative_to(folder)]:
            self._forget(self._projects.pop(root).sources)
        self._start()

    def _adopt_owner(self, path: Path) -> None:
        source = identify(path, OpenFiles(self._server).read) if path.is_absolute() else None
        if (
            source
            and path not in self._projects.get(source.project.root, _CheckedProject()).sources
        ):
            self._to_scan[source.project.root] = None

    def _start(self) -> None:
        self._tasks = self._tasks or [
            asyncio.create_task(job) for job in (self._work(), self._poll())
        ]
        self._wake.set()

    async def _work(self) -> None:
        while await self._wake.wait():
            await asyncio.sleep(max(self._quiet_at - time.monotonic(), _PAUSE_SECONDS))
            if time.monotonic() >= self._quiet_at:
                try:
                    self._do_one()
                except Exception:  # One file's trouble must not end all checking.
                    logging.getLogger(__name__).exception("A check failed")

    def _do_one(self) -> None:
        if self._edited:
            started = time.monotonic()
            self._publisher.check_open(_take_first(self._edited))
            self._last_cost = time.monotonic() - started
        elif self._to_scan:
            self._scan(_take_first(self._to_scan))
        elif self._to_check:
            source = next(iter(self._to_check.values()))
            self._check(_take_first(self._to_check), source)
        else:
            self._wake.clear()

    def _check(self, path: Path, source: Source) -> None:
        if path in self._deleted:
            return
        if path in OpenFiles(self._server):
            self._publisher.check_open(path)
        elif is_file(path):
            self._publisher.check_on_disk(source)

    def _scan(self, root: Path) -> None:
        """List a project's files anew, and check them all, the open ones first."""
        files, before = OpenFiles(self._server), self._projects.pop(root, _CheckedProject())
        project = _CheckedProject()
        if root.is_absolute() and (file := find_project_file(root)) and file.parent == root:
            with contextlib.suppress(OSError):
                project.sources = {source.path: source for source in sources_of(file, files.read)}
        if project.sources:
            config = project.config
            project.stamps = stamps([root, config.test_dir, config.results_dir, *project.sources])
            if config.config.expect:
                from zelda.language.expectations.project_setup import project_setup  # Slow to load.

                project.stamps |= project_setup(config).stamps
            self._projects[root] = project
        self._deleted -= {path for path in project.sources if path not in before.sources}
        self._forget(before.sources.keys() - project.sources.keys())
        first = {path: source for path, source in project.sources.items() if path in files}
        self._to_check = first | self._to_check | project.sources
        unsaved = (path for path in files if path.is_relative_to(root) and path not in first)
        self._edited |= {path: None for path in unsaved if path not in self._deleted}

    def _forget(self, paths: Iterable[Path]) -> None:
        files = OpenFiles(self._server)
        for path in paths:
            self._to_check.pop(path, None)
            self._publisher.clear(path)
            if not is_file(path):
                self._deleted.add(path)
            elif path in files and path not in self._deleted:
                self._edited[path] = None

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            for root, project in list(self._projects.items()):
                now = await asyncio.to_thread(stamps, list(project.stamps))
                changed = [path for path, stamp in now.items() if stamp != project.stamps[path]]
                project.stamps = now
                for path in changed:
                    if path in project.sources:
                        self.changed_on_disk(path, deleted=now[path] is None)
                    else:
                        self._to_scan[root] = None
                        self._wake.set()


def _take_first(queue: dict[Path, None] | dict[Path, Source]) -> Path:
    path = next(iter(queue))
    del queue[path]
    return path
