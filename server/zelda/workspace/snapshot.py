"""The project's whole repository, as it is on disk now, as a tree in the snapshot store."""

import os
import posixpath
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zelda.config.project import Project
from zelda.git import SYMLINK, Checkout, Entry, Head, Store
from zelda.records.results import Results
from zelda.setup.files import Scope, is_personal, is_within
from zelda.workspace.listing import BY_PRODUCTS, checkout_files, ignore, is_by_product, new_files
from zelda.workspace.places import cache_folder

_NEVER = re.compile(
    r"(?:^|/)(?:\.zelda/|\.git/|\.claude/worktrees/|\.env(?:\.(?:[^/]+\.)?local)?$)"
)

# git holds each new object against all that it has packed in one go, which is quadratic.
_BATCH = 10_000


@dataclass(frozen=True)
class Snapshot:
    tree: str
    root: Path
    """The repository, or the project where there is none."""
    scope: Scope
    head: Head | None
    warnings: list[str]
    private: list[str]
    """Zelda's own folders within the repository, which no tree holds."""


async def take_snapshot(project: Project, store: Store) -> Snapshot:
    checkout = await Checkout.around(project.root.resolve(), store.execute)
    root = (checkout.root if checkout else project.root).resolve()
    extra = {text: inside(project.path(text), root) for text in project.config.setup_paths or []}
    scope = scope_of(project, root)
    ours = [inside(folder.resolve(), root) for folder in (project.results_dir, cache_folder())]
    private = [folder for folder in ours if folder and folder != scope.folder]
    if ours[0] is not None and ours[0] not in private:  # The results lie among the project's files.
        results = Results(project.results_dir)
        names = (
            n
            for n in results.names()
            if ":" not in n and (results.is_evaluation(n) or results.is_run(n))
        )
        private += [posixpath.join(ours[0], name) for name in names]

    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = store.over(root, index := Path(scratch, "index"))
        if checkout:
            listed, ignored = await checkout_files(checkout), await checkout.ignored()
        else:
            ignore(store, list(BY_PRODUCTS))
            listed, ignored = await new_files(draft, root), await draft.ignored()
        listed += [path for folder in scope.extra for path in _files_below(root, folder)]
        last_index = store.folder / "index"
        if last_index.exists():  # Its file times spare git from reading unchanged files again.
            shutil.copy2(last_index, index)
        tree = await record_files(draft, listed, scope, private)
        index.replace(last_index)

    warnings = [
        f"setupPaths lists {text}, which is not a file or folder in the repository."
        for text, path in extra.items()
        if not path or not os.path.lexists(root / path)
    ]
    warnings += [
        left_out(scope, path)
        for path in (path.rstrip("/") for path in ignored)
        if scope.holds(path) and _matters(root, path, scope)
    ]
    warnings += [
        f"The submodule {path} is not checked out. Run `git submodule update --init --recursive`."
        for path in _submodules(root)
        if path in listed
    ]
    head = await checkout.head(disregard=private) if checkout else None
    return Snapshot(tree, root, scope, head, warnings, private)


def scope_of(project: Project, root: Path) -> Scope:
    extra = (inside(project.path(text), root) for text in project.config.setup_paths or [])
    return Scope(inside(project.root.resolve(), root) or "", tuple(filter(None, extra)))


def left_out(scope: Scope, path: str) -> str:
    return (
        f"git ignores {scope.relative(path)}, so the agent does not get it. "
        "List it in setupPaths if it belongs to the set-up."
    )


def inside(path: Path, root: Path) -> str | None:
    """A path relative to the repository, if it lies there. A final link is not followed."""
    real = Path(os.path.normpath(path.parent.resolve() / path.name))
    if not real.is_relative_to(root):
        return None
    return "" if real == root else real.relative_to(root).as_posix()


def _belongs(path: str, private: list[str]) -> bool:
    return not (
        _NEVER.search(path)
        or ("local" in path and is_personal(path))
        or any(is_within(path, folder) for folder in private)
    )


def _matters(root: Path, ignored: str, scope: Scope) -> bool:
    """Whether an ignored path holds a set-up file that `setupPaths` does not bring in."""
    return not any(is_within(ignored, extra) for extra in scope.extra) and any(
        _belongs(path, []) and not any(is_within(path, extra) for extra in scope.extra)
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


async def record_files(draft: Store, paths: list[str], scope: Scope, private: list[str]) -> str:
    """Write the tree of those of a folder's files that belong in a snapshot."""
    root = draft.work_tree
    kinds = {path: _kind(f"{root}/{path}") for path in paths if _belongs(path, private)}
    links = [path for path, kind in kinds.items() if kind == stat.S_IFLNK]
    files = {path for path, kind in kinds.items() if kind in (stat.S_IFREG, stat.S_IFLNK)}
    if behind_links := tuple(f"{link}/" for link in links):
        files = {path for path in files if not path.startswith(behind_links)}

    if gone := set(await draft.indexed()) - files:
        await draft.put(dict.fromkeys(gone))
    ordered = sorted(files)
    for start in range(0, len(ordered), _BATCH):
        await draft.add(ordered[start : start + _BATCH])
    if mended := {k: v for link in links for k, v in (await _mend(draft, link, scope)).items()}:
        await draft.put(mended)
    draft.keep(tree := await draft.write_tree())
    return tree


def _kind(path: str) -> int | None:
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return None


async def _mend(draft: Store, link: str, scope: Scope) -> dict[str, Entry | None]:
    """Replace a link that would mean something else in a copy of the repository."""
    assert draft.work_tree
    root, here = draft.work_tree, draft.work_tree / link
    target = Path(os.path.realpath(here))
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
        if file.is_file() and _belongs(name, []):
            mode = "100755" if file.stat().st_mode & stat.S_IXUSR else "100644"
            content[name] = Entry(mode, await draft.write_blob(file.read_bytes()))
    return content
