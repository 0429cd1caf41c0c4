"""What the features share: the client's options and settings, the projects, and their results."""

from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from zelda.config.discovery import find_project_file, repository_folders
from zelda.config.project import Project
from zelda.lsp.checker import Checker
from zelda.lsp.watcher import Watcher


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.checker = Checker(server)
        self.watcher = Watcher(server, self.checker)
        self.trusted = True
        self.demos: set[Path] = set()
        """The demo projects that it has made, whose runs are scripted."""
        self._settings: dict[str, Any] = {}

        @server.feature(types.INITIALIZE)
        def initialize(params: types.InitializeParams) -> None:
            options = _mapping(params.initialization_options)
            self.trusted = options.get("trusted") is not False
            self.watcher.start(has_views=options.get("views") is True)

        @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
        def configure(params: types.DidChangeConfigurationParams) -> None:
            self._settings = _mapping(_mapping(params.settings).get("zelda"))
            self.watcher.redraw()
            self.watcher.tell("projectsChanged")  # The scheduler decides where they run.

    @property
    def shows_results(self) -> bool:
        return self._settings.get("showResults") is not False

    def scheduler_for(self, project: Project) -> str | None:
        address = self._settings.get("scheduler")
        if isinstance(address, str) and project.root not in self.demos:
            return address.strip() or None
        return None

    async def owners(self, file: Path) -> list[Project]:
        """The projects whose set-up a Markdown file could be part of."""
        if not self.shows_results or file.suffix not in (".md", ".mdx"):
            return []
        await self.checker.surveyed()
        if nearest := find_project_file(file.parent):
            self.checker.adopt(nearest.parent)
            return [project for project in self.checker.projects if project.root == nearest.parent]
        projects = self.checker.projects
        return [p for p in projects if file.is_relative_to(repository_folders(p.root)[-1])]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
