"""Follows a session while it runs: which call changes which file, and whether it may end."""

import asyncio
import posixpath
import time
from collections.abc import Callable, Collection

from zelda.agents.protocol import Agent
from zelda.config.resolution import ResolvedSuite
from zelda.grading.expectations.check import check
from zelda.grading.expectations.evaluating import conduct_of, globs_to_watch
from zelda.grading.expectations.fingerprints import FilesHere, Fingerprints, look_inside, start_of
from zelda.grading.expectations.paths import matches
from zelda.records.transcript import Transcript, Watched
from zelda.sandbox.local import LocalSandbox
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.workspace import Workspace


class ExpectationWatcher:
    """Looks only at the files that an expectation names, and not at all where none does."""

    def __init__(
        self, suite: ResolvedSuite, agent: Agent, sandbox: Sandbox, workspace: Workspace
    ) -> None:
        self._suite, self._agent, self._sandbox, self._workspace = suite, agent, sandbox, workspace
        self._globs = globs_to_watch(suite.expectations)
        self._here = FilesHere(workspace.cwd, self._globs)
        self._last: Fingerprints | None = None
        self._changes: dict[str, list[str]] = {}
        self._seconds = 0.0
        self._one_at_a_time = asyncio.Lock()

    @property
    def looks_at_files(self) -> bool:
        return bool(self._globs)

    async def start(self) -> None:
        if self._globs:
            self._last = await self._look()

    async def after_call(self, id: str) -> None:
        async with self._one_at_a_time:
            started = time.monotonic()
            before, now = self._last, await self._look()
            self._last = now
            if before is not None and now is not None:
                self._changes[id] = sorted({path for path, _ in before.items() ^ now.items()})
            self._seconds += time.monotonic() - started

    def has_seen_enough(self, transcript: Callable[[], Transcript]) -> bool:
        if not self._suite.is_probe:
            return False
        so_far = transcript().with_watched(self.watched())
        conduct = conduct_of(so_far, None, self._agent, self._suite, self._workspace.project_folder)
        return all(one.settled for one in check(self._suite.expect or (), conduct))

    def watched(self) -> Watched:
        ignored = {*self._workspace.ignored_at_start, *self._workspace.left_out}
        return Watched(
            root=self._sandbox.root,
            globs=self._globs,
            changes={
                id: [path for path in paths if self._counts(path, ignored)]
                for id, paths in self._changes.items()
            },
            duration_ms=round(self._seconds * 1000),
        )

    def _counts(self, path: str, ignored: Collection[str]) -> bool:
        """What a build leaves in an ignored folder counts only for a glob that starts there."""
        whole = posixpath.join(self._workspace.project_folder, path)
        places = (one for one in ignored if f"{whole}/".startswith(one.rstrip("/") + "/"))
        if not (place := next(places, None)):
            return True
        starts = (start_of(glob) for glob in self._globs if matches([glob], path))
        inside = (posixpath.join(self._workspace.project_folder, start, "") for start in starts)
        return any(start.startswith(place.rstrip("/") + "/") for start in inside)

    async def _look(self) -> Fingerprints | None:
        if isinstance(self._sandbox, LocalSandbox):
            return await asyncio.to_thread(self._here.look)
        return await look_inside(self._sandbox, self._globs)
