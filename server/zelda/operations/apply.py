"""Take an evaluation's work into the project."""

import tempfile
from datetime import datetime
from pathlib import Path

from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.git import Checkout, Store
from zelda.process import Executor
from zelda.records.evaluation import Evaluation
from zelda.records.results import Results
from zelda.runs.ids import one_evaluation
from zelda.runs.status import read_evaluation
from zelda.workspace.apply import apply_patch
from zelda.workspace.listing import BY_PRODUCTS, ignore, new_files
from zelda.workspace.patch import read_patch
from zelda.workspace.places import open_store, repository_of


async def apply(
    project: Project, name: str, execute: Executor, *, dry_run: bool
) -> tuple[Evaluation, bytes]:
    """Gives whose work it was, and the patch. It needs no workspace, so it works after `clean`."""
    results, store = Results(project.results_dir), open_store(project.root, execute)
    evaluation = read_evaluation(results, one_evaluation(results, name))
    if origin := evaluation.provenance:
        folder, patch = origin.project_folder, results.patch(evaluation.id)
        if patch is None:
            raise _failed(
                f"{evaluation.id} has no stored changes",
                "Its agent never got to work, or changes.patch was removed. Run the suite again.",
            )
        if origin.suite.get("repo"):
            where = results.path(evaluation.id) / "changes.patch"
            raise _failed("The agent worked in another repository", f"There, `git apply {where}`.")
        root = repository_of(project.root, folder)
    else:
        root, folder, patch = await _from_the_originals_workspace(project, evaluation, store)
    if patch:
        await apply_patch(patch, store.over(root), folder, dry_run=dry_run)
    return evaluation, patch


async def _from_the_originals_workspace(
    project: Project, evaluation: Evaluation, store: Store
) -> tuple[Path, str, bytes]:
    """The original kept no patch: only a git worktree, or without git a plain copy."""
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
