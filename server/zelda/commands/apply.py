"""Applies an evaluation's changes to the project."""

import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout, Store
from zelda.process import Executor
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.results import Results
from zelda.report.text import listed
from zelda.runs.ids import one_evaluation
from zelda.runs.status import read_evaluation
from zelda.workspace.apply import ConflictError, apply_patch
from zelda.workspace.listing import BY_PRODUCTS, ignore, new_files
from zelda.workspace.merge import Merge, merge_patch
from zelda.workspace.patch import read_patch
from zelda.workspace.patch_secrets import applicable
from zelda.workspace.places import open_store, repository_of, throwaway_store


@dataclass(frozen=True)
class Applied:
    evaluation: Evaluation
    patch: bytes
    conflicts: list[Path]
    """These files get conflict markers."""


async def apply(
    project: Project, name: str, execute: Executor, *, dry_run: bool, mark_conflicts: bool = False
) -> Applied:
    """Applies the changes, merged with the user's own edits since the run.

    This needs no workspace, so it still works after `zelda clean`.
    """
    results = Results(project.results_dir)
    evaluation = read_evaluation(results, one_evaluation(results, name))
    try:
        return await _apply(
            project, evaluation, execute, dry_run=dry_run, mark_conflicts=mark_conflicts
        )
    except ConflictError:
        if not (evaluation.provenance and (ref := evaluation.provenance.suite.get("ref"))):
            raise
        # No edit since the run is to blame, so none should be undone.
        raise ConflictError(
            f"the agent worked on the code at {ref}, and its changes do not fit today's",
            f"Read them with `zelda show {evaluation.id} --diff`, and copy what you want by hand.",
        ) from None


async def _apply(
    project: Project,
    evaluation: Evaluation,
    execute: Executor,
    *,
    dry_run: bool,
    mark_conflicts: bool,
) -> Applied:
    results, store = Results(project.results_dir), open_store(project.root, execute)
    if origin := evaluation.provenance:
        folder, patch = origin.project_folder, results.patch(evaluation.id)
        if patch is None:
            raise _failed(
                f"{evaluation.id} has no stored changes",
                "Its agent never got to work, or changes.patch was removed. Run the suite again.",
            )
        _require_unaltered(results, evaluation)
        if origin.suite.get("repo"):
            where = results.path(evaluation.id) / "changes.patch"
            raise _failed("The agent worked in another repository", f"There, `git apply {where}`.")
        root = repository_of(project.root, folder)
    else:
        root, folder, patch = await _from_the_originals_workspace(project, evaluation, store)
    if not patch:
        return Applied(evaluation, patch, [])
    whole = applicable(patch, root)
    try:
        await apply_patch(whole, store.over(root), folder, dry_run=dry_run)
    except ConflictError:
        if not (origin and (merge := await _merged(project, whole, origin, root, execute))):
            raise
        if merge.conflicts and not mark_conflicts:
            cause = f"you and the agent changed the same lines of {listed(merge.conflicts)}"
            raise ConflictError(cause) from None
        if not merge.patch:
            raise _failed(
                "Nothing was applied: the project has these changes already",
                "There is nothing more to do.",
            ) from None
        await apply_patch(merge.patch, store.over(root), folder, dry_run=dry_run)
        return Applied(evaluation, patch, [root / path for path in merge.conflicts])
    return Applied(evaluation, patch, [])


async def _merged(
    project: Project, patch: bytes, origin: Provenance, root: Path, execute: Executor
) -> Merge | None:
    """Returns None if the snapshot is gone, or if `setupCommand` had changed the same files."""
    with throwaway_store(project.root, execute) as store:
        try:
            return await merge_patch(patch, origin.workspace_tree, store, root)
        except ZeldaError as error:
            if error.code != Code.GIT_FAILED:
                raise
            return None


def _require_unaltered(results: Results, evaluation: Evaluation) -> None:
    if names := ", ".join(evaluation.secrets_in_work):
        raise _failed(
            f"Nothing was applied: the agent wrote a credential into its work ({names}), "
            "and it is blanked in the stored changes",
            f"Read them with `zelda show {evaluation.id} --diff`, and copy what you want by hand.",
        )
    if results.has_altered_patch(evaluation.id):
        raise _failed(
            "Nothing was applied: the stored changes hold [redacted] where a secret may have been",
            "An earlier version of Zelda altered them, or they were edited. Run the suite again.",
        )


async def _from_the_originals_workspace(
    project: Project, evaluation: Evaluation, store: Store
) -> tuple[Path, str, bytes]:
    """Makes a patch from the original's workspace, and returns the root, the folder and the patch.

    The original kept no patch, only a git worktree or, without git, a plain copy.
    """
    workspace = project.state_dir / "workspaces" / evaluation.id
    if not workspace.is_dir():
        raise _failed(
            f"The workspace of {evaluation.id} is gone, and its result holds no changes",
            "Run the suite again: new results keep their changes.",
        )
    checkout = await Checkout.around(project.root.resolve(), store.execute)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        own = Store(scratch / "store", store.execute)
        own.create()
        ignore(own, [*BY_PRODUCTS, ".zelda/"])
        if checkout and (workspace / ".git").exists():
            (before := scratch / "before").mkdir()
            await Checkout(workspace, store.execute).export("HEAD", before, scratch / "index")
            root, folder = (
                checkout.root,
                project.root.resolve().relative_to(checkout.root).as_posix(),
            )
            return (
                root,
                "" if folder == "." else folder,
                await _diff(own, before, workspace, deletions=True),
            )
        patch = await _diff(own, project.root, workspace, deletions=False)
    # With no snapshot to compare with, only a file's time can show an edit of the user's.
    started = datetime.fromisoformat(evaluation.timestamp).timestamp()
    files = [project.root / change.path for change in read_patch(patch)]
    if edited := [file.name for file in files if file.exists() and file.stat().st_mtime > started]:
        raise _failed(
            f"Nothing was applied: {', '.join(edited[:5])} changed since the run",
            f"Copy what you want from {workspace}.",
        )
    return project.root, "", patch


async def _diff(store: Store, before: Path, after: Path, *, deletions: bool) -> bytes:
    await store.over(before).add(await new_files(store, before))
    old, known = await store.write_tree(), await store.indexed()
    kept = [path for path in known if deletions or (after / path).exists()]
    await store.over(after).add(kept + await new_files(store, after))
    return await store.diff(old, await store.write_tree())


def _failed(message: str, remedy: str) -> ZeldaError:
    return ZeldaError(Code.APPLY_FAILED, message, remedy)
