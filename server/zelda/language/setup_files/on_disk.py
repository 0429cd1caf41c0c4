"""Reads all the set-up files of a repository from disk, with an editor's unsaved text on top."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from zelda.config.discovery import find_project_file, is_file
from zelda.language.agent import agent, agents_of
from zelda.language.projects import FileStamp, stamps
from zelda.language.setup_files.repository import Repository
from zelda.language.sources import load_project_leniently
from zelda.setup.files import Scope, SetUp, is_within
from zelda.setup.layout import Layout
from zelda.yamldoc.reader import MAX_BYTES

_READ = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".json", ".yaml", ".yml", ".toml")


def layouts_at(repository: Repository, folder: str) -> list[Layout]:
    """Returns a layout for each agent of the project around `folder`, its own agent's first."""
    project = find_project_file(repository.root / folder)
    if not (project and project.is_relative_to(repository.root)):
        return [agent().layout]
    return _layouts(repository, project, stamps([project])[project])


@lru_cache(maxsize=16)
def _layouts(repository: Repository, project: Path, stamp: FileStamp) -> list[Layout]:
    return [one.layout for one in agents_of(load_project_leniently(project))]


def read_setup(
    repository: Repository, folder: str, unsaved: Mapping[str, str], layout: Layout | None = None
) -> SetUp:
    """Reads it as a session does that starts in the project around `folder`, or at the root."""
    root = repository.root
    project = find_project_file(root / folder)
    start = project.parent if project and project.is_relative_to(root) else root
    layout = layout or layouts_at(repository, folder)[0]
    scope = Scope(layout, "/".join(start.relative_to(root).parts))
    names, links = _entries(repository, scope)
    setup = SetUp(scope, {}, links)

    def exists(name: str) -> bool:
        return not name.startswith("../") and is_file(root / name)

    wanted, seen = {*names, *unsaved}, set[str]()
    while wanted:
        seen |= wanted
        for name in sorted(wanted):
            if name in unsaved:
                setup.files[name] = unsaved[name].encode(errors="replace")
            elif (content := _content(repository.root / name)) is not None:
                setup.files[name] = content
        setup = setup.with_imports(exists)
        wanted = set(setup.imported) - seen
    return setup


@lru_cache(maxsize=4)
def _entries(repository: Repository, scope: Scope) -> tuple[list[str], dict[str, str]]:
    """Returns the files in the set-up's own places or behind its links, and those links."""
    root = repository.root
    names, links = [], {}
    for name in filter(scope.holds, repository.files):
        if not os.path.islink(root / name):  # noqa: PTH114
            names.append(name)
        elif (target := Path(os.path.realpath(root / name))).is_relative_to(root):
            links[name] = target.relative_to(root).as_posix()
            names += _behind(repository, links[name])
    return [name for name in dict.fromkeys(names) if name.lower().endswith(_READ)], links


def _behind(repository: Repository, target: str) -> Iterator[str]:
    if is_file(repository.root / target):
        yield target
    else:
        yield from (name for name in repository.files if is_within(name, target))


def _content(file: Path) -> bytes | None:
    return _read(file, stamps([file])[file])


@lru_cache(maxsize=4096)
def _read(file: Path, stamp: FileStamp) -> bytes | None:
    with contextlib.suppress(OSError):
        if is_file(file):
            with file.open("rb") as opened:
                return opened.read(MAX_BYTES)
    return None
