"""The files that an agent changed, whole, before and after. It takes no workspace."""

import tempfile
from dataclasses import replace
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.process import Executor
from zelda.records.results import Results
from zelda.workspace.places import open_store
from zelda.workspace.workspace import Changed, changed_files


async def changes_of(
    project: Project, id: str, execute: Executor, only: str | None = None
) -> list[Changed] | bytes:
    """Only the patch where the snapshot is gone, or `setupCommand` had changed the same files."""
    results = Results(project.results_dir)
    origin, patch = results.load(id).provenance, results.patch(id)
    if origin is None or patch is None:
        raise ZeldaError(
            Code.WORKSPACE_NOT_FOUND,
            f"{id} has no stored changes",
            "Its agent has not finished or never got to work, or the original stored it.",
        )
    if not patch:
        return []
    store = open_store(project.root, execute)
    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        draft = replace(store, index=Path(scratch, "index"))
        try:
            await draft.read_tree(origin.workspace_tree)
            await draft.apply(patch, "--cached")
            after = await draft.write_tree()
            return await changed_files(draft, origin.workspace_tree, after, only)
        except ZeldaError as error:
            if error.code != Code.GIT_FAILED:
                raise
            return patch
