"""Reads and changes trees of the snapshot store."""

import os
import posixpath
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.git import SYMLINK, Entry, Store
from zelda.setup.files import Scope, SetUp, is_within

Changes = dict[str, Entry | None]
"""Gives each path its new entry. None removes the file."""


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


def setup_swap(code: Tree, donor: Tree) -> Changes:
    """Returns the changes that give one tree's code another tree's set-up.

    A file that the old set-up only imported or linked to is the project's own, and stays. It goes
    only if the new set-up would pick it up although the donor has no such file.
    """
    old, new = code.setup, donor.setup
    brought = placed({path: donor.entries[path] for path in new.steering()}, new.scope, old.scope)
    reached = placed(
        dict.fromkeys([*new.named_imports(), *new.links.values()]), new.scope, old.scope
    )
    present = placed(dict.fromkeys([*new.files, *new.links]), new.scope, old.scope)
    folders = tuple(f"{path}/" for path in reached)
    gone = [
        path
        for path in old.steering()
        if old.owns(path) or (path not in present and (path in reached or path.startswith(folders)))
    ]
    # Removals come first, so that a link can take the place of a folder.
    return {**dict.fromkeys(sorted(gone)), **brought}


def placed(changes: Mapping[str, Entry | None], origin: Scope, target: Scope) -> Changes:
    """Moves a project's paths to the root of a repository that lacks the project's folder."""
    if origin.folder == target.folder:
        return dict(changes)
    return {origin.relative(k): v for k, v in changes.items() if is_within(k, origin.folder)}


async def edit_tree(store: Store, tree: str, changes: Mapping[str, Entry | None]) -> str:
    """Returns a tree with files put in, replaced or, for None, taken out."""
    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = replace(store, index=Path(scratch, "index"))
        await draft.read_tree(tree)
        await draft.put(changes)
        edited = await draft.write_tree()
    store.keep(edited)
    return edited


async def _read_setup(store: Store, entries: Mapping[str, Entry], scope: Scope) -> SetUp:
    """Reads the set-up in a tree: its own files, and whatever they import or link to."""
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
        setup = setup.with_imports(entries.__contains__)
        targets = {setup.links[path] for path in paths if path in setup.links}
        folders = tuple(f"{target}/" for target in targets)
        linked = {path for path in entries if path in targets or path.startswith(folders)}
        known = setup.files.keys() | setup.links.keys()
        wanted = (linked | setup.imported) - known
        # Plugins come last, so that a set-up without any is read no more often for their sake.
        if not wanted and setup.reading.additions.paths:
            wanted = set(filter(setup.is_in_a_plugin, entries)) - known
    return setup
