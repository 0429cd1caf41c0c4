"""Identifies a set-up file: which repository it is in, and how the agent reads it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from zelda.config.agents import AGENT_NAMES
from zelda.config.discovery import find_project_file, is_folder, repository_root
from zelda.language.agent import agent
from zelda.language.setup_files.repository import Repository
from zelda.language.sources import text_of
from zelda.setup.files import SetUp
from zelda.setup.layout import Layout

MARKDOWN = (".md", ".mdx")


@dataclass(frozen=True)
class SetUpFile:
    repository: Repository
    setup: SetUp
    path: str
    text: str
    readings: Sequence[SetUp] = ()
    """There is one for each of the project's agents. `setup` is among them."""

    @property
    def layout(self) -> Layout:
        return self.setup.scope.layout

    @cached_property
    def names(self) -> list[str]:
        """The names under which the agent finds the file in one of its own places."""
        return [n for n in self.setup.aliases(self.path) if self.layout.home_of(n) is not None]

    @property
    def is_setup(self) -> bool:
        return bool(self.names) or self.is_instructions or self.path in self.setup.reading.reach

    @property
    def is_loaded(self) -> bool:
        reach = self.setup.reading.reach.get(self.path)
        return bool(reach and reach.unprompted)

    @cached_property
    def is_instructions(self) -> bool:
        """Instructions describe this repository. A skill or a command may be written for any."""
        return self.path.lower().endswith(MARKDOWN) and self.setup.is_instructions(self.path)

    @property
    def is_prose(self) -> bool:
        """Tells whether the file is Markdown that the agent is meant to follow."""
        is_piece = self.path.endswith(MARKDOWN) and any(map(self.layout.classify, self.names))
        return is_piece or self.is_instructions

    @cached_property
    def is_about_a_submodule(self) -> bool:
        """A skill that names a submodule may describe files and scripts that git does not list."""
        paths = re.findall(
            r"(?m)^\s*path\s*=\s*(\S+)", text_of(self.repository.root / ".gitmodules")
        )
        return not self.is_instructions and any(path in self.text for path in paths)

    @cached_property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def home(self) -> str:
        """The folder in which the agent works when it reads this file."""
        return next((self.layout.home_of(name) or "" for name in self.names), "")

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self.folder}")

    @cached_property
    def bases(self) -> list[str]:
        """The folders that a path in the text may start from, the likeliest first."""
        parts = self.folder.split("/")
        above = ("/".join(parts[:depth]) for depth in range(len(parts), -1, -1))
        return list(dict.fromkeys([self.home, *above]))


def place_of(path: Path) -> tuple[Path, str] | None:
    """Returns the repository around a file or a folder, and the path within it, behind its links.

    Without git, the repository is the project's folder, or the folder whose set-up it is. A
    person's own set-up, in their home folder, describes no repository and gives None.
    """
    layout, home = agent().layout, Path.home().resolve()
    path = path.resolve()
    if path.is_relative_to(home):
        within = path.relative_to(home).as_posix()
        if any(agent(name).layout.home_of(within) == "" for name in AGENT_NAMES):
            return None
    folder = path if is_folder(path) else path.parent
    root = repository_root(folder)
    if not (root / ".git").exists():
        owner = layout.home_of(path.as_posix())
        if project := find_project_file(folder):
            root = project.parent
        elif owner and path.is_relative_to(owner):
            root = Path(owner)
        elif root == home or not any((root / name).exists() for name in layout.entry_names):
            return None
    return root, path.relative_to(root).as_posix()


def joined(base: str, written: str) -> str | None:
    """Returns where a path leads from a folder, or None if that is outside the repository."""
    path = posixpath.normpath(f"{base}/{written}" if base else written)
    return None if path == ".." or path.startswith(("../", "/")) else path
