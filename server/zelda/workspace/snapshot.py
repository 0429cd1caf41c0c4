"""Stores the project's whole repository, as it is on disk now, as a tree among the snapshots."""

import contextlib
import os
import posixpath
import re
import shutil
import stat
import tempfile
from collections.abc import Awaitable, Callable, Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import ZeldaError
from zelda.git import SYMLINK, Checkout, Entry, Head, Store
from zelda.git.upkeep import is_whole, repair
from zelda.records.results import Results
from zelda.setup.files import Scope, is_within
from zelda.setup.layout import Layout
from zelda.workspace.listing import BY_PRODUCTS, checkout_files, ignore, is_by_product, new_files
from zelda.workspace.own_outputs import is_own_output
from zelda.workspace.places import INDEX_CACHE, cache_folder

_NEVER_COPIED = re.compile(r"(?:^|/)(?:\.zelda/|\.git/|\.env(?:\.(?:[^/]+\.)?local)?$)")

# git holds each new object against all that it has packed in one go, which is quadratic.
_BATCH = 10_000
_MOST_LINKS = 40  # Links can lead in a circle.


@dataclass(frozen=True)
class Snapshot:
    tree: str
    root: Path
    """This is the repository's folder, or the project's where there is no repository."""
    scope: Scope
    head: Head | None
    warnings: list[str]
    private: list[str]
    """These are Zelda's own folders within the repository, which no tree holds."""
    runs: frozenset[str]
    """These are the ids of the stored runs, by which their reports are known."""
    ignored: frozenset[str]
    """git ignores these paths. Only `setupPaths` brings them in."""

    def is_ignored(self, path: str) -> bool:
        while path and path not in self.ignored:
            path = posixpath.dirname(path)
        return bool(path)


async def take_snapshot(project: Project, layout: Layout, store: Store) -> Snapshot:
    checkout = await Checkout.around(project.root.resolve(), store.execute)
    root = (checkout.root if checkout else project.root).resolve()
    extra = {text: inside(project.path(text), root) for text in project.config.setup_paths or []}
    scope = scope_of(project, layout, root)
    ours = [inside(folder.resolve(), root) for folder in (project.results_dir, cache_folder())]
    private = [folder for folder in ours if folder and folder != scope.folder]
    results = Results(project.results_dir)
    runs = frozenset(name for name in results.names() if ":" not in name and results.is_run(name))
    if ours[0] is not None and ours[0] not in private:  # The results lie among the project's files.
        names = (
            n
            for n in results.names()
            if ":" not in n and (results.is_evaluation(n) or results.is_run(n))
        )
        private += [posixpath.join(ours[0], name) for name in names]

    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = store.over(root, Path(scratch, "index"))
        if checkout:
            listed, ignored = await checkout_files(checkout), await checkout.ignored()
        else:
            ignore(store, list(BY_PRODUCTS))
            listed, ignored = await new_files(draft, root), await draft.ignored()
        listed += [path for folder in scope.extra for path in _files_below(root, folder)]
        tree = await _record_with_cache(
            draft, lambda: record_files(draft, listed, scope, private, runs)
        )

    warnings = [
        f"setupPaths lists {text}, which is not a file or folder in the repository."
        for text, path in extra.items()
        if not path or not os.path.lexists(root / path)
    ]
    warnings += [
        left_out(scope, path)
        for path in (path.rstrip("/") for path in ignored)
        if scope.holds(path) and _hides_set_up(root, path, scope)
    ]
    warnings += [
        f"The submodule {path} is not checked out. Run `git submodule update --init --recursive`."
        for path in _submodules(root)
        if path in listed
    ]
    head = await checkout.head(disregard=private) if checkout else None
    unversioned = frozenset(path.rstrip("/") for path in ignored)
    return Snapshot(tree, root, scope, head, warnings, private, runs, unversioned)


async def _record_with_cache(draft: Store, record: Callable[[], Awaitable[str]]) -> str:
    """Starts from the last snapshot's index, whose file times spare git from reading most files.

    That index is only a cache. If it is of no use, for whatever reason, every file is read.
    """
    assert draft.index
    await repair(draft)
    cache, tree = draft.folder / INDEX_CACHE, None
    with contextlib.suppress(OSError, ZeldaError):
        shutil.copy2(cache, draft.index)
        if is_whole(draft.index):
            await draft.require_whole(recorded := await record())
            tree = recorded
    if tree is None:
        draft.index.unlink(missing_ok=True)
        tree = await record()
    with contextlib.suppress(OSError):
        draft.index.replace(cache)
    return tree


def scope_of(project: Project, layout: Layout, root: Path) -> Scope:
    extra = (inside(project.path(text), root) for text in project.config.setup_paths or [])
    return Scope(layout, inside(project.root.resolve(), root) or "", tuple(filter(None, extra)))


