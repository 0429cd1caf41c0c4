"""Reads the whole of each file that an agent changed, before and after, without a workspace."""

from dataclasses import replace

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.process import Executor
from zelda.records.results import Results
from zelda.workspace.places import throwaway_store
from zelda.workspace.workspace import ChangedFile, changed_files


async def changes_of(
    project: Project, id: str, execute: Executor, only: str | None = None
) -> list[ChangedFile] | bytes:
    """Returns the changed files, or only the patch if they cannot be made from it.

    That happens when the snapshot is gone, or when `setupCommand` had changed the same files.
    """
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
    with throwaway_store(project.root, execute) as store:
        draft = replace(store, index=store.folder / "patched-index")
        try:
            await draft.read_tree(origin.workspace_tree)
            await draft.apply(patch, "--cached")
            after = await draft.write_tree()
            return await changed_files(draft, origin.workspace_tree, after, only)
        except ZeldaError as error:
            if error.code != Code.GIT_FAILED:
                raise
            return patch
