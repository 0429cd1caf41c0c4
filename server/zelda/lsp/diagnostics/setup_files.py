"""Check the open set-up files, and answer requests in them.

The work runs in a thread of its own, because git may take seconds over a large repository and the
other files must not wait for that.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.lsp.buffers import OpenFiles, Positions, path_of
from zelda.lsp.diagnostics.publishing import diagnostics_of
from zelda.yamldoc.finding import Finding

if TYPE_CHECKING:
    from zelda.language.setup_files.file import SetUpFile
    from zelda.language.setup_files.repositories import Repositories

T = TypeVar("T")
_SUFFIXES = (".md", ".mdx", ".mdc", ".json", ".toml")
# A file that the text names can go at any time, and no editor reports that.
_POLL_SECONDS = 2


def setup_findings(file: "SetUpFile") -> list[Finding]:
    from zelda.language.setup_files.collect import findings_in

    return findings_in(file)


class SetUpChecker:
    def __init__(
        self,
        server: LanguageServer,
        is_trusted: Callable[[], bool],
        from_results: Callable[[Path], Awaitable[list[types.Diagnostic]]],
    ) -> None:
        self._from_results = from_results
        self._server = server
        self._is_trusted = is_trusted
        self._thread = ThreadPoolExecutor(1, "set-up")
        self._repositories: Repositories | None = None
        self._waiting: dict[Path, None] = {}
        self._showing: dict[Path, tuple[str, int | None, list[types.Diagnostic]]] = {}
        self._wake = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def edited(self, path: Path) -> None:
        if _may_be_setup(path):
            self._waiting = {path: None} | self._waiting
            self._task = self._task or asyncio.create_task(self._work())
            self._wake.set()

    def opened(self, path: Path) -> None:
        """A file that is opened or saved may be new, so the repository is listed again."""
        if self._repositories:
            self._thread.submit(self._repositories.notice, path)
        self.edited(path)

    def closed(self, path: Path) -> None:
        self._waiting.pop(path, None)
        if shown := self._showing.pop(path, None):
            self._send(shown[0], [], None)

    async def ask(self, uri: str, question: Callable[["SetUpFile", Positions], T]) -> T | None:
        """Put a question to an open set-up file. Any other file gives None."""
        files, path = OpenFiles(self._server), path_of(uri)
        if path is None or path not in files or not _may_be_setup(path):
            return None
        text = files.text(path)
        positions = files.positions(text)

        def answer() -> T | None:
            from zelda.language.setup_files.repositories import Repositories

            self._repositories = self._repositories or Repositories(use_git=self._is_trusted())
            file = self._repositories.open_file(path, text)
            return question(file, positions) if file else None

        return await asyncio.get_running_loop().run_in_executor(self._thread, answer)

    async def _work(self) -> None:
        while True:
            try:
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._wake.wait()
            except TimeoutError:
                self._waiting = dict.fromkeys(filter(_may_be_setup, OpenFiles(self._server)))
            self._wake.clear()
            while self._waiting:
                path = next(iter(self._waiting))
                del self._waiting[path]
                try:
                    await self._check(path)
                except Exception:  # One file's trouble must not end all checking.
                    logging.getLogger(__name__).exception("A check failed")

    async def _check(self, path: Path) -> None:
        uri = OpenFiles(self._server).uri(path)

        def diagnostics(file: "SetUpFile", positions: Positions) -> list[types.Diagnostic]:
            return diagnostics_of(lambda: setup_findings(file), uri, positions)

        found = await self.ask(uri, diagnostics)
        if found is not None:
            found += await self._from_results(path)
        files = OpenFiles(self._server)
        if path in self._waiting or path not in files:
            return  # It was edited or closed in the meantime.
        if found is None:
            self.closed(path)
        elif self._showing.get(path) != (shown := (uri, files.version(path), found)):
            self._showing[path] = shown
            self._send(uri, found, files.version(path))

    def _send(self, uri: str, found: list[types.Diagnostic], version: int | None) -> None:
        params = types.PublishDiagnosticsParams(uri, found, version)
        self._server.text_document_publish_diagnostics(params)


def _may_be_setup(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_absolute()
