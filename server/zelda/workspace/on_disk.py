"""The set-up as it lies on disk, read without git, for an editor that has one of its files open."""

import contextlib
import os
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from zelda.config.discovery import files_in, is_file, is_folder, repository_folders
from zelda.config.project import Project
from zelda.setup.files import SetUp, is_personal, is_within
from zelda.workspace.listing import is_by_product
from zelda.workspace.snapshot import inside, scope_of
from zelda.workspace.trees import named_imports

_HOMES = ("CLAUDE.md", "AGENTS.md", ".claude")
_DEEPEST = 12  # A link out of the repository can lead in a circle.


def repository_root(project: Project) -> Path:
    return repository_folders(project.root.resolve())[-1]


def place_of(file: Path, root: Path) -> str | None:
    """As a snapshot names it: behind its links, unless they lead out of the repository."""
    return inside(file.resolve(), root) or inside(file, root)


def read_setup(project: Project, path: str, content: bytes) -> SetUp:
    """Its Markdown, with `content` at `path`. Where that is a skill, the skill's other files."""
    root = repository_root(project)
    setup = SetUp(scope := scope_of(project, root))
    skill = posixpath.dirname(path) if posixpath.basename(path) == "SKILL.md" else None
    wanted = {posixpath.join(folder, name) for folder in scope.chain for name in _HOMES}
    wanted |= {skill or path} if scope.holds(path) else set()
    seen: set[str] = set()
    while wanted:
        seen |= wanted
        for name in (name for start in wanted for name in _walk(root, start, setup.links)):
            if name == path:
                setup.files[name] = content
            elif name.endswith((".md", ".mdx")) or (skill and is_within(name, skill)):
                with contextlib.suppress(OSError):
                    setup.files[name] = (root / name).read_bytes()
        imported = {name for name in named_imports(setup) if not name.startswith("../")}
        setup = replace(setup, imported=frozenset(filter(lambda n: is_file(root / n), imported)))
        wanted = {*setup.imported, *setup.links.values()} - seen
    return setup


def _walk(root: Path, path: str, links: dict[str, str]) -> Iterator[str]:
    here = root / path
    if is_by_product(here.name) or is_personal(path) or path.endswith(".claude/worktrees"):
        return
    if os.path.islink(here) and (target := inside(Path(os.path.realpath(here)), root)):  # noqa: PTH114
        links[path] = target
    elif is_file(here):
        yield path
    elif is_folder(here) and path.count("/") < _DEEPEST:
        for child in files_in(here):
            yield from _walk(root, posixpath.join(path, child.name), links)