def left_out(scope: Scope, path: str) -> str:
    return (
        f"git ignores {scope.relative(path)}, so the agent does not get it. "
        "List it in setupPaths if it belongs to the set-up."
    )


def inside(path: Path, root: Path) -> str | None:
    """Makes a path relative to the repository, if it lies there. A final link is not followed."""
    real = Path(os.path.normpath(path.parent.resolve() / path.name))
    if not real.is_relative_to(root):
        return None
    return "" if real == root else real.relative_to(root).as_posix()


def _belongs(path: str, scope: Scope, private: list[str]) -> bool:
    return not (
        _NEVER_COPIED.search(path)
        or scope.layout.is_personal(path)
        or any(is_within(path, folder) for folder in private)
    )


def _hides_set_up(root: Path, ignored: str, scope: Scope) -> bool:
    """Tells whether an ignored path holds a set-up file that `setupPaths` does not bring in."""
    return not any(is_within(ignored, extra) for extra in scope.extra) and any(
        _belongs(path, scope, []) and not any(is_within(path, extra) for extra in scope.extra)
        for path in _files_below(root, ignored)
    )


def _files_below(root: Path, path: str) -> Iterator[str]:
    here = root / path
    if is_by_product(here.name):
        return
    if here.is_dir() and not here.is_symlink():
        for child in here.iterdir():
            yield from _files_below(root, posixpath.join(path, child.name))
    else:
        yield path


def _submodules(root: Path) -> list[str]:
    file = root / ".gitmodules"
    text = file.read_text("utf-8", errors="replace") if file.is_file() else ""
    return re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", text)


async def record_files(
    draft: Store,
    paths: list[str],
    scope: Scope,
    private: list[str],
    runs: Container[str],
    home: Path | None = None,
) -> str:
    """Writes the tree of those of a folder's files that belong in a snapshot.

    Where the folder is a commit that was written out, `home` is the checkout that it came from.
    """
    root = draft.work_tree
    kinds = {path: _kind(f"{root}/{path}") for path in paths if _belongs(path, scope, private)}
    links = [path for path, kind in kinds.items() if kind == stat.S_IFLNK]
    files = set(links) | {
        path
        for path, kind in kinds.items()
        if kind == stat.S_IFREG and not is_own_output(f"{root}/{path}", runs)
    }
    if behind_links := tuple(f"{link}/" for link in links):
        files = {path for path in files if not path.startswith(behind_links)}

    if gone := set(await draft.indexed()) - files:
        await draft.put(dict.fromkeys(gone))
    ordered = sorted(files)
    for start in range(0, len(ordered), _BATCH):
        await draft.add(ordered[start : start + _BATCH])
    replaced: dict[str, Entry | None] = {}
    for link in links:
        replaced |= await _portable_link(draft, link, scope, home)
    if replaced:
        await draft.put(replaced)
    draft.keep(tree := await draft.write_tree())
    return tree


def _kind(path: str) -> int | None:
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _target(link: str, root: Path, home: Path | None) -> Path:
    """Follows a link in `root` as if those files lay at `home`, where the link was written."""
    if home is None:
        return Path(os.path.realpath(root / link))
    for _ in range(_MOST_LINKS):
        written = Path(os.path.normpath((home / link).parent / (root / link).readlink()))
        if not written.is_relative_to(home):
            written = Path(os.path.realpath(written))
        if not written.is_relative_to(home):
            return written
        if not (root / (link := written.relative_to(home).as_posix())).is_symlink():
            break
    return root / link


async def _portable_link(
    draft: Store, link: str, scope: Scope, home: Path | None
) -> dict[str, Entry | None]:
    """Replaces a link that would mean something else in a copy of the repository."""
    assert draft.work_tree
    root, here = draft.work_tree, draft.work_tree / link
    target = _target(link, root, home)
    if target.is_relative_to(root):
        if not here.readlink().is_absolute():
            return {}
        # Through an absolute link, the agent would edit the user's own files.
        relative = Path(os.path.relpath(target, here.parent)).as_posix()
        return {link: Entry(SYMLINK, await draft.write_blob(os.fsencode(relative)))}
    if not (scope.holds(link) and target.exists()):
        return {}
    content: dict[str, Entry | None] = {link: None}
    for path in _files_below(target.parent, target.name):
        file, name = target.parent / path, link + path.removeprefix(target.name)
        if file.is_file() and _belongs(name, scope, []):
            mode = "100755" if file.stat().st_mode & stat.S_IXUSR else "100644"
            content[name] = Entry(mode, await draft.write_blob(file.read_bytes()))
    return content
