"""Read and change trees of the snapshot store."""

import os
import posixpath
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.git import SYMLINK, Entry, Store
from zelda.setup.files import Scope, SetUp, imports, is_instructions, is_within


@dataclass(frozen=True)
class Tree:
    id: str
    entries: Mapping[str, Entry]
    setup: SetUp


async def read_tree(
    store: Store, id: str, scope: Scope, entries: Mapping[str, Entry] | None = None
) -> Tree:
    entries = entries or await store.entries(id)
    return Tree(id, entries, await _read_setup(store, entries, scope))


def setup_swap(code: Tree, donor: Tree) -> dict[str, Entry | None]:
    """The changes that give one tree's code another tree's set-up."""
    theirs, folder = donor.setup.scope, code.setup.scope.folder

    def placed(paths: Iterable[str]) -> dict[str, Entry | None]:
        if theirs.folder == folder:
            return {path: donor.entries[path] for path in paths}
        within = (path for path in paths if is_within(path, theirs.folder))
        return {theirs.relative(path): donor.entries[path] for path in within}

    absent = {k: v for k, v in placed(donor.setup.files).items() if k not in code.entries}
    # A document that only the code's set-up imports is, to the donor, just a file that it may have.
    ours = code.setup.steering()
    plain = placed(path for path in ours if path in donor.entries and theirs.folder == folder)
    return {**dict.fromkeys(ours), **plain, **absent, **placed(donor.setup.steering())}


async def edit_tree(store: Store, tree: str, changes: Mapping[str, Entry | None]) -> str:
    """A tree with files put in, replaced or, for None, taken out."""
    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = replace(store, index=Path(scratch, "index"))
        await draft.read_tree(tree)
        await draft.put(changes)
        edited = await draft.write_tree()
    store.keep(edited)
    return edited


async def _read_setup(store: Store, entries: Mapping[str, Entry], scope: Scope) -> SetUp:
    """The set-up in a tree: its own files, and whatever they import or link to."""
    setup = SetUp(scope)
    wanted = {path for path in entries if scope.holds(path)}
    while wanted:
        paths = sorted(wanted)
        contents = await store.read_blobs([entries[path].blob for path in paths])
        for path, content in zip(paths, contents, strict=True):
            if entries[path].mode == SYMLINK:
                target = posixpath.join(posixpath.dirname(path), os.fsdecode(content))
                setup.links[path] = posixpath.normpath(target)
            else:
                setup.files[path] = content
        setup = replace(setup, imported=frozenset(named_imports(setup) & entries.keys()))
        targets = [setup.links[path] for path in paths if path in setup.links]
        linked = {path for target in targets for path in entries if is_within(path, target)}
        wanted = (linked | setup.imported) - setup.files.keys() - setup.links.keys()
    return setup


def named_imports(setup: SetUp) -> set[str]:
    """What the set-up's instructions import, whether or not it exists."""
    return {
        target
        for path in setup.files
        if any(is_instructions(name) or name in setup.imported for name in setup.aliases(path))
        for target in imports(path, setup.text(path))
    }
