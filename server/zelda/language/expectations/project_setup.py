"""Reads a project's set-up for the checks of its YAML files, which run at every keystroke."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from zelda.config.agents import AGENT_NAMES
from zelda.config.discovery import repository_root
from zelda.config.project import Project
from zelda.language.agent import agent, agent_with
from zelda.language.projects import GENERATED_FOLDERS, FileStamp, stamps
from zelda.language.setup_files.on_disk import read_setup
from zelda.language.setup_files.repository import Repository
from zelda.language.sources import names_in
from zelda.setup.files import SetUp
from zelda.setup.pieces import pieces

_CALLED = {"skill": "skill", "agent": "sub-agent", "command": "command", "mcp": "MCP server"}


@dataclass(frozen=True)
class ProjectSetUp:
    setup: SetUp
    stamps: dict[Path, FileStamp]
    """While these stay the same, so does the set-up."""

    @cached_property
    def names(self) -> dict[str, str]:
        return callable_names(self.setup)


_known: dict[Path, ProjectSetUp] = {}


def project_setup(project: Project) -> ProjectSetUp:
    folder = project.root.resolve()
    known = _known.get(folder)
    if known is None or stamps(known.stamps) != known.stamps:
        known = _known[folder] = _read(folder)
    return known


def callable_names(setup: SetUp) -> dict[str, str]:
    """Returns the kind of each skill, sub-agent, command and server, under each of its names."""
    return {
        name: _CALLED[piece.kind]
        for piece in pieces(setup)
        if piece.kind in _CALLED
        for name in sorted(agent_with(setup.scope.layout).names_of(piece, setup))
        if name.isprintable()
    }


def _read(folder: Path) -> ProjectSetUp:
    root = repository_root(folder)
    listing = _SetUpListing(root, use_git=False)
    setup = read_setup(listing, "/".join(folder.relative_to(root).parts), {})
    # A folder's stamp shows a new file in it. Elsewhere, a new file shows once git knows of it.
    folders = {root / above for name in listing.files for above in Path(name).parents}
    files = (root / name for name in setup.files)
    return ProjectSetUp(setup, stamps([folder, root / ".git/index", *folders, *files]))


class _SetUpListing(Repository):
    """Lists only what has a name that the agent looks for, which is quick and needs no git."""

    @cached_property
    def files(self) -> list[str]:
        entries, found = (
            {n for name in AGENT_NAMES for n in agent(name).layout.entry_names},
            dict[Path, None](),
        )
        for parent, folders, files in os.walk(self.root):
            for name in (name for name in entries if name in folders or name in files):
                self._add(Path(parent, name), found)
            folders[:] = [name for name in folders if name[0] != "." and _is_written(name)]
        return [path.relative_to(self.root).as_posix() for path in found]

    def _add(self, path: Path, found: dict[Path, None]) -> None:
        if path in found or not path.is_relative_to(self.root):
            return
        found[path] = None
        if path.is_symlink():
            self._add(Path(os.path.realpath(path)), found)
        elif not os.path.lexists(path / ".git"):  # A worktree holds a copy of the whole project.
            for name in filter(_is_written, names_in(path)):
                self._add(path / name, found)


def _is_written(name: str) -> bool:
    return name not in GENERATED_FOLDERS
