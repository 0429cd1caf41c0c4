"""Merges an agent's changes with what the user has edited in the same files since the run."""

from dataclasses import dataclass, replace
from pathlib import Path

from zelda.git import Entry, Store
from zelda.workspace.trees import edit_tree


@dataclass(frozen=True)
class Merge:
    patch: bytes
    """It leads from the user's files, as they are now, to the merged ones."""
    conflicts: list[str]
    """In these files both changed the same lines, and the patch writes conflict markers."""


async def merge_patch(patch: bytes, tree: str, store: Store, root: Path) -> Merge:
    """Merges a patch of `tree` with the repository at `root`. It writes only to the store.

    Only a text file that both sides edited can be merged. For any other, the patch stays as it is.
    """
    draft = replace(store, index=store.folder / "merge-index")
    await draft.read_tree(tree)
    await draft.apply(patch, "--cached")
    worked = await draft.write_tree()
    before: dict[str, Entry] = {}
    after: dict[str, Entry] = {}
    conflicts = []
    for path, (old, new) in (await store.changes(tree, worked)).items():
        file = root / path
        if not (old and new and _is_file(old) and _is_file(new)):
            continue
        if not file.is_file() or file.resolve() != root.resolve() / path:
            continue
        yours, (base, theirs) = file.read_bytes(), await store.read_blobs([old.blob, new.blob])
        if yours == base or any(b"\0" in content for content in (yours, base, theirs)):
            continue
        merged, is_clean = await store.merge(yours, base, theirs)
        before[path] = Entry(old.mode, await store.write_blob(yours))
        after[path] = Entry(new.mode, await store.write_blob(merged))
        if not is_clean:
            conflicts.append(path)
    trees = await edit_tree(store, tree, before), await edit_tree(store, worked, after)
    return Merge(await store.diff(*trees), conflicts)


def _is_file(entry: Entry) -> bool:
    return entry.mode.startswith("100")
