"""Reads the set-up from disk, without git, for an editor that has one of its files open."""

import contextlib
import os
import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from zelda.config.discovery import files_in, is_file, is_folder, repository_root
from zelda.config.project import Project
from zelda.setup.files import SetUp, is_within
from zelda.setup.layout import Layout
from zelda.workspace.listing import is_by_product
from zelda.workspace.snapshot import inside, scope_of

_DEEPEST = 12  # A link out of the repository can lead in a circle.


def place_of(file: Path, root: Path) -> str | None:
    """Names a file as a snapshot does: behind its links, unless they leave the repository."""
    return inside(file.resolve(), root) or inside(file, root)


def read_setup(project: Project, layout: Layout, path: str, content: bytes) -> SetUp:
    """Reads the set-up's Markdown, with `content` at `path`. A skill there is read whole."""
    root = repository_root(project.root.resolve())
    setup = SetUp(scope := scope_of(project, layout, root))
    skill = posixpath.dirname(path) if posixpath.basename(path) == "SKILL.md" else None
    wanted = {posixpath.join(folder, name) for folder in scope.chain for name in layout.entry_names}
    wanted |= {skill or path} if scope.holds(path) else set()
    if (home := layout.home_of(path)) is not None:  # What lies beside a file decides if it loads.
        wanted |= {posixpath.join(home, name) for name in layout.entry_names}

    def is_needed(name: str, known: SetUp) -> bool:
        in_the_skill = bool(skill and is_within(name, skill))
        is_markdown = name.endswith((".md", ".mdx"))
        return is_markdown or name in known.imported or layout.reads(name) or in_the_skill

    return _read(root, setup, wanted, {path: content}, is_needed)


def read_whole_setup(
    project: Project, layout: Layout, listed: Collection[str] | None, opened: Mapping[str, bytes]
) -> SetUp:
    """Reads all that a launch would take as the set-up, with the `opened` files' content.

    `listed` has the paths that git does not ignore. Without it, no nested file is found.
    """
    root = repository_root(project.root.resolve())
    setup = SetUp(scope := scope_of(project, layout, root))
    wanted = {posixpath.join(folder, name) for folder in scope.chain for name in layout.entry_names}
    wanted |= {*scope.extra, *filter(scope.holds, listed or ())}
    taken = {path.rstrip("/") for path in [*(listed or ()), *scope.extra]}

    def is_needed(name: str, known: SetUp) -> bool:
        while name and name not in taken:
            name = posixpath.dirname(name)
        return listed is None or bool(name)

    return _read(root, setup, wanted, opened, is_needed)


def _read(
    root: Path,
    setup: SetUp,
    wanted: set[str],
    opened: Mapping[str, bytes],
    is_needed: Callable[[str, SetUp], bool],
) -> SetUp:
    seen: set[str] = set()

    def exists(name: str) -> bool:
        return not name.startswith("../") and is_file(root / name)

    while wanted:
        seen |= wanted
        for name in (name for start in wanted for name in _walk(root, start, setup)):
            if name in opened:
                setup.files[name] = opened[name]
            elif is_needed(name, setup):
                with contextlib.suppress(OSError):
                    setup.files[name] = (root / name).read_bytes()
        setup = setup.with_imports(exists)
        wanted = {*setup.imported, *setup.links.values(), *setup.reading.additions.paths} - seen
    return setup


def _walk(root: Path, path: str, setup: SetUp) -> Iterator[str]:
    here = root / path
    if is_by_product(here.name) or setup.scope.layout.is_personal(path):
        return
    if os.path.islink(here) and (target := inside(Path(os.path.realpath(here)), root)):  # noqa: PTH114
        setup.links[path] = target
    elif is_file(here):
        yield path
    elif is_folder(here) and path.count("/") < _DEEPEST:
        for child in files_in(here):
            yield from _walk(root, posixpath.join(path, child.name), setup)
