"""The features share the client's options and settings, the projects, and their results."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.discovery import find_project_file, repository_root
from zelda.config.project import Project
from zelda.lsp.buffers import OpenFiles
from zelda.lsp.diagnostics.checker import Checker
from zelda.lsp.diagnostics.setup_files import SetUpChecker
from zelda.lsp.results.audits import Audits
from zelda.lsp.results.watcher import Watcher

if TYPE_CHECKING:
    from zelda.lsp.results.trim import Dimmed


class ServerState:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.checker = Checker(server)
        self.setup_checker = SetUpChecker(server, lambda: self.trusted, self._dimming)
        self.watcher = Watcher(server, self.checker)
        self.audits = Audits(server, self.watcher.redraw)
        self.trusted = True
        self._settings: dict[str, Any] = {}

        @server.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            options = _mapping(params.initialization_options)
            self.trusted = options.get("trusted") is not False
            self.watcher.start(has_views=options.get("views") is True)

        @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
        def configure(params: types.DidChangeConfigurationParams) -> None:
            self._settings = _mapping(_mapping(params.settings).get("zelda"))
            if not self.shows_sessions:
                self.audits.forget()
            self.watcher.redraw()
            self.watcher.tell("projectsChanged")  # The scheduler decides where they run.

    @property
    def shows_results(self) -> bool:
        return self._settings.get("showResults") is not False

    @property
    def shows_sessions(self) -> bool:
        """No log is read unless the user has switched this on."""
        return self.trusted and self._settings.get("showSessions") is True

    def scheduler_for(self, project: Project) -> str | None:
        address = self._settings.get("scheduler")
        if isinstance(address, str) and not project.is_demo:
            return address.strip() or None
        return None

    async def owners(self, file: Path) -> list[Project]:
        """Find the projects whose set-up a Markdown file could be part of."""
        if not self.shows_results or file.suffix not in (".md", ".mdx"):
            return []
        await self.checker.wait_for_projects()
        if nearest := find_project_file(file.parent):
            self.checker.adopt(nearest.parent)
            return [project for project in self.checker.projects if project.root == nearest.parent]
        projects = self.checker.projects
        return [p for p in projects if file.is_relative_to(repository_root(p.root))]

    async def needless(self, file: Path) -> "list[Dimmed]":
        """Find the pieces of an open file that a trim has shown can go."""
        digests = self.watcher.digests
        if not any(run.trim for project in self.checker.projects for run in digests(project)):
            return []
        from zelda.lsp.results.trim import dimmed  # The catalog has loaded all that this needs.

        # What one project can do without, another that shares the file may need.
        projects, files = await self.owners(file), OpenFiles(self.server)
        if len(projects) != 1 or file not in files:
            return []
        return await dimmed(projects[0], digests(projects[0]), file, files.text(file))

    async def _dimming(self, file: Path) -> list[types.Diagnostic]:
        return [one.diagnostic for one in await self.needless(file)]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
